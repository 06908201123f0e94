import random

import pytest
from rdkit import Chem

from stepchem.dataset.mixture import MAX_ATOMS, Mixture, parse_mixture
from stepchem.errors import RecordError


def graph(mixture):
    atoms = [(a.GetSmarts(), a.GetTotalNumHs()) for a in mixture.mol.GetAtoms()]
    bonds = [
        (b.GetBeginAtomIdx(), b.GetEndAtomIdx(), b.GetBondType()) for b in mixture.mol.GetBonds()
    ]
    return mixture.smiles, atoms, bonds


@pytest.mark.parametrize(
    "text",
    [
        "[Na+].[OH-].OCC.ClC(C)=O",
        "CC(=O)Cl.CCO.[Na+].[OH-]>>",
        "CC(=O)Cl.CCO>[Na+].[OH-]",
        "CC(=O)Cl>CCO.[Na+]~[OH-]>CCOC(C)=O",
        "CC(=O)Cl.CCO.[Na+].[OH-]>>not even SMILES",
        "CC(=O)Cl.CCO>[Na+].[OH-]>CCOC(C)=O |f:2.3|",
        "  CC(=O)Cl . CCO..[Na+].[OH-] >> \r\n",
        "[CH3:7][C:7](=[O:900])Cl.C[CH2:0]O.[Na+:1].[OH-]",
        "CC(=O)Cl.[H:4]OC([H])([H])C.[Na+].[O-][H]",
    ],
)
def test_every_dialect_gives_the_same_mixture(text):
    assert graph(parse_mixture(text)) == graph(parse_mixture("CC(=O)Cl.CCO.[Na+].[OH-]"))


@pytest.mark.parametrize(
    "smiles",
    [
        "C[C@H]1CC[C@@H](O)CC1.CC(C)O.c1ccc2[nH]ccc2c1",
        "C/C=C/C=C\\[C@H](N)[13CH3].[2H]O[2H].O.O",
        "O[C@H]1[C@H](O)[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
    ],
)
def test_atom_order_ignores_spelling_and_maps(smiles):
    rng, expected = random.Random(0), graph(parse_mixture(smiles))
    for _ in range(20):
        mol = Chem.MolFromSmiles(smiles)
        mol = Chem.RenumberAtoms(mol, rng.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms()))
        for atom in mol.GetAtoms():
            atom.SetAtomMapNum(rng.randrange(30))
        assert graph(parse_mixture(Chem.MolToSmiles(mol, canonical=False))) == expected
    assert graph(Mixture.from_canonical(expected[0])) == expected


def test_maps_make_no_stereocentre():
    assert parse_mixture("[CH3:1][C@H:2]([CH3:3])[OH:4]").smiles == "CC(C)O"


@pytest.mark.parametrize(
    ("text", "atoms"),
    [
        ("C", 1),
        ("[Na+].[Cl-]", 2),
        ("[H-]", 1),
        ("[H][H]", 2),
        ("[HH]", 2),
        ("[Og]", 1),
        ("[CH3]", 1),
        ("*C", 2),
        ("N->[Pt](Cl)Cl>>N", 4),
    ],
)
def test_odd_mixtures_are_read_in_silence(text, atoms, capfd):
    assert parse_mixture(text).mol.GetNumAtoms() == atoms
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no reactants"),
        (">>CC", "no reactants"),
        ("CC(C", "invalid SMILES: unmatched '('"),
        ("C1CC", "invalid SMILES: ring 1 is not closed"),
        ("C[Xx]", "invalid SMILES: unknown atom [Xx]"),
        ("ethanol", "invalid SMILES: unexpected 'e'"),
        ("CC\N{EN DASH}O", "invalid SMILES: unexpected '\N{EN DASH}'"),
        ("CC(=O)Cl CN", "invalid SMILES: it contains a space"),
        ("C==C", "invalid SMILES: a bond"),
        ("C>>C>>C", "invalid SMILES: more than two '>'"),
        ("CN(C)(C)C", "impossible valence: atom 2 (N)"),
        ("c1ccnc1", "invalid aromatic ring: its double bonds"),
        ("Ccc", "invalid aromatic ring: a lower-case atom"),
    ],
)
def test_bad_smiles_says_what_is_wrong_and_logs_nothing(text, reason, capfd):
    with pytest.raises(RecordError) as caught:
        parse_mixture(text)
    assert str(caught.value).startswith(reason)
    assert capfd.readouterr() == ("", "")


def test_the_size_limit_counts_heavy_atoms():
    assert parse_mixture("[H]" + "C([H])([H])" * MAX_ATOMS + "[H]").smiles == "C" * MAX_ATOMS


@pytest.mark.parametrize("piece", ["C", "[H+]."])
@pytest.mark.parametrize("count", [5 * MAX_ATOMS, 1_000_000])
def test_too_large_is_refused_before_rdkit_sees_it(piece, count, monkeypatch):
    monkeypatch.delattr(Chem, "MolFromSmiles")
    with pytest.raises(RecordError, match=r"^too large"):
        parse_mixture(piece * count)
