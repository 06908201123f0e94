"""Hydrogens and charges of the atoms whose bonds were edited."""

from collections.abc import Iterable

from rdkit import Chem

# Atomic number -> the valences of the neutral atom. Any other element is treated as a metal.
_VALENCES = {
    1: (1,),
    5: (3,),
    6: (4,),
    7: (3,),
    8: (2,),
    9: (1,),
    14: (4,),
    15: (3, 5),
    16: (2, 4, 6),
    17: (1,),
    32: (4,),
    33: (3, 5),
    34: (2, 4, 6),
    35: (1,),
    50: (4,),
    52: (2, 4, 6),
    53: (1, 3, 5),
}
_FORMS_ONIUM = {7, 8, 15, 16, 33, 34, 52, 53}
_TAKES_PROTON = {6, 7, 8, 16}
_BORON, _PHOSPHORUS = 5, 15


def settle_atoms(
    mol: Chem.RWMol, before: Chem.Mol, gained: dict[int, int], ions: Iterable[int]
) -> None:
    """Give hydrogens and a charge to each atom i of `mol` whose bond orders grew by `gained[i]`.

    `ions` are the product's charged atoms in `before`, which a work-up may neutralise.
    """
    for index, change in gained.items():
        old, atom = before.GetAtomWithIdx(index), mol.GetAtomWithIdx(index)
        hydrogens, charge = old.GetTotalNumHs(), old.GetFormalCharge()
        bonds = old.GetTotalValence() - hydrogens + change
        if old.GetAtomicNum() not in _VALENCES:
            hydrogens = max(hydrogens - max(change, 0), 0)
            charge = max(charge - change, 0) if charge > 0 else charge
        elif 0 < change <= hydrogens and not charge and not old.GetNumRadicalElectrons():
            hydrogens -= change
        elif change:
            hydrogens, charge = _neutral_if_possible(atom, bonds)
        _set_state(atom, hydrogens, charge)
    charged = [mol.GetAtomWithIdx(index) for index in sorted({*gained, *ions})]
    charged = [atom for atom in charged if atom.GetFormalCharge()]
    for atom in charged:
        if atom.GetFormalCharge() > 0 and atom.GetIdx() in gained:
            _complete_dipole(atom)
    _work_up([atom for atom in charged if not _in_dipole(atom)])


def is_salt(first: Chem.Atom, second: Chem.Atom) -> bool:
    """Whether the two are a bare metal ion and an anion, so that a bond only respells them."""
    anion, cation = sorted((first, second), key=Chem.Atom.GetFormalCharge)
    is_metal = cation.GetAtomicNum() not in _VALENCES and not cation.GetDegree()
    return is_metal and anion.GetFormalCharge() < 0 < cation.GetFormalCharge()


def _neutral_if_possible(atom: Chem.Atom, bonds: int) -> tuple[int, int]:
    """(hydrogens, charge) for an atom whose bond orders add up to `bonds`."""
    element = atom.GetAtomicNum()
    valences = _VALENCES[element]
    if bonds == valences[0] + 1:
        is_phosphoryl = element == _PHOSPHORUS and atom.GetDegree() < bonds
        if element in _FORMS_ONIUM and not is_phosphoryl:
            return 0, 1
        if element == _BORON:
            return 0, -1
    return next((valence - bonds for valence in valences if valence >= bonds), 0), 0


def _in_dipole(ion: Chem.Atom) -> bool:
    charge = ion.GetFormalCharge()
    return any(atom.GetFormalCharge() * charge < 0 for atom in ion.GetNeighbors())


def _complete_dipole(cation: Chem.Atom) -> None:
    """Write nitro groups, N-oxides, azides and isocyanides without a net charge."""
    if _in_dipole(cation):
        return
    for atom in sorted(cation.GetNeighbors(), key=lambda atom: -atom.GetAtomicNum()):
        if atom.GetDegree() == atom.GetTotalNumHs() == 1 and atom.GetAtomicNum() in _TAKES_PROTON:
            _set_state(atom, 0, -1)
            return


def _work_up(ions: list[Chem.Atom]) -> None:
    """Add or remove protons until the product is neutral, as it is usually recorded."""
    net = sum(ion.GetFormalCharge() for ion in ions)
    for ion in ions:
        element, hydrogens = ion.GetAtomicNum(), ion.GetTotalNumHs()
        if ion.GetFormalCharge() == -1 and net < 0 and element in _TAKES_PROTON:
            _set_state(ion, hydrogens + 1, 0)
            net += 1
        elif ion.GetFormalCharge() == 1 and net > 0 and hydrogens and element in _FORMS_ONIUM:
            _set_state(ion, hydrogens - 1, 0)
            net -= 1


def _set_state(atom: Chem.Atom, hydrogens: int, charge: int) -> None:
    atom.SetNoImplicit(True)
    atom.SetNumExplicitHs(hydrogens)
    atom.SetFormalCharge(charge)
    atom.SetNumRadicalElectrons(0)
    atom.UpdatePropertyCache(strict=False)
