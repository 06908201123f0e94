"""Recognise a file's format by its content, and hand it to the right reader."""

import logging
import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePath

from stepchem.dataset.readers.delimited import find_separator, split_rows
from stepchem.dataset.readers.lines import heading_line, pair_products, read_lines
from stepchem.dataset.readers.options import ReadOptions
from stepchem.dataset.readers.record import Record
from stepchem.dataset.readers.sources import Line, display_name, numbered_lines, open_source
from stepchem.dataset.readers.tables import SAMPLE_ROWS, read_table
from stepchem.errors import StepchemError

log = logging.getLogger(__name__)

_NO_OPTIONS = ReadOptions()


def read_records(
    path: str | os.PathLike[str], options: ReadOptions = _NO_OPTIONS
) -> Iterator[Record]:
    """Stream the records of a file in order; '-' is standard input.

    A bad record comes with its `error` and the rest go on. Iterating raises StepchemError if the
    file as a whole cannot be read, or if it leaves open which column or sheet is meant.
    """
    path = os.fspath(path)
    records = _read_file(path, options)
    if options.product_file is None:
        return records
    names = display_name(path), display_name(options.product_file)
    return pair_products(records, _read_file(options.product_file, _NO_OPTIONS), names)


def count_records(path: str, options: ReadOptions) -> int | None:
    """Read a file through, which also brings out a fault at its end before any work is spent.

    Returns None for what cannot be read twice (a pipe), or not cheaply (MDL files).
    """
    paths = [path] if options.product_file is None else [path, options.product_file]
    if any(each == "-" or not os.path.isfile(each) for each in paths):
        return None
    if {".rdf", ".rxn"} & set(PurePath(path.lower()).suffixes):
        return None
    logging.disable(logging.WARNING)  # the real reading will say the same things
    try:
        return sum(1 for _ in read_records(path, options))
    finally:
        logging.disable(logging.NOTSET)


def _read_file(path: str, options: ReadOptions) -> Iterator[Record]:
    name = display_name(path)
    with open_source(path) as stream:
        if stream.peek(4).startswith(b"PK\x03\x04"):
            from stepchem.dataset.readers.workbook import read_workbook  # openpyxl is slow to load

            yield from read_workbook(stream, options, name)
        else:
            yield from _read_text(numbered_lines(stream, name), options, name)


def _read_text(lines: Iterator[Line], options: ReadOptions, name: str) -> Iterator[Record]:
    sample = list(islice(lines, SAMPLE_ROWS))
    lines = chain(sample, lines)
    if any(text.startswith(("$RXN", "$RDFILE", "$RFMT")) for _, text in sample):
        from stepchem.dataset.readers.mdl import read_mdl  # the one format that needs RDKit

        return read_mdl(lines, options)
    if any(text.startswith("M  END") for _, text in sample):
        raise StepchemError(f"{name} holds molecules, not reactions; export it as RXN or SMILES")
    separator = find_separator(sample, options)
    if separator is not None:
        return read_table(split_rows(lines, separator), options, name)
    heading = heading_line(sample, options)
    if options.named_columns:
        if any(record.columns for record in read_lines(sample, after=heading)):
            return read_table(split_rows(lines, " "), options, name)  # as in 'SMILES yield'
        if heading:
            return read_table(split_rows(lines, "\t"), options, name)
        # Not an error, as training may read a table and a `.proc` file with the same flags.
        log.warning("%s has no columns, so each line is read whole and unfiltered", name)
    return read_lines(lines, after=heading)
