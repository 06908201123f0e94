import os

import pytest

import stepchem.models  # noqa: F401  (makes Chainer importable)

# Tests run side by side, and their matrices are too small to gain from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["STEPCHEM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    """A small model that has been trained on the built-in reactions for a few seconds."""
    from small_model import train_small

    from stepchem.dataset.templates import builtin_reactions
    from stepchem.models.model_file import save_model

    path = tmp_path_factory.mktemp("model") / "model.npz"
    save_model(path, train_small(builtin_reactions(600, seed=0), epochs=8))
    return path
