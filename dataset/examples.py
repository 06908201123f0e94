"""A training or validation set: chosen reactions of one or more stores."""

import functools
from collections.abc import Iterator, Sequence

import numpy
from numpy.typing import NDArray

from stepchem.dataset.cache import Store
from stepchem.dataset.tables import Table

Indices = NDArray[numpy.int64]


class Examples:
    """`rows` count on through all the stores, in ascending order. By default, all of them."""

    def __init__(self, stores: Sequence[Store], rows: Indices | None = None) -> None:
        self._stores = stores
        self._bounds = numpy.cumsum([0, *(len(store.table) for store in stores)])
        self._rows = numpy.arange(self._bounds[-1]) if rows is None else rows
        self.counts = numpy.concatenate([store.table.counts for store in stores])[self._rows]
        self.facts = numpy.concatenate([store.facts for store in stores])[self._rows]

    def __len__(self) -> int:
        return len(self._rows)

    def subset(self, chosen: Indices | NDArray[numpy.bool_]) -> "Examples":
        return Examples(self._stores, numpy.sort(self._rows[chosen]))

    def table(self, ascending: Indices) -> Table:
        """The examples at these positions. There is at least one."""
        parts = [self._stores[i].table.select(rows) for i, rows in self._by_store(ascending)]
        return parts[0] if len(parts) == 1 else Table.concatenate(parts)

    def smiles(self, ascending: Indices) -> Iterator[list[str]]:
        """Each one's canonical mixture and product."""
        for i, rows in self._by_store(ascending):
            store, ends = self._stores[i], self._text_ends[i][rows]
            for start, end in zip(ends - store.facts["length"][rows], ends, strict=True):
                yield store.text[start:end].tobytes().decode().split(">>")

    def places(self, ascending: Indices) -> Iterator[str]:
        """Each one's 'file:line'."""
        for i, rows in self._by_store(ascending):
            store = self._stores[i]
            yield from (f"{store.name}:{line}" for line in store.facts["line"][rows])

    def learnable(self, top_k: int, max_steps: int) -> NDArray[numpy.bool_]:
        """Which have an edit, and are within a model's limits."""
        edits = self.counts[:, 2]
        return (edits > 0) & (edits <= max_steps) & (self.facts["touched"] <= top_k)

    @functools.cached_property
    def _text_ends(self) -> list[Indices]:
        return [numpy.cumsum(store.facts["length"], dtype=numpy.int64) for store in self._stores]

    def _by_store(self, ascending: Indices) -> Iterator[tuple[int, Indices]]:
        rows = self._rows[ascending]
        for i, part in enumerate(numpy.split(rows, numpy.searchsorted(rows, self._bounds[1:-1]))):
            if len(part):
                yield i, part - self._bounds[i]
