"""Remembering the weights that did best on validation."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy
from chainer import training

from stepchem.models.cascade import NETWORKS, Cascade
from stepchem.models.model_file import save_model
from stepchem.training.settings import Settings
from stepchem.training.state import capture, restore

TOP1 = "validation/main/top1"


class BestModel(training.Extension):
    """Keeps the weights with the highest top-1; among equals, those with the lowest loss.

    They are part of every snapshot, so model.npz can always be written again from one.
    """

    def __init__(self, cascade: Cascade) -> None:
        self._cascade = cascade
        self.top1 = -math.inf
        self.loss = math.inf
        self.epoch = 0
        # Replaced and never changed, since another thread may be writing them out.
        self.weights = capture(cascade)

    @property
    def found(self) -> bool:
        return self.top1 >= 0

    def __call__(self, trainer: training.Trainer) -> None:
        self.consider(trainer.observation, trainer.updater.epoch)

    def consider(self, scores: Mapping[str, float], epoch: int) -> None:
        """Take the cascade's present weights if their validation `scores` are the best yet."""
        top1 = float(scores[TOP1])
        loss = sum(float(scores[f"validation/main/loss_{name}"]) for name in NETWORKS)
        if math.isfinite(loss) and (top1, -loss) > (self.top1, -self.loss):
            self.top1, self.loss, self.epoch = top1, loss, epoch
            self.weights = capture(self._cascade)

    def serialize(self, serializer: Any) -> None:
        self.top1 = serializer("top1", self.top1)
        self.loss = serializer("loss", self.loss)
        self.epoch = serializer("epoch", self.epoch)
        for name, array in self.weights.items():
            serializer["weights"](name, array)


def save_weights(path: Path, weights: dict[str, numpy.ndarray], settings: Settings) -> None:
    cascade = Cascade(settings.architecture, settings.seed)
    restore(cascade, weights)
    save_model(path, cascade, settings=settings.provenance())
