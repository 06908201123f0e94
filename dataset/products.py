"""Mixture and edits -> main product. Training, evaluation and prediction all come through here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rdkit import Chem, rdBase

from stepchem.dataset.aromatic import Changes, RingSystem, disturbed_atoms, ordered, rearrange
from stepchem.dataset.mixture import Mixture
from stepchem.dataset.smiles import has_stereo, mapped_smiles
from stepchem.dataset.stereo import forget_stereo_at, perceive_stereo
from stepchem.dataset.valence import is_salt, settle_atoms

_BOND_TYPES = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}


@dataclass(frozen=True)
class Outcome:
    product: str
    """Canonical SMILES of the main product alone."""
    mixture: Mixture
    mol: Chem.Mol = field(compare=False, repr=False)
    atoms: tuple[int, ...]
    """The mixture atom that each atom of `mol` comes from."""

    @cached_property
    def mapped_reaction(self) -> str:
        """'mixture>>product', where an atom's map number is its index in the mixture plus one."""
        return f"{self.mixture.mapped}>>{mapped_smiles(self.mol, self.atoms)}"


def apply_edits(
    mixture: Mixture, edits: Iterable[Sequence[int]], keep: Sequence[float]
) -> Outcome | None:
    """Make the (first, second, order) `edits`, whose order does not matter.

    `keep[i]` is the probability that atom i ends in the product. The main product is the edited
    fragment with the largest sum of them. None if that is no valid molecule, or if nothing changes
    but the spelling of a salt.
    """
    changes = _changes(mixture.mol, edits)
    touched = {atom for pair in changes for atom in pair}
    atom_at = mixture.mol.GetAtomWithIdx
    if touched <= mixture.ions and all(is_salt(atom_at(a), atom_at(b)) for a, b in changes):
        return None
    stereo = has_stereo(mixture.smiles)
    mol = Chem.RWMol(mixture.mol)
    if stereo:
        forget_stereo_at(mol, touched)
    for (first, second), (_, order) in changes.items():
        _set_order(mol, first, second, int(order))

    fragments = Chem.GetMolFrags(mol)
    edited = (atoms for atoms in fragments if not touched.isdisjoint(atoms))
    main = max(edited, key=lambda atoms: (sum(map(keep.__getitem__, atoms)), len(atoms)))
    gained = _gained_valence(mol, mixture.mol, changes, set(main))
    if gained is None:
        return None
    with rdBase.BlockLogs():
        settle_atoms(mol, mixture.mol, gained, mixture.ions.intersection(main))
        product = Chem.GetMolFrags(mol, asMols=True, sanitizeFrags=False)[fragments.index(main)]
        if Chem.SanitizeMol(product, catchErrors=True) != Chem.SanitizeFlags.SANITIZE_NONE:
            return None
        if stereo:
            product = perceive_stereo(product)
        smiles = Chem.MolToSmiles(product)
        if "[H]" in smiles:  # a hydrogen that was an atom of the mixture, as in H2 or a hydride
            smiles = Chem.MolToSmiles(Chem.RemoveHs(product))
    return Outcome(smiles, mixture, product, main)


def _changes(mol: Chem.Mol, edits: Iterable[Sequence[int]]) -> Changes:
    changes: Changes = {}
    for first, second, order in sorted((*ordered(int(a), int(b)), n) for a, b, n in edits):
        bond = mol.GetBondBetweenAtoms(first, second)
        old = 0.0 if bond is None else bond.GetBondTypeAsDouble()
        if old != order and first != second:
            changes[first, second] = (old, order)
    return changes


def _set_order(mol: Chem.RWMol, first: int, second: int, order: int) -> None:
    if order == 0:
        mol.RemoveBond(first, second)
    elif (bond := mol.GetBondBetweenAtoms(first, second)) is None:
        mol.AddBond(first, second, _BOND_TYPES[order])
    else:
        bond.SetBondType(_BOND_TYPES[order])
        bond.SetIsAromatic(False)


def _gained_valence(
    mol: Chem.RWMol, before: Chem.Mol, changes: Changes, atoms: set[int]
) -> dict[int, int] | None:
    """How much the bond orders of each changed atom among `atoms` grew.

    Aromatic rings that the edits disturb are first rewritten with single and double bonds.
    """
    gained = dict.fromkeys((atom for pair in changes for atom in pair if atom in atoms), 0)
    for pair, (_, order) in changes.items():
        bond = before.GetBondBetweenAtoms(*pair)
        for atom in atoms.intersection(pair):
            # An aromatic bond counts as single here, and a dative one as nothing to its donor.
            old = 0 if bond is None else bond.GetValenceContrib(before.GetAtomWithIdx(atom))
            gained[atom] += int(order) - int(old)
    if disturbed := disturbed_atoms(before, changes) & atoms:
        rings = RingSystem.around(before, disturbed).within(atoms)
        form = rearrange(rings, mol, changes)
        if form is None:
            return None
        for (first, second), order in form.items():
            _set_order(mol, first, second, order)
        doubled = {atom for pair, order in form.items() if order == 2 for atom in pair}
        for atom in rings.neighbours:
            mol.GetAtomWithIdx(atom).SetIsAromatic(False)
            if shift := (atom in doubled) - (atom in rings.unsaturated):
                gained[atom] = gained.get(atom, 0) + shift
    return gained
