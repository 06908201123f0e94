"""The GGNN+GWM stack that all four networks are built on."""

import functools

import chainer
import numpy

from stepchem.models import units
from stepchem.models.architecture import Architecture
from stepchem.models.arrays import Array
from stepchem.models.block import Backward, apply_block
from stepchem.models.dropout import Dropout
from stepchem.models.graphs import Graphs
from stepchem.models.layer import Layer


class Encoder(chainer.ChainList):
    def __init__(
        self,
        width: int,
        depth: int,
        edge_types: int,
        architecture: Architecture,
        rng: numpy.random.Generator,
    ) -> None:
        distinct = 1 if architecture.weight_tying else depth
        super().__init__(
            *(Layer(width, edge_types, architecture.gwm, rng) for _ in range(distinct))
        )
        self._depth = depth
        self._gwm = architecture.gwm
        self._first_read = 0 if architecture.concat_hidden else depth - 1
        self.out_width = width * (depth - self._first_read)

    def forward(
        self, x: chainer.Variable, graphs: Graphs, dropout: Dropout | None
    ) -> chainer.Variable:
        """From (N, D) to (N, out_width). Each atom's output includes its graph's supernode."""
        state = apply_block(functools.partial(_add_supernodes, graphs), x) if self._gwm else (x,)
        outputs: list[chainer.Variable] = []
        for depth in range(self._depth):
            masks = dropout.masks(x.shape, graphs) if dropout else None
            state = self[depth % len(self)](graphs, masks, *state)
            if depth >= self._first_read:
                outputs += apply_block(functools.partial(_read_out, graphs), *state)
        return outputs[0] if len(outputs) == 1 else chainer.functions.concat(outputs)


def _add_supernodes(graphs: Graphs, x: Array) -> tuple[list[Array], Backward]:
    """A supernode starts as the mean of its graph's atoms."""

    def backward(d_x: Array, d_g: Array) -> list[Array]:
        return [d_x + graphs.to_atoms(d_g / graphs.sizes)]

    return [x, graphs.to_graphs(x) / graphs.sizes], backward


def _read_out(graphs: Graphs, x: Array, *g: Array) -> tuple[list[Array], Backward]:
    y, y_backward = units.normalise(x + graphs.to_atoms(g[0]) if g else x)

    def backward(d_y: Array) -> list[Array]:
        d_x = y_backward(d_y)
        return [d_x, graphs.to_graphs(d_x)] if g else [d_x]

    return [y], backward
