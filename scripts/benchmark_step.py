"""A training step on one core: its matrix products, and the encoder against the stock one."""

import time
from collections.abc import Iterator
from typing import Any

import numpy
from measuring import Bench, Row, seconds
from threadpoolctl import threadpool_limits

from stepchem.dataset.cache import Store
from stepchem.dataset.tables import Table
from stepchem.models.architecture import Architecture
from stepchem.models.cascade import Cascade
from stepchem.models.compat import stock_units
from stepchem.models.device import tune_allocator
from stepchem.models.dropout import Dropout
from stepchem.models.graphs import BOND_TYPES, PackedGraphs
from stepchem.models.losses import compute_losses
from stepchem.models.optimizers import make_adam

BATCH, BATCHES = 32, 10


def rows(bench: Bench) -> Iterator[Row]:
    tune_allocator()
    store = Store.in_memory("", bench.reactions(2 * BATCH * BATCHES))
    usable = numpy.flatnonzero((store.table.edit_counts > 0) & (store.facts["touched"] <= 12))
    batches = [store.table.select(usable[i * BATCH : (i + 1) * BATCH]) for i in range(BATCHES)]
    with threadpool_limits(1):
        for name, architecture in (
            ("128 x 4", Architecture(hdim=128, n_layers=4, topK=12, step_hdim=64, step_layers=1)),
            ("default", Architecture()),
        ):
            yield from matrix_products(bench, name, architecture, batches)
            yield f"{name}: encoder over the stock one", against_stock(architecture, batches[:3])


def matrix_products(
    bench: Bench, name: str, architecture: Architecture, batches: list[Table]
) -> Iterator[Row]:
    cascade, dropout = Cascade(architecture, 0), Dropout(0.1, 0, numpy)
    adams = [make_adam(network, 0.05) for network in cascade.networks.values()]

    def steps() -> None:
        for batch in batches:
            cascade.cleargrads()
            compute_losses(cascade, batch, dropout).total.backward()
            for adam in adams:
                adam.update()

    whole = seconds(steps, 3)
    for parameter in cascade.params():
        parameter.array = parameter.array.view(Timed)
    Timed.seconds = Timed.operations = 0
    steps()
    floor = BATCH * BATCHES * bench.gigaflops * 1e9 / Timed.operations
    yield f"{name}: share in matrix products", f"{Timed.seconds / whole:.0%}"
    yield f"{name}: floor, were they all at G", bench.rate(floor)


class Timed(numpy.ndarray):
    """Spreads from the weights to all that is computed from them, and times the matrix products."""

    seconds = 0.0
    operations = 0

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return self._call(getattr(ufunc, method), inputs, options, ufunc is numpy.matmul)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        return self._call(function, inputs, options, function is numpy.dot)

    def dot(self, other: Any) -> Any:
        return numpy.dot(self, other)

    @classmethod
    def _call(cls, function: Any, inputs: Any, options: dict, is_product: bool) -> Any:
        inputs, options = plain(inputs), {key: plain(value) for key, value in options.items()}
        started = time.perf_counter()
        result = function(*inputs, **options)
        if is_product:
            cls.seconds += time.perf_counter() - started
            cls.operations += 2 * result.size * inputs[0].shape[-1]
        return result.view(cls) if isinstance(result, numpy.ndarray) else result


def plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return type(value)(map(plain, value))
    return value.view(numpy.ndarray) if isinstance(value, Timed) else value


def against_stock(architecture: Architecture, batches: list[Table]) -> str:
    """Forward and backward. The stock encoder has 4 heads, and pads to each batch's largest."""
    import chainer

    width, depth = architecture.hdim, architecture.n_layers
    ggnn_update, gwm = stock_units()
    updates = [ggnn_update(width, width) for _ in range(depth)]
    warp = gwm.GWM(width, width, depth, n_heads=4)
    encoder = Cascade(architecture, 0).atom.encoder
    rng = numpy.random.default_rng(0)

    def noise(*shape: int) -> chainer.Variable:
        return chainer.Variable(rng.standard_normal((*shape, width), numpy.float32))

    packed = [(PackedGraphs(batch, 1, numpy), noise(len(batch.codes))) for batch in batches]
    padded = [(adjacency(b), noise(BATCH, b.atom_counts.max()), noise(BATCH)) for b in batches]

    def ours() -> None:
        for graphs, x in packed:
            encoder.cleargrads()
            chainer.functions.sum(encoder(x, graphs, None)).backward()

    def stock() -> None:
        for edges, h, g in padded:
            for link in (*updates, warp):
                link.cleargrads()
                link.reset_state()
            for step, update in enumerate(updates):
                h, g = warp(h, update(h, edges), g, step)
            (chainer.functions.sum(h) + chainer.functions.sum(g)).backward()

    return f"{seconds(stock, 2) / seconds(ours, 3):.1f} times as fast"


def adjacency(batch: Table) -> numpy.ndarray:
    size = batch.atom_counts.max()
    edges = numpy.zeros((len(batch), BOND_TYPES, size, size), numpy.float32)
    owner = numpy.repeat(numpy.arange(len(batch)), batch.bond_counts)
    first, second, kind = batch.bonds.T
    edges[owner, kind - 1, first, second] = edges[owner, kind - 1, second, first] = 1
    return edges
