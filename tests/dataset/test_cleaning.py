import pytest
from rdkit import Chem

from stepchem.dataset.cleaning import clean_reaction
from stepchem.dataset.reaction import parse_reaction
from stepchem.dataset.templates import builtin_reactions
from stepchem.errors import RecordError

INVERSION = (
    "[CH3:1][CH2:2][C@H:3]([CH3:4])Br.[N-:5]=[N+:6]=[N-:7].[Na+]"
    ">>[CH3:1][CH2:2][C@@H:3]([CH3:4])[N:5]=[N+:6]=[N-:7]"
)
WITTIG = (
    "[CH3:1][CH2:2][CH:3]=O.[CH3:5][CH:4]=P(c1ccccc1)(c1ccccc1)c1ccccc1"
    r">>[CH3:1][CH2:2]/[CH:3]=[CH:4]\[CH3:5]"
)
LABELLED = "[2H:1][C:2]([2H:3])([2H:4])I.[H][O:5][CH3:6]>>[2H:1][C:2]([2H:3])([2H:4])[O:5][CH3:6]"


def bonds(smiles):
    """{(map number, map number): order}, by RDKit alone."""
    mol = Chem.MolFromSmiles(smiles)
    return {
        tuple(sorted(atom.GetAtomMapNum() for atom in (bond.GetBeginAtom(), bond.GetEndAtom()))): (
            bond.GetBondTypeAsDouble()
        )
        for bond in mol.GetBonds()
    }


def test_leaving_groups_get_numbers_and_by_products_go():
    cleaned = clean_reaction("[CH3:7]I.[OH:30][CH3:9]>O>I.[CH3:7][O:30][CH3:9]")
    assert cleaned.line == (
        "[CH3:1][I:2].[CH3:3][OH:4].[OH2:5]>>[CH3:1][O:4][CH3:3] 1-2-0.0;1-4-1.0"
    )
    assert (cleaned.edits, cleaned.reacting_atoms) == (2, 3)


@pytest.mark.parametrize("text", [INVERSION, WITTIG, LABELLED])
def test_stereochemistry_and_isotopes_are_read_back_as_recorded(text):
    assert parse_reaction(clean_reaction(text).line.split()[0]) == parse_reaction(text)


def test_the_edits_column_is_the_difference_between_the_two_sides():
    checked = 0
    for text in builtin_reactions(60, seed=0):
        mapped, column = clean_reaction(text).line.split()
        before, after = map(bonds, mapped.split(">>"))
        kept = {atom for pair in after for atom in pair}
        changed = {
            pair: after.get(pair, 0.0)
            for pair in {*before, *after}
            if before.get(pair) != after.get(pair) and kept & set(pair)
        }
        if all(1.5 not in (before.get(pair), after.get(pair)) for pair in changed):
            assert column == ";".join(f"{a}-{b}-{n}" for (a, b), n in sorted(changed.items()))
            checked += 1
    assert checked > 40


def test_maps_and_edits_agree_where_a_mapper_mixed_up_the_oxygens_of_an_acid():
    mixed_up = "[CH3:1][C:2](=O)[OH:3].[NH3:4]>>[CH3:1][C:2](=[O:3])[NH2:4]"
    assert clean_reaction(mixed_up).line == (
        "[CH3:1][C:2](=[O:3])[OH:4].[NH3:5]>>[CH3:1][C:2]([NH2:5])=[O:3] 2-4-0.0;2-5-1.0"
    )


def test_enantiomers_are_different_reactions():
    mirrored = INVERSION.replace("@@", "!").replace("@", "@@").replace("!", "@")
    assert clean_reaction(mirrored).identity != clean_reaction(INVERSION).identity


def test_edits_that_give_another_product_are_refused():
    # A carbanion is recorded where the edits leave a methyl group.
    with pytest.raises(RecordError, match=r"do not give its product: they give COC$"):
        clean_reaction("[CH3:1]I.[OH:2][CH3:3]>>[CH3:1][O:2][CH2-:3]")
