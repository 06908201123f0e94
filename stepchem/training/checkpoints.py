"""Writing the run's progress to its folder while training goes on."""

import json
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from chainer import training

from stepchem.training.best import BestModel, save_weights
from stepchem.training.folder import RunFolder, write_text
from stepchem.training.settings import Settings
from stepchem.training.snapshot import Snapshot, write_snapshot
from stepchem.training.state import capture


class Checkpoints(training.Extension):
    """Saves after each epoch, every few minutes, and on the way out after a signal.

    The snapshot goes first, then the log and model.npz, which it contains. So after a crash at
    any moment, the folder shows nothing that a resumed run would not know. Training waits only
    for the copy to the host; a thread does the writing.
    """

    # Last, so that the snapshot has what the other extensions made of this step.
    priority = -100

    def __init__(
        self, folder: RunFolder, settings: Settings, data_digest: str, log: Any, best: BestModel
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._data_digest = data_digest
        self._log = log
        self._best = best
        self._published_weights: object = None
        self._writes = 0
        self._saved_at = time.monotonic()
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._writing: Future[None] | None = None

    def __call__(self, trainer: training.Trainer) -> None:
        if self._writing is not None and self._writing.done():
            self._wait()
        due = time.monotonic() - self._saved_at >= 60 * self._settings.snapshot_minutes
        if due or trainer.updater.is_new_epoch or trainer.updater.stopping:
            self.save(trainer)

    def save(self, trainer: training.Trainer) -> None:
        self._wait()
        self._writes += 1
        self._saved_at = time.monotonic()
        updater = trainer.updater
        snapshot = Snapshot(self._settings, self._data_digest, updater.iteration, capture(trainer))
        weights = self._best.weights if self._best.found else None
        self._writing = self._writer.submit(
            self._write, self._path(updater), snapshot, list(self._log.log), weights
        )

    def complete(self, trainer: training.Trainer) -> None:
        """Bring the folder up to date when a resumed run had no step left to take."""
        if self._writes == 0:
            self.save(trainer)
            self._wait()

    def finalize(self) -> None:
        self._wait()

    def _path(self, updater: Any) -> Path:
        frequency, epoch = self._settings.frequency, updater.epoch
        kept = epoch == self._settings.epoch or (
            updater.is_new_epoch and frequency > 0 and epoch % frequency == 0
        )
        return self._folder.snapshot_path(updater.iteration, epoch if kept else None)

    def _write(self, path: Path, snapshot: Snapshot, log: list[Any], weights: Any) -> None:
        write_snapshot(path, snapshot)
        if weights is not None and weights is not self._published_weights:
            save_weights(self._folder.model, weights, self._settings)
            self._published_weights = weights
        if log:
            write_text(self._folder.log, json.dumps(log, indent=4))
        self._folder.prune_snapshots()

    def _wait(self) -> None:
        """Let the write in progress end, and raise its error here if it had one."""
        writing, self._writing = self._writing, None
        if writing is not None:
            writing.result()
