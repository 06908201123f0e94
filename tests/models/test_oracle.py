"""The fused layer against chainer-chemistry's own units: same weights, same numbers."""

import math

import chainer
import chainer.functions as F
import numpy
import pytest
from small_model import examples_of

from stepchem.dataset.templates import builtin_reactions
from stepchem.models.compat import stock_units
from stepchem.models.graphs import DenseGraphs, PackedGraphs
from stepchem.models.layer import Layer
from stepchem.models.units import HEADS, head_slices

GGNNUpdate, gwm = stock_units()
WIDTH, TYPES = 12, PackedGraphs.EDGE_TYPES


def lend(linear, matrix, bias=None):
    """Have a stock link compute with our variables, so that its gradients reach them."""
    vars(linear).update(W=F.transpose(matrix), b=None if bias is None else F.flatten(bias))


def lend_gru(gru, affine):
    lend(gru.W_z, affine.matrix[:, :WIDTH], affine.bias[:, :WIDTH])
    lend(gru.W, affine.matrix[:, WIDTH:], affine.bias[:, WIDTH:])


def stock_layer(w, adjacency, x, g):
    """One graph: `adjacency` is (types, atoms, atoms), `x` (atoms, D) and `g` (1, D)."""
    ggnn = GGNNUpdate(WIDTH, WIDTH, n_edge_types=TYPES)
    by_type = w["messages"].matrix.reshape(TYPES, WIDTH, WIDTH)
    lend(ggnn.graph_linear, by_type.transpose(1, 2, 0).reshape(WIDTH, -1))
    lend_gru(ggnn.update_layer, w["atom_gru"])
    module = gwm.GWM(WIDTH, WIDTH, n_layers=1, n_heads=HEADS)
    lend(module.update_super[0], *w["super_update"])
    lend(module.super_transmitter[0].F_super, *w["broadcast"])
    for gate, name in ((module.wgu_local[0], "atom"), (module.wgu_super[0], "super")):
        lend(gate.H, *w[f"{name}_own"])
        lend(gate.G, *w[f"{name}_other"])
    lend_gru(module.GRU_super, w["super_gru"])
    # Ours is the stock transmitter in which each head sees only its own slice of the channels.
    slices = head_slices(numpy, WIDTH, numpy.dtype(float))[0]
    transmitter = module.graph_transmitter[0]
    query = w["query"].matrix.T * math.sqrt(HEADS / WIDTH)
    lend(transmitter.B, F.concat([query * slices[:, [head]] for head in range(HEADS)]))
    lend(transmitter.V_super, numpy.hstack([numpy.diag(column) for column in slices.T]))
    lend(transmitter.W_super, F.tile(w["pooled"].matrix, (HEADS, 1)), w["pooled"].bias)
    module.GRU_local.forward = lambda h: h  # A residual connection takes its place.

    u, v = (h / F.sqrt(F.mean(h * h, axis=1, keepdims=True) + 1e-6) for h in (x, g))
    change, g_change = module(u[None], ggnn(u[None], adjacency[None]), v)
    return x + change[0], g + g_change


def packed():
    table = examples_of(builtin_reactions(3, seed=2)).table(numpy.arange(3))
    adjacencies = []
    for one in (table.select(numpy.array([i])) for i in range(3)):
        adjacency = numpy.zeros((TYPES, len(one.codes), len(one.codes)))
        first, second, kind = one.bonds.T
        adjacency[kind - 1, first, second] = adjacency[kind - 1, second, first] = 1
        together = one.molecule[:, None] == one.molecule
        adjacency[-1] = together / together.sum(axis=1)
        adjacencies.append(adjacency)
    return PackedGraphs(table, 1, numpy), adjacencies


def dense():
    edges = numpy.random.default_rng(1).random((3, 5, TYPES, 5))
    return DenseGraphs(edges, numpy.ones((3, 5))), list(edges.swapaxes(1, 2))


@pytest.mark.parametrize("layout", [packed, dense])
def test_the_fused_layer_gives_the_stock_outputs_and_gradients(layout):
    graphs, adjacencies = layout()
    rng = numpy.random.default_rng(0)
    ends = numpy.cumsum([adjacency.shape[1] for adjacency in adjacencies])
    layer = Layer(WIDTH, TYPES, True, rng)
    layer.weights.array = rng.normal(0, 0.3, layer.layout.size)
    x, g = (chainer.Variable(rng.normal(size=(rows, WIDTH))) for rows in (ends[-1], 3))
    upstream = [rng.normal(size=each.shape) for each in (x, g)]

    w = layer.layout.views(layer.weights)
    with chainer.using_config("dtype", numpy.float64):
        graph_by_graph = [
            stock_layer(w, adjacency, x[end - adjacency.shape[1] : end], g[i : i + 1])
            for i, (adjacency, end) in enumerate(zip(adjacencies, ends, strict=True))
        ]
    stock = [F.concat(parts, axis=0) for parts in zip(*graph_by_graph, strict=True)]
    fused = layer(graphs, None, x, g)

    def results(outputs):
        loss = sum(F.sum(output * weight) for output, weight in zip(outputs, upstream, strict=True))
        return [*outputs, *chainer.grad([loss], [layer.weights, x, g])]

    for ours, theirs in zip(results(fused), results(stock), strict=True):
        numpy.testing.assert_allclose(ours.array, theirs.array, rtol=1e-5, atol=1e-6)
