"""Every repair that Chainer 7.8.1 and chainer-chemistry 0.7.1 need on a current stack."""

import functools
import importlib.metadata
import importlib.util
import os
import sys
import types
from pathlib import Path
from typing import Any

import numpy

from stepchem.errors import StepchemError


def prepare_chainer() -> None:
    """Make `chainer`, `chainermn` and `chainer_chemistry` importable."""
    sys.path.insert(0, str(_bundle()))
    # CuPy 14 has no cuDNN.
    os.environ["CHAINER_CUDNN"] = "0"
    # NumPy 2 removed `sctypes`, which Chainer reads on import.
    vars(numpy).setdefault(
        "sctypes",
        {
            "int": [numpy.int8, numpy.int16, numpy.int32, numpy.int64],
            "uint": [numpy.uint8, numpy.uint16, numpy.uint32, numpy.uint64],
            "float": [numpy.float16, numpy.float32, numpy.float64],
            "complex": [numpy.complex64, numpy.complex128],
            "others": [bool, object, bytes, str, numpy.void],
        },
    )
    # This check needs `pkg_resources`, and objects to every CuPy after version 7.
    _stand_in("chainer._environment_check", check=lambda: None)
    # Running these packages' `__init__` takes seconds, and needs pandas and scikit-learn.
    for package in ("chainer_chemistry", "chainer_chemistry.links", "chainer_chemistry.models"):
        _register_unexecuted(package)


@functools.cache
def prepare_kernels() -> None:
    """ChainerMN's packing kernels use `half`, whose header CuPy 14 no longer includes for them."""
    import chainer

    compile_raw = chainer.cuda.raw
    chainer.cuda.raw = lambda code, name: compile_raw(f"#include <cuda_fp16.h>\n{code}", name)


def stock_units() -> tuple[Any, Any]:
    """chainer-chemistry's `GGNNUpdate` and its GWM module, for the tests and the benchmark.

    They expect names that the unexecuted `__init__` files would have set.
    """
    for package in ("chainer_chemistry.utils", "chainer_chemistry.models.gwm"):
        _register_unexecuted(package)
    import chainer
    import chainer_chemistry
    from chainer_chemistry.links.connection.graph_linear import GraphLinear
    from chainer_chemistry.utils.sparse_utils import is_sparse

    chainer_chemistry.functions = chainer.functions
    vars(sys.modules["chainer_chemistry.links"])["GraphLinear"] = GraphLinear
    vars(sys.modules["chainer_chemistry.utils"])["is_sparse"] = is_sparse
    from chainer_chemistry.links.update.ggnn_update import GGNNUpdate

    return GGNNUpdate, importlib.import_module("chainer_chemistry.models.gwm.gwm")


def _bundle() -> Path:
    """The folder that the build installed Chainer into.

    A checkout that was never built borrows the folder of the installed stepchem.
    """
    folders = [Path(__file__).parent.parent / "_vendor"]
    folders += [
        Path(str(installed.locate_file("stepchem/_vendor")))
        for installed in importlib.metadata.distributions(name="stepchem")
    ]
    for folder in folders:
        if (folder / "chainer").is_dir():
            return folder
    raise StepchemError("Chainer is not installed: run `pip install .` in the checkout")


def _stand_in(name: str, **members: object) -> None:
    module = types.ModuleType(name)
    vars(module).update(members)
    sys.modules[name] = module


def _register_unexecuted(package: str) -> None:
    spec = importlib.util.find_spec(package)
    if spec is not None and package not in sys.modules:
        sys.modules[package] = importlib.util.module_from_spec(spec)
