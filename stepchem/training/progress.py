"""What rank 0 prints: the banner, a table row per epoch, and on a terminal a progress bar."""

import sys
from collections.abc import Mapping
from typing import Any

from chainer import training
from tqdm import tqdm

from stepchem.models.cascade import NETWORKS
from stepchem.training.best import TOP1
from stepchem.training.launcher import terminal_width
from stepchem.training.plan import Plan

_BAR = "{desc} {percentage:3.0f}%|{bar}| step {n}/{total}, {remaining} left"
_NAMES = "".join(f"{name:>7}" for name in NETWORKS)
HEADER = (
    f"{'':14}{' training loss ':-^27}  {' validation accuracy ':-^34}\n"
    f"epoch    step{_NAMES} {_NAMES}  top-1  reactions/s   elapsed"
)


def banner(plan: Plan, comm: Any, threads: int, cascade: Any, data: Any) -> str:
    settings = plan.settings
    communicator = settings.communicator + (" (float16)" if settings.float16 else "")
    lines = [
        f"ranks: {comm.size} on {comm.inter_size} host(s), "
        + ("one GPU each" if settings.gpu else f"CPU, {threads} thread(s) each"),
        f"communicator: {communicator}",
        f"data: {len(data.train):,} training and {len(data.valid):,} validation reactions",
        f"model: {cascade.count_params():,} parameters in four networks",
        f"schedule: {settings.epoch} epoch(s), global batch {settings.global_batch}, "
        f"rate {settings.lr:g}",
        f"folder: {plan.out}",
    ]
    if plan.snapshot is not None:
        lines.append(f"resuming after step {plan.snapshot.iteration}")
    return "\n".join(lines)


def table_row(entry: Mapping[str, Any]) -> str:
    losses = "".join(_loss_cell(entry[f"opt_{name}/loss_{name}"]) for name in NETWORKS)
    keys = [*(f"validation/main/acc_{name}" for name in NETWORKS), TOP1]
    accuracies = "".join(f"{entry[key]:7.3f}" for key in keys)
    return (
        f"{entry['epoch']:5d} {entry['iteration']:7d}{losses} {accuracies}"
        f" {entry['reactions_per_second']:12.0f} {tqdm.format_interval(entry['elapsed_time']):>9}"
    )


def _loss_cell(loss: float) -> str:
    return f"{loss:7.3f}" if loss < 99 else f"{loss:7.0e}"


class Progress(training.Extension):
    """Both go to standard output, since a launcher would not keep two streams in order."""

    def __init__(self, log: Any, epochs: int, iterations: int) -> None:
        self._log = log
        self._epochs = epochs
        self._iterations = iterations

    def initialize(self, trainer: training.Trainer) -> None:
        print(HEADER, *map(table_row, self._log.log[-3:]), sep="\n", flush=True)
        width = terminal_width()
        self._bar = tqdm(
            desc=self._describe(trainer.updater),
            total=self._iterations,
            initial=trainer.updater.iteration,
            file=sys.stdout,
            ncols=min(width or 0, 100) - 1,
            disable=width is None,
            leave=False,
            bar_format=_BAR,
            # The mean since the start, so that the time left counts validation too.
            smoothing=0,
        )

    def __call__(self, trainer: training.Trainer) -> None:
        self._bar.update()
        if trainer.updater.is_new_epoch:
            self._bar.set_description_str(self._describe(trainer.updater), refresh=False)
            self._bar.write(table_row(self._log.log[-1]))
            sys.stdout.flush()

    def finalize(self) -> None:
        self._bar.close()

    def _describe(self, updater: Any) -> str:
        return f"epoch {min(updater.epoch + 1, self._epochs)}/{self._epochs}"
