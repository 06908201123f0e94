"""Featurised reactions as a few flat arrays. One reaction, a batch and a whole file look alike."""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy
from numpy.typing import NDArray


@dataclass(frozen=True)
class Table:
    """Reactions end to end. Bonds and edits number atoms within their own mixture."""

    counts: NDArray[numpy.int32]
    """(reactions, 3): the atoms, bonds and edits of each."""
    codes: NDArray[numpy.uint8]
    """(atoms, features)"""
    molecule: NDArray[numpy.int16]
    """(atoms,): which of its mixture's molecules an atom is in. The numbers may have gaps."""
    kept: NDArray[numpy.bool_]
    """(atoms,): ends in the main product. A label."""
    bonds: NDArray[numpy.int16]
    """(bonds, 3): two atoms and a type: 1, 2, 3, or 4 for aromatic."""
    edits: NDArray[numpy.int16]
    """(edits, 3): two atoms and their new bond order. A label."""

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def atom_counts(self) -> NDArray[numpy.int32]:
        return self.counts[:, 0]

    @property
    def bond_counts(self) -> NDArray[numpy.int32]:
        return self.counts[:, 1]

    @property
    def edit_counts(self) -> NDArray[numpy.int32]:
        return self.counts[:, 2]

    @functools.cached_property
    def starts(self) -> NDArray[numpy.int64]:
        """(reactions, 3): the first atom, bond and edit of each."""
        return numpy.cumsum(self.counts, axis=0, dtype=numpy.int64) - self.counts

    def arrays(self) -> dict[str, NDArray]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @classmethod
    def concatenate(cls, tables: Sequence["Table"]) -> "Table":
        columns = zip(*(table.arrays().values() for table in tables), strict=True)
        return cls(*map(numpy.concatenate, columns))

    def select(self, reactions: NDArray[numpy.integer]) -> "Table":
        counts, starts = self.counts[reactions], self.starts[reactions]
        atoms, bonds, edits = (ranges(starts[:, i], counts[:, i]) for i in range(3))
        return Table(
            counts,
            self.codes.take(atoms, axis=0),
            self.molecule[atoms],
            self.kept[atoms],
            self.bonds.take(bonds, axis=0),
            self.edits.take(edits, axis=0),
        )

    def molecule_numbers(self) -> NDArray[numpy.int64]:
        """(atoms,): each atom's molecule, counting from 0 through the whole table."""
        firsts = numpy.repeat(self.starts[:, 0], self.atom_counts)
        spread = self.molecule + firsts * (int(self.molecule.max()) + 1)
        return numpy.unique(spread, return_inverse=True)[1]


def ranges(starts: NDArray[numpy.integer], counts: NDArray[numpy.integer]) -> NDArray[numpy.int64]:
    """`arange(start, start + count)` for each pair, joined."""
    return numpy.repeat(starts - (numpy.cumsum(counts) - counts), counts) + numpy.arange(
        counts.sum()
    )
