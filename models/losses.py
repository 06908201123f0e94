"""The four networks' losses on a batch of reactions, along their true edits."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import chainer
import numpy

from stepchem.models import units
from stepchem.models.arrays import Array, array_module
from stepchem.models.block import Backward, apply_block
from stepchem.models.candidates import Candidates, choose, pair_numbering, rank_atoms
from stepchem.models.cascade import NETWORKS, Cascade
from stepchem.models.dropout import Dropout
from stepchem.models.graphs import PackedGraphs
from stepchem.models.states import ORDERS, EditStates

if TYPE_CHECKING:
    from stepchem.dataset.tables import Table

# "Ends in the product" is labelled on every atom, and would otherwise outweigh "reacts".
_ATOM_WEIGHTS = numpy.array([1.0, 0.2], numpy.float32)


@dataclass(frozen=True)
class Losses:
    """Sums over a batch, so that any split of it among ranks adds up alike."""

    total: chainer.Variable
    tally: Array
    """(3, 4), on the device: for each of NETWORKS its loss, its right answers and its questions."""


def summarise(tally: Array) -> dict[str, dict[str, float]]:
    """From summed tallies on the host to each network's loss per reaction and its accuracy."""
    losses, hits, questions = tally
    reactions = max(questions[NETWORKS.index("atom")], 1)
    return {
        name: {
            f"loss_{name}": float(losses[i] / reactions),
            f"acc_{name}": float(hits[i] / max(questions[i], 1)),
        }
        for i, name in enumerate(NETWORKS)
    }


def compute_losses(
    cascade: Cascade,
    batch: "Table",
    dropout: Dropout | None = None,
    graphs: PackedGraphs | None = None,
) -> Losses:
    """Each reaction in `batch` has an edit, and its edited atoms fit among the candidates."""
    xp, top_k = cascade.xp, cascade.architecture.topK
    graphs = graphs or PackedGraphs(batch, top_k, xp)
    taken = numpy.arange(batch.edit_counts.max()) < batch.edit_counts[:, None]  # (B, T)
    edits = numpy.zeros((*taken.shape, 3), int)
    edits[taken] = batch.edits
    # Bonds form or change first and break afterwards; within a stage, any order is right. Leaving
    # groups then follow from the new bonds, and the search has fewer orderings to add up.
    stage = numpy.where(taken, edits[:, :, 2] == 0, 2)
    order = numpy.argsort(stage, axis=1, kind="stable")
    edits, stage = numpy.take_along_axis(edits, order[:, :, None], 1), numpy.sort(stage, axis=1)
    ends = edits[:, :, :2] + graphs.starts[:, None, None]

    labels = numpy.zeros((len(batch.codes), 2), numpy.float32)
    labels[ends[taken], 0] = 1
    labels[:, 1] = batch.kept
    labels = xp.asarray(labels)
    h, logits = cascade.atom(xp.asarray(batch.codes), graphs, dropout)
    atom_loss = _loss(_binary, logits, labels[None], xp.asarray(_ATOM_WEIGHTS))
    scores, reacts = logits.array[0, :, 0], labels[:, 0]
    missed = (rank_atoms(scores, graphs) >= top_k) & (graphs.pad(reacts) + graphs.pad_bias > 0)
    # The true atoms are forced among the candidates, or the step networks had no right answer.
    # Bounding keeps that true when a diverged model gives huge or NaN scores.
    bounded = xp.fmin(xp.fmax(scores, -100), 100)
    candidates = choose(rank_atoms(bounded + 1e3 * reacts, graphs), graphs, top_k)

    steps = _Steps(cascade, candidates, taken, stage, xp.asarray(ends), edits[:, :, 2], dropout)
    narrowed = cascade.hand_over(h, candidates)
    results = {
        "atom": (atom_loss, ~missed.any(axis=1)),
        "stop": steps.stop(narrowed["stop"]),
        "pair": steps.pair(narrowed["pair"]),
        "action": steps.action(narrowed["action"]),
    }
    losses, hits = zip(*(results[name] for name in NETWORKS), strict=True)
    tally = [
        xp.stack([loss.array for loss in losses]),
        xp.stack([right.sum(dtype=numpy.float32) for right in hits]),
        xp.asarray(numpy.array([right.size for right in hits], numpy.float32)),
    ]
    return Losses(chainer.functions.add(*losses), xp.stack(tally))


class _Steps:
    """The step networks' losses and right answers. There is one question for each true edit."""

    def __init__(
        self,
        cascade: Cascade,
        candidates: Candidates,
        taken: Array,
        stage: Array,
        ends: Array,
        orders: Array,
        dropout: Dropout | None,
    ) -> None:
        xp = self._xp = cascade.xp
        self._cascade, self._dropout = cascade, dropout
        numbering = pair_numbering(cascade.architecture.topK, xp)
        slots = (ends[:, :, :, None] == candidates.atoms[:, None, None]).argmax(axis=3)
        pairs = numbering.number.take(slots[:, :, 0] * len(numbering.number) + slots[:, :, 1])

        mixture, step = numpy.nonzero(taken)
        self._pairs = pairs.take(xp.asarray(mixture), axis=0)  # (S, T)
        self._next_pair = pairs.take(xp.asarray(numpy.flatnonzero(taken)))[:, None]
        self._next_order = numpy.eye(ORDERS, dtype=numpy.float32)[orders[taken]]
        self._last = (step + 1 == taken.sum(axis=1)[mixture]).astype(numpy.float32)
        ahead = numpy.arange(taken.shape[1]) - step[:, None]
        right = (ahead >= 0) & (stage[mixture] == stage[taken][:, None])
        self._shares = (right / right.sum(axis=1, keepdims=True)).astype(numpy.float32)

        all_orders = xp.asarray(orders[mixture])
        self._before, self._after = (
            EditStates(
                candidates,
                mixture,
                xp.where(xp.asarray(done), self._pairs, len(numbering.first)),
                all_orders,
            )
            for done in (ahead < 0, ahead <= 0)
        )

    def stop(self, narrowed: chainer.Variable) -> tuple[chainer.Variable, Array]:
        logits = self._cascade.stop(narrowed, self._after, self._dropout)
        labels = self._xp.asarray(self._last[:, None, None])
        return _loss(_binary, logits, labels, 1.0), (logits.array > 0) == (labels > 0)

    def pair(self, narrowed: chainer.Variable) -> tuple[chainer.Variable, Array]:
        xp, states = self._xp, self._before
        target = xp.zeros(states.relations.shape, numpy.float32)
        xp.put(target, states.flat_index(self._pairs), xp.asarray(self._shares))
        return _choice(self._cascade.pair(narrowed, states, self._dropout), target[:, :-1])

    def action(self, narrowed: chainer.Variable) -> tuple[chainer.Variable, Array]:
        logits = self._cascade.action(narrowed, self._before, self._next_pair, self._dropout)
        return _choice(logits.reshape(-1, ORDERS), self._xp.asarray(self._next_order))


def log_softmax(logits: Array) -> Array:
    xp = array_module(logits)
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=-1, keepdims=True))


def _choice(logits: chainer.Variable, target: Array) -> tuple[chainer.Variable, Array]:
    """The loss against the shares `target` (S, n), and whether each best choice is among them."""
    rows = array_module(target).arange(len(target))
    return _loss(_cross_entropy, logits, target), target[rows, logits.array.argmax(axis=1)] > 0


def _loss(block: Backward, logits: chainer.Variable, *constants: Array) -> chainer.Variable:
    return apply_block(functools.partial(block, *constants), logits)[0]


def _cross_entropy(target: Array, logits: Array) -> tuple[list[Array], Backward]:
    xp = array_module(logits)
    log_shares = log_softmax(logits)
    loss = xp.asarray(-(target * log_shares).sum())
    return [loss], lambda d_loss: [(xp.exp(log_shares) - target) * d_loss]


def _binary(labels: Array, weights: Array, logits: Array) -> tuple[list[Array], Backward]:
    xp = array_module(logits)
    loss = xp.asarray(((xp.logaddexp(0, logits) - labels * logits) * weights).sum())

    def backward(d_loss: Array) -> list[Array]:
        shares = logits.copy()
        units.sigmoid_in_place(xp, shares)
        return [(shares - labels) * (weights * d_loss)]

    return [loss], backward
