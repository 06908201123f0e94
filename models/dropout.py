"""Dropout masks that cost nothing to draw and are the same on every device."""

import math
from typing import Any, NamedTuple

import numpy

from stepchem.models.arrays import Array
from stepchem.models.graphs import Graphs

RISING_EPOCHS = 10
"""The ratio reaches its full value in this epoch. Until a model overfits, it only hinders."""
_OFFSETS = 1 << 20


class Masks(NamedTuple):
    """For one layer, each (N, D)."""

    inputs: Array
    change: Array


class Dropout:
    """Hands out windows, at random offsets, onto one long mask that depends on the seed alone."""

    def __init__(self, ratio: float, seed: int, xp: Any) -> None:
        self._full_ratio = self._ratio = ratio
        self._seed = seed
        self._xp = xp
        self._draws = self._pool = xp.zeros(0)
        self._rng = numpy.random.default_rng(seed)

    def restart(self, epoch: int, iteration: int, rank: int) -> None:
        """Derive the next masks from the step, so that a resumed run draws the same ones."""
        self._rng = numpy.random.default_rng([self._seed, iteration, rank])
        ratio = self._full_ratio * min((epoch + 1) / RISING_EPOCHS, 1)
        if ratio != self._ratio:
            self._ratio, self._pool = ratio, self._pool[:0]

    def masks(self, shape: tuple[int, int], graphs: Graphs) -> Masks:
        """Beside single numbers, a graph can lose the layer's whole change to its atoms."""
        whole = graphs.to_atoms(self._window(graphs.sizes.shape))
        return Masks(self._window(shape), self._window(shape) * whole)

    def _window(self, shape: tuple[int, ...]) -> Array:
        """0 or 1 / (1 - ratio) for each element."""
        size = math.prod(shape)
        if size + _OFFSETS > len(self._draws):
            # A longer draw starts with the shorter one, so growing changes no window.
            draws = numpy.random.default_rng(self._seed).random(2 * size + _OFFSETS, numpy.float32)
            self._draws = self._xp.asarray(draws)
        if len(self._pool) != len(self._draws):
            self._pool = (self._draws >= self._ratio) / numpy.float32(1 - self._ratio)
        start = int(self._rng.integers(_OFFSETS))
        return self._pool[start : start + size].reshape(shape)
