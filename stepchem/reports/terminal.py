"""A table for reading in a terminal."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from stepchem.reports.entry import Entry, percent
from stepchem.reports.steps import describe_steps, numbered_mixture

_WIDEST_PADDING = 48  # one long product must not push every row's steps off the screen


def write_table(entries: Iterable[Entry], stream: TextIO) -> None:
    """One block for each entry, as soon as it arrives."""
    for position, entry in enumerate(entries):
        stream.write(("\n" if position else "") + table_block(entry))


def table_block(entry: Entry) -> str:
    """The input, its other columns, and a row for each product."""
    return "".join(printable(line) + "\n" for line in _lines(entry))


def printable(text: str) -> str:
    """Spell out control characters, so that a file's text cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(" " if c.isspace() else c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _lines(entry: Entry) -> Iterator[str]:
    record = entry.record
    yield f"{record.line}: {record.text}"
    if columns := [f"{name}: {value}" for name, value in record.columns.items() if value]:
        yield "   " + "; ".join(columns)
    if entry.error is not None:
        yield f"   error: {entry.error}"
        return
    lengths = [len("product"), *(len(p.product) for p in entry.predictions)]
    width = min(max(lengths), _WIDEST_PADDING)
    yield f"   rank  probability  {'product':{width}}  steps"
    steps = describe_steps(entry.predictions)
    for rank, (prediction, its_steps) in enumerate(zip(entry.predictions, steps, strict=True), 1):
        words = ", ".join(step.text for step in its_steps)
        row = f"   {rank:4}  {percent(prediction.probability):>11}  {prediction.product:{width}}"
        yield f"{row}  {words}"
    yield f"   atoms: {numbered_mixture(entry.predictions)}"
