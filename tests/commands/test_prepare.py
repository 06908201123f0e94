import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from stepchem.cli import main
from stepchem.dataset import auto_mapping
from stepchem.dataset.reaction import parse_reaction
from stepchem.dataset.readers import read_records
from stepchem.dataset.templates import builtin_reactions

ETHER = "[CH3:1]I.[OH:2][CH3:3]>>[CH3:1][O:2][CH3:3]"
ETHER_AGAIN = "[CH3:8][OH:5].I[CH3:20]>>[CH3:8][O:5][CH3:20]"
AMIDE = "[CH3:1][C:2](=[O:3])Cl.[NH2:4][CH3:5]>>[CH3:1][C:2](=[O:3])[NH:4][CH3:5]"
BARE_AMIDE = "CC(=O)Cl.CN>>CNC(C)=O"
SALT = "[CH3:1][NH2:2].Cl>>[CH3:1][NH3+:2]"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prepare(lines, *flags, name="raw.smi"):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return main(["prepare", "--input", name, "--output", "clean.proc", *flags])


def products():
    return [parse_reaction(record.smiles).product for record in read_records("clean.proc")]


def listed():
    return Path("clean.dropped.txt").read_text().splitlines()


def test_every_record_is_kept_or_listed_with_its_line_and_reason(capsys):
    assert prepare([ETHER, "", "C(C>>C", ETHER_AGAIN, SALT, BARE_AMIDE, AMIDE, ETHER]) == 0
    assert products() == ["COC", "CNC(C)=O"]
    assert listed() == [
        "raw.smi:3: dropped: invalid SMILES: unmatched '('",
        "raw.smi:4: dropped: duplicate: of line 1",
        "raw.smi:5: dropped: no bond changes",
        "raw.smi:6: dropped: no atom maps",
        "raw.smi:8: dropped: duplicate: of line 1",
    ]
    summary = " ".join(capsys.readouterr().out.split())
    assert "Read 7 records. Kept 2, in clean.proc Dropped 5 2 duplicate" in summary
    assert "With --map" in summary


def test_order_and_duplicates_hold_across_workers():
    reactions = builtin_reactions(100, seed=1)
    prepare(reactions)
    once = Path("clean.proc").read_text()
    assert products() == [parse_reaction(text).product for text in reactions]
    prepare(reactions + reactions[::-1])
    assert Path("clean.proc").read_text() == once
    assert listed()[-1] == "raw.smi:200: dropped: duplicate: of line 1"


def test_a_failed_experiment_is_left_out_and_its_repeat_is_kept():
    table = ["reaction,yield", f"{ETHER},3%", f"{AMIDE},", f"{ETHER_AGAIN},85%"]
    assert prepare(table, "--yield_column", "yield", "--min_yield", "20", name="raw.csv") == 0
    assert products() == ["COC"]
    assert [line.split(":")[1] for line in listed()] == ["2", "3"]


@pytest.mark.parametrize("limit", [("--max_steps", "1"), ("--topK", "2")])
def test_a_reaction_beyond_the_limits_is_listed_and_kept_whole(limit, capsys):
    prepare([ETHER], *limit)
    assert Path("clean.proc").read_text().split()[1] == "1-2-0.0;1-4-1.0"
    assert listed() == ["raw.smi:1: kept, but too large to train on: 2 edits on 3 atoms"]
    assert "1  too large" in capsys.readouterr().out


def test_a_file_with_nothing_usable_fails_and_spares_the_earlier_output(capsys):
    prepare([ETHER])
    assert prepare([BARE_AMIDE]) == 1
    assert "raw.smi has no usable reaction" in capsys.readouterr().err
    assert products() == ["COC"]
    assert listed() == ["raw.smi:1: dropped: no atom maps"]
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize("name", ["clean.proc", "./clean.proc", "clean.dropped.txt"])
def test_the_input_is_never_overwritten(name, capsys):
    assert prepare([ETHER], name=name) == 1
    assert "is also an input" in capsys.readouterr().err
    assert Path(name).read_text() == f"{ETHER}\n"


def test_standard_input_is_read_and_never_overwritten():
    def through_stdin(output):
        command = [sys.executable, "-m", "stepchem", "prepare", "--input", "-", "--output", output]
        with open("raw.proc") as stdin:
            return subprocess.run(command, stdin=stdin, capture_output=True).returncode

    Path("raw.proc").write_text(ETHER)
    assert through_stdin("raw.proc") == 1
    assert Path("raw.proc").read_text() == ETHER
    assert through_stdin("clean.proc") == 0
    assert products() == ["COC"]


def test_another_ending_is_refused(capsys):
    assert main(["prepare", "--input", "raw.smi", "--output", "notebook.xlsx"]) == 1
    assert "must end in .proc" in capsys.readouterr().err


class StandInMapper:
    """Answers as RXNMapper does, for the two reactions that it knows."""

    def get_attention_guided_atom_maps(self, reactions):
        answers = {BARE_AMIDE: AMIDE, "CCI.CO>>CCOC": ETHER}
        if not set(reactions) <= set(answers):
            raise ValueError("too many tokens")
        return [{"mapped_rxn": answers[text], "confidence": 0.9} for text in reactions]


def test_only_reactions_without_usable_maps_go_to_the_mapper(monkeypatch, capsys):
    monkeypatch.setattr(auto_mapping, "_load_model", StandInMapper)
    partly_mapped = "Cl[C:1](C)=O>NC>C[C:1](=O)NC"
    prepare([ETHER, "CCCCBr.O>>CCCCO", partly_mapped, "CCI.CO>>CCOC", "CI.CO"], "--map")
    assert products() == ["COC", "CNC(C)=O"]
    assert listed() == [
        "raw.smi:2: dropped: RXNMapper cannot map it: too many tokens",
        "raw.smi:4: dropped: RXNMapper cannot map it: it changed a molecule",
        "raw.smi:5: dropped: no product",
    ]
    assert "1  mapped by RXNMapper" in capsys.readouterr().out


def test_without_the_extra_map_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "rxnmapper", None)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # so that the command's change is undone
    assert prepare([BARE_AMIDE], "--map") == 1
    assert 'pip install ".[map]"' in capsys.readouterr().err
    assert not Path("clean.proc").exists()


@pytest.mark.skipif(not importlib.util.find_spec("rxnmapper"), reason="needs the map extra")
def test_rxnmapper_keeps_stereochemistry_and_survives_an_overlong_reaction(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    chiral = "CC(=O)Cl.N[C@@H](C)c1ccccc1>>CC(=O)N[C@@H](C)c1ccccc1"
    assert prepare([chiral, f"{'C' * 300}O.CI>>{'C' * 300}OC", BARE_AMIDE], "--map") == 0
    assert products() == ["CC(=O)N[C@@H](C)c1ccccc1", "CNC(C)=O"]
    assert [line.split(": ")[:3] for line in listed()] == [
        ["raw.smi:2", "dropped", "RXNMapper cannot map it"]
    ]
