import numpy
import pytest

from stepchem.dataset import cache
from stepchem.dataset.readers import ReadOptions
from stepchem.dataset.templates import builtin_reactions
from stepchem.errors import StepchemError

REACTIONS = builtin_reactions(450, seed=0)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the store of a file with these lines, and whether it had to be built."""
    monkeypatch.setenv("STEPCHEM_CACHE", str(tmp_path / "cache"))

    def load(lines, name="data.txt"):
        said = []
        (tmp_path / name).write_text("\n".join(lines))
        return cache.load_store(str(tmp_path / name), ReadOptions(), said.append), bool(said)

    return load


def test_the_cache_holds_what_featurising_in_memory_gives(load):
    stored, direct = load(REACTIONS)[0], cache.Store.in_memory("", REACTIONS)
    for name, array in direct.table.arrays().items():
        assert numpy.array_equal(stored.table.arrays()[name], array), name
    assert numpy.array_equal(stored.facts, direct.facts)
    assert numpy.array_equal(stored.text, direct.text)


def test_it_is_keyed_by_content_and_not_by_name(load, tmp_path):
    assert load(REACTIONS[:5])[1]
    assert not load(REACTIONS[:5], "renamed.txt")[1]
    assert load(REACTIONS[1:6])[1]
    assert {path.name for path in tmp_path.iterdir()} == {"cache", "data.txt", "renamed.txt"}


def test_a_damaged_cache_is_built_again(load, tmp_path):
    load(REACTIONS[:5])
    (codes,) = tmp_path.glob("cache/*/codes")
    codes.write_bytes(b"short")
    store, built = load(REACTIONS[:5])
    assert built
    assert len(store.table) == 5


def test_bad_records_are_listed_with_line_and_reason(load):
    store, _ = load([REACTIONS[0], "CCO>>CC=O", REACTIONS[1], "C1CC>>C"])
    assert store.facts["line"].tolist() == [1, 3]
    assert [line for line, _ in store.problems] == [2, 4]
    assert store.problems[0][1] == "no atom maps"


def test_a_file_with_no_usable_record_is_an_error_and_leaves_no_cache(load, tmp_path):
    with pytest.raises(StepchemError, match=r"data\.txt: none of its 2 .* line 1: .*--map"):
        load(["CCO>>CC=O", "CCN>>CC#N"])
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]
