"""Where an aromatic ring's double bonds lie after edits in or beside it.

Nothing here depends on the Kekulé form that RDKit happens to pick, which the model cannot see.
An aromatic bond edited to order 1 counts as having been double, so both its atoms give up their
double bond. The unedited aromatic bonds then rearrange to suit the atoms that still want one.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from rdkit import Chem

AROMATIC = 1.5

Pair = tuple[int, int]
"""Two atom indices, the lower first."""

Changes = dict[Pair, tuple[float, float]]
"""Bond order (before, after) of each edited pair."""

# What it costs to overrule whether an atom has a double bond in the ring, likeliest first.
_LOSES_PROTON, _CHANGES_CHARGE, _GAINS_PROTON, _CARBON_SATURATES = 1, 3, 4, 9
_MAX_OVERRULED = 3
_MAX_CANDIDATES = 8
_MAX_SEARCH_STEPS = 1000


def ordered(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)


@dataclass(frozen=True)
class RingSystem:
    """Atoms joined by aromatic bonds; possibly several separate systems."""

    neighbours: dict[int, list[int]]
    """Along aromatic bonds. Keys are in order of distance from the atoms given to `around`."""
    unsaturated: frozenset[int]
    """The atoms that have a double bond among those bonds."""

    @classmethod
    def around(cls, mol: Chem.Mol, atoms: Iterable[int]) -> "RingSystem":
        neighbours: dict[int, list[int]] = {}
        unsaturated = set()
        queue = sorted(atoms)
        for index in queue:
            atom = mol.GetAtomWithIdx(index)
            if index in neighbours or not atom.GetIsAromatic():
                continue
            ring = neighbours[index] = []
            spare = float(atom.GetTotalValence() - atom.GetTotalNumHs())
            for bond in atom.GetBonds():
                if bond.GetBondType() == Chem.BondType.AROMATIC:
                    ring.append(bond.GetOtherAtomIdx(index))
                else:
                    spare -= bond.GetValenceContrib(atom)
            if spare > len(ring):
                unsaturated.add(index)
            queue += sorted(ring)
        return cls(neighbours, frozenset(unsaturated))

    def within(self, atoms: set[int]) -> "RingSystem":
        neighbours = {
            a: [b for b in ring if b in atoms] for a, ring in self.neighbours.items() if a in atoms
        }
        return RingSystem(neighbours, self.unsaturated & atoms)

    def kekule_forms(self) -> Iterator[dict[Pair, int]]:
        """Each way to give the bonds order 1 or 2, with one double bond per unsaturated atom."""
        singles = {(a, b): 1 for a, ring in self.neighbours.items() for b in ring if a < b}
        stack: list[tuple[frozenset[int], tuple[Pair, ...]]] = [(self.unsaturated, ())]
        for _ in range(0 if len(self.unsaturated) % 2 else _MAX_SEARCH_STEPS):
            if not stack:
                return
            left, doubles = stack.pop()
            if not left:
                yield singles | dict.fromkeys(doubles, 2)
                continue
            atom = min(left, key=lambda a: (len(left.intersection(self.neighbours[a])), a))
            for other in sorted(left.intersection(self.neighbours[atom])):
                pair = ordered(atom, other)
                stack.append((left.difference(pair), (*doubles, pair)))


def disturbed_atoms(mol: Chem.Mol, changes: Changes) -> set[int]:
    """The aromatic atoms where more happens than a swap of substituents and hydrogens."""
    disturbed = set()
    gained: Counter[int] = Counter()
    for pair, (old, new) in changes.items():
        for index in pair:
            if mol.GetAtomWithIdx(index).GetIsAromatic():
                gained[index] += int(new - old)
                if max(old, new) > 1:
                    disturbed.add(index)
    return disturbed | {i for i, n in gained.items() if n > mol.GetAtomWithIdx(i).GetTotalNumHs()}


def rearrange(rings: RingSystem, edited: Chem.Mol, changes: Changes) -> dict[Pair, int] | None:
    """Orders for the unedited bonds of `rings`, or None if no arrangement suits their atoms.

    `edited` has the `changes` made to its bonds, and its atoms as they were.
    """
    neighbours = {
        a: [b for b in ring if ordered(a, b) not in changes] for a, ring in rings.neighbours.items()
    }
    wanting, costs = set(), {}
    for index in neighbours:
        own = [change for pair, change in changes.items() if index in pair]
        wants, cost = _preference(edited.GetAtomWithIdx(index), index in rings.unsaturated, own)
        if wants and neighbours[index]:
            wanting.add(index)
        if cost is not None and neighbours[index]:
            costs[index] = cost
    # The sorts are stable, so among equal costs the atom nearest to the edits comes first.
    candidates = sorted(costs, key=costs.__getitem__)[:_MAX_CANDIDATES]
    counts = range(len(wanting) % 2, _MAX_OVERRULED + 1, 2)
    choices = [chosen for count in counts for chosen in combinations(candidates, count)]
    for overruled in sorted(choices, key=lambda chosen: sum(costs[i] for i in chosen)):
        trial = RingSystem(neighbours, frozenset(wanting.symmetric_difference(overruled)))
        for form in trial.kekule_forms():
            return form
    return None


def _preference(
    atom: Chem.Atom, unsaturated: bool, changes: list[tuple[float, float]]
) -> tuple[bool, int | None]:
    """Whether a ring atom wants a double bond, and the cost of overruling that (None: never)."""
    if any(new > 1 or (old, new) == (AROMATIC, 1) for old, new in changes):
        return False, None
    degree = atom.GetDegree()
    if atom.GetAtomicNum() == 6:
        lost_double_bond = any(old == 2 for old, _ in changes)
        if degree < 4 and (unsaturated or lost_double_bond):
            return True, _CARBON_SATURATES
        return False, None
    if atom.GetAtomicNum() != 7:
        return unsaturated, _CHANGES_CHARGE if unsaturated else None
    if degree < 3:
        return unsaturated, _GAINS_PROTON if unsaturated else _LOSES_PROTON
    is_oxide = any(n.GetAtomicNum() == 8 and n.GetDegree() == 1 for n in atom.GetNeighbors())
    return unsaturated and (is_oxide or atom.GetFormalCharge() > 0), _CHANGES_CHARGE
