"""Atom maps -> the mixture atom that each product atom comes from, and the bonds that differ."""

from collections import Counter
from itertools import combinations

import numpy as np
from rdkit import Chem

from stepchem.dataset.aromatic import Changes, Pair, ordered
from stepchem.errors import RecordError

_MAX_CHANGES_TO_SIMPLIFY = 16  # beyond this the map is simply wrong, and the pairs are many


def match_labels(mixture: list[tuple[str, str]], product: list[tuple[str, str]]) -> list[int]:
    """The origin of each product atom, given the (symbol, map number) of both sides' atoms."""
    numbers = [number.lstrip("0") for _, number in product]
    sources = [number.lstrip("0") for _, number in mixture]
    if not any(numbers) or not any(sources):
        raise RecordError("no atom maps")
    if not all(numbers):
        raise RecordError(f"unmapped product atoms: {numbers.count('')} of {len(numbers)}")
    atom_with = {number: atom for atom, number in enumerate(sources)}
    uses = Counter(numbers + sources)
    for (symbol, _), number in zip(product, numbers, strict=True):
        if number not in atom_with:
            raise RecordError(f"product atom from no reactant: map number {number}")
        if uses[number] > 2:
            raise RecordError(f"repeated map number: {number}")
        source_symbol = mixture[atom_with[number]][0]
        if source_symbol != symbol and source_symbol.lower() != symbol.lower():
            raise RecordError(f"mapped atom changes element: map number {number}")
    return [atom_with[number] for number in numbers]


def simplest_mapping(
    mixture: Chem.Mol, product: Chem.Mol, origins: list[int]
) -> tuple[list[int], Changes]:
    """`origins` with like heteroatoms of one group exchanged where that changes fewer bonds.

    Mappers choose between the oxygens of an acid, ester or nitro group at random. Left alone,
    that spells one reaction in several ways, which no model can tell apart.
    """
    before, after = bond_orders(mixture), bond_orders(product)
    changes = _changed_bonds(before, after, origins)
    while 1 < len(changes) <= _MAX_CHANGES_TO_SIMPLIFY:
        for one, other in _exchangeable(mixture, before, changes):
            exchange = {one: other, other: one}
            trial = [exchange.get(atom, atom) for atom in origins]
            fewer = _changed_bonds(before, after, trial)
            if _extent(fewer) < _extent(changes):
                origins, changes = trial, fewer
                break
        else:
            break
    return origins, changes


def _exchangeable(mixture: Chem.Mol, orders: np.ndarray, changes: Changes) -> list[Pair]:
    """Edited heteroatoms of one element and isotope that share a neighbour."""
    kinds = {}
    for index in sorted({atom for pair in changes for atom in pair}):
        atom = mixture.GetAtomWithIdx(index)
        if atom.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED:
            return []  # a simpler map could hide an inversion
        if atom.GetAtomicNum() != 6:
            kinds[index] = atom.GetAtomicNum(), atom.GetIsotope()
    return [
        (one, other)
        for one, other in combinations(kinds, 2)
        if kinds[one] == kinds[other] and orders[one] @ orders[other] > 0
    ]


def _extent(changes: Changes) -> tuple[int, int]:
    return len(changes), len({atom for pair in changes for atom in pair})


def _changed_bonds(mixture: np.ndarray, product: np.ndarray, origins: list[int]) -> Changes:
    """Only bonds with at least one atom in the product."""
    columns = np.array(origins)
    before = mixture[columns]
    after = np.zeros(before.shape)
    after[:, columns] = product
    where = (before != after).nonzero()
    rows, atoms, old, new = (array.tolist() for array in (*where, before[where], after[where]))
    pairs = (ordered(origins[row], atom) for row, atom in zip(rows, atoms, strict=True))
    return dict(zip(pairs, zip(old, new, strict=True), strict=True))


def bond_orders(mol: Chem.Mol) -> np.ndarray:
    """(atoms, atoms). RDKit counts a dative bond at one end only; here it is a single bond."""
    orders = Chem.GetAdjacencyMatrix(mol, useBO=True, force=True, prefix="orders")
    return np.maximum(orders, orders.T)
