"""Assembling each batch while the step before it runs."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

import chainer
import numpy

from stepchem.models.graphs import PackedGraphs

if TYPE_CHECKING:
    from stepchem.dataset.feeds import TrainFeed
    from stepchem.dataset.tables import Table


class Share(NamedTuple):
    """One rank's part of a step."""

    table: "Table"
    graphs: PackedGraphs
    global_size: int
    """The reactions of all ranks together."""


class Prefetcher:
    """For a GPU, a thread works one step ahead. A CPU rank has no idle core for that."""

    def __init__(self, feed: "TrainFeed", top_k: int, device: Any) -> None:
        self._feed = feed
        self._top_k = top_k
        self._device = device
        self._thread = ThreadPoolExecutor(1)
        self._ahead: dict[int, Future[Share | None]] = {}

    def share(self, iteration: int) -> Share | None:
        if self._device.xp is numpy:
            return self._assemble(iteration)
        this = self._ahead.get(iteration) or self._thread.submit(self._assemble, iteration)
        self._ahead = {iteration + 1: self._thread.submit(self._assemble, iteration + 1)}
        return this.result()

    def close(self) -> None:
        self._thread.shutdown()

    def _assemble(self, iteration: int) -> Share | None:
        table, global_size = self._feed.batch(iteration)
        if table is None:
            return None
        with chainer.using_device(self._device):
            graphs = PackedGraphs(table, self._top_k, self._device.xp)
            graphs.send_ahead()
        return Share(table, graphs, global_size)
