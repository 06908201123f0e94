"""From the search's scores to probabilities that mean what they say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy

COUNTED = 5
"""The products that probabilities are fitted on. Any further ones share in "none of these"."""


@dataclass(frozen=True)
class Calibration:
    """A product's probability is in proportion to `score ** power`, beside `none` for no hit."""

    power: float = 1.0
    none: float = 0.05

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        """For `scores` in descending order. They add up to less than 1."""
        weights = [score**self.power for score in scores]
        total = sum(weights[:COUNTED]) + self.none
        rest = min(1.0, self.none / (sum(weights[COUNTED:]) or 1))
        return [weight * (1 if i < COUNTED else rest) / total for i, weight in enumerate(weights)]

    @classmethod
    def fit(cls, cases: Sequence[tuple[Sequence[float], int | None]]) -> "Calibration":
        """By maximum likelihood, from each mixture's scores and which of them was right."""
        from scipy.optimize import minimize

        scores = numpy.zeros((len(cases), COUNTED))
        for row, (found, _) in zip(scores, cases, strict=True):
            row[: len(found)] = found[:COUNTED]
        answers = [COUNTED if right is None else min(right, COUNTED) for _, right in cases]
        start = numpy.log([cls.power, cls.none])

        def loss(logs: numpy.ndarray) -> float:
            power, none = numpy.exp(logs)
            weights = numpy.column_stack([scores**power, numpy.full(len(cases), none)])
            likelihood = weights[numpy.arange(len(cases)), answers] / weights.sum(axis=1)
            # The second term keeps a handful of cases from giving extreme values.
            return -numpy.log(likelihood + 1e-12).sum() + ((logs - start) ** 2).sum()

        return cls(*map(math.exp, minimize(loss, start, method="Nelder-Mead").x))
