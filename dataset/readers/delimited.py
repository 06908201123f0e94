"""Find the separator of a text table, and split its lines into rows."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from stepchem.dataset.readers.headings import is_heading
from stepchem.dataset.readers.notation import EXTENSION, smiles_in
from stepchem.dataset.readers.options import ReadOptions
from stepchem.dataset.readers.sources import Line

Row = tuple[int, list[str]]  # the line on which it starts, and its cells, stripped

_MAX_LINES_IN_ROW = 100


def find_separator(sample: list[Line], options: ReadOptions) -> str | None:
    """The separator that leaves SMILES whole in the most lines, or None for a plain list.

    csv.Sniffer goes by frequency, and so splits `.proc` edits at ';' and SMILES at '('.
    """
    sample = [line for line in sample if line[1].strip()][:50]
    scores: dict[str | None, int] = {}
    for separator in "\t,;|":
        if not any(separator in text for _, text in sample):
            continue
        rows = [cells for _, cells in split_rows(sample, separator)]
        divided = [cells for cells in rows if len(cells) > 1]
        has_header = any(is_heading(cell, options) for cells in divided[:3] for cell in cells)
        if has_header or 2 * len(divided) >= len(rows):
            scores[separator] = sum(any(map(smiles_in, cells)) for cells in rows)
        if has_header and any(smiles_in(cell) for cells in divided for cell in cells):
            scores[separator] += len(sample)  # no number of bad rows outweighs that
    # `max` keeps the first of equals: 'SMILES<tab>name' is a table, 'SMILES name' a list.
    scores[None] = sum(bool(smiles_in(text.strip('"'), named=True)) for _, text in sample)
    if not any(scores.values()):
        scores[" "] = sum(any(len(smiles_in(word)) > 3 for word in t.split()) for _, t in sample)
    return max(scores, key=scores.__getitem__)


def split_rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """Split as csv.reader does, except that an unclosed quote spoils its own line only."""
    source = iter(lines)
    ahead: deque[Line] = deque()
    while line := (ahead.popleft() if ahead else next(source, None)):
        number, text = line
        if '"' in text:
            ahead.extend(islice(source, _MAX_LINES_IN_ROW - len(ahead)))
            cells = _quoted_row(text, ahead, separator) or _split(text, separator)
        else:
            cells = _split(text, separator)
        yield number, [cell.strip() for cell in cells]


def _split(text: str, separator: str) -> list[str]:
    if separator == " ":
        return text.split()
    if " |" not in text:
        return text.split(separator)
    # The commas of '|f:0.1,2.3|' are often left unquoted.
    masked = EXTENSION.sub(lambda match: match[0].replace(separator, "\n"), text)
    return [cell.replace("\n", separator) for cell in masked.split(separator)]


def _quoted_row(text: str, ahead: deque[Line], separator: str) -> list[str] | None:
    """Parse the row that starts with `text`, taking any further lines of it off `ahead`."""

    def lines() -> Iterator[str]:
        yield text + "\n"
        yield from (following + "\n" for _, following in ahead)

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    if reader.line_num > 1 or cells[-1].endswith("\n"):
        # Two stray quotes would make one cell of all the reactions between them.
        inner = [_split(piece, separator) for cell in cells for piece in cell.split("\n")[1:]]
        swallowed = any(len(smiles_in(cell)) > 3 for row in inner if row[1:] for cell in row)
        last = ahead[reader.line_num - 2][1] if reader.line_num > 1 else ""
        if swallowed or '"' not in last:
            return None
    for _ in range(reader.line_num - 1):
        ahead.popleft()
    return cells
