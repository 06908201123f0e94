"""Choosing each mixture's candidate atoms, on the device."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy

from stepchem.models.arrays import Array, array_module
from stepchem.models.graphs import BOND_TYPES, PackedGraphs

FARTHEST = 6
"""The longest distance in bonds that is told apart from longer ones."""
# How two candidates stand before any edit. 0 is "not a pair", 1 to 4 are the bond types, and the
# distances from 2 to FARTHEST follow.
TWO_APART = BOND_TYPES + 1
FAR_APART = TWO_APART + FARTHEST - 1
OTHER_MOLECULE = FAR_APART + 1
RELATIONS = OTHER_MOLECULE + 1

# Symmetric atoms tie, up to rounding that varies with the batch. This outweighs the rounding, so
# that the atom that is first in canonical order always wins.
_TIE_BREAK = 1.0001e-4


@dataclass(frozen=True)
class Pairs:
    """The numbering of the P unordered pairs of K candidates. The number P means "no pair"."""

    first: Array
    """(P,)"""
    second: Array
    """(P,)"""
    number: Array
    """(K, K)"""


@functools.cache
def pair_numbering(top_k: int, xp: Any) -> Pairs:
    first, second = numpy.triu_indices(top_k, 1)
    number = numpy.full((top_k, top_k), len(first))
    number[first, second] = number[second, first] = numpy.arange(len(first))
    return Pairs(xp.asarray(first), xp.asarray(second), xp.asarray(number))


@dataclass(frozen=True)
class Candidates:
    atoms: Array
    """(B, K): rows of the packed atoms."""
    present: Array
    """(B, K): 1, or 0 where a mixture has fewer than K atoms."""
    relations: Array
    """(B, P + 1): how each pair stands before any edit."""


def rank_atoms(scores: Array, graphs: PackedGraphs) -> Array:
    """From scores (N,) to each atom's place in its mixture (B, A), the best at 0."""
    xp = array_module(scores)
    padded = graphs.pad(scores) + graphs.pad_bias
    padded = padded - _TIE_BREAK * xp.arange(padded.shape[1])
    # Counting, unlike sorting, never makes the host wait for a GPU.
    return (padded[:, :, None] < padded[:, None, :]).sum(axis=2, dtype=numpy.int32)


def choose(ranks: Array, graphs: PackedGraphs, top_k: int) -> Candidates:
    xp = array_module(ranks)
    places = (ranks[:, None, :] == xp.arange(top_k)[:, None]).argmax(axis=2)
    atoms = graphs.pad_index.take(places + xp.arange(0, ranks.size, ranks.shape[1])[:, None])
    present = xp.arange(top_k) < graphs.sizes
    return Candidates(atoms, present.astype(numpy.float32), _relate(atoms, present, graphs))


def _relate(atoms: Array, present: Array, graphs: PackedGraphs) -> Array:
    """Find bond types and distances by walking out from all candidates at once."""
    xp = array_module(atoms)
    mixtures, top_k = atoms.shape
    pairs = pair_numbering(top_k, xp)
    walks = xp.zeros((len(graphs.molecule), top_k), numpy.float32)
    xp.put(walks, atoms * top_k + xp.arange(top_k), present.astype(numpy.float32))
    first, second = atoms.take(pairs.first, axis=1), atoms.take(pairs.second, axis=1)
    where = first * top_k + pairs.second
    arrivals = []
    for _ in range(FARTHEST):
        walks = graphs.bond_types @ walks
        arrivals.append(walks.take(where))
    same_molecule = graphs.molecule.take(first) == graphs.molecule.take(second)
    relation = xp.where(same_molecule, FAR_APART, OTHER_MOLECULE)
    for distance in range(FARTHEST, 1, -1):
        relation = xp.where(arrivals[distance - 1] > 0, TWO_APART + distance - 2, relation)
    relations = xp.zeros((mixtures, len(pairs.first) + 1), numpy.int32)
    # A pair's second candidate ranks lower, so it is absent whenever the first is.
    relations[:, :-1] = xp.where(arrivals[0] > 0, arrivals[0], relation) * present.take(
        pairs.second, axis=1
    )
    return relations
