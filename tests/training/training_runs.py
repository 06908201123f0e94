"""Starting real training runs, and reading what they leave."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy

from stepchem.training.folder import list_snapshots
from stepchem.training.launcher import find_mpiexec

TRAIN = Path(__file__).resolve().parents[2] / "train_framework.py"
RIGGED = Path(__file__).with_name("rigged_training.py")
TINY = "--hdim 16 --n_layers 2 --nn_hidden_dim 8 --step_hdim 16 --topK 8"
# On two ranks: four steps an epoch, the last of them short, with dropout.
STANDARD = f"{TINY} --size debug -b 16 --epoch 3 --dropout 0.1 --lr 0.005"
# Only a hang should ever reach this.
PATIENCE = 180


@dataclass(frozen=True)
class Trainings:
    """Runs commands in `cwd`, with the cache in `cache`."""

    cwd: Path
    cache: Path

    def start(self, line, ranks=1, script=RIGGED, env=None, **streams):
        launcher = [find_mpiexec(), "-n", str(ranks)] if ranks > 1 else []
        return subprocess.Popen(
            [*launcher, sys.executable, script, *shlex.split(line)],
            cwd=self.cwd,
            env=os.environ | {"STEPCHEM_CACHE": str(self.cache)} | (env or {}),
            stdin=subprocess.DEVNULL,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )

    def run(self, line, ranks=1, script=RIGGED, env=None, status=0):
        """`status=None` accepts any failure."""
        done = finish(self.start(line, ranks, script, env))
        as_expected = done.returncode != 0 if status is None else done.returncode == status
        assert as_expected, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def read_log(out):
    return json.loads((out / "log").read_text())


def figures(out):
    """The log without its timings."""
    timings = ("elapsed_time", "reactions_per_second")
    return [{key: entry[key] for key in entry if key not in timings} for entry in read_log(out)]


def arrays(path, prefix=""):
    with numpy.load(path) as file:
        return {name: file[name] for name in file if name.startswith(prefix)}


def last_state(out):
    """The networks and their Adams in the newest snapshot."""
    snapshots = list_snapshots(out)
    state = arrays(snapshots[max(snapshots)], "updater/")
    return {name: array for name, array in state.items() if array.dtype == numpy.float32}


def assert_identical(out, reference):
    assert figures(out) == figures(reference)
    assert {name.rpartition("/")[2] for name in last_state(reference)} >= {"W", "m", "v"}
    numpy.testing.assert_equal(last_state(out), last_state(reference))
    numpy.testing.assert_equal(arrays(out / "model.npz"), arrays(reference / "model.npz"))


def contents(out):
    return {path.name: path.read_bytes() for path in out.iterdir()}
