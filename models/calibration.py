"""From the search's scores to probabilities that mean what they say."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy

COUNTED = 5
"""The products that probabilities are fitted on. Any further ones share in "none of these"."""
# Some records are wrong, so no score is a certainty.
_LEAST_DOUBT = 1e-3


@dataclass(frozen=True)
class Calibration:
    """A product's probability is in proportion to `score ** power`.

    Beside the products stands "none of these", in proportion to `none * (1 - best score) ** doubt`.
    """

    power: float = 0.8
    none: float = 0.6
    doubt: float = 0.6

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        """For `scores` in descending order. They add up to 1 at most."""
        weights = [score**self.power for score in scores]
        none = float(self._none_of_these(max(scores, default=0)))
        total = sum(weights[:COUNTED]) + none
        rest = min(1.0, none / (sum(weights[COUNTED:]) or 1))
        return [weight * (1 if i < COUNTED else rest) / total for i, weight in enumerate(weights)]

    def _none_of_these(self, best: Any) -> Any:
        return self.none * (numpy.maximum(1 - best, 0) + _LEAST_DOUBT) ** self.doubt

    @classmethod
    def fit(cls, cases: Sequence[tuple[Sequence[float], int | None]]) -> "Calibration":
        """By maximum likelihood, from each mixture's scores and which of them was right."""
        from scipy.optimize import minimize

        scores = numpy.zeros((len(cases), COUNTED))
        for row, (found, _) in zip(scores, cases, strict=True):
            row[: len(found)] = found[:COUNTED]
        answers = [COUNTED if right is None else min(right, COUNTED) for _, right in cases]
        start = numpy.log(dataclasses.astuple(cls()))

        def loss(logs: numpy.ndarray) -> float:
            trial = cls(*numpy.exp(logs))
            weights = numpy.column_stack([scores**trial.power, trial._none_of_these(scores[:, 0])])
            likelihood = weights[numpy.arange(len(cases)), answers] / weights.sum(axis=1)
            # The second term keeps a handful of cases from giving extreme values.
            return -numpy.log(likelihood + 1e-12).sum() + ((logs - start) ** 2).sum()

        return cls(*map(math.exp, minimize(loss, start, method="Nelder-Mead").x))
