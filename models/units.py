"""The units of a GGNN+GWM layer. Each returns its output and its backward.

A backward takes the gradient of the output and the `Affine`s to fill with the weights' gradients.
"""

import functools
import math
from typing import Any

import numpy

from stepchem.models.arrays import Array, array_module, fused, row_dot
from stepchem.models.block import Affine, Backward
from stepchem.models.graphs import Graphs

HEADS = 8


def normalise(x: Array) -> tuple[Array, Backward]:
    """Scale each row of `x` to a root mean square of 1."""
    share = x.dtype.type(1 / x.shape[1])
    scale = _inverse_root(row_dot(x, x), share)
    y = x * scale

    def backward(d_y: Array) -> Array:
        return _normalise_backward(d_y, y, row_dot(d_y, y), scale, share)

    return y, backward


def gru(x: Array, w: Affine) -> tuple[Array, Backward]:
    """`sigmoid(Z x) * tanh(C x)`, a GRU step with no state. `w` holds Z and C side by side.

    The backward stops at the gradient of `x @ w.matrix`, for the caller to split as it needs.
    """
    both = x @ w.matrix
    half = both.shape[1] // 2
    left, right = both[:, :half], both[:, half:]
    gate, value, y = _gru(left, right, w.bias[:, :half], w.bias[:, half:])

    def backward(d_y: Array, d_w: Affine) -> Array:
        _gru_backward(d_y, gate, value, y, left, right)
        d_w.record(x, both)
        return both

    return y, backward


def dense(x: Array, w: Affine, activation: str) -> tuple[Array, Backward]:
    """An affine map followed by `tanh` or `relu`."""
    activate, activate_backward = _ACTIVATIONS[activation]
    y = x @ w.matrix
    activate(y, w.bias)

    def backward(d_y: Array, d_w: Affine) -> Array:
        d_sum = activate_backward(d_y, y)
        d_w.record(x, d_sum)
        return d_sum @ w.matrix.T

    return y, backward


def warp(
    a: Array, b: Array, own: Affine, other: Affine, graphs: Graphs | None = None
) -> tuple[Array, Backward]:
    """The warp gate `a + sigmoid(H a + G b) * (b - a)`, with H `own` and G `other`.

    With `graphs`, `a` has a row per atom and `b` a row per graph, so G runs once per graph.
    """
    offset = b @ other.matrix
    offset += other.bias
    gate = a @ own.matrix
    step = graphs.to_atoms(b) if graphs else b.copy()
    y = _warp(gate, graphs.to_atoms(offset) if graphs else offset, a, step)

    def backward(d_y: Array, d_own: Affine, d_other: Affine) -> tuple[Array, Array]:
        d_a, d_b, d_gate = _warp_backward(d_y, gate, step)
        d_own.record(a, d_gate)
        d_a += d_gate @ own.matrix.T
        if graphs:
            d_b, d_gate = graphs.to_graphs(d_b), graphs.to_graphs(d_gate)
        d_other.record(b, d_gate)
        d_b += d_gate @ other.matrix.T
        return d_a, d_b

    return y, backward


def attend(atoms: Array, supernodes: Array, w: Affine, graphs: Graphs) -> tuple[Array, Backward]:
    """Pool `atoms` (N, D) into (B, D), by attention from `supernodes` (B, D).

    Each head scores and pools its own slice of the channels. The bilinear form `w` is applied to
    the supernode, not to the atoms, which gives the same scores for a fraction of the work.
    """
    xp = array_module(atoms)
    slices, scaled_slices, own = head_slices(xp, atoms.shape[1], atoms.dtype)
    padded = graphs.pad(atoms)  # (B, A, D)
    queries = (supernodes @ w.matrix)[:, :, None] * scaled_slices  # (B, D, H)
    attention = xp.ascontiguousarray((padded @ queries).swapaxes(1, 2))  # (B, H, A)
    attention += graphs.pad_bias[:, None]
    _shifted_exp(attention, attention.max(axis=2, keepdims=True))
    attention /= attention.sum(axis=2, keepdims=True)

    def pool(weights: Array) -> Array:
        return (weights @ padded).reshape(len(padded), -1).take(own, axis=1)

    def backward(d_pooled: Array, d_w: Affine) -> tuple[Array, Array]:
        d_heads = d_pooled[:, :, None] * slices  # (B, D, H)
        d_attention = xp.ascontiguousarray((padded @ d_heads).swapaxes(1, 2))
        d_scores = _softmax_backward(d_attention, attention, row_dot(d_attention, attention))
        d_queries = pool(d_scores)
        d_queries *= math.sqrt(HEADS / atoms.shape[1])
        d_w.record(supernodes, d_queries)
        # An atom is used twice, as a value and as a key. One product covers both.
        shares = side_by_side(attention.swapaxes(1, 2), d_scores.swapaxes(1, 2))
        vectors = side_by_side(d_heads, queries).swapaxes(1, 2)
        return graphs.unpad(shares @ vectors), d_queries @ w.matrix.T

    return pool(attention), backward


@functools.cache
def head_slices(xp: Any, width: int, dtype: numpy.dtype) -> tuple[Array, ...]:
    """Which channel belongs to which head (D, H), the same times the scale of the scores, and
    where each channel meets its head in a flattened (H, D) array."""
    head = numpy.arange(width) * HEADS // width
    slices = numpy.eye(HEADS, dtype=dtype)[head]
    own = head * width + numpy.arange(width)
    return tuple(map(xp.asarray, (slices, slices * math.sqrt(HEADS / width), own)))


def side_by_side(left: Array, right: Array) -> Array:
    """Join two arrays of one shape along their last axis. On a GPU, that is one kernel."""
    width = left.shape[-1]
    both = array_module(left).empty((*left.shape[:-1], 2 * width), left.dtype)
    _copy_two(left, right, both[..., :width], both[..., width:])
    return both


def sigmoid_in_place(xp: Any, x: Array) -> None:
    # Through tanh, which cannot overflow.
    x *= 0.5
    xp.tanh(x, out=x)
    x *= 0.5
    x += 0.5


@fused
def _copy_two(xp: Any, a: Array, b: Array, to_a: Array, to_b: Array) -> None:
    to_a[...] = a
    to_b[...] = b


@fused
def _inverse_root(xp: Any, squares: Array, share: float) -> Array:
    return 1 / xp.sqrt(squares * share + 1e-6)


@fused
def _normalise_backward(
    xp: Any, d_y: Array, y: Array, along: Array, scale: Array, share: float
) -> Array:
    d_x = y * (along * -share)
    d_x += d_y
    d_x *= scale
    return d_x


@fused
def _gru(xp: Any, left: Array, right: Array, left_bias: Array, right_bias: Array) -> Any:
    gate = left + left_bias
    sigmoid_in_place(xp, gate)
    value = right + right_bias
    xp.tanh(value, out=value)
    return gate, value, gate * value


@fused
def _gru_backward(
    xp: Any, d_y: Array, gate: Array, value: Array, y: Array, d_left: Array, d_right: Array
) -> None:
    slope = 1 - gate
    slope *= y
    xp.multiply(slope, d_y, out=d_left)
    xp.multiply(y, value, out=slope)
    xp.subtract(gate, slope, out=slope)
    xp.multiply(slope, d_y, out=d_right)


@fused
def _warp(xp: Any, gate: Array, offset: Array, a: Array, step: Array) -> Array:
    gate += offset
    sigmoid_in_place(xp, gate)
    step -= a
    step *= gate
    return a + step


@fused
def _warp_backward(xp: Any, d_y: Array, gate: Array, step: Array) -> Any:
    d_b = d_y * gate
    d_a = d_y - d_b
    return d_a, d_b, d_a * step


@fused
def _shifted_exp(xp: Any, scores: Array, largest: Array) -> None:
    scores -= largest
    xp.exp(scores, out=scores)


@fused
def _softmax_backward(xp: Any, d_y: Array, y: Array, along: Array) -> Array:
    return (d_y - along) * y


@fused
def _tanh(xp: Any, x: Array, bias: Array) -> None:
    x += bias
    xp.tanh(x, out=x)


@fused
def _tanh_backward(xp: Any, d_y: Array, y: Array) -> Array:
    return d_y * (1 - y * y)


@fused
def _relu(xp: Any, x: Array, bias: Array) -> None:
    x += bias
    xp.maximum(x, 0, out=x)


@fused
def _relu_backward(xp: Any, d_y: Array, y: Array) -> Array:
    return d_y * (y > 0)


_ACTIVATIONS = {"tanh": (_tanh, _tanh_backward), "relu": (_relu, _relu_backward)}
