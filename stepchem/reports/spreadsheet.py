"""CSV, for spreadsheets."""

import csv
import json
import re
import tempfile
from collections.abc import Iterable
from typing import TextIO

from stepchem.dataset.readers.headings import unused_name
from stepchem.reports.entry import Entry

_PER_PRODUCT = ("product", "probability", "edits", "mapped_reaction")
_SIGNED_NUMBER = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|-")


def write_csv(entries: Iterable[Entry], stream: TextIO, products: int) -> None:
    """One row for each entry, with four columns for each of `products` ranks."""
    # The last record of an RDF or a list may bring a new column, so the header comes last.
    theirs: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for entry in entries:
            record = entry.record
            theirs.update(dict.fromkeys(record.columns))
            parts = [str(record.line), record.text], record.columns, _outcome(entry, products)
            spool.write(json.dumps(parts) + "\n")
        spool.seek(0)
        writer = csv.writer(stream)
        writer.writerow(map(as_text, _header(list(theirs), products)))
        for source, columns, outcome in map(json.loads, spool):
            row = [*source, *(columns.get(name, "") for name in theirs), *outcome]
            writer.writerow(map(as_text, row))


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. Numbers stay numbers."""
    if cell.lstrip().startswith(("=", "+", "-", "@")) and not _SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def _header(theirs: list[str], products: int) -> list[str]:
    before = ["line", "input"]
    after = ["error", *(f"{name}_{n}" for n in range(1, products + 1) for name in _PER_PRODUCT)]
    renamed: list[str] = []
    for name in theirs:
        clashes = name in before or name in after
        renamed.append(unused_name(f"input_{name}", theirs + renamed) if clashes else name)
    return before + renamed + after


def _outcome(entry: Entry, products: int) -> list[str]:
    cells = [entry.error or ""]
    for p in entry.predictions:
        # Edits are JSON, as a spreadsheet would take '2-4-1' for a date.
        cells += [p.product, f"{p.probability:.4f}", json.dumps(p.edits), p.mapped_reaction]
    return cells + [""] * (len(_PER_PRODUCT) * (products - len(entry.predictions)))
