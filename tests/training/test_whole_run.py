import contextlib
import json
import os
import pty
import subprocess
import sys

import numpy
import pytest
from training_runs import STANDARD, TINY, TRAIN, arrays, assert_identical, finish, read_log

from stepchem.dataset.templates import builtin_reactions
from stepchem.models.cascade import NETWORKS
from stepchem.models.model_file import load_model


def test_a_run_leaves_its_log_plots_snapshots_settings_and_model(unbroken):
    out, _ = unbroken
    log = read_log(out)
    assert [(entry["epoch"], entry["iteration"]) for entry in log] == [(1, 4), (2, 8), (3, 12)]
    keys = {"elapsed_time", "reactions_per_second", "validation/main/top1"}
    for x in NETWORKS:
        keys |= {f"opt_{x}/loss_{x}", f"opt_{x}/acc_{x}", f"opt_{x}/alpha"}
        keys |= {f"validation/main/loss_{x}", f"validation/main/acc_{x}"}
        assert log[-1][f"opt_{x}/loss_{x}"] < log[0][f"opt_{x}/loss_{x}"]
    assert all(keys <= entry.keys() for entry in log)
    for plot in ("train_loss", "valid_loss", "train_acc", "valid_acc"):
        assert (out / f"{plot}.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(out.glob("snapshot_iter_*_epoch_?.npz"))) == 3
    assert json.loads((out / "settings.json").read_text())["global_batch"] == 32
    assert load_model(out / "model.npz").cascade.architecture.hdim == 16


def test_output_to_a_file_has_one_banner_a_narrow_table_and_no_bar(unbroken):
    _, done = unbroken
    assert done.stderr == ""
    assert done.stdout.count("communicator: flat\n") == 1
    table = done.stdout[done.stdout.index("epoch    step") :].splitlines()[:4]
    assert [line.split()[0] for line in table] == ["epoch", "1", "2", "3"]
    assert max(map(len, table)) <= 100
    assert "%|" not in done.stdout


def test_ranks_needs_no_mpiexec_repeats_a_run_exactly_and_shows_a_bar(trainings, unbroken):
    screen, terminal = pty.openpty()
    process = trainings.start(f"{STANDARD} --ranks 2 --out run", script=TRAIN, stdout=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert finish(process).returncode == 0
    assert b"ranks: 2" in shown
    assert b"step 0/12" in shown and b" left" in shown
    assert_identical(trainings.cwd / "run", unbroken[0])
    # Without --frequency: the last one, and one more for recovery.
    assert len(list((trainings.cwd / "run").glob("snapshot*"))) == 2


def test_rates_decay_as_in_the_original_and_bad_records_are_listed(trainings):
    lines = builtin_reactions(30, 0)
    lines.insert(4, "C1CC>>nonsense")
    (trainings.cwd / "mine.txt").write_text("\n".join(lines))
    trainings.run(
        f"{TINY} --train_path mine.txt -b 99 -e 3 --lr 1e-4 --pairlr 1e-3 --decay_iter 2 -o run"
    )
    log = read_log(trainings.cwd / "run")
    assert [entry["opt_atom/alpha"] for entry in log] == pytest.approx([1e-4, 1e-4, 9e-5])
    assert [entry["opt_pair/alpha"] for entry in log] == pytest.approx([1e-3, 1e-3, 9e-4])
    assert "mine.txt:5: " in (trainings.cwd / "run" / "skipped.txt").read_text()


def test_fine_tuning_that_only_does_harm_keeps_the_untouched_model(trainings, unbroken):
    model = unbroken[0] / "model.npz"
    done = trainings.run(f"--init {model} --size debug --epoch 1 --lr 3 --out run")
    assert "after epoch 0" in done.stdout
    weights = {name: array for name, array in arrays(model).items() if array.ndim == 2}
    assert weights
    kept = arrays(trainings.cwd / "run" / "model.npz")
    numpy.testing.assert_equal({name: kept[name] for name in weights}, weights)


def test_importing_starts_neither_mpi_nor_cuda():
    program = (
        "import sys, stepchem.train_framework;"
        "assert not {'mpi4py.MPI', 'cupy', 'chainer', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=TRAIN.parent, check=True)
