import numpy
import pytest
from small_model import small

from stepchem.dataset.readers import ReadOptions
from stepchem.dataset.templates import builtin_reactions
from stepchem.errors import StepchemError
from stepchem.training.data import load_data

REACTIONS = builtin_reactions(120, seed=0)
NO_EDIT = "[CH3:1][C:2](=[O:3])[O-:4]>>[CH3:1][C:2](=[O:3])[OH:4]"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(train=(), valid=None, size="all", **limits):
        said, names = [], [f"train{i}.txt" for i in range(len(train))]
        for name, lines in [*zip(names, train, strict=True), ("valid.txt", valid or [])]:
            (tmp_path / name).write_text("\n".join(lines))
        arguments = names, valid and "valid.txt", size, 0, small(**limits), ReadOptions()
        return load_data(*arguments, said.append), "\n".join(said)

    return load


def test_with_no_data_debug_uses_the_built_in_set_and_other_sizes_say_how_to_get_some(load):
    data, said = load(size="debug")
    assert (len(data.train), len(data.valid)) == (100, 40)
    assert "built-in" in said
    with pytest.raises(StepchemError, match="stepchem download"):
        load()


def test_the_held_out_share_has_no_product_of_the_training_set(load):
    data, _ = load([REACTIONS, REACTIONS[:60]])
    train, valid = (
        {product for _, product in part.smiles(numpy.arange(len(part)))}
        for part in (data.train, data.valid)
    )
    assert len(data.train) + len(data.valid) == 180
    assert len(valid) == 12
    assert not train & valid


def test_products_shared_with_validation_are_reported(load):
    assert "3 of 10 validation products" in load([REACTIONS[:20]], REACTIONS[17:27])[1]


def test_reactions_beyond_the_limits_are_listed_and_still_validated_on(load):
    reduction = "[CH3:1][CH:2]=[O:3]>>[CH3:1][CH2:2][OH:3]"
    substitution = "[CH3:1][Br:2].[NH3:3]>>[CH3:1][NH2:3]"
    lines = [reduction, NO_EDIT, substitution]
    data, _ = load([lines], lines, max_steps=1)
    assert (len(data.train), len(data.valid)) == (1, 3)
    assert data.skipped == [
        "train0.txt:2: no bond changes",
        "train0.txt:3: 2 edits, over --max_steps 1",
    ]
    assert "3 reacting atoms, over --topK 2" in load([lines], lines, topK=2)[0].skipped[1]
