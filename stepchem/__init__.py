"""Predict what a mixture of chemicals makes, as a short series of bond edits."""

import importlib
from typing import TYPE_CHECKING, Any

from stepchem.errors import RecordError, StepchemError

if TYPE_CHECKING:
    from stepchem.predictor import Prediction, Predictor, Result

__all__ = ["Prediction", "Predictor", "RecordError", "Result", "StepchemError"]


def __getattr__(name: str) -> Any:
    # Chainer and RDKit take most of a second, which `stepchem --help` should not wait for.
    if name in __all__:
        return getattr(importlib.import_module("stepchem.predictor"), name)
    raise AttributeError(f"module 'stepchem' has no attribute {name!r}")
