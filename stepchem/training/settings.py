"""The settings of a run: the defaults, and how flags combine with them or with a snapshot's."""

import argparse
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepchem.dataset.readers import ReadOptions, add_read_arguments
from stepchem.errors import StepchemError
from stepchem.models.architecture import Architecture

# The tuned defaults. Those of the architecture are the fields of `Architecture`.
DEFAULTS = {
    "cpu": {"batch_size": 32, "lr": 2e-3, "epoch": 45, "dropout": 0.15, "weight_decay": 0.3},
    "gpu": {"batch_size": 1024, "lr": 3e-3, "epoch": 45, "dropout": 0.15, "weight_decay": 0.3},
}
# With --init, the default rate is multiplied by this.
FINE_TUNING_RATE = 0.25

ARCHITECTURE_FLAGS = tuple(item.name for item in dataclasses.fields(Architecture))
# These decide the result, so a resumed run must keep them. So must the data and the global batch.
_DECISIVE = ("lr", "pairlr", "decay_iter", "dropout", "weight_decay", "seed", "size", "init")


@dataclass(frozen=True)
class Settings:
    """Every flag with its value decided. The fields are named after the flags."""

    architecture: Architecture
    batch_size: int
    global_batch: int
    world_size: int
    epoch: int
    lr: float
    pairlr: float
    dropout: float
    weight_decay: float
    decay_iter: int | None = None
    seed: int = 0
    init: str | None = None
    train_path: list[str] | None = None
    valid_path: str | None = None
    size: str = "all"
    reading: dict[str, Any] = field(default_factory=dict)
    gpu: bool = False
    communicator: str = "flat"
    float16: bool = False
    ranks: int | None = None
    threads: int | None = None
    frequency: int = -1
    snapshot_minutes: float = 5.0
    timeout: float = 300.0

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions.from_args(argparse.Namespace(**reading_defaults() | self.reading))

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Settings":
        return cls(**{**values, "architecture": Architecture(**values["architecture"])})

    def provenance(self) -> dict[str, Any]:
        """What a model file says of its training. Models get shared, so it names no folders."""
        values = {name: getattr(self, name) for name in (*_DECISIVE, "epoch", "global_batch")}
        return values | {
            "init": self.init and Path(self.init).name,
            "train_path": self.train_path and [Path(path).name for path in self.train_path],
            "valid_path": self.valid_path and Path(self.valid_path).name,
        }


def reading_defaults() -> dict[str, Any]:
    """The flags that say how to read data files, with their defaults."""
    parser = argparse.ArgumentParser()
    add_read_arguments(parser)
    return vars(parser.parse_args([]))


def new_settings(
    given: Mapping[str, Any], world_size: int, inherited: Architecture | None = None
) -> Settings:
    """Settings from the flags that were `given`. `inherited` is the architecture of `--init`."""
    shape, reading, rest = _split(given)
    if inherited is not None:
        _refuse_conflicts(shape, dataclasses.asdict(inherited), "the model given to --init")
    values: dict[str, Any] = dict(DEFAULTS["gpu" if rest.get("gpu") else "cpu"])
    if inherited is not None:
        values["lr"] *= FINE_TUNING_RATE
    values |= rest
    values.setdefault("pairlr", values["lr"])
    values.setdefault("communicator", "pure_nccl")
    settings = Settings(
        architecture=inherited or Architecture(**shape),
        reading=reading,
        global_batch=values["batch_size"] * world_size,
        world_size=world_size,
        **values,
    )
    return _fit_communicator(settings)


def resumed_settings(given: Mapping[str, Any], world_size: int, saved: Settings) -> Settings:
    """A snapshot's settings, with those of the `given` flags that leave its course unchanged."""
    shape, reading, rest = _split(given)
    # A requeued job repeats its old --batch_size even on another number of ranks.
    batch_size = rest.pop("batch_size", saved.batch_size)
    if batch_size != saved.batch_size and batch_size * world_size != saved.global_batch:
        raise StepchemError(
            f"--batch_size {batch_size} on {world_size} rank(s) conflicts with the snapshot, whose "
            f"global batch of {saved.global_batch} stays: leave the flag out"
        )
    if rest.get("epoch", saved.epoch) < saved.epoch:
        raise StepchemError(
            f"--epoch {rest['epoch']} conflicts with the snapshot, which has {saved.epoch}: "
            "a resumed run can only get longer"
        )
    decided = {name: getattr(saved, name) for name in _DECISIVE}
    decided |= dataclasses.asdict(saved.architecture) | reading_defaults() | saved.reading
    _refuse_conflicts(shape | reading | rest, decided, "the snapshot")

    # Choices made for other hardware do not carry over.
    changes: dict[str, Any] = {"world_size": world_size}
    if world_size != saved.world_size:
        changes |= {"threads": None, "ranks": None}
    if rest.get("gpu", saved.gpu) != saved.gpu:
        changes |= {"communicator": "pure_nccl", "float16": False}
    if rest.get("communicator", "pure_nccl") != "pure_nccl":
        changes["float16"] = False
    return _fit_communicator(dataclasses.replace(saved, **changes | rest))


def _split(given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """The flags of the architecture, those of reading files, and the rest."""
    rest = dict(given)
    shape = {name: rest.pop(name) for name in ARCHITECTURE_FLAGS if name in rest}
    reading = {name: rest.pop(name) for name in reading_defaults() if name in rest}
    return shape, reading, rest


def _refuse_conflicts(given: Mapping[str, Any], decided: Mapping[str, Any], source: str) -> None:
    conflicts = [
        f"--{name} {_as_typed(value)} conflicts with {source}, which has {_as_typed(decided[name])}"
        for name, value in given.items()
        if name in decided and value != decided[name]
    ]
    if conflicts:
        raise StepchemError("; ".join(conflicts) + ": leave the flag out to keep that value")


def _as_typed(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _fit_communicator(settings: Settings) -> Settings:
    """Name the communicator that will really run: on a CPU, `flat` stands in for the GPU ones."""
    if not settings.gpu and settings.communicator in ("pure_nccl", "non_cuda_aware"):
        settings = dataclasses.replace(settings, communicator="flat")
    if settings.float16 and settings.communicator != "pure_nccl":
        raise StepchemError("--float16 needs --gpu and the pure_nccl communicator")
    return settings
