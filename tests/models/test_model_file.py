import json

import numpy
import pytest
from small_model import small

from stepchem.errors import StepchemError
from stepchem.models.calibration import Calibration
from stepchem.models.cascade import Cascade
from stepchem.models.model_file import load_model, save_model


@pytest.fixture
def saved(tmp_path):
    cascade = Cascade(small(gwm=False, concat_hidden=True), seed=5)
    save_model(tmp_path / "model.npz", cascade, Calibration(0.7, 0.2), {"lr": 0.1})
    return tmp_path / "model.npz", cascade


def test_a_model_comes_back_whole_from_its_runs_folder(saved):
    path, cascade = saved
    model = load_model(path.parent)
    assert model.cascade.architecture == cascade.architecture
    assert (model.calibration, model.settings) == (Calibration(0.7, 0.2), {"lr": 0.1})
    for loaded, original in zip(model.cascade.params(), cascade.params(), strict=True):
        assert numpy.array_equal(loaded.array, original.array)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_text("CCO"),
        lambda path: numpy.savez(path, other=numpy.ones(3)),
        lambda path: numpy.savez(path, header=numpy.array({"needs": "unpickling"})),
    ],
)
def test_a_damaged_or_foreign_file_is_named(saved, damage):
    damage(saved[0])
    with pytest.raises(StepchemError, match=r"model\.npz is damaged or is not a stepchem model"):
        load_model(saved[0])


def test_a_later_format_asks_for_an_upgrade(saved):
    numpy.savez(saved[0], header=json.dumps({"kind": "stepchem model", "format_version": 99}))
    with pytest.raises(StepchemError, match=r"format version 99.*upgrade"):
        load_model(saved[0])
