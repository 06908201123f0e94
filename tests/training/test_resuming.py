import re
import shutil
import signal

import pytest
from training_runs import (
    STANDARD,
    TINY,
    TRAIN,
    assert_identical,
    contents,
    figures,
    finish,
    read_log,
)

from stepchem.dataset.templates import builtin_reactions
from stepchem.training.folder import list_snapshots

REQUEUED = f"{STANDARD} --out run --resume run"


def test_a_signal_to_one_rank_saves_mid_epoch_and_resume_alone_continues(trainings, unbroken):
    stopped = trainings.run(f"term:1:6 {REQUEUED}", ranks=2, status=128 + signal.SIGTERM)
    assert "stopped and saved after step 6" in stopped.stdout
    assert "resuming after step 6" in trainings.run("--resume run", ranks=2).stdout
    assert_identical(trainings.cwd / "run", unbroken[0])


def test_a_killed_rank_ends_the_job_and_requeueing_loses_nothing(trainings, unbroken):
    trainings.run(f"kill:1:8 {REQUEUED} --snapshot_minutes 0", ranks=2, status=None)
    # The write of step 7 may have been under way.
    assert max(list_snapshots(trainings.cwd / "run")) in (6, 7)
    trainings.run(REQUEUED, ranks=2)
    assert_identical(trainings.cwd / "run", unbroken[0])


def test_a_signal_to_the_launcher_saves_and_resume_starts_the_same_ranks(trainings):
    line = f"{STANDARD} --epoch 100000 --ranks 2 --out run"
    step = 0
    for command, number in ((line, signal.SIGTERM), ("--resume run", signal.SIGINT)):
        process = trainings.start(command, script=TRAIN)
        before = ""
        for text in process.stdout:
            before += text
            # A new row of the table shows that every rank is training.
            if (row := re.match(r" +\d+ +(\d+) ", text)) and int(row[1]) > step:
                break
        process.send_signal(number)
        done = finish(process)
        assert "ranks: 2" in before
        step = max(list_snapshots(trainings.cwd / "run"))
        assert f"stopped and saved after step {step}:" in done.stdout, done.stderr


def test_requeueing_a_finished_run_changes_nothing(trainings, unbroken):
    out = shutil.copytree(unbroken[0], trainings.cwd / "run")
    assert "is finished" in trainings.run(REQUEUED).stdout
    assert contents(out) == contents(unbroken[0])


def test_a_run_killed_after_its_last_snapshot_is_completed(trainings, unbroken):
    out = shutil.copytree(unbroken[0], trainings.cwd / "run")
    for name in ("finished", "model.npz", "log"):
        (out / name).unlink()
    trainings.run(REQUEUED, ranks=2)
    assert_identical(out, unbroken[0])


def test_another_rank_count_keeps_the_global_batch(trainings):
    line = f"{STANDARD} --dropout 0 --communicator parameter_server"
    trainings.run(f"{line} -f 1 --out two", ranks=2)
    first = list_snapshots(trainings.cwd / "two")[4]
    trainings.run(f"{line} --communicator flat --resume {first} --out three", ranks=3)
    two, three = figures(trainings.cwd / "two"), figures(trainings.cwd / "three")
    for expected, entry in zip(two, three, strict=True):
        for key in ("iteration", "opt_atom/loss_atom", "validation/main/loss_pair"):
            assert entry[key] == pytest.approx(expected[key], rel=1e-3)


def test_a_larger_epoch_follows_the_longer_schedule(trainings, unbroken):
    out = shutil.copytree(unbroken[0], trainings.cwd / "run")
    trainings.run(f"--resume run --epoch 6 + {STANDARD} -b 32 --epoch 6 --out long")
    assert read_log(out)[:3] == read_log(unbroken[0])
    extended, long = (
        [entry["opt_atom/alpha"] for entry in read_log(path)[3:]]
        for path in (out, trainings.cwd / "long")
    )
    assert extended == long
    assert extended[0] > read_log(out)[2]["opt_atom/alpha"]


def test_data_may_move_but_not_change(trainings):
    reactions = builtin_reactions(41, 0)
    (trainings.cwd / "mine.txt").write_text("\n".join(reactions[:40]))
    (trainings.cwd / "moved.txt").write_text("\n".join(reactions[:40]))
    (trainings.cwd / "changed.txt").write_text("\n".join(reactions[1:]))
    done = trainings.run(
        f"{TINY} --train_path mine.txt -e 1 -o run + -r run -e 2 --train_path moved.txt"
        " + -r run -e 3 --train_path changed.txt",
        status=1,
    )
    assert "the data has changed" in done.stderr and "changed.txt" in done.stderr
    assert len(read_log(trainings.cwd / "run")) == 2
