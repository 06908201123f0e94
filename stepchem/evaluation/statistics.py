"""Sum scores up in constant memory."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import NormalDist
from typing import Any

from stepchem.evaluation.scores import Score

TOP = (1, 2, 3, 5)
THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
CALIBRATION_BINS = 10
MANY_EDITS = 7

Ranks = Counter[int | None]  # how often the recorded product came at each rank


def summarise(scores: Iterable[Score], limits: tuple[int, int]) -> dict[str, Any]:
    """The figures of `stepchem evaluate --json`, for at least one score.

    `limits` are the model's most candidate atoms and most steps. Every record counts in every
    accuracy, failed or beyond those limits as it may be.
    """
    max_atoms, max_steps = limits
    counts: Counter[str] = Counter()
    ranks: Ranks = Counter()
    flat_ranks: Ranks = Counter()
    by_edits: defaultdict[int, Ranks] = defaultdict(Counter)
    above: dict[float, Ranks] = {threshold: Counter() for threshold in THRESHOLDS}
    overconfidence = [0.0] * CALIBRATION_BINS
    for score in scores:
        counts["failed"] += score.error is not None
        ranks[score.rank] += 1
        flat_ranks[score.rank_without_stereo] += 1
        if score.edits is not None:
            by_edits[min(score.edits, MANY_EDITS)][score.rank] += 1
            counts["mapped"] += 1
            counts["same_edits"] += score.same_edits
            counts["no_edit"] += score.edits == 0
            counts["beyond_limits"] += score.edits > max_steps or score.reacting_atoms > max_atoms
        if score.probability is not None:
            place = min(int(score.probability * CALIBRATION_BINS), CALIBRATION_BINS - 1)
            overconfidence[place] += score.probability - (score.rank == 1)
            for threshold in THRESHOLDS:
                above[threshold][score.rank] += score.probability >= threshold

    n = ranks.total()
    return {
        "n": n,
        "failed": counts["failed"],
        **_accuracies(ranks),
        "without_stereo": _accuracies(flat_ranks),
        "mapped": counts["mapped"],
        "exact_edits": _share(counts["same_edits"], counts["mapped"]),
        "no_edit": counts["no_edit"],
        "beyond_limits": counts["beyond_limits"],
        "limits": {"atoms": max_atoms, "edits": max_steps},
        "by_edits": {
            f"{edits}+" if edits == MANY_EDITS else str(edits): {
                "n": group.total(),
                **_accuracies(group),
            }
            for edits, group in sorted(by_edits.items())
        },
        "calibration_error": _share(sum(map(abs, overconfidence)), above[0.0].total()),
        "coverage": [
            {
                "threshold": threshold,
                "n": group.total(),
                "coverage": group.total() / n,
                "top1": _share(group[1], group.total()),
            }
            for threshold, group in above.items()
        ],
    }


def wilson_interval(hits: int, n: int) -> tuple[float, float]:
    """A 95% interval for a share, which stays sound for few records and near 0 or 1."""
    z = NormalDist().inv_cdf(0.975)
    centre = (hits + z * z / 2) / (n + z * z)
    half = z * math.sqrt(hits * (n - hits) / n + z * z / 4) / (n + z * z)
    return (centre - half if hits else 0.0), (centre + half if hits < n else 1.0)


def _accuracies(ranks: Ranks) -> dict[str, Any]:
    n = ranks.total()
    hits = {f"top{k}": sum(ranks[rank] for rank in range(1, k + 1)) for k in TOP}
    return {
        **{name: count / n for name, count in hits.items()},
        "interval95": {name: wilson_interval(count, n) for name, count in hits.items()},
    }


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
