"""One GGNN+GWM layer as a single block.

For atoms `x` and supernodes `g`, with capitals for affine maps:

    u, v = normalise(x), normalise(g)
    n = gru([u, sum over edges of M[type] u])       GGNNUpdate
    x += dropout(warp(n, tanh(F v)))                SuperNodeTransmitterUnit, WarpGateUnit
    t = tanh(W attend(u, v))                        GraphTransmitterUnit
    g += gru(warp(t, relu(U v)))                    WarpGateUnit, GWM's GRU

Dropout also applies to the `u` that makes `n`. Without GWM there is no `g`, and `x += dropout(n)`.
"""

import functools
from typing import Any

import chainer
import numpy

from stepchem.models import units
from stepchem.models.arrays import Array, array_module, fused
from stepchem.models.block import Affine, Backward, Layout, Shape, apply_block
from stepchem.models.dropout import Masks
from stepchem.models.graphs import Graphs

Weights = dict[str, Affine]


class Layer(chainer.Link):
    def __init__(self, width: int, edge_types: int, gwm: bool, rng: numpy.random.Generator) -> None:
        super().__init__()
        shapes = {
            "messages": Shape(edge_types * width, width, bias=False, gain=1.4),
            "atom_gru": Shape(2 * width, 2 * width),
        }
        if gwm:
            shapes |= {
                # Small at first, so that the supernode does not drown the atoms' differences.
                "broadcast": Shape(width, width, gain=0.2),
                "atom_own": Shape(width, width, bias=False),
                "atom_other": Shape(width, width),
                "query": Shape(width, width, bias=False, gain=0.5),
                "pooled": Shape(width, width),
                "super_update": Shape(width, width),
                "super_own": Shape(width, width, bias=False),
                "super_other": Shape(width, width),
                "super_gru": Shape(width, 2 * width),
            }
        self.layout = Layout(shapes)
        with self.init_scope():
            self.weights = chainer.Parameter(self.layout.initial(rng))

    def forward(
        self, graphs: Graphs, masks: Masks | None, *state: chainer.Variable
    ) -> tuple[chainer.Variable, ...]:
        """The next `state`: atoms (N, D) and, with GWM, supernodes (B, D)."""
        return apply_block(functools.partial(self._block, graphs, masks), self.weights, *state)

    def _block(
        self, graphs: Graphs, masks: Masks | None, flat: Array, x: Array, *g: Array
    ) -> tuple[list[Array], Backward]:
        w = self.layout.lasting_views(flat)
        u, u_backward = units.normalise(x)
        change, ggnn_backward = _ggnn(u * masks.inputs if masks else u, w, graphs)
        if g:
            change, g_change, gwm_backward = _gwm(u, change, g[0], w, graphs)

        def backward(d_x: Array, *d_g: Array) -> list[Array]:
            d_flat = array_module(flat).empty_like(flat)
            d_w = self.layout.views(d_flat)
            d_change = d_x * masks.change if masks else d_x
            d_inputs = []
            if g:
                d_attended, d_change, d_supernodes = gwm_backward(d_change, d_g[0], d_w)
                d_supernodes += d_g[0]
                d_inputs.append(d_supernodes)
            d_u = ggnn_backward(d_change, d_w)
            if masks:
                d_u *= masks.inputs
            if g:
                d_u += d_attended
            d_atoms = u_backward(d_u)
            d_atoms += d_x
            return [d_flat, d_atoms, *d_inputs]

        atoms = _add_masked(x, change, masks.change) if masks else x + change
        return [atoms, g[0] + g_change] if g else [atoms], backward


def _ggnn(u: Array, w: Weights, graphs: Graphs) -> tuple[Array, Backward]:
    messages, messages_backward = graphs.messages(u, w["messages"].matrix)
    n, gru_backward = units.gru(units.side_by_side(u, messages), w["atom_gru"])

    def backward(d_n: Array, d_w: Weights) -> Array:
        d_gates = gru_backward(d_n, d_w["atom_gru"])
        on_self, on_messages = w["atom_gru"].matrix.reshape(2, u.shape[1], -1)
        d_u = messages_backward(d_gates @ on_messages.T, d_w["messages"].matrix)
        d_u += d_gates @ on_self.T
        return d_u

    return n, backward


def _gwm(u: Array, n: Array, g: Array, w: Weights, graphs: Graphs) -> tuple[Array, Array, Backward]:
    """The changes to the atoms and to the supernodes."""
    v, v_backward = units.normalise(g)
    s, s_backward = units.dense(v, w["broadcast"], "tanh")
    change, change_backward = units.warp(n, s, w["atom_own"], w["atom_other"], graphs)
    pooled, pooled_backward = units.attend(u, v, w["query"], graphs)
    t, t_backward = units.dense(pooled, w["pooled"], "tanh")
    r, r_backward = units.dense(v, w["super_update"], "relu")
    merged, merged_backward = units.warp(t, r, w["super_own"], w["super_other"])
    g_change, gru_backward = units.gru(merged, w["super_gru"])

    def backward(d_change: Array, d_g_change: Array, d_w: Weights) -> tuple[Array, Array, Array]:
        d_merged = gru_backward(d_g_change, d_w["super_gru"]) @ w["super_gru"].matrix.T
        d_t, d_r = merged_backward(d_merged, d_w["super_own"], d_w["super_other"])
        d_u, d_v = pooled_backward(t_backward(d_t, d_w["pooled"]), d_w["query"])
        d_n, d_s = change_backward(d_change, d_w["atom_own"], d_w["atom_other"])
        d_v += r_backward(d_r, d_w["super_update"])
        d_v += s_backward(d_s, d_w["broadcast"])
        return d_u, d_n, v_backward(d_v)

    return change, g_change, backward


@fused
def _add_masked(xp: Any, x: Array, change: Array, mask: Array) -> Array:
    y = change * mask
    y += x
    return y
