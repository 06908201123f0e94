"""Builds a wheel by way of an sdist, in a copy of the checkout that has downloaded data in it."""

import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
BUNDLE = Path("stepchem/_vendor")
SOURCES = ["dataset", "docs", "models", "stepchem"]


def build(kind, folder):
    code = f"from setuptools import build_meta; build_meta.build_{kind}('dist')"
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
    (built,) = (folder / "dist").iterdir()
    return built


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    if not (CHECKOUT / BUNDLE).is_dir():
        pytest.skip("this checkout was never built, and building it needs the network")
    copy = tmp_path_factory.mktemp("checkout")
    skipped = shutil.ignore_patterns("__pycache__", "_vendor", "*.proc")
    for folder in SOURCES:
        shutil.copytree(CHECKOUT / folder, copy / folder, symlinks=True, ignore=skipped)
    for pattern in ["*.py", "*.toml", "*.in", "*.md", "requirements.txt", "LICENSE", "NOTICE"]:
        for path in CHECKOUT.glob(pattern):
            shutil.copy(path, copy)
    (copy / "dataset/train.txt.proc").write_text("downloaded")
    (copy / "dataset/private.csv").write_text("a user's own")

    with tarfile.open(build("sdist", copy)) as sdist:
        assert not [name for name in sdist.getnames() if name.endswith((".proc", ".csv"))]
        sdist.extractall(copy / "unpacked", filter="data")
    (source,) = (copy / "unpacked").iterdir()
    shutil.copytree(CHECKOUT / BUNDLE, source / BUNDLE)
    (source / "stepchem/dataset/train.txt.proc").write_text("downloaded")
    with zipfile.ZipFile(build("wheel", source)) as wheel:
        return set(wheel.namelist())


def test_an_install_adds_one_importable_name(wheel):
    assert {name.split("/")[0] for name in wheel if ".dist-info/" not in name} == {"stepchem"}


def test_every_file_of_the_package_is_shipped(wheel):
    files = [path for path in (CHECKOUT / "stepchem").rglob("*") if path.is_file()]
    files += [*(CHECKOUT / "stepchem/dataset").rglob("*.py")]
    files += [*(CHECKOUT / "stepchem/models").rglob("*.py")]
    wanted = {
        path.relative_to(CHECKOUT).as_posix()
        for path in files
        if not {"__pycache__", "_vendor"} & set(path.parts) and not path.name.startswith(".")
    }
    assert "stepchem/models/compat.py" in wanted
    assert wanted - wheel == set()


def test_no_data_and_no_bytecode_is_shipped(wheel):
    assert [name for name in wheel if name.endswith((".proc", ".csv", ".pyc"))] == []


def test_the_bundle_comes_with_its_licences(wheel):
    assert f"{BUNDLE}/chainermn/__init__.py" in wheel
    licensed = {name.split("/")[2] for name in wheel if "_vendor" in name and "LICENSE" in name}
    assert licensed == {"chainer-7.8.1.dist-info", "chainer_chemistry-0.7.1.dist-info"}
