"""Validation over all ranks: the four losses along the true edits, and whole products without."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import chainer
import numpy
from chainer.backends.cuda import to_cpu

from stepchem.models.arrays import Array
from stepchem.models.cascade import NETWORKS, Cascade
from stepchem.models.losses import compute_losses, summarise
from stepchem.models.search import Proposal, batch_size, search

if TYPE_CHECKING:
    from stepchem.dataset.feeds import ValidFeed

# A wider beam hardly ever changes the first product.
_WIDTH = 4


class CascadeEvaluator(chainer.training.Extension):
    """`score(positions, proposals)` counts the mixtures whose first product is right.

    ChainerMN's own wrapper takes a mean of the ranks' means, which weighs uneven shares wrongly.
    This adds up sums instead, so each record counts exactly once.
    """

    default_name = "validation"
    trigger = 1, "epoch"
    priority = chainer.training.PRIORITY_WRITER

    def __init__(
        self,
        feed: "ValidFeed",
        cascade: Cascade,
        comm: Any,
        score: Callable[[Array, list[Proposal]], int],
    ) -> None:
        self._feed = feed
        self._cascade = cascade
        self._comm = comm
        self._score = score

    # A model that has diverged is the updater's to report, at its next step.
    @numpy.errstate(all="ignore")
    def __call__(self, trainer: chainer.training.Trainer | None = None) -> dict[str, float]:
        tally, right = numpy.zeros((3, len(NETWORKS))), 0
        for positions, batch, learnable in self._feed.batches(batch_size(self._cascade)):
            if len(learnable):
                with chainer.no_backprop_mode():
                    tally += to_cpu(compute_losses(self._cascade, learnable).tally)
            right += self._score(positions, search(self._cascade, batch, _WIDTH))
        figures = {"top1": self._comm.allreduce_obj(right) / len(self._feed.examples)}
        for network in summarise(self._comm.allreduce_obj(tally)).values():
            figures |= network
        result = {f"validation/main/{key}": value for key, value in figures.items()}
        chainer.report(result)
        return result
