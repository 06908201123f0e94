import argparse
import gzip
import io
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepchem.dataset.readers import ReadOptions, add_read_arguments, count_records, read_records
from stepchem.dataset.readers.lines import parse_line
from stepchem.dataset.readers.yields import yield_error
from stepchem.errors import StepchemError

AMIDE = "CC(=O)Cl.NC>>CC(=O)NC"
ESTER = "CCO.CC(=O)O>>CCOC(C)=O"
MAPPED = "[CH3:1][Br:2].[OH2:3]>>[CH3:1][OH:3]"
TABLE = f"id,rxn,note\n1,{AMIDE},first\n2,{ESTER},second\n"
SHARED = Path(__file__).parents[3] / "shared" / "data"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(path, ReadOptions(**options)))

    return read


def smiles(records):
    return [None if record.error else record.smiles for record in records]


def tar_of(**files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("text", "expected", "name"),
    [
        ("  CCO.CN  ", "CCO.CN", None),
        ("CCO.CN>> run 7", "CCO.CN>>", "run 7"),
        ("CCO.CN 1,2-diol", "CCO.CN", "1,2-diol"),
        ("CCO.CN B12", "CCO.CN", "B12"),
        ("C 1", "C", "1"),
        (f"{AMIDE} NBS", AMIDE, "NBS"),
        (f"{MAPPED} 1-2-0.0;1-3-1.0", MAPPED, None),
        (f"{MAPPED} 1-2;1-3", MAPPED, None),
        ("[Na+].[Cl-].O>>O |f:0.1| brine", "[Na+].[Cl-].O>>O", "brine"),
        ("CCO . CN >> CCNC", "CCO.CN>>CCNC", None),
        ("CCO + CN -> CCNC amine", "CCO.CN>>CCNC", "amine"),
        ("C C ( = O ) Cl . [Na+]", "CC(=O)Cl.[Na+]", None),
        ("C C O . C N > Cl", "CCO.CN>Cl>", None),
        ('"CCO.CN"', "CCO.CN", None),
        ("CCO.\u200bCN", "CCO.CN", None),
    ],
)
def test_a_line_gives_its_smiles_and_name(text, expected, name):
    record = parse_line(1, text)
    assert (record.smiles, record.columns.get("name"), record.error) == (expected, name, None)
    assert record.text == text.strip()


@pytest.mark.parametrize("text", ["CC(=O)Cl NCc1ccccc1", "CC(=O)Cl O"])
def test_a_second_molecule_is_never_mistaken_for_a_name(text):
    assert "join molecules with '.'" in parse_line(1, text).error


def test_proc_edits_are_not_a_semicolon_table(read):
    records = read(f"{MAPPED} 1-2-0.0;1-3-1.0\n" * 3)
    assert [(r.smiles, r.columns) for r in records] == [(MAPPED, {})] * 3


def test_a_list_skips_its_heading_comments_and_empty_lines_but_counts_them(read):
    records = read(f"My list\nReaction SMILES\n\n# easy\n{AMIDE}\n  \n{ESTER}")
    assert [(r.line, r.smiles) for r in records] == [(5, AMIDE), (7, ESTER)]


@pytest.mark.parametrize("bad", ["not_a_smiles", "C1CC(", "oops, sorry", '"'])
def test_a_bad_first_line_is_a_record_and_not_a_heading(read, bad):
    assert [r.text for r in read(f"{bad}\n{AMIDE}\n{ESTER}\n")] == [bad, AMIDE, ESTER]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        *(TABLE.replace(",", separator) for separator in ("\t", ";", "|", ", ", " | ", "   ")),
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", ",\n,,\n\n"),
        "Reactions of May, batch 2\n\n" + TABLE,
        "sep=;\n" + TABLE.replace(",", ";"),
        "# exported\n" + TABLE + "id,rxn,note\n",
        "".join('"' + line.replace(",", '","') + '"\n' for line in TABLE.splitlines()),
        gzip.compress(TABLE.encode()),
        tar_of(**{"data/._table.csv": "junk", "data/table.csv": TABLE}),
    ],
    ids=lambda content: repr(content[:14]) if isinstance(content, str) else "packed",
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert [(r.smiles, r.columns, r.error) for r in read(content)] == [
        (AMIDE, {"id": "1", "note": "first"}, None),
        (ESTER, {"id": "2", "note": "second"}, None),
    ]


@pytest.mark.parametrize("bad", ["0,garbage,x", "zero,,x", "a,b,c,d,e", '0,"CC,x', "0,CC O C,x"])
def test_a_bad_first_row_does_not_hide_the_header_or_the_rest(read, bad):
    records = read(TABLE.replace("\n", f"\n{bad}\n", 1))
    assert [r.line for r in records] == [2, 3, 4]
    assert smiles(records)[1:] == [AMIDE, ESTER]
    assert records[2].columns == {"id": "2", "note": "second"}


def test_a_table_without_a_header_keeps_its_bad_first_row(read):
    records = read(f"garbage\tUS1\t1976\n{AMIDE}\tUS2\t1977\n")
    assert [r.smiles for r in records] == ["garbage", AMIDE]
    assert records[1].columns == {"column_2": "US2", "column_3": "1977"}


def test_a_quoted_cell_may_span_lines_but_stray_quotes_swallow_no_row(read):
    records = read(
        f'rxn,note\n{AMIDE},"two\nlines, ""ok"""\n{ESTER},"5 cm\n{AMIDE},x\n{ESTER},2"\n'
    )
    assert [(r.line, r.columns["note"]) for r in records] == [
        (2, 'two\nlines, "ok"'),
        (4, '"5 cm'),
        (5, "x"),
        (6, '2"'),
    ]


def test_unquoted_cxsmiles_commas_do_not_shift_columns(read):
    (record,) = read("id,rxn,year\n1,[Na+].[Cl-].[K+].[I-]>>ClI |f:0.1,2.3|,1976\n")
    assert (record.smiles, record.columns["year"]) == ("[Na+].[Cl-].[K+].[I-]>>ClI", "1976")


def test_a_row_with_too_many_cells_fails_as_its_columns_may_have_shifted(read):
    records = read(f"name,rxn\nPd,C,{AMIDE}\nfine,{ESTER}\nfine,{ESTER}\n", columns=("rxn",))
    assert "3 cells and the header 2" in records[0].error
    assert records[0].columns["surplus_cells"] == AMIDE
    assert smiles(records)[1:] == [ESTER, ESTER]


SCREEN = "well,Acid,Amine,base,product\nB1,CC(=O)Cl,NC,,CC(=O)NC\nC2,CCC(=O)Cl,N,[OH-],CCC(N)=O\n"


def test_several_smiles_columns_are_named_and_never_picked(read):
    with pytest.raises(StepchemError, match=r"'Acid', 'Amine', 'base', 'product'\. .*--column"):
        read(SCREEN)
    with pytest.raises(StepchemError, match="'rxn', 'solvent'"):
        read(f"rxn,solvent\n{AMIDE},ClCCl\n")


def test_columns_that_only_repeat_the_reaction_need_no_choice(read, caplog):
    assert smiles(read(f"left,rxn,right\nCC(=O)Cl.NC,{AMIDE},CC(=O)NC\n")) == [AMIDE]
    assert "reading column 'rxn'" in caplog.text


def test_columns_join_into_one_mixture_skipping_empty_cells(read):
    records = read(SCREEN, columns=("acid", "3", "base"), product_column="Product")
    assert smiles(records) == [AMIDE, "CCC(=O)Cl.N.[OH-]>>CCC(N)=O"]
    assert (records[0].text, records[0].columns["Amine"]) == ("CC(=O)Cl.NC", "NC")


def test_a_solvent_column_joins_the_reactants_of_a_whole_reaction(read):
    records = read(f"rxn,solvent\n{AMIDE},ClCCl\n{ESTER},n/a\n", columns=("rxn", "solvent"))
    assert smiles(records) == [f"ClCCl.{AMIDE}", ESTER]


def test_headings_that_look_like_smiles_can_be_asked_for(read):
    assert smiles(read("B,C\nCCBr,CN\n", columns=("B", "C"))) == ["CCBr.CN"]


def test_a_missing_or_repeated_column_is_refused_by_name(read):
    with pytest.raises(StepchemError, match="no column 'smiles'; it has 'id', 'rxn', 'note'"):
        read(TABLE, columns=("smiles",))
    with pytest.raises(StepchemError, match="columns 1 and 2 are all called 'reactant'"):
        read("reactant,reactant\nCCBr,CN\n", columns=("reactant",))


def test_repeated_and_missing_headings_lose_no_cell(read):
    (record,) = read(f",note,rxn,note,note_2\n7,a,{AMIDE},b,c\n")
    assert record.columns == {"column_1": "7", "note": "a", "note_3": "b", "note_2": "c"}


@pytest.mark.parametrize(
    "value",
    ["85", "85%", "30 %", ">95", "≥ 30", "~80", "ca. 80", "85,5", "40-50%", "quant.", "8e1"],
)
def test_yields_that_reach_the_minimum(value):
    assert yield_error(value, 30) is None


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        *((value, "below 30") for value in ("0", "29,9", "<5%", "<90", "20-50", "-1")),
        *((value, "not a number") for value in ("trace", "NaN", "85 mg")),
        (" ", "no yield"),
    ],
)
def test_yields_that_do_not(value, reason):
    assert reason in yield_error(value, 30)


def test_the_yield_filter_fails_records_one_by_one(read):
    parser = argparse.ArgumentParser()
    add_read_arguments(parser)
    options = ReadOptions.from_args(
        parser.parse_args(["--yield_column", "y", "--min_yield", "30%"])
    )
    records = read(f"rxn;y\n{AMIDE};85,5%\n{ESTER};3\n{ESTER};\n", **vars(options))
    assert [r.error for r in records] == [None, "the yield is below 30: 3", "no yield is recorded"]
    with pytest.raises(StepchemError, match="go together"):
        ReadOptions(min_yield=30)


def test_yields_after_a_space_are_filtered_too(read):
    records = read(f"smiles yield\n{AMIDE} 85\n{ESTER} 3\n", yield_column="yield", min_yield=30)
    assert smiles(records) == [AMIDE, None]


def test_tokenised_sources_pair_with_their_targets(read, tmp_path):
    target = tmp_path / "target.txt"
    target.write_text("C N C\nC O\n")
    records = read("C Br . C N\nC Br . O > [OH-]\n", product_file=str(target))
    assert smiles(records) == ["CBr.CN>>CNC", "CBr.O>[OH-]>CO"]
    with pytest.raises(StepchemError, match=r"input:3: .*target.txt has fewer records"):
        read("C Br . C N\n" * 3, product_file=str(target))


def test_standard_input_may_be_packed_too(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(tar_of(table=TABLE))))
    assert count_records("-", ReadOptions()) is None
    assert smiles(read_records("-")) == [AMIDE, ESTER]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{AMIDE}\n".encode() * 900 + b"CCO caf\xe9\n", "input:901: not UTF-8"),
        (TABLE.encode("utf-16"), "input:1: not UTF-8"),
        (gzip.compress(TABLE.encode())[:-12], "cut short"),
        (tar_of(train=TABLE, test=TABLE), "exactly one file .*train, test"),
        (b"PK\x03\x04 and nothing more", "not a readable .xlsx"),
        ("name,cas\nethanol,64-17-5\n", "found no SMILES"),
        ("\n\n\n  0  0\nM  END\n$$$$\n", "holds molecules, not reactions"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(StepchemError, match=message):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(StepchemError, match=r"cannot read .*absent\.csv: No such file"):
        list(read_records(tmp_path / "absent.csv"))


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(junk=st.text('CNO1(>.,;|" \t#x', max_size=12), place=st.integers(1, 3))
def test_no_bad_row_disturbs_the_good_ones(tmp_path_factory, junk, place):
    lines = TABLE.splitlines()
    lines.insert(place, junk)
    path = tmp_path_factory.getbasetemp() / "junk.csv"
    path.write_text("\n".join(lines))
    records = [r for r in read_records(path) if r.line != place + 1]
    assert [(r.smiles, r.columns["note"]) for r in records] == [(AMIDE, "first"), (ESTER, "second")]


def test_text_formats_load_neither_rdkit_nor_openpyxl(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    script = (
        "import sys; from stepchem.dataset.readers import read_records;"
        "assert len(list(read_records(sys.argv[1]))) == 2;"
        "assert not {'rdkit', 'openpyxl'} & set(sys.modules)"
    )
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", script, tmp_path / "t.csv"], check=True, cwd=root)


@pytest.mark.skipif(not SHARED.is_dir(), reason="the public data is not here")
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("extra/uspto50k_valid.csv.gz", 5001),
        ("formats/carbohydrates.tsv", 14),
        ("formats/golden_first60.rdf", 60),
        ("formats/lowe_no_header.rsmi", 6),
        ("formats/lowe_raw.tsv.gz", 2037),
        ("formats/lowe_with_header.rsmi", 9),
        ("formats/suzuki_screen.tsv", 100),
        ("formats/textbook.rxn", 1),
        ("formats/unmapped_with_index.csv", 200),
        ("uspto_mit/valid.txt.proc.gz", 2000),
    ],
)
def test_public_files_read_as_they_are(name, count):
    records = list(read_records(SHARED / name))
    assert len(records) == count
    assert all(
        r.error is None and r.smiles.count(">") == 2 and " " not in r.smiles for r in records
    )
