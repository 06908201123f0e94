"""The four plots: loss and accuracy by epoch, in training and on validation."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from chainer import training

from stepchem.files import write_atomically
from stepchem.models.cascade import NETWORKS
from stepchem.training.best import TOP1

# Drawing takes a fifth of a second, and an epoch on a GPU not much more.
_SECONDS_BETWEEN = 30.0
# File name: (title, {label: key in the log})
_PLOTS = {
    "train_loss": ("Training loss", {x: f"opt_{x}/loss_{x}" for x in NETWORKS}),
    "train_acc": ("Training accuracy", {x: f"opt_{x}/acc_{x}" for x in NETWORKS}),
    "valid_loss": ("Validation loss", {x: f"validation/main/loss_{x}" for x in NETWORKS}),
    "valid_acc": (
        "Validation accuracy",
        {x: f"validation/main/acc_{x}" for x in NETWORKS} | {"product (top-1)": TOP1},
    ),
}


class Plots(training.Extension):
    """Redraws the plots from the log, so that it has no state to lose."""

    # After the snapshot that covers what is drawn.
    priority = -200

    def __init__(self, folder: Path, log: Any) -> None:
        self._folder = folder
        self._log = log
        self._drawn_at = time.monotonic()
        self._epochs_drawn = 0

    def __call__(self, trainer: training.Trainer) -> None:
        if time.monotonic() - self._drawn_at >= _SECONDS_BETWEEN:
            self.draw()

    def draw(self) -> None:
        entries = self._log.log
        if len(entries) > self._epochs_drawn:
            for name, (title, lines) in _PLOTS.items():
                _draw(self._folder / f"{name}.png", title, lines, entries)
            self._epochs_drawn = len(entries)
            self._drawn_at = time.monotonic()


def _draw(path: Path, title: str, lines: Mapping[str, str], entries: Sequence[Any]) -> None:
    # Importing matplotlib takes a second, which the first step should not wait for.
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure()
    axes = figure.subplots()
    epochs = [entry["epoch"] for entry in entries]
    for label, key in lines.items():
        axes.plot(epochs, [entry[key] for entry in entries], marker=".", label=label)
    axes.set(title=title, xlabel="epoch")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)
    axes.legend()
    with write_atomically(path) as temporary:
        figure.savefig(temporary, format="png")
