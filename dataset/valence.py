"""Hydrogens and charges of the atoms whose bonds were edited."""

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
_BORON, _CARBON, _NITROGEN, _OXYGEN = 5, 6, 7, 8


def settle_atoms(mol: Chem.RWMol, before: Chem.Mol, gained: dict[int, int]) -> None:
    """Give hydrogens and a charge to each atom i of `mol` whose bond orders grew by `gained[i]`."""
    for index, change in gained.items():
        old = before.GetAtomWithIdx(index)
        hydrogens, charge = old.GetTotalNumHs(), old.GetFormalCharge()
        if change:
            bonds = old.GetTotalValence() - hydrogens + change
            hydrogens, charge = _state(old.GetAtomicNum(), bonds, change, hydrogens, charge)
        _set_state(mol.GetAtomWithIdx(index), hydrogens, charge)
    for index in sorted(gained):
        atom = mol.GetAtomWithIdx(index)
        if atom.GetFormalCharge() > 0:
            _balance_cation(atom)


def _state(element: int, bonds: int, change: int, hydrogens: int, charge: int) -> tuple[int, int]:
    """(hydrogens, charge) for `bonds`, the new sum of bond orders: neutral wherever possible."""
    valences = _VALENCES.get(element)
    if valences is None:
        return max(hydrogens - max(change, 0), 0), charge - change if charge > 0 else charge
    if bonds == valences[0] + 1:
        if element in _FORMS_ONIUM:
            return 0, 1
        if element == _BORON:
            return 0, -1
    return next((valence - bonds for valence in valences if valence >= bonds), 0), 0


def _balance_cation(cation: Chem.Atom) -> None:
    """Write nitro groups, N-oxides, azides and diazo compounds as neutral dipoles."""
    neighbours = cation.GetNeighbors()
    if any(atom.GetFormalCharge() < 0 for atom in neighbours):
        return
    for atom in sorted(neighbours, key=lambda atom: (-atom.GetAtomicNum(), atom.GetIdx())):
        hydrogens = atom.GetTotalNumHs()
        if atom.GetDegree() == 1 and hydrogens == 1 and atom.GetAtomicNum() in (6, 7, 8):
            _set_state(atom, 0, -1)
            return


def _set_state(atom: Chem.Atom, hydrogens: int, charge: int) -> None:
    atom.SetNoImplicit(True)
    atom.SetNumExplicitHs(hydrogens)
    atom.SetFormalCharge(charge)
    atom.SetNumRadicalElectrons(0)
    atom.UpdatePropertyCache(strict=False)
