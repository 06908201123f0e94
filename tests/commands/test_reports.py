import csv
import io
import json
import math
from html.parser import HTMLParser

import pytest
from rdkit import Chem

from stepchem.dataset.products import apply_edits
from stepchem.dataset.reaction import parse_reaction
from stepchem.dataset.readers import Record
from stepchem.predictor import Prediction
from stepchem.reports.depiction import BOND_LENGTH, depict
from stepchem.reports.entry import Entry, percent
from stepchem.reports.jsonl import write_jsonl
from stepchem.reports.page import write_page
from stepchem.reports.spreadsheet import write_csv
from stepchem.reports.steps import describe_steps
from stepchem.reports.terminal import write_table


def prediction_of(mapped, probability):
    reaction = parse_reaction(mapped)
    keep = [float(i in reaction.in_product) for i in range(reaction.mixture.mol.GetNumAtoms())]
    outcome = apply_edits(reaction.mixture, reaction.edits, keep)
    edits = tuple((a + 1, b + 1, order) for a, b, order in reaction.edits)
    return Prediction(outcome.product, probability, outcome.mapped_reaction, edits)


MIXTURE = "[CH3:1][C:2](=[O:3])Cl.[CH3:4][NH2:5]"
AMIDE = prediction_of(MIXTURE + ">>[CH3:1][C:2](=[O:3])[NH:5][CH3:4]", 0.9)
ALCOHOL = prediction_of(MIXTURE + ">>[CH3:1][CH2:2][OH:3]", 0.04)


def good(line=1, **columns):
    return Entry(Record(line, "CC(=O)Cl.CN", "CC(=O)Cl.CN", columns), [AMIDE, ALCOHOL])


def bad(line=2, text="C1CC", **columns):
    return Entry(Record(line, text, text, columns), [], f"invalid SMILES: {text}")


def written(writer, entries, *arguments):
    stream = io.StringIO()
    writer(iter(entries), stream, *arguments)
    return stream.getvalue()


def csv_rows(entries):
    return list(csv.DictReader(io.StringIO(written(write_csv, entries, 3))))


class Page(HTMLParser):
    def __init__(self, entries, drawn=500, title="Products"):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(written(write_page, entries, 2, title, drawn))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def count(self, tag, css_class=None):
        return sum(t == tag and css_class in (None, a.get("class")) for t, a in self.tags)


def test_steps_name_the_bond_and_what_happens_to_it():
    assert [[step.text for step in steps] for steps in describe_steps([AMIDE, ALCOHOL])] == [
        ["break C2-Cl4", "form C2-N6"],
        ["make C2=O3 single", "break C2-Cl4"],
    ]


def test_a_probability_is_never_rounded_to_a_certainty():
    assert [percent(p) for p in (1.0, 0.9996, 0.5, 0.0004)] == [">99.9%"] * 2 + ["50.0%", "<0.1%"]


def test_the_table_ranks_products_and_shows_the_atoms_that_steps_name():
    assert written(write_table, [good(name="run 1"), bad()]).splitlines() == [
        "1: CC(=O)Cl.CN",
        "   name: run 1",
        "   rank  probability  product   steps",
        "      1        90.0%  CNC(C)=O  break C2-Cl4, form C2-N6",
        "      2         4.0%  CCO       make C2=O3 single, break C2-Cl4",
        "   atoms: C[C:2](=[O:3])[Cl:4].C[NH2:6]",
        "",
        "2: C1CC",
        "   error: invalid SMILES: C1CC",
    ]


def test_a_file_cannot_drive_the_terminal():
    table = written(write_table, [bad(text="\x1b[2J", note="a\nb")])
    assert "\x1b" not in table
    assert table.splitlines()[:2] == ["2: \\x1b[2J", "   note: a b"]


def test_json_lines_has_an_object_for_failed_records_too():
    first, second = map(json.loads, written(write_jsonl, [good(error="mine"), bad()]).splitlines())
    assert (first["error"], first["columns"]) == (None, {"error": "mine"})
    assert first["predictions"][0] == {
        "product": "CNC(C)=O",
        "probability": 0.9,
        "mapped_reaction": AMIDE.mapped_reaction,
        "edits": [[2, 4, 0], [2, 6, 1]],
    }
    assert second == {
        "line": 2,
        "input": "C1CC",
        "error": "invalid SMILES: C1CC",
        "predictions": [],
    }


def test_csv_has_a_row_for_each_record_and_columns_that_appear_late():
    first, second = csv_rows([good(), bad(note='a, "b"\nc')])
    assert [first[f"product_{n}"] for n in (1, 2, 3)] == ["CNC(C)=O", "CCO", ""]
    assert (first["probability_1"], first["edits_1"]) == ("0.9000", "[[2, 4, 0], [2, 6, 1]]")
    assert (second["line"], second["note"], second["product_1"]) == ("2", 'a, "b"\nc', "")


def test_csv_keeps_columns_whose_names_clash_with_ours():
    (row,) = csv_rows([good(line=7, error="a", input_error="b", product_1="c")])
    assert (row["error"], row["product_1"]) == ("", "CNC(C)=O")
    assert (row["input_error_2"], row["input_error"], row["input_product_1"]) == ("a", "b", "c")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1"])
def test_csv_cells_never_become_formulas(text):
    (row,) = csv_rows([bad(text=text, **{text: text, "temperature": "-78.5"})])
    assert (row["input"], row["'" + text], row["temperature"]) == ("'" + text, "'" + text, "-78.5")


def test_the_page_marks_each_changed_bond_in_mixture_and_product():
    page = Page([good(), bad()])
    assert (page.count("article", "likely"), page.count("article", "failed")) == (1, 1)
    assert page.count("path", "arc") == page.count("path", "bond form") == 1
    assert page.count("path", "bond break") == page.count("path", "bond change") == 2
    assert all(text in page.text for text in ("form C2-N6", "90.0%", "invalid SMILES: C1CC"))


@pytest.mark.parametrize("drawn", [0, 5])
def test_the_page_keeps_text_as_text_and_refers_to_nothing_outside(drawn):
    markup = "</pre><script>x</script><img src=x>"
    page = Page([good(**{markup: markup}), bad(text=markup)], drawn, title=markup)
    assert page.count("script") == page.count("img") == 0
    assert page.text.count(markup) == 6
    own = {f"#{attributes.get('id')}" for _, attributes in page.tags}
    assert all(a["href"] in own for _, a in page.tags if "href" in a)


def test_a_long_page_draws_the_first_records_and_lists_all_the_others():
    page = Page([good(line) for line in range(1, 21)] + [bad(n) for n in range(21, 601)], drawn=18)
    assert [a["id"] for t, a in page.tags if t == "article"] == [f"line-{n}" for n in range(1, 19)]
    assert (page.count("pre"), page.count("details", "fold")) == (582, 2)
    assert "All 600" in page.text
    assert "Lines 519 to 600 (82 failed)" in page.text


@pytest.mark.parametrize("right", [True, False])
@pytest.mark.parametrize(("bond", "bonds_apart"), [("\\", 2.0), ("/", math.sqrt(7))])
def test_a_drawing_turns_to_face_its_partner_and_keeps_its_geometry(right, bond, bonds_apart):
    at = depict(Chem.MolFromSmiles(f"[Br:1]/C=C{bond}[CH2:2]CC[OH:3]"), {3}, right).atoms
    assert (at[3][0] > at[1][0]) == right
    assert math.dist(at[1], at[2]) / BOND_LENGTH == pytest.approx(bonds_apart, rel=0.05)
