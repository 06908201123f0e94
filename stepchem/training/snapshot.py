"""The snapshot file: all that is needed to carry on a run, as plain arrays and JSON."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from numpy.lib.npyio import NpzFile

from stepchem.errors import StepchemError
from stepchem.files import write_atomically
from stepchem.training.folder import list_snapshots
from stepchem.training.settings import Settings

FORMAT_VERSION = 1
_HEADER = "stepchem_snapshot"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Snapshot:
    """`state` is what the trainer serializes: networks, Adams, position, log and best model."""

    settings: Settings
    data_digest: str
    iteration: int
    state: dict[str, Any]


def write_snapshot(path: Path, snapshot: Snapshot) -> None:
    header = {
        "version": FORMAT_VERSION,
        "settings": snapshot.settings.to_json(),
        "data_digest": snapshot.data_digest,
        "iteration": snapshot.iteration,
    }
    arrays: dict[str, Any] = {**snapshot.state, _HEADER: json.dumps(header)}
    # Compressing would take a second, and weights hardly shrink.
    with write_atomically(path) as temporary, temporary.open("wb") as file:
        numpy.savez(file, **arrays)


def read_snapshot(path: Path, with_state: bool = True) -> Snapshot:
    try:
        with path.open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
            if _HEADER not in arrays.files:
                raise StepchemError(
                    f"{path} is not a stepchem snapshot (to start from a model file, use --init)"
                )
            header = json.loads(str(arrays[_HEADER]))
            if header["version"] != FORMAT_VERSION:
                raise StepchemError(
                    f"{path} has snapshot format {header['version']}, and this stepchem reads "
                    f"format {FORMAT_VERSION}: resume with the version that wrote it"
                )
            return Snapshot(
                Settings.from_json(header["settings"]),
                header["data_digest"],
                header["iteration"],
                {name: arrays[name] for name in arrays.files if with_state and name != _HEADER},
            )
    except OSError as error:
        raise StepchemError(f"cannot read the snapshot {path}: {error.strerror}") from None
    except _DAMAGE:
        raise StepchemError(
            f"{path} is truncated, damaged or not a stepchem snapshot{_fallback(path)}"
        ) from None


def _fallback(damaged: Path) -> str:
    paths = list(list_snapshots(damaged.parent).values())
    earlier = paths[: paths.index(damaged)] if damaged in paths else []
    return f": go back to the one before with --resume {earlier[-1]}" if earlier else ""
