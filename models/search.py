"""Beam search for the likeliest sets of edits. It reads no label.

The networks and their states are on the device. The beam, a few numbers per state, is on the host.
"""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import chainer
import numpy
from chainer.backends.cuda import to_cpu

from stepchem.models.arrays import Array
from stepchem.models.candidates import Candidates, choose, pair_numbering, rank_atoms
from stepchem.models.cascade import Cascade
from stepchem.models.graphs import EXCLUDED, PackedGraphs
from stepchem.models.losses import log_softmax
from stepchem.models.states import ORDERS, EditStates

if TYPE_CHECKING:
    from stepchem.dataset.tables import Table

# A path this much less likely than its mixture's best is dropped, in nats.
_REACH = 12.0
# As among candidates, symmetric edits tie, and rounding must not be what decides.
_TIE_BREAK = 1e-2

EditSet = tuple[tuple[int, int, int], ...]
"""(atom, atom, new order), in the likeliest order of steps."""


@dataclass(frozen=True)
class Proposal:
    """What the search found for one mixture."""

    keep: list[float]
    """For each atom, the probability that it ends in the main product."""
    edit_sets: list[tuple[EditSet, float]]
    """With their probabilities, summed over orderings. The likeliest is first."""


@dataclass(frozen=True)
class _Paths:
    mixture: Array
    """(S,)"""
    moves: Array
    """(S, steps): pair number * ORDERS + order."""
    score: Array
    """(S,): log probability."""
    key: Array
    """(S,): a hash of the set of moves."""

    def __getitem__(self, chosen: Array) -> "_Paths":
        return _Paths(
            self.mixture[chosen], self.moves[chosen], self.score[chosen], self.key[chosen]
        )

    def plus(self, score: Array) -> "_Paths":
        return _Paths(self.mixture, self.moves, self.score + score, self.key)

    def cost(self, keys: Array) -> Array:
        """What to sort by. `keys` break ties."""
        return keys * (_TIE_BREAK / 2**63) - self.score

    def best(self, width: int) -> "_Paths":
        """The `width` best of each mixture, by mixture and then best first."""
        order = numpy.lexsort((self.cost(self.key), self.mixture))
        mixture = self.mixture[order]
        places = numpy.arange(len(order)) - numpy.searchsorted(mixture, mixture)
        return self[order[places < width]]


def batch_size(cascade: Cascade) -> int:
    """Mixtures to search at once: few enough for a CPU's cache, or enough to fill a GPU."""
    return 32 if cascade.xp is numpy else 512


def search(cascade: Cascade, batch: "Table", width: int) -> list[Proposal]:
    """Up to `width` edit sets for each mixture of `batch`, whatever else is in the batch."""
    xp, top_k = cascade.xp, cascade.architecture.topK
    with chainer.no_backprop_mode(), chainer.using_config("type_check", False):
        graphs = PackedGraphs(batch, top_k, xp)
        h, logits = cascade.atom(xp.asarray(batch.codes), graphs, None)
        candidates = choose(rank_atoms(logits.array[0, :, 0], graphs), graphs, top_k)
        finished = _Beam(cascade, candidates, h, width).run()

    keep = numpy.exp(-numpy.logaddexp(0, -to_cpu(logits.array[0, :, 1])))
    proposals = [Proposal(part.tolist(), []) for part in numpy.split(keep, graphs.starts[1:])]
    atoms = (to_cpu(candidates.atoms) - graphs.starts[:, None]).tolist()
    numbering = pair_numbering(top_k, numpy)
    slots = list(zip(numbering.first.tolist(), numbering.second.tolist(), strict=True))
    chances = numpy.exp(finished.score).tolist()
    for mixture, moves, chance in zip(
        finished.mixture, finished.moves.tolist(), chances, strict=True
    ):
        edits = []
        for move in moves:
            if move >= 0:
                first, second = sorted(atoms[mixture][slot] for slot in slots[move // ORDERS])
                edits.append((first, second, move % ORDERS))
        proposals[mixture].edit_sets.append((tuple(edits), chance))
    return proposals


class _Beam:
    def __init__(
        self, cascade: Cascade, candidates: Candidates, h: chainer.Variable, width: int
    ) -> None:
        self._cascade = cascade
        self._candidates = candidates
        self._narrowed = cascade.hand_over(h, candidates)
        self._width = width
        self._pairs = candidates.relations.shape[1] - 1

    def run(self) -> _Paths:
        mixtures, steps = len(self._candidates.atoms), self._cascade.architecture.max_steps
        live = _Paths(
            numpy.arange(mixtures),
            numpy.full((mixtures, steps), -1),
            numpy.zeros(mixtures),
            numpy.zeros(mixtures, numpy.int64),
        )
        finished = live[:0]
        for step in range(steps):
            live = self._promising(self._extend(live, step), finished)
            if not len(live.score):
                break
            logits = self._cascade.stop(self._narrowed["stop"], self._states(live))
            stop = to_cpu(logits.array).ravel()
            ended = live.plus(-numpy.logaddexp(0, -stop))
            finished = _joined(finished, ended).best(self._width)
            live = self._promising(live.plus(-numpy.logaddexp(0, stop)), finished)
            if not len(live.score):
                break
        return finished

    def _states(self, paths: _Paths) -> EditStates:
        pairs = numpy.where(paths.moves < 0, self._pairs, paths.moves // ORDERS)
        moves = self._cascade.xp.asarray(numpy.stack([pairs, paths.moves % ORDERS]))
        return EditStates(self._candidates, paths.mixture, *moves)

    def _extend(self, paths: _Paths, step: int) -> _Paths:
        """The best paths that are one edit longer, with the orderings of one set added up."""
        cascade, states = self._cascade, self._states(paths)
        pair_logits = to_cpu(cascade.pair(self._narrowed["pair"], states).array)
        pair_scores = log_softmax(pair_logits)
        ties = _TIE_BREAK / self._pairs * numpy.arange(self._pairs)
        pairs = numpy.argsort(ties - pair_scores, axis=1)[:, : self._width]
        # In a tiny mixture every pair can be closed, and the softmax would hide that.
        is_open = numpy.take_along_axis(pair_logits, pairs, axis=1) > EXCLUDED / 2
        logits = cascade.action(self._narrowed["action"], states, cascade.xp.asarray(pairs))
        scores = to_cpu(log_softmax(logits.array)) + paths.score[:, None, None]
        scores += numpy.take_along_axis(pair_scores, pairs, axis=1)[:, :, None]

        allowed = (scores > paths.score[:, None, None] - _REACH) & is_open[:, :, None]
        parent, column, order = numpy.nonzero(allowed)
        longer, move = paths[parent], pairs[parent, column] * ORDERS + order
        longer.moves[:, step] = move
        keys = _move_keys(self._pairs)[move]
        score = scores[parent, column, order]
        longer = _Paths(longer.mixture, longer.moves, score, longer.key ^ keys)
        return _merged(longer, keys).best(self._width)

    def _promising(self, live: _Paths, finished: _Paths) -> _Paths:
        """Drop paths that are far behind the best, or behind a full list of finished ones."""
        mixtures = len(self._candidates.atoms)
        best, worst = numpy.full(mixtures, -numpy.inf), numpy.full(mixtures, numpy.inf)
        numpy.maximum.at(best, finished.mixture, finished.score)
        numpy.minimum.at(worst, finished.mixture, finished.score)
        full = numpy.bincount(finished.mixture, minlength=mixtures) >= self._width
        floor = numpy.maximum(best - _REACH, numpy.where(full, worst, -numpy.inf))
        return live[live.score > floor[live.mixture]]


def _joined(a: _Paths, b: _Paths) -> _Paths:
    return _Paths(*map(numpy.concatenate, zip(vars(a).values(), vars(b).values(), strict=True)))


def _merged(paths: _Paths, last_keys: Array) -> _Paths:
    """One path for each set of edits: its likeliest ordering, with the score of all of them."""
    paths = paths[numpy.lexsort((paths.cost(last_keys), paths.key, paths.mixture))]
    new = (numpy.diff(paths.key, prepend=-1) != 0) | (numpy.diff(paths.mixture, prepend=-1) != 0)
    firsts = numpy.flatnonzero(new)
    merged = paths[firsts]
    return merged.plus(numpy.logaddexp.reduceat(paths.score, firsts) - merged.score)


@functools.cache
def _move_keys(pairs: int) -> Array:
    return numpy.random.default_rng(0).integers(2**63, size=pairs * ORDERS)
