"""The four networks. Each is an `Encoder` with a `GraphMLP` head, and returns logits."""

import functools
import math

import chainer
import numpy
from chainer_chemistry.links.connection.graph_mlp import GraphMLP

from stepchem.models import lookups
from stepchem.models.architecture import Architecture
from stepchem.models.arrays import Array
from stepchem.models.block import apply_block
from stepchem.models.candidates import RELATIONS
from stepchem.models.dropout import Dropout
from stepchem.models.encoder import Encoder
from stepchem.models.graphs import PackedGraphs
from stepchem.models.states import EDGE_TYPES, ORDERS, PROGRESS_CODES, EditStates

ATOM_CODES = 256
"""An atom is described by a few bytes, each of which picks one embedding."""


class AtomNetwork(chainer.Chain):
    """Reads the whole mixture, once."""

    def __init__(self, architecture: Architecture, rng: numpy.random.Generator) -> None:
        super().__init__()
        width, depth = architecture.hdim, architecture.n_layers
        with self.init_scope():
            self.embedding = _normal((ATOM_CODES, width), 0.15, rng)
            self.encoder = Encoder(width, depth, PackedGraphs.EDGE_TYPES, architecture, rng)
            self.head = _head(self.encoder.out_width, architecture, 2, rng)
        self.head.layers[-1].b.array[0] = -2.5  # Few atoms react.

    def forward(
        self, codes: Array, graphs: PackedGraphs, dropout: Dropout | None
    ) -> tuple[chainer.Variable, chainer.Variable]:
        """The atoms' vectors (N, D), and logits (1, N, 2): "reacts" and "ends in the product"."""
        (x,) = apply_block(functools.partial(lookups.embed, codes), self.embedding)
        h = self.encoder(x, graphs, dropout)
        return h, self.head(h.reshape(1, *h.shape))


class StepNetwork(chainer.Chain):
    """Reads the candidates of each edit state, starting from the atom network's vectors."""

    def __init__(
        self, atom_width: int, outputs: int, architecture: Architecture, rng: numpy.random.Generator
    ) -> None:
        super().__init__()
        width, depth = architecture.step_hdim, architecture.step_layers
        with self.init_scope():
            self.narrowing = _normal((width, atom_width), 0.5 / math.sqrt(atom_width), rng)
            self.progress = _normal((PROGRESS_CODES, width), 0.15, rng)
            self.encoder = Encoder(width, depth, EDGE_TYPES, architecture, rng)
            self.head = _head(self.encoder.out_width, architecture, outputs, rng)

    def narrow(self, candidates: chainer.Variable) -> chainer.Variable:
        """From the atom network's width to this one's. All states of a mixture share the result."""
        return chainer.functions.linear(candidates, self.narrowing)

    def encode(
        self, narrowed: chainer.Variable, states: EditStates, dropout: Dropout | None
    ) -> chainer.Variable:
        """(S * K, D)"""
        (x,) = apply_block(functools.partial(lookups.start_states, states), narrowed, self.progress)
        return self.encoder(x, states.graphs, dropout)


class StopNetwork(StepNetwork):
    def __init__(
        self, atom_width: int, architecture: Architecture, rng: numpy.random.Generator
    ) -> None:
        super().__init__(atom_width, 1, architecture, rng)

    def forward(
        self, narrowed: chainer.Variable, states: EditStates, dropout: Dropout | None = None
    ) -> chainer.Variable:
        """(S, 1, 1): the logit of stopping. Each candidate casts a vote."""
        h = self.encode(narrowed, states, dropout)
        votes = self.head(h.reshape(*states.present.shape, -1))
        weights = states.present[:, None] / math.sqrt(states.present.shape[1])
        return chainer.functions.matmul(weights.astype(votes.dtype, copy=False), votes)


class BondNetwork(StepNetwork):
    """Scores pairs of candidates: with one output for pair, and four for action."""

    def __init__(
        self, atom_width: int, outputs: int, architecture: Architecture, rng: numpy.random.Generator
    ) -> None:
        super().__init__(atom_width, outputs, architecture, rng)
        width = self.encoder.out_width
        with self.init_scope():
            self.product = _normal((width, width), 1 / math.sqrt(width), rng)
            self.relations = _normal((RELATIONS, width), 0.5, rng)

    def score(
        self, narrowed: chainer.Variable, states: EditStates, pairs: Array, dropout: Dropout | None
    ) -> chainer.Variable:
        h = self.encode(narrowed, states, dropout)
        describe = functools.partial(lookups.describe_pairs, states, pairs)
        return self.head(*apply_block(describe, h, self.product, self.relations))


class PairNetwork(BondNetwork):
    def __init__(
        self, atom_width: int, architecture: Architecture, rng: numpy.random.Generator
    ) -> None:
        super().__init__(atom_width, 1, architecture, rng)

    def forward(
        self, narrowed: chainer.Variable, states: EditStates, dropout: Dropout | None = None
    ) -> chainer.Variable:
        """(S, P): the logit of editing each pair next."""
        shape = len(states.mixture), len(states.numbering.first)
        every_pair = self.xp.broadcast_to(self.xp.arange(shape[1]), shape)
        logits = self.score(narrowed, states, every_pair, dropout)
        return logits.reshape(shape) + states.pair_bias()


class ActionNetwork(BondNetwork):
    def __init__(
        self, atom_width: int, architecture: Architecture, rng: numpy.random.Generator
    ) -> None:
        super().__init__(atom_width, ORDERS, architecture, rng)

    def forward(
        self,
        narrowed: chainer.Variable,
        states: EditStates,
        pairs: Array,
        dropout: Dropout | None = None,
    ) -> chainer.Variable:
        """(S, n, ORDERS): the logit of each new order for `pairs` (S, n)."""
        return self.score(narrowed, states, pairs, dropout) + states.order_bias(pairs)


def _normal(shape: tuple[int, int], scale: float, rng: numpy.random.Generator) -> chainer.Parameter:
    return chainer.Parameter(scale * rng.standard_normal(shape, numpy.float32))


def _head(
    inputs: int, architecture: Architecture, outputs: int, rng: numpy.random.Generator
) -> GraphMLP:
    head = GraphMLP([architecture.nn_hidden_dim, outputs], inputs)
    # GraphMLP draws from NumPy's global generator, which no seed of ours controls.
    for linear, gain in zip(head.layers, (1.0, 0.3), strict=True):
        linear.W.array[...] = rng.normal(0, gain / math.sqrt(linear.W.shape[1]), linear.W.shape)
    return head
