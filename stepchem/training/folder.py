"""A run's folder: who may write to it, and what its files are called."""

import fcntl
import itertools
import json
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from stepchem.errors import StepchemError
from stepchem.files import write_atomically

DEFAULT_OUT = Path("result_debug")
# The one before the newest is there in case the newest gets damaged.
RECOVERY_SNAPSHOTS = 2

_SNAPSHOT = re.compile(r"snapshot_iter_(\d+)(_epoch_\d+)?\.npz")
_LOCK = ".lock"


class FolderTakenError(StepchemError):
    """Another run, live or earlier, has this folder."""


def list_snapshots(folder: Path) -> dict[int, Path]:
    """The snapshots in `folder` by iteration, oldest first."""
    matches = ((_SNAPSHOT.fullmatch(path.name), path) for path in folder.glob("snapshot_*"))
    return dict(sorted((int(match[1]), path) for match, path in matches if match))


class RunFolder:
    """A folder that this process has locked. The system lifts the lock when the process ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = path / "model.npz"
        self.log = path / "log"
        self.skipped = path / "skipped.txt"
        self._finished = path / "finished"
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = (path / _LOCK).open("a")
            # Unlike flock's, this lock is not kept alive by forked workers.
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise FolderTakenError(f"{path} is in use by a run that is still going") from None
        except OSError as error:
            raise StepchemError(f"cannot keep a run in {path}: {error.strerror}") from None

    @classmethod
    def unused(cls, path: Path | None) -> "RunFolder":
        """Claim a folder that holds no run: `path`, or else the first free default name."""
        if path is None:
            for number in itertools.count(1):
                try:
                    return cls.unused(
                        Path(f"{DEFAULT_OUT}_{number}") if number > 1 else DEFAULT_OUT
                    )
                except FolderTakenError:
                    continue
        assert path is not None
        # Where a run has started before, it is the lock that tells a live run from an earlier one.
        folder = cls(path) if (path / _LOCK).exists() else None
        if _holds_results(path):
            if folder is not None:
                folder.release()
            advice = f"continue it with --resume {path}, or " if list_snapshots(path) else ""
            raise FolderTakenError(f"{path} holds an earlier run: {advice}choose another --out")
        return folder or cls(path)

    def release(self) -> None:
        self._lock.close()

    def begin(
        self,
        iteration: int,
        settings: dict[str, Any],
        skipped: Sequence[str],
        say: Callable[[str], None],
    ) -> None:
        """Get ready to train on from `iteration`, losing nothing of an attempt that got further."""
        if aside := self._set_aside_after(iteration):
            say(f"later snapshots, with their log and model, are now in {aside}")
        self._finished.unlink(missing_ok=True)
        # What a killed run was in the middle of writing.
        for suffix in ("npz", "png"):
            for partial in self.path.glob(f".partial-*.{suffix}"):
                partial.unlink()
        write_text(self.path / "settings.json", json.dumps(settings, indent=4))
        if skipped:
            write_text(self.skipped, "\n".join(skipped))
            say(f"{len(skipped):,} skipped record(s) are listed in {self.skipped}")
        else:
            self.skipped.unlink(missing_ok=True)

    def snapshot_path(self, iteration: int, kept_epoch: int | None = None) -> Path:
        """Snapshots that name an epoch are kept; the others serve recovery and get pruned."""
        epoch = "" if kept_epoch is None else f"_epoch_{kept_epoch}"
        return self.path / f"snapshot_iter_{iteration:07d}{epoch}.npz"

    def prune_snapshots(self) -> None:
        for iteration, path in list(list_snapshots(self.path).items())[:-RECOVERY_SNAPSHOTS]:
            if path == self.snapshot_path(iteration):
                path.unlink()

    def mark_finished(self, iteration: int) -> None:
        write_text(self._finished, str(iteration))

    def is_finished(self, iteration: int) -> bool:
        """Whether a run that ended at `iteration` has written all of its results here."""
        marked = self._finished.exists() and self._finished.read_text().strip() == str(iteration)
        return marked and self.model.exists()

    def _set_aside_after(self, iteration: int) -> Path | None:
        later = [path for at, path in list_snapshots(self.path).items() if at > iteration]
        if not later:
            return None
        names = (self.path / f"superseded_{number}" for number in itertools.count(1))
        aside = next(path for path in names if not path.exists())
        aside.mkdir()
        for path in (self.model, self.log):
            if path.exists():
                shutil.copy2(path, aside)
        for path in later:
            path.rename(aside / path.name)
        return aside


def write_text(path: Path, text: str) -> None:
    with write_atomically(path) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def _holds_results(path: Path) -> bool:
    """Whether a run here would overwrite anything worth keeping.

    A start that crashed before its first snapshot leaves only its lock and its notes.
    """
    names = ["snapshot*", "model.npz", "log"]
    if not (path / _LOCK).exists():
        names += ["settings.json", "skipped.txt", "finished", "train_loss.png"]
    return any(any(path.glob(name)) for name in names)
