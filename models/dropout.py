"""Dropout masks that cost nothing to draw and are the same on every device."""

import math
from typing import Any

import numpy

from stepchem.models.arrays import Array

_OFFSETS = 1 << 20


class Dropout:
    """Hands out windows, at random offsets, onto one long mask that depends on the seed alone."""

    def __init__(self, ratio: float, seed: int, xp: Any) -> None:
        self._ratio = ratio
        self._seed = seed
        self._xp = xp
        self._pool = xp.zeros(0)
        self.restart(0, 0)

    def restart(self, iteration: int, rank: int) -> None:
        """Derive the next masks from the step, so that a resumed run draws the same ones."""
        self._rng = numpy.random.default_rng([self._seed, iteration, rank])

    def mask(self, shape: tuple[int, ...]) -> Array:
        """0 or 1 / (1 - ratio) for each element."""
        size = math.prod(shape)
        if size + _OFFSETS > len(self._pool):
            # A longer draw starts with the shorter one, so growing changes no window.
            draws = numpy.random.default_rng(self._seed).random(2 * size + _OFFSETS, numpy.float32)
            self._pool = self._xp.asarray((draws >= self._ratio) / numpy.float32(1 - self._ratio))
        start = int(self._rng.integers(_OFFSETS))
        return self._pool[start : start + size].reshape(shape)
