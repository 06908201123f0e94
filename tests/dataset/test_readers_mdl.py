import pytest
from rdkit.Chem import AllChem

from stepchem.dataset.reaction import parse_reaction
from stepchem.dataset.readers import ReadOptions, read_records

# A stereocentre, an isotope, an aromatic NH, charges and a reagent all have to survive.
REACTION = (
    "[13CH3:1][C@H:2]([F:3])[CH2:4]Br.[NH3:5]>[Na+].[OH-].c1cc[nH]c1"
    ">[13CH3:1][C@H:2]([F:3])[CH2:4][NH2:5]"
)


def rxn_block(v3000=False):
    reaction = AllChem.ReactionFromSmiles(REACTION)
    for mol in (*reaction.GetReactants(), *reaction.GetAgents(), *reaction.GetProducts()):
        AllChem.SanitizeMol(mol)
        AllChem.AssignStereochemistry(mol, cleanIt=True)
        AllChem.Compute2DCoords(mol)
        AllChem.Kekulize(mol, clearAromaticFlags=True)
    return AllChem.ReactionToRxnBlock(reaction, separateAgents=True, forceV3000=v3000)


@pytest.mark.parametrize("v3000", [False, True])
def test_an_rxn_file_is_the_same_reaction_as_its_smiles(tmp_path, v3000):
    (tmp_path / "one.rxn").write_text(rxn_block(v3000))
    (record,) = read_records(tmp_path / "one.rxn")
    assert parse_reaction(record.smiles) == parse_reaction(REACTION)


def test_an_rdf_gives_its_fields_and_goes_on_after_a_broken_record(tmp_path):
    good = rxn_block()
    blocks = [(good, "85"), (good[: good.rindex("$MOL")], "85"), (good, "2"), (good, "90")]
    text = "$RDFILE 1\n$DATM 01/01/24 10:00\n" + "".join(
        f"$RFMT\n{block}$DTYPE Yield\n$DATUM {value}\n$DTYPE note\n$DATUM two\nlines\n"
        for block, value in blocks
    )
    (tmp_path / "all.rdf").write_text(text)
    records = list(
        read_records(tmp_path / "all.rdf", ReadOptions(yield_column="yield", min_yield=5))
    )
    starts = [n for n, line in enumerate(text.splitlines(), 1) if line == "$RFMT"]
    assert [r.line for r in records] == starts
    assert records[3].columns == {"Yield": "90", "note": "two\nlines"}
    assert [r.error is None for r in records] == [True, False, False, True]
    assert "counts line" in records[1].error
    assert records[2].error == "the yield is below 5: 2"
