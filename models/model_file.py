"""A model as one .npz file: the four networks' weights, and a JSON header. Nothing is pickled."""

import dataclasses
import json
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from chainer.backends.cuda import to_cpu

from stepchem.errors import StepchemError
from stepchem.files import write_atomically
from stepchem.models.architecture import Architecture
from stepchem.models.calibration import Calibration
from stepchem.models.cascade import Cascade

FORMAT_VERSION = 1
PRETRAINED = Path(__file__).parent.parent / "pretrained.npz"
_KIND = "stepchem model"
_DAMAGE = (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Model:
    cascade: Cascade
    calibration: Calibration
    settings: dict[str, Any]
    """How it was trained, for the record."""


def save_model(
    path: str | os.PathLike[str],
    cascade: Cascade,
    calibration: Calibration = Calibration(),  # noqa: B008
    settings: dict[str, Any] | None = None,
    dtype: type = numpy.float32,
) -> None:
    header = {
        "kind": _KIND,
        "format_version": FORMAT_VERSION,
        "architecture": dataclasses.asdict(cascade.architecture),
        "calibration": dataclasses.asdict(calibration),
        "settings": settings or {},
    }
    weights = {name[1:]: to_cpu(p.array).astype(dtype) for name, p in cascade.namedparams()}
    with write_atomically(path) as temporary, temporary.open("wb") as file:
        numpy.savez(file, header=json.dumps(header), **weights)


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """From a model file, a run's folder or, by default, the shipped model. It is on the CPU."""
    file = PRETRAINED if path is None else Path(path)
    if file.is_dir():
        file /= "model.npz"
    try:
        with file.open("rb") as stream:
            return _read(numpy.lib.npyio.NpzFile(stream, allow_pickle=False), file)
    except OSError as error:
        raise StepchemError(f"cannot read the model {file}: {error.strerror}") from error
    except _DAMAGE as error:
        raise StepchemError(
            f"{file} is damaged or is not a stepchem model; a run keeps its model in model.npz"
        ) from error


def _read(arrays: Any, file: Path) -> Model:
    header = json.loads(str(arrays["header"]))
    if header["kind"] != _KIND:
        raise ValueError("another kind of file")
    if header["format_version"] > FORMAT_VERSION:
        raise StepchemError(
            f"{file} has format version {header['format_version']}, and this stepchem reads up to "
            f"{FORMAT_VERSION}: upgrade stepchem"
        )
    cascade = Cascade(Architecture(**header["architecture"]), seed=0)
    for name, parameter in cascade.namedparams():
        weights = arrays[name[1:]]
        if weights.shape != parameter.shape:
            raise ValueError(f"the shape of {name}")
        parameter.array[...] = weights
    return Model(cascade, Calibration(**header["calibration"]), header["settings"])
