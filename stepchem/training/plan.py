"""Deciding what a command line asks for: a new run, a fine-tuning or a resumption, and where."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stepchem.errors import StepchemError
from stepchem.models.architecture import Architecture
from stepchem.training.flags import Flags
from stepchem.training.folder import DEFAULT_OUT, RunFolder, list_snapshots
from stepchem.training.job import Job
from stepchem.training.settings import Settings, new_settings, resumed_settings
from stepchem.training.snapshot import Snapshot, read_snapshot


@dataclass(frozen=True)
class Plan:
    """`weights` are those of `--init`, if the run is only now starting from them."""

    settings: Settings
    out: Path
    snapshot: Snapshot | None = None
    weights: dict[str, Any] | None = None

    @property
    def start(self) -> int:
        """The steps already taken."""
        return self.snapshot.iteration if self.snapshot else 0

    def check_data(self, digest: str) -> None:
        if self.snapshot is not None and digest != self.snapshot.data_digest:
            files = [*(self.settings.train_path or []), self.settings.valid_path]
            named = ", ".join(dict.fromkeys(filter(None, files))) or "the default files"
            raise StepchemError(
                f"the data has changed since the snapshot (--train_path, --valid_path: {named}). "
                "Restore it, or train on the new data with --init and the run's model.npz"
            )


def ranks_to_start(flags: Flags, job: Job) -> int:
    """How many ranks this process has to start; 1 if it is a rank itself."""
    ranks = flags.given.get("ranks")
    if job.launcher.size > 1:
        if ranks not in (None, job.launcher.size):
            raise StepchemError(
                f"--ranks {ranks} conflicts with the {job.launcher.size} ranks that "
                f"{job.launcher.name} started: use one or the other"
            )
        return 1
    if ranks is None and job.launcher.name is None and (path := _snapshot_to_resume(flags)):
        ranks = read_snapshot(path, with_state=False).settings.ranks
    return ranks or 1


def agree_on_plan(flags: Flags, job: Job) -> tuple[Plan, RunFolder | None]:
    """Rank 0 decides and locks the folder. The others, which need not see it, get None for it."""
    folder = None

    def decide() -> Plan:
        nonlocal folder
        plan, folder = make_plan(flags, job.world.size)
        return plan

    return job.ask_leader(decide), folder


def make_plan(flags: Flags, world_size: int) -> tuple[Plan, RunFolder]:
    path = _snapshot_to_resume(flags)
    if path is None:
        architecture, weights = _initial_model(flags.given.get("init"))
        settings = new_settings(flags.given, world_size, architecture)
        folder = RunFolder.unused(flags.out or flags.resume)
        return Plan(settings, folder.path, weights=weights), folder

    out = flags.out or path.parent
    in_place = _same(out, path.parent) and path in list_snapshots(path.parent).values()
    # A live run prunes its snapshots, so the lock comes before the reading.
    locked = RunFolder(out) if in_place else None
    snapshot = read_snapshot(path)
    settings = resumed_settings(flags.given, world_size, snapshot.settings)
    return Plan(settings, out, snapshot), locked or RunFolder.unused(out)


def _snapshot_to_resume(flags: Flags) -> Path | None:
    """None for a run that has yet to start, even if its job script says `--resume`."""
    if flags.resume is None or flags.resume.is_file():
        return flags.resume
    if snapshots := list_snapshots(flags.resume):
        return snapshots[max(snapshots)]
    if _same(flags.resume, flags.out or DEFAULT_OUT):
        return None
    raise StepchemError(
        f"there is no snapshot at {flags.resume}. To start a run there unless it has one, "
        f"give the full command with --out {flags.resume} too"
    )


def _initial_model(init: str | None) -> tuple[Architecture | None, dict[str, Any] | None]:
    if init is None:
        return None, None
    from stepchem.models.model_file import PRETRAINED, load_model
    from stepchem.training.state import capture

    cascade = load_model(PRETRAINED if init == "pretrained" else Path(init)).cascade
    return cascade.architecture, capture(cascade)


def _same(first: Path, second: Path) -> bool:
    return first.resolve() == second.resolve()
