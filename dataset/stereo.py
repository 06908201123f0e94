"""Carry stereochemistry through edits: keep what they do not touch, and guess nothing."""

from collections.abc import Iterable

from rdkit import Chem

_DOUBLE_BOND = Chem.MolFromSmarts("*=*")
_RELATIVE = {
    Chem.BondStereo.STEREOE: Chem.BondStereo.STEREOTRANS,
    Chem.BondStereo.STEREOZ: Chem.BondStereo.STEREOCIS,
}


def forget_stereo_at(mol: Chem.RWMol, atoms: Iterable[int]) -> None:
    """Unassign the centres and double bonds at `atoms`. Call it before editing their bonds.

    Other centres are safe, as removing and adding bonds keeps the order of all the rest.
    """
    for bond in _double_bonds(mol):
        # E and Z follow priorities, which a distant edit can swap; cis and trans name their atoms.
        bond.SetStereo(_RELATIVE.get(bond.GetStereo(), bond.GetStereo()))
        _clear_directions(bond)
    for index in atoms:
        atom = mol.GetAtomWithIdx(index)
        atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
        for bond in atom.GetBonds():
            bond.SetStereo(Chem.BondStereo.STEREONONE)


def perceive_stereo(mol: Chem.Mol) -> Chem.Mol:
    """A copy of the sanitized product with only the stereochemistry that still means something."""
    while True:
        known = {b.GetIdx() for b in _double_bonds(mol) if b.GetStereo() in _RELATIVE.values()}
        result = Chem.Mol(mol)
        if known:
            Chem.SetDoubleBondNeighborDirections(result)
        Chem.AssignStereochemistry(result, cleanIt=True, force=True)
        if len(known) < 2 or not (culprits := _flanking(mol, known)):
            return result
        mol.GetBondWithIdx(culprits[-1]).SetStereo(Chem.BondStereo.STEREONONE)


def _flanking(mol: Chem.Mol, known: set[int]) -> list[int]:
    """Known double bonds on both sides of an unknown one.

    In SMILES their slashes would give the middle bond a geometry too, so one has to go.
    """
    for bond in _double_bonds(mol):
        if bond.GetIdx() in known or 0 < mol.GetRingInfo().MinBondRingSize(bond.GetIdx()) < 8:
            continue
        sides = [
            [b.GetIdx() for n in end.GetNeighbors() for b in n.GetBonds() if b.GetIdx() in known]
            for end in (bond.GetBeginAtom(), bond.GetEndAtom())
        ]
        if all(sides):
            return sides[0] + sides[1]
    return []


def _double_bonds(mol: Chem.Mol) -> list[Chem.Bond]:
    return [mol.GetBondBetweenAtoms(*pair) for pair in mol.GetSubstructMatches(_DOUBLE_BOND)]


def _clear_directions(double_bond: Chem.Bond) -> None:
    for end in (double_bond.GetBeginAtom(), double_bond.GetEndAtom()):
        for bond in end.GetBonds():
            bond.SetBondDir(Chem.BondDir.NONE)
