"""format_1/ holds a snapshot as the first release wrote it. Never write it again."""

import shutil
from pathlib import Path

import numpy
from training_runs import arrays, read_log

from stepchem.training.folder import list_snapshots

RELEASED = Path(__file__).with_name("format_1")


def test_a_released_snapshot_opens_whole_and_trains_on(trainings):
    shutil.copytree(RELEASED, trainings.cwd, dirs_exist_ok=True)
    trainings.run("--resume snapshot.npz --out run")
    (rewritten,) = list_snapshots(trainings.cwd / "run").values()
    for part in ("updater/", "extensions/"):
        assert arrays(RELEASED / "snapshot.npz", part)
        numpy.testing.assert_equal(arrays(rewritten, part), arrays(RELEASED / "snapshot.npz", part))
    trainings.run("--resume run --epoch 3")
    assert [entry["epoch"] for entry in read_log(trainings.cwd / "run")] == [1, 2, 3]
