"""Blocks that gather rows: embeddings, candidates, states and pairs.

Gradients flow back through products with one-hot matrices, which is fast and deterministic.
"""

import functools
from typing import Any

import numpy

from stepchem.models.arrays import Array, array_module, fused
from stepchem.models.block import Backward
from stepchem.models.candidates import RELATIONS, Candidates
from stepchem.models.states import EditStates


def embed(codes: Array, table: Array) -> tuple[list[Array], Backward]:
    """The sum of the rows of `table` (V, D) that each row of `codes` (N, F) names, each once."""
    xp = array_module(table)
    hot = xp.zeros((len(codes), len(table)), table.dtype)
    xp.put(hot, xp.arange(0, hot.size, len(table))[:, None] + codes, _one(xp, table.dtype))
    return [hot @ table], lambda d_y: [hot.T @ d_y]


def gather_candidates(candidates: Candidates, x: Array) -> tuple[list[Array], Backward]:
    """From all atoms (N, D) to the candidates (B * K, D)."""
    xp = array_module(x)

    def backward(d_y: Array) -> list[Array]:
        d_x = xp.zeros((len(x) + 1, x.shape[1]), x.dtype)
        d_x[xp.where(candidates.present > 0, candidates.atoms, len(x)).ravel()] = d_y
        return [d_x[:-1]]

    return [x.take(candidates.atoms.ravel(), axis=0)], backward


def start_states(states: EditStates, x: Array, table: Array) -> tuple[list[Array], Backward]:
    """Each state's candidates (S * K, D): their mixture's rows of `x`, plus their progress."""
    count, top_k = states.present.shape
    (y,), embed_backward = embed(states.progress.reshape(count * top_k, -1), table)
    y += x.reshape(-1, top_k * x.shape[1]).take(states.mixture, axis=0).reshape(y.shape)

    def backward(d_y: Array) -> list[Array]:
        d_x = states.by_mixture @ d_y.reshape(count, -1)
        return [d_x.reshape(x.shape), *embed_backward(d_y)]

    return [y], backward


def describe_pairs(
    states: EditStates, pairs: Array, h: Array, matrix: Array, table: Array
) -> tuple[list[Array], Backward]:
    """`h_i + h_j + w_i * w_j + table[relation]` for `pairs` (S, n), where `w = h @ matrix`.

    `h` is (S * K, D) and the result (S, n, D).
    """
    xp = array_module(h)
    count, top_k = states.present.shape
    slots = _identity(xp, top_k, h.dtype)
    first = slots.take(states.numbering.first.take(pairs), axis=0)  # (S, n, K)
    second = slots.take(states.numbering.second.take(pairs), axis=0)
    relation = states.relations.take(states.flat_index(pairs))
    w = (h @ matrix).reshape(count, top_k, -1)
    w_first, w_second = first @ w, second @ w
    # One product adds up the two atoms and the relation.
    hot = xp.concatenate(
        [first + second, _identity(xp, RELATIONS, h.dtype).take(relation, axis=0)], axis=2
    )
    rows = xp.concatenate([h.reshape(w.shape), xp.broadcast_to(table, (count, *table.shape))], 1)
    y = hot @ rows
    _add_product(y, w_first, w_second)

    def backward(d_y: Array) -> list[Array]:
        d_rows = hot.swapaxes(1, 2) @ d_y
        d_w = first.swapaxes(1, 2) @ (d_y * w_second)
        d_w += second.swapaxes(1, 2) @ (d_y * w_first)
        d_w = d_w.reshape(h.shape)
        d_h = d_w @ matrix.T
        d_h += d_rows[:, :top_k].reshape(h.shape)
        return [d_h, h.T @ d_w, d_rows[:, top_k:].sum(axis=0)]

    return [y], backward


@functools.cache
def _identity(xp: Any, size: int, dtype: numpy.dtype) -> Array:
    return xp.eye(size, dtype=dtype)


def _one(xp: Any, dtype: numpy.dtype) -> Array:
    return _identity(xp, 1, dtype)[0]


@fused
def _add_product(xp: Any, y: Array, a: Array, b: Array) -> None:
    y += a * b
