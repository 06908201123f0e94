"""One rank's batches. They follow from the seed and the step, whatever the number of ranks."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy
from numpy.typing import NDArray

from stepchem.dataset.examples import Examples, Indices
from stepchem.dataset.tables import Table, ranges

SPECTATOR_DROPOUT = 0.1
"""The chance that a training example loses a given molecule that no edit touches.

Patents list solvents and bases that chemists often leave out when they type a reaction.
"""
_COSTS = numpy.array([1, 0, 8])
"""The work of a training step for an atom, a bond and an edit."""


class TrainFeed:
    """Each epoch puts the examples in a new order, and `slots` are this rank's places in it."""

    def __init__(self, examples: Examples, slots: Indices, global_batch: int, seed: int) -> None:
        self._examples = examples
        self._slots = slots
        self._global_batch = global_batch
        self._seed = seed
        self._epoch = -1
        self.steps_per_epoch = math.ceil(len(examples) / global_batch)

    def batch(self, iteration: int) -> tuple[Table | None, int]:
        """This rank's share of a step, None if it has none, and the size of all shares together."""
        epoch, step = divmod(iteration, self.steps_per_epoch)
        if epoch != self._epoch:
            self._epoch, self._order = epoch, self._shuffle(epoch)
        start = step * self._global_batch
        end = min(start + self._global_batch, len(self._examples))
        first, last = numpy.searchsorted(self._slots, [start, end])
        chosen = numpy.sort(self._order[self._slots[first:last]])
        if not len(chosen):
            return None, end - start
        keys = _scramble(_scramble(numpy.full(len(chosen), self._seed), epoch), chosen)
        table = _shuffle_edits(self._examples.table(chosen), _scramble(keys, 0))
        return _drop_spectators(table, _scramble(keys, 1)), end - start

    def _shuffle(self, epoch: int) -> Indices:
        order = numpy.random.default_rng([self._seed, epoch]).permutation(len(self._examples))
        # Ranks take turns along a batch. If its costs rise and then fall, their work is even.
        steps, places = numpy.divmod(numpy.arange(len(order)), self._global_batch)
        order = order[numpy.lexsort((self._examples.counts[order] @ _COSTS, steps))]
        return order[numpy.lexsort((numpy.where(places % 2, -places, places), places % 2, steps))]


@dataclass(frozen=True)
class ValidFeed:
    examples: Examples
    positions: Indices
    """This rank's examples."""
    learnable: NDArray[numpy.bool_]
    """Which of all the examples have a loss."""

    def batches(self, size: int) -> Iterator[tuple[Indices, Table, Table]]:
        """Positions, their table, and the part of it that has a loss, which may be empty."""
        for start in range(0, len(self.positions), size):
            positions = self.positions[start : start + size]
            table = _shuffle_edits(self.examples.table(positions), _scramble(positions, 0))
            yield positions, table, table.select(numpy.flatnonzero(self.learnable[positions]))


def _shuffle_edits(table: Table, keys: NDArray) -> Table:
    owner = numpy.repeat(numpy.arange(len(table)), table.edit_counts)
    draws = _scramble(keys[owner], ranges(0 * table.edit_counts, table.edit_counts))
    return dataclasses.replace(table, edits=table.edits[numpy.lexsort((draws, owner))])


def _drop_spectators(table: Table, keys: NDArray) -> Table:
    atom_owner, bond_owner, edit_owner = (
        numpy.repeat(numpy.arange(len(table)), counts) for counts in table.counts.T
    )
    starts = table.starts[:, 0]
    bond_ends = table.bonds[:, :2] + starts[bond_owner, None]
    edit_ends = table.edits[:, :2] + starts[edit_owner, None]
    molecule = table.molecule_numbers()
    needed = numpy.zeros(molecule.max() + 1, bool)
    needed[molecule[edit_ends]] = True
    draws = _scramble(keys[atom_owner], table.molecule) / 2.0**64
    stays = needed[molecule] | (draws >= SPECTATOR_DROPOUT)

    counts = table.counts.copy()
    bond_stays = stays[bond_ends[:, 0]]
    counts[:, 0] = numpy.bincount(atom_owner[stays], minlength=len(table))
    counts[:, 1] = numpy.bincount(bond_owner[bond_stays], minlength=len(table))
    earlier: NDArray = numpy.cumsum(stays) - stays
    renumbered = earlier - earlier[starts][atom_owner]
    bonds, edits = table.bonds.copy(), table.edits.copy()
    bonds[:, :2], edits[:, :2] = renumbered[bond_ends], renumbered[edit_ends]
    return Table(
        counts,
        table.codes[stays],
        table.molecule[stays],
        table.kept[stays],
        bonds[bond_stays],
        edits,
    )


def _scramble(keys: NDArray, salt: NDArray | int) -> NDArray[numpy.uint64]:
    """A random 64-bit number for each key and salt (SplitMix64), whatever else is in the batch."""
    x = keys.astype(numpy.uint64) * 0x9E3779B97F4A7C15 + (numpy.asarray(salt) + 1).astype("u8")
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB
    return x ^ (x >> 31)
