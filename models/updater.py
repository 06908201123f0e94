"""One training step: one backward pass through the cascade, then four optimizers."""

import time
from typing import TYPE_CHECKING, Any

import chainer
import numpy
from chainer.backends.cuda import to_cpu

from stepchem.errors import StepchemError
from stepchem.models.arrays import Array
from stepchem.models.cascade import NETWORKS, Cascade
from stepchem.models.dropout import Dropout
from stepchem.models.losses import compute_losses, summarise
from stepchem.models.optimizers import Schedule, squared_gradient
from stepchem.models.prefetch import Prefetcher

if TYPE_CHECKING:
    from stepchem.dataset.feeds import TrainFeed

_TALLY = (3, len(NETWORKS))


class CascadeUpdater(chainer.training.Updater):
    """All randomness follows from the seed and `iteration`, so a snapshot needs to hold none."""

    def __init__(
        self,
        feed: "TrainFeed",
        optimizers: dict[str, Any],
        cascade: Cascade,
        comm: Any,
        schedule: Schedule,
        dropout: float,
        seed: int,
    ) -> None:
        self._feed = feed
        self._optimizers = optimizers
        self._cascade = cascade
        self._comm = comm
        self._schedule = schedule
        self._dropout = Dropout(dropout, seed, cascade.xp) if dropout else None
        self._batches = Prefetcher(feed, cascade.architecture.topK, cascade.device)
        self._primed = False
        self._tally = numpy.zeros(_TALLY)
        self._seconds = 0.0
        self.iteration = 0
        self.stop_requested = False
        """Set this on any rank, and after the next step `stopping` is true on all of them."""
        self.stopping = False

    @property
    def epoch(self) -> int:
        return self.iteration // self._feed.steps_per_epoch

    @property
    def epoch_detail(self) -> float:
        return self.iteration / self._feed.steps_per_epoch

    @property
    def previous_epoch_detail(self) -> float:
        return (self.iteration - 1) / self._feed.steps_per_epoch

    @property
    def is_new_epoch(self) -> bool:
        return self.iteration > 0 and self.iteration % self._feed.steps_per_epoch == 0

    def connect_trainer(self, trainer: chainer.training.Trainer) -> None:
        pass

    def finalize(self) -> None:
        self._batches.close()

    def get_optimizer(self, name: str) -> Any:
        return self._optimizers[name]

    def get_all_optimizers(self) -> dict[str, Any]:
        return dict(self._optimizers)

    def serialize(self, serializer: chainer.AbstractSerializer) -> None:
        for name, optimizer in self._optimizers.items():
            optimizer.serialize(serializer[f"optimizer:{name}"])
            optimizer.target.serialize(serializer[f"model:{name}"])
        self.iteration = int(serializer("iteration", self.iteration))
        self._tally = serializer("tally", self._tally)
        self._seconds = float(serializer("seconds", self._seconds))

    def update(self) -> None:
        self._prime()
        started = time.perf_counter()
        # Overflow is found by the check below, and reported once.
        with numpy.errstate(all="ignore"), chainer.using_config("type_check", False):
            figures = self._backpropagate()
        self._tally += self._agree(to_cpu(figures))
        for name, optimizer in self._optimizers.items():
            optimizer.alpha = self._schedule.alpha(name, self.iteration)
            optimizer.update()
        self.iteration += 1
        self._seconds += time.perf_counter() - started
        if self.is_new_epoch:
            self._report()

    def _prime(self) -> None:
        """A multi-node optimizer's first `update` would only broadcast, and drop its batch."""
        if not self._primed:
            for optimizer in self._optimizers.values():
                self._comm.bcast_data(optimizer.target)
                optimizer.is_changed(optimizer.target)
            self._primed = True

    def _backpropagate(self) -> Array:
        """Fill in the gradients. Give this rank's tally and its squared gradient, on the device."""
        cascade, xp = self._cascade, self._cascade.xp
        share = self._batches.share(self.iteration)
        cascade.cleargrads()
        if share is None:
            cascade.zerograds()
            return numpy.zeros(self._tally.size + 1)
        if self._dropout:
            self._dropout.restart(self.epoch, self.iteration, self._comm.rank)
        losses = compute_losses(cascade, share.table, self._dropout, share.graphs)
        # The ranks' gradients are averaged, and the result must be the mean over all reactions.
        losses.total.grad = xp.full((), self._comm.size / share.global_size, numpy.float32)
        losses.total.backward()
        return xp.concatenate([losses.tally.ravel(), squared_gradient(cascade).reshape(1)])

    def _agree(self, figures: Array) -> Array:
        """Add up the ranks' tallies, and stop all of them before a bad number reaches a weight."""
        own = numpy.append(figures.astype(numpy.float64), self.stop_requested)
        total = numpy.empty_like(own)
        self._comm.mpi_comm.Allreduce(own, total)
        *tally, squared, stops = total
        # No sum of the ranks' gradients can exceed this.
        bound = numpy.sqrt(squared * self._comm.size)
        dtype = getattr(self._comm, "allreduce_grad_dtype", None) or numpy.float32
        if not (numpy.isfinite(total).all() and bound < numpy.finfo(dtype).max):
            raise StepchemError(
                f"the loss or a gradient is NaN or infinite at step {self.iteration + 1}; "
                "the weights and the last snapshot are unharmed; a lower --lr may help"
            )
        self.stopping = bool(stops)
        return numpy.reshape(tally, _TALLY)

    def _report(self) -> None:
        for name, figures in summarise(self._tally).items():
            figures["alpha"] = self._optimizers[name].alpha
            chainer.report({f"opt_{name}/{key}": value for key, value in figures.items()})
        reactions = self._tally[2, NETWORKS.index("atom")]
        chainer.report({"reactions_per_second": reactions / self._seconds})
        self._tally, self._seconds = numpy.zeros(_TALLY), 0.0
