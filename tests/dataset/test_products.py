import random

import pytest
from rdkit import Chem

from stepchem.dataset.mixture import Mixture, parse_mixture
from stepchem.dataset.products import apply_edits
from stepchem.dataset.reaction import parse_reaction


def edit(smiles, *edits):
    """The product that holds atom 0, with the atoms numbered as `smiles` lists them."""
    mixture = Mixture.from_canonical(smiles)
    outcome = apply_edits(mixture, edits, [1] + [0] * mixture.mol.GetNumAtoms())
    return outcome and outcome.product


@pytest.mark.parametrize(
    ("smiles", "edits", "product"),
    [
        ("CC=O", [(1, 2, 1)], "CCO"),
        ("C[O-].CI", [(1, 2, 1), (2, 3, 0)], "COC"),
        ("CN(C)C.CI", [(1, 4, 1), (4, 5, 0)], "C[N+](C)(C)C"),
        ("C[N+](=O)[O-]", [(1, 2, 0), (1, 3, 0)], "CN"),
        ("CBr.[N-]=[N+]=[N-]", [(0, 1, 0), (0, 2, 1)], "CN=[N+]=[N-]"),
        ("CNC=O", [(1, 2, 3), (2, 3, 0)], "C[N+]#[C-]"),
        ("CSC.OO", [(1, 3, 2), (3, 4, 0)], "CS(C)=O"),
        ("CS(C)=O", [(1, 3, 0)], "CSC"),
        ("COP(OC)OC", [(2, 5, 2), (5, 6, 0)], "CO[PH](=O)OC"),
        ("CB(C)C.[F-]", [(1, 4, 1)], "C[B-](C)(C)F"),
        ("CBr.[Mg]", [(0, 1, 0), (0, 2, 1), (1, 2, 1)], "C[Mg]Br"),
        ("CBr.[H-]", [(0, 1, 0), (0, 2, 1)], "C"),
        ("N->[Pt]", [(0, 1, 0)], "N"),
        ("[CH3].[CH3]", [(0, 1, 1)], "CC"),
        ("n1ccccc1.CI", [(0, 6, 1), (6, 7, 0)], "C[n+]1ccccc1"),
        ("n1cccc2cc[nH]c12.OO", [(0, 9, 1), (9, 10, 0)], "[O-][n+]1cccc2cc[nH]c12"),
        ("n1(C)cccc1", [(0, 1, 0)], "[nH]1cccc1"),
        ("[O-]C(=O)CC=O.[Na+]", [(4, 5, 1)], "OC(=O)CCO"),
        ("[NH3+]CC=O.[Cl-]", [(2, 3, 1)], "NCCO"),
        ("[O-]C(=O)CBr.CN(C)C", [(3, 4, 0), (3, 6, 1)], "[O-]C(=O)C[N+](C)(C)C"),
        ("[13CH3]C([2H])=O", [(1, 3, 1)], "[13CH3]C([2H])O"),
    ],
)
def test_hydrogens_and_charges_follow_the_bonds(smiles, edits, product):
    assert edit(smiles, *edits) == Chem.CanonSmiles(product)


@pytest.mark.parametrize("edits", [[], [(0, 1, 1)], [(1, 5, 1)], [(0, 5, 2)]])
def test_no_change_or_an_impossible_one_gives_nothing_and_logs_nothing(edits, capfd):
    assert edit("CC(C)(C)C.F", *edits) is None
    assert capfd.readouterr() == ("", "")


def test_joining_the_ions_of_a_salt_is_no_reaction():
    assert edit("[Na+].[Cl-]", (0, 1, 1)) is None
    assert edit("CC(=O)[O-].[K+]", (3, 4, 1)) is None
    assert edit("C[CH+]C.[Cl-]", (1, 3, 1)) == "CC(C)Cl"


def test_keep_chooses_among_the_edited_fragments_only():
    mixture = Mixture.from_canonical("COC(=O)CC.CCCCCCCC")
    solvent = [1.0] * 8
    assert apply_edits(mixture, [(1, 2, 0)], [0.9] * 2 + [0.1] * 4 + solvent).product == "CO"
    assert apply_edits(mixture, [(1, 2, 0)], [0.1] * 2 + [0.9] * 4 + solvent).product == "CCC=O"


def test_the_mapped_reaction_numbers_atoms_as_the_mixture_does():
    outcome = apply_edits(parse_mixture("OC.BrC"), [(0, 1, 0), (0, 3, 1)], [1, 0, 1, 1])
    assert outcome.mapped_reaction == "[CH3:1][Br:2].[CH3:3][OH:4]>>[CH3:1][O:4][CH3:3]"
    assert parse_reaction(outcome.mapped_reaction).edits == ((0, 1, 0), (0, 3, 1))


@pytest.mark.parametrize(
    "smiles",
    [
        "Cn1cnc2c1c(=O)[nH]c(=O)n2C.C/C=C/[C@H](N)C(=O)[O-].[Na+]",
        "[O-][n+]1ccc2sccc2c1.[H][H].[2H]O.N->[Pt](Cl)Cl.[BH4-]",
    ],
)
def test_any_edits_give_a_canonical_molecule_or_nothing(smiles):
    rng, mixture = random.Random(0), parse_mixture(smiles)
    atoms = range(mixture.mol.GetNumAtoms())
    bonds = [(b.GetBeginAtomIdx(), b.GetEndAtomIdx()) for b in mixture.mol.GetBonds()]
    products = set()
    for _ in range(300):
        pairs = [*rng.sample(bonds, 2), rng.sample(atoms, 2)][: rng.randint(1, 3)]
        edits = [(*pair, rng.choice([0, 1, 1, 2, 3])) for pair in pairs]
        if outcome := apply_edits(mixture, edits, [rng.random() for _ in atoms]):
            products.add(outcome.product)
    assert len(products) > 50
    assert all(product == Chem.CanonSmiles(product) for product in products)
