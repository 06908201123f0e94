import pytest
from rdkit import Chem

from stepchem.dataset.mixture import parse_mixture
from stepchem.dataset.products import apply_edits
from stepchem.dataset.reaction import Edit, parse_reaction, recorded_product, without_stereo
from stepchem.errors import RecordError

AMIDE = "[CH3:1][C:2](=[O:3])Cl.[NH2:4][CH3:5]>ClCCl>[CH3:1][C:2](=[O:3])[NH:4][CH3:5]"


def test_edits_and_product_atoms_use_the_mixtures_order():
    reaction = parse_reaction(AMIDE)
    assert reaction.mixture == parse_mixture(AMIDE)
    assert reaction.mixture.smiles == "CC(=O)Cl.CN.ClCCl"
    assert reaction.product == "CNC(C)=O"
    assert reaction.edits == (Edit(1, 3, 0), Edit(1, 5, 1))
    assert reaction.in_product == (0, 1, 2, 4, 5)


@pytest.mark.parametrize(
    "text",
    [
        "ClCCl.[CH3:70][NH2:9].[O:3]=[C:20]([Cl:8])[CH3:11]>>[ClH:8].[CH3:70][NH:9][C:20]([CH3:11])=[O:3]",
        "[H:9][N:4]([H:8])[CH3:5].[CH3:1][C:2](=[O:3])Cl.ClCCl>>[H:8][N:4]([CH3:5])[C:2]([CH3:1])=[O:3]",
        AMIDE.replace("ClCCl", "[Cl:9]C[Cl:9]") + ".Cl |f:3.4|",
    ],
)  # fmt: skip
def test_the_way_of_writing_and_mapping_does_not_matter(text):
    assert parse_reaction(text) == parse_reaction(AMIDE)


def test_the_oxygens_of_an_acid_may_be_mapped_either_way():
    product = ".[NH3:5]>>[CH3:1][C:2](=[O:3])[NH2:5]"
    usual = parse_reaction("[CH3:1][C:2](=[O:3])O" + product)
    assert len(usual.edits) == 2
    assert parse_reaction("[CH3:1][C:2](=O)[OH:3]" + product) == usual


def test_a_labelled_oxygen_is_not_exchanged():
    reaction = parse_reaction("[CH3:1][C:2](=O)[18OH:3].[NH3:5]>>[CH3:1][C:2](=[18O:3])[NH2:5]")
    assert reaction.replay().product == "CC(N)=[18O]"


def test_a_proton_transfer_has_no_edit():
    assert parse_reaction("[CH3:1][NH2:2].Cl>>[CH3:1][NH3+:2].[Cl-]").edits == ()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("CCO", "no product"),
        (">>[CH4:1]", "no reactants"),
        ("CCO>>CC=O", "no atom maps"),
        ("[CH3:1][CH2:2]O>>[CH3:1][CH:2]=O", "unmapped product atoms"),
        ("[CH3:1]O>>[CH2:1]=[O:2]", "product atom from no reactant"),
        ("[CH3:1]Br>>[CH3:1][CH3:1]", "repeated map number"),
        ("[CH3:1][OH:2].[OH2:2]>>[CH2:1]=[O:2]", "repeated map number"),
        ("[CH3:1][OH:2]>>[CH3:1][NH2:2]", "mapped atom changes element"),
        ("[Mo:1].[Mo:2]>>[Mo:1]$[Mo:2]", "bond order above three"),
        ("[CH4:1]>>[CH4:1](", "invalid SMILES"),
    ],
)
def test_unusable_records_have_a_reason_that_can_be_counted(text, kind):
    with pytest.raises(RecordError) as caught:
        parse_reaction(text)
    assert str(caught.value).partition(":")[0] == kind


# name: (number of edits, reaction)
ROUND_TRIPS = {
    "nitration": (
        2,
        "[cH:1]1[cH:2][cH:3][cH:4][s:5]1.[O-][N+:6](=[O:7])[OH:8]"
        ">>[c:1]1([N+:6](=[O:7])[O-:8])[cH:2][cH:3][cH:4][s:5]1",
    ),
    "pyridone to chloropyridine": (
        2,
        "O=[c:1]1[cH:2][cH:3][cH:4][cH:5][nH:6]1.[ClH:7]"
        ">>[Cl:7][c:1]1[cH:2][cH:3][cH:4][cH:5][n:6]1",
    ),
    "uracil to dichloropyrimidine": (
        6,
        "O=[c:1]1[cH:2][cH:3][nH:4][c:5](=O)[nH:6]1.O=P(Cl)([Cl:7])[Cl:8]"
        ">>[Cl:7][c:1]1[cH:2][cH:3][n:4][c:5]([Cl:8])[n:6]1",
    ),
    "methoxypyridine to pyridone": (
        2,
        "C[O:7][c:1]1[cH:2][cH:3][cH:4][cH:5][n:6]1>>[O:7]=[c:1]1[cH:2][cH:3][cH:4][cH:5][nH:6]1",
    ),
    "alkylation of the other tautomer": (
        2,
        "[CH3:7][c:1]1[cH:2][cH:3][n:4][nH:5]1.I[CH3:6]>>[CH3:7][c:1]1[cH:2][cH:3][n:4]([CH3:6])[n:5]1",
    ),
    "pyridine to piperidine": (
        3,
        "[cH:1]1[cH:2][cH:3][cH:4][cH:5][n:6]1>>[CH2:1]1[CH2:2][CH2:3][CH2:4][CH2:5][NH:6]1",
    ),
    "quinoline to tetrahydroquinoline": (
        2,
        "[n:1]1[cH:2][cH:3][cH:4][c:5]2[cH:6][cH:7][cH:8][cH:9][c:10]12"
        ">>[NH:1]1[CH2:2][CH2:3][CH2:4][c:5]2[cH:6][cH:7][cH:8][cH:9][c:10]12",
    ),
    "indoline to indole": (
        1,
        "[NH:1]1[CH2:2][CH2:3][c:4]2[cH:5][cH:6][cH:7][cH:8][c:9]12"
        ">>[nH:1]1[cH:2][cH:3][c:4]2[cH:5][cH:6][cH:7][cH:8][c:9]12",
    ),
    "hydroquinone to quinone": (
        2,
        "[OH:7][c:1]1[cH:2][cH:3][c:4]([OH:8])[cH:5][cH:6]1"
        ">>[O:7]=[C:1]1[CH:2]=[CH:3][C:4](=[O:8])[CH:5]=[CH:6]1",
    ),
    "furan opens": (
        4,
        "[cH:1]1[cH:2][cH:3][cH:4][o:5]1.[OH2:6]>>[O:6]=[CH:1][CH2:2][CH2:3][CH:4]=[O:5]",
    ),
    "azide and alkyne to triazole": (
        4,
        "[CH3:1][N:2]=[N+:3]=[N-:4].[CH:5]#[C:6][CH3:7]>>[CH3:1][n:2]1[n:3][n:4][c:6]([CH3:7])[cH:5]1",
    ),
    "deuteration": (3, "Br[CH3:1].[2H:2]O[2H]>>[2H:2][CH3:1]"),
}  # fmt: skip


@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_the_fewest_edits_give_back_the_product_in_any_order(name):
    count, text = ROUND_TRIPS[name]
    reaction = parse_reaction(text)
    keep = [atom in reaction.in_product for atom in range(reaction.mixture.mol.GetNumAtoms())]
    assert reaction.replay().product == reaction.product
    assert apply_edits(reaction.mixture, reaction.edits[::-1], keep).product == reaction.product
    assert len({edit[:2] for edit in reaction.edits}) == len(reaction.edits) == count
    for first, second, order in reaction.edits:
        bond = reaction.mixture.mol.GetBondBetweenAtoms(first, second)
        assert first < second
        assert order in {0, 1, 2, 3} - {bond.GetBondTypeAsDouble() if bond else 0}


def test_the_recorded_product_is_the_largest_molecule_in_any_order():
    assert recorded_product("C>O>Cl.[NH2:4][C@@H](C)CC") == Chem.CanonSmiles("N[C@@H](C)CC")
    assert recorded_product("C>>CCO.CCN") == recorded_product("C>>NCC~OCC")


def test_without_stereo_keeps_isotopes():
    assert without_stereo("[13CH3]/C=C/[C@H](N)O") == Chem.CanonSmiles("[13CH3]C=CC(N)O")
    assert without_stereo("[H]/N=C/C") == "CC=N"
