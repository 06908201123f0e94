"""The two layouts of a batch of graphs, and the linear maps that a layer needs of each.

Either way atoms are the rows of one (N, D) array, graph after graph.
"""

import itertools
from typing import TYPE_CHECKING, Any, Protocol

import numpy

from stepchem.models.arrays import Array, SparseMatrix, array_module
from stepchem.models.block import Backward

if TYPE_CHECKING:
    from stepchem.dataset.tables import Table

EXCLUDED = -1e9
"""Added to a score, this gives it no share of a softmax."""
BOND_TYPES = 4
"""Single, double, triple and aromatic, numbered from 1."""


class Graphs(Protocol):
    pad_bias: Array
    """(B, A): 0 for an atom, `EXCLUDED` for padding."""
    sizes: Array
    """(B, 1): atoms in each graph."""

    def messages(self, x: Array, matrices: Array) -> tuple[Array, Backward]:
        """For each atom, the sum over its edges of `x[neighbour] @ matrices[type]`.

        `matrices` is (types * D, D). The backward takes the array to fill with its gradient.
        """

    def to_atoms(self, y: Array) -> Array:
        """(B, D) to (N, D): a copy of each graph's row for each of its atoms."""

    def to_graphs(self, x: Array) -> Array:
        """(N, D) to (B, D): the sum over each graph's atoms."""

    def pad(self, x: Array) -> Array:
        """(N, D) to (B, A, D). Padding holds arbitrary finite values."""

    def unpad(self, padded: Array) -> Array:
        """(B, A, D) to (N, D)."""


class PackedGraphs:
    """Whole mixtures, of any sizes, with no padding.

    Beside the four bond types, a fifth edge type brings each atom the mean of its molecule.
    """

    EDGE_TYPES = BOND_TYPES + 1

    def __init__(self, table: "Table", min_width: int, xp: Any) -> None:
        sizes = table.atom_counts
        starts = numpy.cumsum(sizes) - sizes
        owner = numpy.repeat(numpy.arange(len(sizes)), sizes)
        places = numpy.arange(max(sizes.max(), min_width))
        present = places < sizes[:, None]
        self.starts = starts
        self.sizes = xp.asarray(sizes[:, None].astype(numpy.float32))
        self.pad_bias = xp.asarray(numpy.where(present, 0, EXCLUDED).astype(numpy.float32))
        self.pad_index = xp.asarray(starts[:, None] + places * present)
        self._unpad_index = xp.asarray(numpy.flatnonzero(present))
        self._owner = xp.asarray(owner)
        self._by_graph = SparseMatrix.summing(owner, len(sizes), xp)

        ends = table.bonds[:, :2] + numpy.repeat(starts, table.bond_counts)[:, None]
        source, target = ends.ravel(), ends[:, ::-1].ravel()
        kind = numpy.repeat(table.bonds[:, 2].astype(int), 2)
        self.bond_types = SparseMatrix.from_entries(target, source, kind, (len(owner),) * 2, xp)
        molecule = table.molecule_numbers()
        self.molecule = xp.asarray(molecule)
        self._route_messages(source, target, kind, molecule, xp)

    def _route_messages(
        self, source: Array, target: Array, kind: Array, molecule: Array, xp: Any
    ) -> None:
        """List the distinct messages, grouped by type.

        An atom has bonds of 1.4 types on average, so this takes a third of the multiplications
        that sending every type from every atom would.
        """
        atoms = numpy.arange(len(molecule))
        slot = (kind - 1) * len(atoms) + source
        sent = numpy.zeros(BOND_TYPES * len(atoms), bool)
        sent[slot] = True
        sender = numpy.flatnonzero(sent) % len(atoms)
        molecule_sizes = numpy.bincount(molecule)
        bounds = numpy.cumsum([0, *sent.reshape(BOND_TYPES, -1).sum(axis=1), len(molecule_sizes)])
        self._types = [slice(*pair) for pair in itertools.pairwise(bounds.tolist())]
        self._send = SparseMatrix.from_entries(
            numpy.concatenate([numpy.arange(len(sender)), len(sender) + molecule]),
            numpy.concatenate([sender, atoms]),
            numpy.concatenate([numpy.ones(len(sender)), 1 / molecule_sizes[molecule]]),
            (bounds[-1], len(atoms)),
            xp,
        )
        self._receive = SparseMatrix.from_entries(
            numpy.concatenate([target, atoms]),
            numpy.concatenate([numpy.cumsum(sent)[slot] - 1, len(sender) + molecule]),
            1,
            (len(atoms), bounds[-1]),
            xp,
        )

    def send_ahead(self) -> None:
        for matrix in (self._send, self._receive, self._by_graph, self.bond_types):
            matrix.send_ahead()

    def messages(self, x: Array, matrices: Array) -> tuple[Array, Backward]:
        xp = array_module(x)
        by_type = matrices.reshape(self.EDGE_TYPES, -1, x.shape[1])
        sent = self._send @ x
        mapped = xp.empty_like(sent)
        for kind, rows in enumerate(self._types):
            xp.matmul(sent[rows], by_type[kind], out=mapped[rows])

        def backward(d_y: Array, d_matrices: Array) -> Array:
            d_by_type = d_matrices.reshape(by_type.shape)
            d_mapped = self._receive.T @ d_y
            d_sent = xp.empty_like(sent)
            for kind, rows in enumerate(self._types):
                xp.matmul(sent[rows].T, d_mapped[rows], out=d_by_type[kind])
                xp.matmul(d_mapped[rows], by_type[kind].T, out=d_sent[rows])
            return self._send.T @ d_sent

        return self._receive @ mapped, backward

    def to_atoms(self, y: Array) -> Array:
        return y.take(self._owner, axis=0)

    def to_graphs(self, x: Array) -> Array:
        return self._by_graph @ x

    def pad(self, x: Array) -> Array:
        return x.take(self.pad_index, axis=0)

    def unpad(self, padded: Array) -> Array:
        return padded.reshape(-1, *padded.shape[2:]).take(self._unpad_index, axis=0)


class DenseGraphs:
    """Graphs of K rows each, whose edges are known only on the device.

    `edges` (S, K, types, K) weighs the edges, and `present` (S, K) is 0 for a row that is padding.
    No atom's output depends on such a row.
    """

    def __init__(self, edges: Array, present: Array) -> None:
        self._shape = present.shape
        self._edges = edges.reshape(len(present), -1, present.shape[1])
        self._present = present[:, None]
        self.pad_bias = (1 - present) * EXCLUDED
        self.sizes = present.sum(axis=1, keepdims=True)

    def messages(self, x: Array, matrices: Array) -> tuple[Array, Backward]:
        # Summing the neighbours by type first leaves a single product with all the matrices.
        sums = (self._edges @ self.pad(x)).reshape(len(x), -1)

        def backward(d_y: Array, d_matrices: Array) -> Array:
            array_module(x).matmul(sums.T, d_y, out=d_matrices)
            d_sums = (d_y @ matrices.T).reshape(len(self._edges), -1, x.shape[1])
            return self.unpad(self._edges.swapaxes(1, 2) @ d_sums)

        return sums @ matrices, backward

    def to_atoms(self, y: Array) -> Array:
        return self.unpad(self._present.swapaxes(1, 2) * y[:, None])

    def to_graphs(self, x: Array) -> Array:
        return (self._present @ self.pad(x))[:, 0]

    def pad(self, x: Array) -> Array:
        return x.reshape(*self._shape, -1)

    def unpad(self, padded: Array) -> Array:
        return padded.reshape(-1, padded.shape[2])
