"""Excel workbooks."""

import datetime
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import openpyxl

from stepchem.dataset.readers.delimited import Row
from stepchem.dataset.readers.headings import name_key
from stepchem.dataset.readers.layout import smiles_columns
from stepchem.dataset.readers.options import ReadOptions
from stepchem.dataset.readers.record import Record
from stepchem.dataset.readers.sources import seekable_copy
from stepchem.dataset.readers.tables import SAMPLE_ROWS, read_table
from stepchem.errors import StepchemError


def read_workbook(stream: IO[bytes], options: ReadOptions, name: str) -> Iterator[Record]:
    """Read the chosen sheet, or the only one that has SMILES."""
    # A reactant merged over several rows must not pass for an empty cell when columns are
    # joined, and openpyxl sees merged cells only if it loads the whole sheet.
    streaming = len(options.columns) < 2
    try:
        with seekable_copy(stream) as copy:
            with warnings.catch_warnings(action="ignore"):  # about styles that it cannot keep
                book = openpyxl.load_workbook(copy, read_only=streaming, data_only=True)
            sheet = _choose_sheet(book.worksheets, options.sheet, name)
            yield from read_table(_rows(sheet), options, name, from_text=False)
    except (BadZipFile, KeyError, ParseError, ValueError) as error:
        raise StepchemError(
            f"{name} is not a readable .xlsx workbook; if it is a zip archive, unpack it ({error})"
        ) from error


def _choose_sheet(sheets: list[Any], wanted: str | None, name: str) -> Any:
    if wanted is not None:
        for sheet in sheets:
            if name_key(sheet.title) == name_key(wanted):
                return sheet
        if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
            return sheets[int(wanted) - 1]
        raise StepchemError(f"{name} has no sheet {wanted!r}; it has {_titles(sheets)}")
    candidates = [
        s for s in sheets if smiles_columns(list(islice(_rows(s), SAMPLE_ROWS)))
    ] or sheets
    if len(candidates) != 1:
        raise StepchemError(
            f"{name} has several sheets: {_titles(candidates)}. Choose one with --sheet"
        )
    return candidates[0]


def _titles(sheets: list[Any]) -> str:
    return ", ".join(repr(sheet.title) for sheet in sheets)


def _rows(sheet: Any) -> Iterator[Row]:
    merged = {}
    if sheet.parent.read_only:
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    else:
        for span in sheet.merged_cells.ranges:
            top = _cell_text(sheet.cell(span.min_row, span.min_col))
            merged.update(dict.fromkeys(span.left, top))
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [merged.get((number, i)) or _cell_text(cell) for i, cell in enumerate(row, 1)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _cell_text(cell: Any) -> str:
    """The cell much as Excel shows it: 0.85 formatted as a percentage is '85%'."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, int | float) and cell.number_format.endswith("%"):
        return f"{100 * value:.12g}%"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value).strip()
