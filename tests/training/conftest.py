import pytest
from training_runs import STANDARD, TRAIN, Trainings


@pytest.fixture(scope="session")
def training_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def trainings(tmp_path, training_cache):
    return Trainings(tmp_path, training_cache)


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory, training_cache):
    """The folder and the output of the standard run, on two ranks and not rigged. Read only."""
    cwd = tmp_path_factory.mktemp("unbroken")
    done = Trainings(cwd, training_cache).run(f"{STANDARD} -f 1 --out run", ranks=2, script=TRAIN)
    return cwd / "run", done
