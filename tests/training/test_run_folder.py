import pickle
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

from stepchem.errors import StepchemError
from stepchem.training import snapshot as snapshots
from stepchem.training.flags import parse_flags
from stepchem.training.folder import RunFolder, list_snapshots
from stepchem.training.plan import make_plan
from stepchem.training.settings import new_settings


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan(line):
    return make_plan(parse_flags(line.split()), 1)[0]


def earlier_run(name, *iterations):
    folder = RunFolder(Path(name))
    for iteration in iterations:
        state = {"weights": numpy.arange(5000.0)}
        snapshot = snapshots.Snapshot(new_settings({}, 1), "digest", iteration, state)
        snapshots.write_snapshot(folder.snapshot_path(iteration), snapshot)
    return folder


def test_an_occupied_default_folder_gets_a_fresh_name():
    assert plan("").out == Path("result_debug")
    earlier_run("result_debug", 1)
    earlier_run("result_debug_2", 1)
    assert plan("").out == Path("result_debug_3")


@pytest.mark.parametrize("name", ["model.npz", "log", "snapshot_iter_5", "settings.json"])
def test_a_named_folder_with_results_is_refused_and_left_alone(name):
    Path("run").mkdir()
    Path("run", name).write_text("mine")
    for line in ("--out run", "--out run --resume run"):
        with pytest.raises(StepchemError, match="run holds an earlier run"):
            plan(line)
    assert [path.name for path in Path("run").iterdir()] == [name]


def test_a_folder_in_use_is_locked_until_its_process_dies():
    program = (
        "import pathlib; from stepchem.training.folder import RunFolder;"
        "held = RunFolder(pathlib.Path(input())); print(flush=True); input()"
    )
    root = Path(__file__).parents[2]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], cwd=root, **pipes) as holder:
        print(Path("result_debug").resolve(), file=holder.stdin, flush=True)
        holder.stdout.readline()
        for line in ("--out result_debug", "--out result_debug --resume result_debug"):
            with pytest.raises(StepchemError, match="in use"):
                plan(line)
        assert plan("").out == Path("result_debug_2")
        holder.kill()
    assert plan("").out == Path("result_debug")


def test_a_requeued_command_starts_the_run_then_resumes_it():
    line = "--out run --resume run"
    assert plan(line).snapshot is None
    RunFolder(Path("run")).begin(0, {}, ["a.csv:2: no atoms"], print)
    Path("run/.partial-1-snapshot_iter_0000001.npz").write_text("half")
    assert plan(line).snapshot is None
    earlier_run("run", 9, 10)
    assert plan(line).start == 10


def test_resuming_from_nothing_is_an_error_that_creates_nothing():
    with pytest.raises(StepchemError, match="no snapshot at typo"):
        plan("--resume typo")
    assert not Path("typo").exists()


def test_a_snapshot_never_continues_on_top_of_another_run():
    earlier_run("one", 1)
    earlier_run("other", 1)
    with pytest.raises(StepchemError, match="other holds an earlier run"):
        plan("--resume one --out other")
    assert plan("--resume one --out branch").out == Path("branch")


def test_going_back_to_an_older_snapshot_loses_nothing():
    folder = earlier_run("run", 1, 2)
    folder.model.write_text("best")
    folder.begin(1, {}, [], print)
    assert list(list_snapshots(folder.path)) == [1]
    assert list(list_snapshots(folder.path / "superseded_1")) == [2]
    assert Path("run/superseded_1/model.npz").read_text() == "best"


def test_pruning_spares_kept_snapshots_and_the_newest_two():
    folder = earlier_run("run", 1, 3, 4, 5)
    folder.snapshot_path(2, kept_epoch=1).touch()
    folder.prune_snapshots()
    assert list(list_snapshots(folder.path)) == [2, 4, 5]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-100], lambda b: b"", lambda b: b[:9000] + b"x" + b[9001:]]
)
def test_a_damaged_snapshot_is_named_with_the_one_before(damage):
    newest = earlier_run("run", 1, 2).snapshot_path(2)
    newest.write_bytes(damage(newest.read_bytes()))
    with pytest.raises(StepchemError, match=r"0002.npz is truncated.*--resume run/\S*0001.npz"):
        plan("--resume run")
    assert list(list_snapshots(Path("run"))) == [1, 2]


def test_a_snapshot_of_another_format_is_refused(monkeypatch):
    earlier_run("run", 1)
    monkeypatch.setattr(snapshots, "FORMAT_VERSION", 99)
    with pytest.raises(StepchemError, match="reads format 99"):
        plan("--resume run")


class LeavesATrace:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_foreign_files_are_refused_and_never_unpickled():
    Path("pickle.npz").write_bytes(pickle.dumps(LeavesATrace()))
    numpy.savez("arrays.npz", weights=numpy.zeros(3))
    with numpy.load(earlier_run("run", 1).snapshot_path(1)) as real:
        numpy.savez("objects.npz", **real, extra=numpy.array([LeavesATrace()]))
    for name in ("pickle.npz", "arrays.npz", "objects.npz"):
        with pytest.raises(StepchemError, match=f"{name} is .*not a stepchem snapshot"):
            plan(f"--resume {name}")
    assert not Path("unpickled").exists()
