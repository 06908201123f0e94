"""What every report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from stepchem.dataset.readers import Record
from stepchem.predictor import Prediction


@dataclass(frozen=True)
class Entry:
    """An input record with its ranked products, or with the reason why it has none."""

    record: Record
    predictions: Sequence[Prediction]
    error: str | None = None


def percent(probability: float) -> str:
    """To one decimal, but never rounded to a certainty."""
    if probability < 0.001:
        return "<0.1%"
    return ">99.9%" if probability > 0.999 else f"{probability:.1%}"
