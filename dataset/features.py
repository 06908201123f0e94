"""What the model is told about a mixture. Never map numbers, atom order or the product."""

import dataclasses
from collections.abc import Sequence

import numpy
from rdkit import Chem

from stepchem.dataset.mapping import bond_orders
from stepchem.dataset.mixture import Mixture
from stepchem.dataset.reaction import Reaction
from stepchem.dataset.tables import Table

# Each feature is clipped to its range, and all ranges together share the 256 values of a byte.
# A trained model depends on this table: changing it needs a new version of the model file.
_RANGES = {
    "element": (0, 103),
    "hydrogens": (0, 4),
    "charge": (-2, 3),
    "hybridisation": (0, 7),
    "degree": (0, 6),
    "valence": (0, 7),
    "aromatic bonds": (0, 3),
    "smallest ring": (0, 9),
    "rings": (0, 3),
    "molecule size": (0, 15),
    "outer electrons": (0, 12),
}
_LOWEST, _HIGHEST = numpy.array(list(_RANGES.values())).T
_OFFSETS = numpy.cumsum(_HIGHEST - _LOWEST + 1) - _HIGHEST - 1
_MOLECULE_SIZES = [2, 3, 4, 5, 6, 7, 9, 11, 14, 18, 23, 29, 36, 46, 60]
# This lets an element that training never saw borrow from its group.
_OUTER_ELECTRONS = numpy.array([Chem.GetPeriodicTable().GetNOuterElecs(z) for z in range(119)])


def featurise(mixtures: Sequence[Mixture]) -> Table:
    """A table with no labels. RDKit is asked as little as possible, and NumPy does the rest."""
    atom_rows: list[tuple[int, ...]] = []
    molecule, bond_parts, ring_atoms, ring_sizes, counts = [], [], [], [], []
    for mixture in mixtures:
        mol, start = mixture.mol, len(atom_rows)
        size = mol.GetNumAtoms()
        atom_rows += [
            (a.GetAtomicNum(), a.GetTotalNumHs(), a.GetFormalCharge(), a.GetHybridization())
            for a in map(mol.GetAtomWithIdx, range(size))
        ]
        fragments: list[int] = [0] * size
        for number, atoms in enumerate(Chem.GetMolFrags(mol)):
            for atom in atoms:
                fragments[atom] = number
        molecule += fragments
        for ring in mol.GetRingInfo().AtomRings():
            ring_atoms += [start + atom for atom in ring]
            ring_sizes += [len(ring)] * len(ring)
        bond_parts.append(_bonds(mol))
        counts.append((size, len(bond_parts[-1]), 0))

    total = len(atom_rows)
    table = Table(
        numpy.array(counts, numpy.int32),
        numpy.empty((total, len(_RANGES)), numpy.uint8),
        numpy.array(molecule, numpy.int16),
        numpy.zeros(total, bool),
        numpy.concatenate(bond_parts).astype(numpy.int16),
        numpy.zeros((0, 3), numpy.int16),
    )
    element, hydrogens, charge, hybridisation = numpy.array(atom_rows).T
    ends = (
        table.bonds[:, :2] + numpy.repeat(table.starts[:, 0], table.bond_counts)[:, None]
    ).ravel()
    kind = numpy.repeat(table.bonds[:, 2], 2)
    in_rings = numpy.array(ring_atoms, int)
    rings = numpy.bincount(in_rings, minlength=total)
    smallest_ring = numpy.full(total, total)
    numpy.minimum.at(smallest_ring, in_rings, numpy.array(ring_sizes, int))
    molecules = table.molecule_numbers()
    values = [
        element,
        hydrogens,
        charge,
        hybridisation,
        numpy.bincount(ends, minlength=total),
        numpy.bincount(ends, numpy.where(kind == 4, 1.5, kind), total) + hydrogens,
        numpy.bincount(ends, kind == 4, total),
        smallest_ring * (rings > 0),
        rings,
        numpy.digitize(numpy.bincount(molecules), _MOLECULE_SIZES)[molecules],
        _OUTER_ELECTRONS[element],
    ]
    table.codes[...] = numpy.stack(values, axis=1).astype(int).clip(_LOWEST, _HIGHEST) + _OFFSETS
    return table


def featurise_reactions(reactions: Sequence[Reaction]) -> Table:
    """The mixtures' table, with the labels filled in."""
    table = featurise([reaction.mixture for reaction in reactions])
    for reaction, start in zip(reactions, table.starts[:, 0].tolist(), strict=True):
        table.kept[[start + atom for atom in reaction.in_product]] = True
    table.counts[:, 2] = [len(reaction.edits) for reaction in reactions]
    edits = [edit for reaction in reactions for edit in reaction.edits]
    return dataclasses.replace(table, edits=numpy.array(edits, numpy.int16).reshape(-1, 3))


def _bonds(mol: Chem.Mol) -> numpy.ndarray:
    orders = bond_orders(mol)
    first, second = numpy.nonzero(orders)
    once = first < second
    first, second = first[once], second[once]
    order = orders[first, second]
    return numpy.array([first, second, numpy.where(order == 1.5, 4, order.clip(1, 3))]).T
