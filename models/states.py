"""Mixtures partway through their edits, as arrays on the device. Training and search share it."""

import functools
from typing import Any

import numpy

from stepchem.models.arrays import Array, SparseMatrix, array_module
from stepchem.models.candidates import RELATIONS, TWO_APART, Candidates, pair_numbering
from stepchem.models.graphs import BOND_TYPES, EXCLUDED, DenseGraphs

ORDERS = 4
"""An edit sets a bond's order to 0, 1, 2 or 3."""
EDGE_TYPES = 6
# What a candidate knows of the edits so far, each clipped to its range: the net change in its
# valence in half bonds, the bonds that it has raised, those it has lowered, and the edits in all.
_LOWEST = numpy.array([-6, 0, 0, 0])
_HIGHEST = numpy.array([6, 2, 2, 8])
_SIZES = _HIGHEST - _LOWEST + 1
PROGRESS_CODES = int(_SIZES.sum())


class EditStates:
    """S states. State `s` is mixture `mixture[s]` after the edits `pairs[s]`, `orders[s]`.

    `mixture` (S,) is on the host. `pairs` and `orders` (S, steps) are on the device, and a step
    that has not been taken has the pair number P.
    """

    def __init__(self, candidates: Candidates, mixture: Array, pairs: Array, orders: Array) -> None:
        xp = array_module(pairs)
        mixtures, top_k = candidates.atoms.shape
        self._mixtures, self._mixture_on_host = mixtures, mixture
        self.mixture = xp.asarray(mixture)
        self.numbering = pair_numbering(top_k, xp)
        self.present = candidates.present.take(self.mixture, axis=0)
        self.relations = candidates.relations.take(self.mixture, axis=0)
        self._edited = xp.zeros_like(self.relations)
        xp.put(self._edited, self.flat_index(pairs), orders + 1)
        self._edited[:, -1] = 0

        edges, changes, lowest, highest, offsets = _tables(xp)
        codes = (self.relations * (ORDERS + 1) + self._edited).take(self.numbering.number, axis=1)
        self.graphs = DenseGraphs(edges.take(codes, axis=0).swapaxes(2, 3).copy(), self.present)
        progress = changes.take(codes, axis=0).sum(axis=1)
        progress[:, :, 3] = (self._edited > 0).sum(axis=1, keepdims=True)
        self.progress = progress.clip(lowest, highest).astype(numpy.int32) + offsets
        """(S, K, 4): codes below PROGRESS_CODES."""

    @functools.cached_property
    def by_mixture(self) -> SparseMatrix:
        """Sums the rows of the states of each mixture."""
        xp = array_module(self.mixture)
        return SparseMatrix.summing(self._mixture_on_host, self._mixtures, xp)

    def flat_index(self, pairs: Array) -> Array:
        """Where `pairs` (S, n) lie in a flattened (S, P + 1) array."""
        starts = array_module(pairs).arange(0, self.relations.size, self.relations.shape[1])
        return starts[:, None] + pairs

    def pair_bias(self) -> Array:
        """(S, P): excludes pairs with an absent atom, and those already edited."""
        closed = (self.relations == 0) | (self._edited > 0)
        return closed[:, :-1] * numpy.float32(EXCLUDED)

    def order_bias(self, pairs: Array) -> Array:
        """(S, n, ORDERS): excludes the order that each of `pairs` (S, n) already has."""
        relation = self.relations.take(self.flat_index(pairs))
        current = relation * (relation <= BOND_TYPES)
        orders = array_module(pairs).arange(ORDERS)
        return (current[:, :, None] == orders) * numpy.float32(EXCLUDED)


@functools.cache
def _tables(xp: Any) -> tuple[Array, ...]:
    """Edge weights and progress by (relation, edit), and what turns progress into codes."""
    edges, changes = [], []
    for relation in range(RELATIONS):
        before = {1: 1, 2: 2, 3: 3, 4: 1.5}.get(relation, 0)
        for now in [before, *range(ORDERS)]:
            raised, lowered = now > before, now < before
            multiple = now - 1 if now >= 2 else 0
            near = {TWO_APART: 0.6, TWO_APART + 1: 0.3}.get(relation, 0)
            edges.append([now > 0, multiple, now == 1.5, raised, lowered, near])
            changes.append([2 * (now - before), raised, lowered, 0])
    offsets = numpy.cumsum(_SIZES) - _SIZES - _LOWEST
    floats = [numpy.array(table, numpy.float32) for table in (edges, changes, _LOWEST, _HIGHEST)]
    return tuple(xp.asarray(table) for table in [*floats, offsets])
