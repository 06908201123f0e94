"""The bond edits that turn a mixture into its product: the labels that the model learns."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from rdkit import Chem

from stepchem.dataset.aromatic import AROMATIC, Changes, RingSystem, disturbed_atoms, ordered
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


def derive_edits(
    mixture: Mixture, product: Chem.Mol, origins: list[int], changes: Changes
) -> tuple[Edit, ...]:
    """The fewest edits that make `changes` and give `product`, whose atom i is `origins[i]`."""
    if any(new > 3 for _, new in changes.values()):
        raise RecordError("bond order above three")
    if not disturbed_atoms(mixture.mol, changes) and all(
        new != AROMATIC for _, new in changes.values()
    ):
        return tuple(sorted(Edit(*pair, int(new)) for pair, (_, new) in changes.items()))

    spellings = _kekule_spellings(mixture.mol, product, origins, changes)
    keep = [float(atom in origins) for atom in range(mixture.mol.GetNumAtoms())]
    wanted = Chem.MolToSmiles(product, isomericSmiles=False)
    for edits in _shortened(spellings, changes)[:_MAX_TRIALS]:
        outcome = apply_edits(mixture, edits, keep)
        if outcome and Chem.MolToSmiles(outcome.mol, isomericSmiles=False) == wanted:
            return edits
    return spellings[0]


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
        after |= {ordered(origins[a], origins[b]): order for (a, b), order in form.items()}
        for old_form in old_forms:
            before = {pair: old for pair, (old, _) in changes.items()} | old_form
            edits = (Edit(*pair, order) for pair, order in after.items() if order != before[pair])
            spellings.add(tuple(sorted(edits)))
    if not spellings:
        raise RecordError("aromatic system too large to edit")
    return sorted(spellings, key=lambda edits: (len(edits), edits))


def _shortened(spellings: list[tuple[Edit, ...]], changes: Changes) -> list[tuple[Edit, ...]]:
    """The spellings, also without edits of aromatic bonds, which may follow by themselves."""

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
