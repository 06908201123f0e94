"""Work out from a table's first rows where its header is and which columns to read."""

import logging
import re
from dataclasses import dataclass
from statistics import median_low

from stepchem.dataset.readers.delimited import Row
from stepchem.dataset.readers.headings import is_heading, name_key, unique_names
from stepchem.dataset.readers.notation import smiles_in
from stepchem.dataset.readers.options import ReadOptions
from stepchem.errors import StepchemError

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"[-+]?\d[\d.,]*\s*%?")
_BROKEN_SMILES = re.compile(r".*(?:>>|\(=|[cC]\d?[cC]\d?[cC(]).*|[BCNOPSFIcnos\d()=#.]{3,}")


@dataclass(frozen=True)
class Layout:
    """Columns are given by their index in `names`."""

    header: Row  # (0, []) if there is none; the rows above it are titles
    names: list[str]
    mixture: list[int]
    product: int | None
    yields: int | None


def find_layout(sample: list[Row], options: ReadOptions, name: str) -> Layout:
    """`sample` is the first rows that are not empty. `name` is for messages."""
    candidates = smiles_columns(sample)
    header = _find_header(sample, candidates, options)
    body = [cells for number, cells in sample if number > header[0]]
    lengths = [len(cells) for cells in body] or [0]
    # Columns past the header's end count too, unless only stray rows have them.
    width = max(len(header[1]), median_low(lengths)) if header[1] else max(lengths)
    candidates = [index for index in candidates if index < width]
    headings = header[1] + [""] * (width - len(header[1]))
    names = unique_names(headings)

    def index_of(wanted: str) -> int:
        for labels in (headings, names):
            found = [i for i, label in enumerate(labels) if name_key(label) == name_key(wanted)]
            if len(found) > 1:
                positions = " and ".join(str(i + 1) for i in found)
                raise StepchemError(
                    f"{name}: columns {positions} are all called {wanted!r}; give them by number"
                )
            if found:
                return found[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= width:
            return int(wanted) - 1
        raise StepchemError(f"{name} has no column {wanted!r}; it has {_listed(names)}")

    product = None if options.product_column is None else index_of(options.product_column)
    yields = None if options.yield_column is None else index_of(options.yield_column)
    mixture = [index_of(wanted) for wanted in options.columns]
    if product in mixture:
        raise StepchemError(
            f"{name}: {options.product_column!r} is both a --column and the product"
        )
    if not mixture:
        mixture = [_only_candidate([i for i in candidates if i != product], body, names, name)]
    return Layout(header, names, mixture, product, yields)


def smiles_columns(sample: list[Row]) -> list[int]:
    """Columns that are mostly SMILES, or have some too long to be a label like 'B' or 'NO'."""
    found = []
    for index in range(max((len(cells) for _, cells in sample), default=0)):
        column = [cells[index] for _, cells in sample if index < len(cells) and cells[index]]
        if any(len(smiles_in(cell)) > 4 for cell in column) or _mostly_smiles(column):
            found.append(index)
    return found


def _mostly_smiles(column: list[str]) -> bool:
    below_heading = column[1:] or column
    return 2 * sum(bool(smiles_in(cell)) for cell in below_heading) > len(below_heading)


def _find_header(sample: list[Row], candidates: list[int], options: ReadOptions) -> Row:
    """The likeliest header among the rows above the first SMILES: the others are titles or bad."""
    asked = {name_key(name) for name in options.named_columns if not name.isdecimal()}
    header: Row = (0, [])
    best = (0, 0, 0)
    for row in sample:
        cells = row[1]
        if asked and asked <= set(map(name_key, cells)):
            return row
        above_smiles = [cells[i] for i in candidates if i < len(cells) and cells[i]]
        known = sum(is_heading(cell, options) for cell in cells)
        if any(len(smiles_in(cell)) > (4 if known else 0) for cell in above_smiles):
            break
        like_data = any(map(_NUMBER.fullmatch, cells)) or any(
            map(_BROKEN_SMILES.fullmatch, above_smiles)
        )
        titled = sum(is_heading(cell, options) for cell in above_smiles)
        if titled or not like_data:
            score = (titled, len(above_smiles), sum(map(bool, cells)))
            if score > best:
                header, best = row, score
    if header[0] and not any(is_heading(cell, options) for cell in header[1]):
        log.warning("taking line %d as the header: %s", header[0], _listed(header[1]))
    return header


def _only_candidate(
    candidates: list[int], body: list[list[str]], names: list[str], name: str
) -> int:
    if not candidates:
        raise StepchemError(
            f"{name}: found no SMILES in its first rows; its columns are {_listed(names)}. "
            "Choose one with --column"
        )
    if len(candidates) == 1:
        return candidates[0]
    whole = [index for index in candidates if _holds_the_others(index, candidates, body)]
    if len(whole) == 1:
        log.warning("reading column %r, as the other SMILES only repeat it", names[whole[0]])
        return whole[0]
    raise StepchemError(
        f"{name} has SMILES in several columns: {_listed([names[i] for i in candidates])}. "
        "Choose with --column, once for each column that belongs in the mixture, "
        "and give recorded products with --product_column"
    )


def _holds_the_others(index: int, candidates: list[int], body: list[list[str]]) -> bool:
    """Whether column `index` has whole reactions of which the other candidates are parts."""
    rows = [
        [smiles_in(cells[i]) for i in candidates] for cells in body if len(cells) > max(candidates)
    ]
    place = candidates.index(index)
    rows = [row for row in rows if row[place]]
    return bool(rows) and all(
        ">" in row[place] and all(_molecules(cell) <= _molecules(row[place]) for cell in row)
        for row in rows
    )


def _molecules(smiles: str) -> set[str]:
    return set(re.split("[.>]", smiles)) - {""}


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30])
