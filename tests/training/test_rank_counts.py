"""Adding ranks, or changing how they talk, changes only the speed."""

import pytest
from training_runs import TINY, Trainings, figures

from stepchem.dataset.templates import builtin_reactions

COMMUNICATORS = ("flat", "naive", "parameter_server")
# 290 = 9 x 32 + 2, so in each epoch's last step two of four ranks have nothing. 50 steps in all.
TRAINING, VALIDATION, EPOCHS = 290, 23, 5


@pytest.fixture(scope="module")
def runs(tmp_path_factory, training_cache):
    cwd = tmp_path_factory.mktemp("ranks")
    reactions = builtin_reactions(TRAINING + VALIDATION, 1)
    (cwd / "train.txt").write_text("\n".join(reactions[:TRAINING]))
    (cwd / "valid.txt").write_text("\n".join(reactions[TRAINING:]))
    common = f"{TINY} --train_path train.txt --valid_path valid.txt -e {EPOCHS} --dropout 0"
    printed = {}
    for ranks, names in ((1, ["flat"]), (2, COMMUNICATORS), (4, COMMUNICATORS)):
        lines = [f"{common} -b {32 // ranks} --communicator {x} -o {x}{ranks}" for x in names]
        printed[ranks] = Trainings(cwd, training_cache).run(" + ".join(lines), ranks).stdout
    assert f"data: {TRAINING} training and {VALIDATION} validation" in printed[1]
    return cwd, printed


@pytest.mark.parametrize("ranks", [2, 4])
@pytest.mark.parametrize("communicator", COMMUNICATORS)
def test_every_logged_figure_agrees_with_one_rank(runs, communicator, ranks):
    cwd, printed = runs
    assert f"communicator: {communicator}\n" in printed[ranks]
    alone, shared = figures(cwd / "flat1"), figures(cwd / f"{communicator}{ranks}")
    assert alone[-1]["iteration"] == 50
    for expected, entry in zip(alone, shared, strict=True):
        for key, value in expected.items():
            # An accuracy moves by a whole record when rounding tips a near tie.
            tolerance = {"abs": 0.05} if "acc_" in key or "top1" in key else {"rel": 1e-3}
            assert entry[key] == pytest.approx(value, **tolerance), key
    assert shared[-1]["validation/main/top1"] == alone[-1]["validation/main/top1"]
