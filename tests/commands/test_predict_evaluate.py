import csv
import io
import json
import os
import shutil
import sys

import pytest

from stepchem import cli
from stepchem.dataset.reaction import parse_reaction
from stepchem.dataset.templates import builtin_reactions
from stepchem.predictor import Predictor

AMIDE = "CC(=O)Cl.NCc1ccccc1"


@pytest.fixture
def run(model_path, capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder, and give its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(command, *arguments):
        status = cli.main([command, "--model", str(model_path), *arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def predictor(model_path):
    return Predictor.load(model_path)


def test_the_table_shows_what_the_predictor_predicts(run, predictor):
    status, out, err = run("predict", AMIDE, "--products", "2")
    assert (status, err) == (0, "")
    shown = [line.split()[2] for line in out.splitlines()[2:-1]]
    assert shown == [p.product for p in predictor.predict([AMIDE], products=2)[0]]


def test_a_bad_mixture_on_the_command_line_sets_the_status(run):
    status, out, _ = run("predict", "C1CC", AMIDE)
    assert status == 1
    assert "error: invalid SMILES" in out
    assert f"2: {AMIDE}" in out


def test_every_record_comes_out_in_order_with_its_columns(run, tmp_path, predictor):
    mixtures = [parse_reaction(r).mixture.smiles for r in builtin_reactions(150, seed=3)]
    mixtures[0], mixtures[70], mixtures[149] = "C1CC", "", "C" * 2000
    rows = [f"{n};{mixture}" for n, mixture in enumerate(mixtures)]
    (tmp_path / "in.csv").write_text("\n".join(["id;smiles", *rows]))
    status, out, err = run("predict", "--input", "in.csv", "--output", "out.jsonl")
    items = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert (status, out) == (0, "")
    assert [(i["line"], i["input"], i["columns"]) for i in items] == [
        (n + 2, mixture, {"id": str(n)}) for n, mixture in enumerate(mixtures)
    ]
    assert "in.csv:2: invalid SMILES" in err
    assert items[70]["error"] == "no SMILES in 'smiles'"
    assert items[149]["error"].startswith("too large")
    expected = predictor.predict(mixtures[71:149])
    assert [[p["product"] for p in item["predictions"][:1]] for item in items[71:149]] == [
        [p.product for p in predictions[:1]] for predictions in expected
    ]


def test_standard_input_to_csv_on_standard_output(run, monkeypatch, predictor):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{AMIDE} one\n".encode())))
    _, out, _ = run("predict", "--input", "-", "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(out))
    assert (row["name"], row["product_1"]) == ("one", predictor.predict([AMIDE])[0][0].product)


def test_a_runs_folder_serves_as_the_model_of_a_page(run, model_path, tmp_path):
    (tmp_path / "run").mkdir()
    shutil.copy(model_path, tmp_path / "run" / "model.npz")
    assert run("predict", AMIDE, "--model", "run", "--output", "page.html")[0] == 0
    assert "<svg" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("output", ["in.csv", "./link.csv"])
def test_the_output_never_replaces_the_input(run, tmp_path, output):
    (tmp_path / "in.csv").write_text(AMIDE)
    (tmp_path / "link.csv").symlink_to("in.csv")
    status, _, err = run("predict", "--input", "in.csv", "--output", output)
    assert (status, (tmp_path / "in.csv").read_text()) == (1, AMIDE)
    assert "is also an input" in err


def test_an_interrupted_run_leaves_the_earlier_output_alone(run, tmp_path, monkeypatch):
    def interrupted(entries, stream):
        stream.write("half")
        raise KeyboardInterrupt

    monkeypatch.setattr("stepchem.commands.predict.write_jsonl", interrupted)
    (tmp_path / "out.jsonl").write_text("earlier")
    assert run("predict", AMIDE, "--output", "out.jsonl")[0] == 130
    assert os.listdir(tmp_path) == ["out.jsonl"]
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict", "give either SMILES"),
        ("predict in.smi", "say --input in.smi"),
        ("predict CCO --products 0", "--products must be from 1"),
        ("predict CCO --output out.pdf", "must end in .csv"),
        ("predict CCO --output absent/out.csv", "cannot write"),
        ("predict --input empty.smi", "empty.smi has no records"),
        ("predict --input absent.smi", "cannot read absent.smi"),
        ("evaluate --input in.smi", "no products to compare with"),
    ],
)
def test_a_mistake_is_refused_in_one_line(run, tmp_path, arguments, message):
    (tmp_path / "in.smi").write_text(AMIDE)
    (tmp_path / "empty.smi").write_text("smiles\n")
    status, out, err = run(*arguments.split())
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_evaluate_agrees_with_the_predictor_with_or_without_maps(run, tmp_path, predictor):
    mapped = builtin_reactions(140, seed=4)
    reactions = [parse_reaction(text) for text in mapped]
    ranked = predictor.predict([r.mixture.smiles for r in reactions])
    hits = [
        sum(
            r.product in [p.product for p in ps[:k]]
            for r, ps in zip(reactions, ranked, strict=True)
        )
        for k in (1, 5)
    ]
    assert hits[0] > 0
    (tmp_path / "mapped.txt").write_text("\n".join([*mapped, "C1CC>>C"]))
    (tmp_path / "src.txt").write_text("\n".join([r.mixture.smiles for r in reactions] + ["C1CC"]))
    (tmp_path / "tgt.txt").write_text("\n".join([r.product for r in reactions] + ["C"]))

    for arguments, with_maps in [("mapped.txt", 140), ("src.txt --product_file tgt.txt", 0)]:
        status, out, err = run("evaluate", "--json", "--input", *arguments.split())
        summary = json.loads(out)
        assert (status, summary["n"], summary["mapped"]) == (0, 141, with_maps)
        assert summary["failed"] == 1 + ranked.count([])
        assert [summary["top1"], summary["top5"]] == [count / 141 for count in hits]
        assert ".txt:141: invalid SMILES" in err
        assert not with_maps or summary["exact_edits"] > 0
