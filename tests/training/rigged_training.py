"""Runs train_framework on this rank, with a fault planted at a chosen step.

    rigged_training.py [FAULT:RANK:STEP] FLAGS... [+ FLAGS...]

Several runs joined by `+` share one start-up. Plots are left out, as they take a second.
"""

import os
import resource
import signal
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from stepchem import train_framework
from stepchem.models.updater import CascadeUpdater
from stepchem.training.launcher import current_launcher
from stepchem.training.plots import Plots


def poison_gradient(updater):
    """Make one gradient infinite, and leave the losses as they are."""
    import chainer

    backward = chainer.Variable.backward

    def poisoned(self, *args, **kwargs):
        backward(self, *args, **kwargs)
        next(updater.get_optimizer("pair").target.params()).grad.flat[0] = float("inf")

    chainer.Variable.backward = poisoned


def poison_weight(updater):
    for param in updater.get_optimizer("atom").target.params():
        param.array.fill(float("nan"))


def fill_disk(_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


FAULTS = {
    "term": lambda _: os.kill(os.getpid(), signal.SIGTERM),
    "kill": lambda _: os.kill(os.getpid(), signal.SIGKILL),
    "freeze": lambda _: os.kill(os.getpid(), signal.SIGSTOP),
    "bug": lambda _: 1 / 0,
    "nan_loss": poison_weight,
    "inf_gradient": poison_gradient,
    "full_disk": fill_disk,
}


def plant(fault, rank, step):
    """The fault strikes `rank` just before it takes step number `step`, counting from 1."""
    update = CascadeUpdater.update

    def rigged(updater):
        if current_launcher().rank == int(rank) and updater.iteration + 1 == int(step):
            FAULTS[fault](updater)
        update(updater)

    CascadeUpdater.update = rigged


if __name__ == "__main__":
    arguments = sys.argv[1:]
    if not arguments[0].startswith("-"):
        plant(*arguments.pop(0).split(":"))
    Plots.draw = lambda _: None
    runs = [[]]
    for argument in arguments:
        runs.append([]) if argument == "+" else runs[-1].append(argument)
    for argv in runs:
        status = train_framework.main(argv)
        print(f"status {status}", flush=True)
    sys.exit(status)
