"""Copying the state of Chainer objects to host arrays and back, on any device."""

from typing import Any

import numpy
from chainer.serializers import npz

from stepchem.errors import StepchemError


def capture(source: Any) -> dict[str, Any]:
    """All that `source` serializes, as copies that further training leaves alone."""
    return {name: numpy.array(value) for name, value in npz.serialize(source).items()}


def restore(target: Any, state: dict[str, Any]) -> None:
    try:
        npz.NpzDeserializer(state).load(target)
    except (KeyError, TypeError, ValueError) as error:
        raise StepchemError(f"the saved state does not fit this stepchem: {error}") from None
