import random

import pytest
from rdkit import Chem

from stepchem.dataset.reaction import parse_reaction

# name: (mapped reaction, what its edits should give)
CASES = {
    "acylating an alcohol keeps its centre": (
        "[CH3:1][C@H:2]([OH:3])[C:4]#[N:5].Cl[CH:6]=[O:7]"
        ">>[CH3:1][C@H:2]([O:3][CH:6]=[O:7])[C:4]#[N:5]",
        "C[C@H](OC=O)C#N",
    ),
    "substitution leaves its centre unassigned, and keeps the next": (
        "[CH3:1][C@H:2](Br)[C@H:4]([F:5])[CH3:6].[NH3:3]"
        ">>[CH3:1][C@@H:2]([NH2:3])[C@H:4]([F:5])[CH3:6]",
        "CC(N)[C@H](F)C",
    ),
    "a centre that becomes symmetric is dropped": (
        "[CH3:1][C@H:2]([OH:3])[CH2:4]Br>>[CH3:1][CH:2]([OH:3])[CH3:4]",
        "CC(C)O",
    ),
    "a ring keeps cis and trans": (
        "[CH3:1][C@H:2]1[CH2:3][CH2:4][C@@H:5]([O:6]C)[CH2:7][CH2:8]1"
        ">>[CH3:1][C@H:2]1[CH2:3][CH2:4][C@@H:5]([OH:6])[CH2:7][CH2:8]1",
        "C[C@H]1CC[C@@H](O)CC1",
    ),
    "a double bond keeps its shape when priorities swap": (
        "[CH3:1]/[CH:2]=[C:3](/[CH2:4]Br)[CH2:5][OH:6]>>[CH3:1]/[CH:2]=[C:3](/[CH3:4])[CH2:5][OH:6]",
        "C/C=C(/C)CO",
    ),
    "coupling at a double bond leaves it unassigned, and keeps the next": (
        "[CH3:1]/[CH:2]=[CH:3]/[CH:4]=[CH:5]/Br.[CH3:6][Li]"
        ">>[CH3:1]/[CH:2]=[CH:3]/[CH:4]=[CH:5]/[CH3:6]",
        "C/C=C/C=CC",
    ),
    "a new double bond is unassigned": (
        "[CH3:1]/[CH:2]=[CH:3]\\[CH:4]=O.[NH2:5][OH:6]>>[CH3:1]/[CH:2]=[CH:3]\\[CH:4]=[N:5]/[OH:6]",
        "C/C=C\\C=NO",
    ),
}  # fmt: skip


def respelled(text, rng):
    sides = []
    for mol in map(Chem.MolFromSmiles, text.split(">>")):
        order = rng.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms())
        sides.append(Chem.MolToSmiles(Chem.RenumberAtoms(mol, order), canonical=False))
    return ">>".join(sides)


@pytest.mark.parametrize("name", CASES)
def test_stereochemistry_is_kept_or_unassigned_however_it_was_written(name):
    text, expected = CASES[name]
    rng = random.Random(0)
    for _ in range(5):
        assert parse_reaction(respelled(text, rng)).replay().product == Chem.CanonSmiles(expected)


def test_a_new_double_bond_gets_no_geometry_from_the_two_beside_it():
    reaction = parse_reaction(
        "[CH3:1]/[CH:2]=[CH:3]/[CH:4]=O.O=[CH:5]/[CH:6]=[CH:7]/[F:8]"
        ">>[CH3:1][CH:2]=[CH:3][CH:4]=[CH:5][CH:6]=[CH:7][F:8]"
    )
    assert reaction.replay().product in map(Chem.CanonSmiles, ["C/C=C/C=CC=CF", "CC=CC=C/C=C/F"])
