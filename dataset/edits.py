"""The bond edits that turn a mixture into its product: the labels that the model learns."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from stepchem.dataset.aromatic import AROMATIC, Changes, Pair, RingSystem, disturbed_atoms
from stepchem.dataset.mixture import Mixture
from stepchem.dataset.products import apply_edits
from stepchem.errors import RecordError

# These bound the work on large fused ring systems. Ordinary ones stay well inside them.
_MAX_KEKULE_FORMS = 24
_MAX_TRIALS = 40


class Edit(NamedTuple):
    """The bond between two mixture atoms, `first` < `second`, gets `order` 0 (none) to 3."""

    first: int
    second: int
    order: int


def derive_edits(mixture: Mixture, product: Chem.Mol, origins: list[int]) -> tuple[Edit, ...]:
    """The fewest edits that give `product`, whose atom i is the mixture's atom `origins[i]`.

    Bonds between two atoms that both stay out of the product are left alone.
    """
    changes = _changed_bonds(mixture.mol, product, origins)
    if any(new > 3 for _, new in changes.values()):
        raise RecordError("bond order above three")
    if not disturbed_atoms(mixture.mol, changes) and all(
        new != AROMATIC for _, new in changes.values()
    ):
        return tuple(sorted(Edit(*pair, int(new)) for pair, (_, new) in changes.items()))

    spellings = _kekule_spellings(mixture.mol, product, origins, changes)
    keep = np.zeros(mixture.mol.GetNumAtoms())
    keep[origins] = 1
    wanted = Chem.MolToSmiles(product, isomericSmiles=False)
    for edits in _shortened(spellings, changes)[:_MAX_TRIALS]:
        outcome = apply_edits(mixture, edits, keep.tolist())
        if outcome and Chem.MolToSmiles(outcome.mol, isomericSmiles=False) == wanted:
            return edits
    return spellings[0]


def _changed_bonds(mixture: Chem.Mol, product: Chem.Mol, origins: list[int]) -> Changes:
    before = _bond_orders(mixture)[origins]
    after = np.zeros_like(before)
    after[:, origins] = _bond_orders(product)
    rows, columns = np.nonzero(before != after)
    return {
        _pair(origins[row], column): (float(before[row, column]), float(after[row, column]))
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    }


def _bond_orders(mol: Chem.Mol) -> np.ndarray:
    """(atoms, atoms). RDKit counts a dative bond at one end only; here it is a single bond."""
    orders = Chem.GetAdjacencyMatrix(mol, useBO=True, force=True, prefix="edits")
    return np.maximum(orders, orders.T)


def _kekule_spellings(
    mixture: Chem.Mol, product: Chem.Mol, origins: list[int], changes: Changes
) -> list[tuple[Edit, ...]]:
    """The edits between each Kekulé form of the changed rings before and after, fewest first."""
    touched = {atom for pair in changes for atom in pair}
    old_rings = RingSystem.around(mixture, touched)
    touched |= set(old_rings.neighbours)
    new_rings = RingSystem.around(product, (i for i, at in enumerate(origins) if at in touched))
    old_rings = RingSystem.around(mixture, touched | {origins[i] for i in new_rings.neighbours})

    old_forms = list(islice(old_rings.kekule_forms(), _MAX_KEKULE_FORMS))
    spellings = set()
    for form in islice(new_rings.kekule_forms(), _MAX_KEKULE_FORMS):
        after = {pair: int(new) for pair, (_, new) in changes.items()}
        after |= {_pair(origins[a], origins[b]): order for (a, b), order in form.items()}
        for old_form in old_forms:
            before = {pair: old for pair, (old, _) in changes.items()} | old_form
            edits = (Edit(*pair, order) for pair, order in after.items() if order != before[pair])
            spellings.add(tuple(sorted(edits)))
    if not spellings:
        raise RecordError("aromatic system too large to edit")
    return sorted(spellings, key=lambda edits: (len(edits), edits))


def _shortened(spellings: list[tuple[Edit, ...]], changes: Changes) -> list[tuple[Edit, ...]]:
    """The spellings, and each with fewer edits of aromatic bonds, which may follow by themselves."""

    def variants(edits: tuple[Edit, ...]) -> Iterator[tuple[Edit, ...]]:
        shifts = [
            edit
            for edit in edits
            if edit.order and changes.get(edit[:2], (AROMATIC,))[0] == AROMATIC
        ]
        fixed = [edit for edit in edits if edit not in shifts]
        for count in {0, 1, 2, len(shifts)}:
            for chosen in combinations(shifts, count):
                yield tuple(sorted([*fixed, *chosen]))

    def cost(edits: tuple[Edit, ...]) -> tuple[int, int, tuple[Edit, ...]]:
        return len(edits), len({atom for edit in edits for atom in edit[:2]}), edits

    return sorted({v for edits in spellings[:_MAX_TRIALS] for v in variants(edits)}, key=cost)


def _pair(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)
