import shutil

import numpy
import pytest
from training_runs import STANDARD, TRAIN, contents, last_state

from stepchem.training.folder import list_snapshots


def errors(done):
    return [line for line in done.stderr.splitlines() if line.startswith("error: ")]


def test_an_exception_on_one_rank_ends_the_job_with_one_message(trainings):
    done = trainings.run(f"bug:1:2 {STANDARD}", ranks=2, status=None)
    assert errors(done) == ["error: rank 1: unexpected failure"]
    assert done.stderr.count("ZeroDivisionError") == 1


def test_a_frozen_rank_ends_the_job_after_the_timeout(trainings):
    done = trainings.run(f"freeze:1:2 {STANDARD} --timeout 3", ranks=2, status=None)
    (message,) = errors(done)
    assert "waited 3 s" in message and "frozen" in message


@pytest.mark.parametrize("fault", ["nan_loss", "inf_gradient"])
def test_a_non_finite_step_on_one_rank_stops_all_and_the_snapshot_stays(trainings, fault):
    done = trainings.run(f"{fault}:1:6 {STANDARD} --snapshot_minutes 0 -o run", ranks=2, status=1)
    (message,) = errors(done)
    assert "finite" in message or "NaN" in message
    assert "Traceback" not in done.stderr
    out = trainings.cwd / "run"
    assert max(list_snapshots(out)) == 5
    assert all(numpy.isfinite(array).all() for array in last_state(out).values())


def test_a_full_disk_is_a_clear_error_and_harms_no_earlier_file(trainings, unbroken):
    out = shutil.copytree(unbroken[0], trainings.cwd / "run")
    done = trainings.run("full_disk:0:13 --resume run --epoch 5", status=1)
    assert done.stderr.startswith("error: cannot write run/snapshot_iter_0000016")
    assert done.stderr.count("\n") == 1
    before, after = contents(unbroken[0]), contents(out)
    del before["finished"], before["settings.json"], after["settings.json"]
    assert after == before


def test_an_error_that_every_rank_meets_is_told_once(trainings):
    done = trainings.run("--train_path missing.csv", ranks=2, status=1)
    (message,) = done.stderr.splitlines()
    assert "missing.csv" in message


@pytest.mark.parametrize("pmix", [{}, {"PMIX_RANK": "0"}])
def test_a_launcher_that_does_not_match_the_library_is_refused(trainings, pmix):
    env = {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": "0"} | pmix
    done = trainings.run(STANDARD, script=TRAIN, env=env, status=1)
    assert "does not match" in done.stderr and "Launch with" in done.stderr
    assert not list(trainings.cwd.iterdir())


def test_gpu_never_falls_back_to_the_cpu(trainings):
    done = trainings.run(f"{STANDARD} --gpu", env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    (message,) = errors(done)
    assert "GPU" in message or "CuPy" in message
