"""Bundles Chainer and chainer-chemistry into the package. All else is in pyproject.toml.

They cannot be ordinary dependencies: Chainer is published as source only, and its build fails
under the current setuptools that pip would give it. Here it is built with ours.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

BUNDLE = Path("stepchem/_vendor")
PINS = """
chainer==7.8.1 \
    --hash=sha256:179f06176f8d7a42385bc7811956db04e68213cfe30f5081491b9e2b6ff70de8
chainer-chemistry==0.7.1 \
    --hash=sha256:72e539ac4c0900097bb1a07b3df6ad0326fafe64797bc13c620aedcda7213c04
"""


def install_bundle() -> None:
    """Fill BUNDLE in one rename, so that an interrupted build cannot leave half of it."""
    Path("build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir="build") as scratch:
        pins, target = Path(scratch, "pins.txt"), Path(scratch, "bundle")
        pins.write_text(PINS)
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
        options = ["--no-user", "--require-hashes", "-r", str(pins), "--target", str(target)]
        subprocess.run(pip + options, check=True)
        shutil.rmtree(target / "onnx_chainer")
        target.rename(BUNDLE)


class BuildWithChainer(build_py):
    def run(self) -> None:
        if not BUNDLE.is_dir():
            install_bundle()
        if self.editable_mode:
            return
        # setuptools keeps its last build, and would ship modules that have since been deleted.
        shutil.rmtree(Path(self.build_lib, "stepchem"), ignore_errors=True)
        super().run()
        # The installer compiles the bundle with the rest, for the Python that will run it.
        shutil.copytree(
            BUNDLE, Path(self.build_lib, BUNDLE), ignore=shutil.ignore_patterns("__pycache__")
        )


setup(cmdclass={"build_py": BuildWithChainer})
