"""Blocks: array functions that return their own backward, each run as one Chainer node."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import chainer
import numpy

from stepchem.models.arrays import Array, array_module, column_sums

Backward: TypeAlias = Callable[..., Any]
"""From the gradients of a block's outputs to those of its inputs. It never changes the former."""


def apply_block(
    block: Callable[..., tuple[Sequence[Array], Backward]], *inputs: chainer.Variable
) -> tuple[chainer.Variable, ...]:
    """Run `block(*arrays) -> (outputs, backward)` and enter it in Chainer's graph."""
    return _BlockNode(block).apply(inputs)


class _BlockNode(chainer.FunctionNode):
    def __init__(self, block: Callable[..., tuple[Sequence[Array], Backward]]) -> None:
        self._block = block

    def forward(self, inputs: tuple[Array, ...]) -> tuple[Array, ...]:
        outputs, self._backward = self._block(*inputs)
        return tuple(outputs)

    def backward(self, indexes: Sequence[int], d_outputs: Sequence[Any]) -> list[chainer.Variable]:
        d_inputs = self._backward(*(d.array for d in d_outputs))
        return [chainer.Variable(d_inputs[index]) for index in indexes]


class Affine(NamedTuple):
    """The map `x @ matrix + bias`, or its gradient. Blocks add the bias where it costs least."""

    matrix: Array
    bias: Array = None

    def record(self, x: Array, d_y: Array) -> None:
        """Fill this gradient from the map's input and the gradient of its output."""
        array_module(x).dot(x.T, d_y, out=self.matrix)
        if self.bias is not None:
            column_sums(d_y, out=self.bias)


class Shape(NamedTuple):
    """The size of one affine map, and the scale of its first weights."""

    inputs: int
    outputs: int
    bias: bool = True
    gain: float = 1.0


class Layout:
    """Named affine maps laid end to end in one array.

    Adam and allreduce pay per parameter, so a whole layer is a single one.
    """

    def __init__(self, shapes: dict[str, Shape]) -> None:
        self._shapes = shapes
        self._viewed: tuple[Array, dict[str, Affine]] | None = None
        self.size = sum((shape.inputs + shape.bias) * shape.outputs for shape in shapes.values())

    def views(self, flat: Array) -> dict[str, Affine]:
        maps, start = {}, 0
        for name, (inputs, outputs, bias, _) in self._shapes.items():
            end = start + (inputs + bias) * outputs
            rows = flat[start:end].reshape(-1, outputs)
            maps[name] = Affine(rows[:-1], rows[-1:]) if bias else Affine(rows)
            start = end
        return maps

    def lasting_views(self, flat: Array) -> dict[str, Affine]:
        """As `views`, for weights: they change in place, so their views can be used again."""
        if self._viewed is None or self._viewed[0] is not flat:
            self._viewed = flat, self.views(flat)
        return self._viewed[1]

    def initial(self, rng: numpy.random.Generator) -> Array:
        flat = numpy.zeros(self.size, numpy.float32)
        for affine, shape in zip(self.views(flat).values(), self._shapes.values(), strict=True):
            rng.standard_normal(dtype=numpy.float32, out=affine.matrix)
            affine.matrix[...] *= shape.gain / math.sqrt(shape.inputs)
        return flat
