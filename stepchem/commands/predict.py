"""`stepchem predict`: ranked products for mixtures from the command line or a file."""

import argparse
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from stepchem.commands.overwriting import refuse_overwriting
from stepchem.commands.predicting import (
    add_model_arguments,
    failure_line,
    open_input,
    predict_entries,
    with_progress,
)
from stepchem.dataset.readers import ReadOptions, Record, add_read_arguments
from stepchem.dataset.readers.lines import parse_line
from stepchem.dataset.readers.notation import smiles_in
from stepchem.errors import StepchemError
from stepchem.files import write_atomically
from stepchem.predictor import MAX_PRODUCTS, Predictor
from stepchem.reports.entry import Entry
from stepchem.reports.jsonl import write_jsonl
from stepchem.reports.spreadsheet import write_csv
from stepchem.reports.terminal import write_table

FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".html": "html", ".htm": "html", ".txt": "table"}
_FAILURES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "smiles", nargs="*", metavar="SMILES", help="a mixture, its molecules joined by '.'"
    )
    parser.add_argument("--input", "-i", metavar="FILE", help="a file; '-' is standard input")
    parser.add_argument(
        "--output", "-o", metavar="OUT", help="a .csv, .jsonl, .html or .txt file to write"
    )
    parser.add_argument(
        "--format",
        choices=sorted(set(FORMATS.values())),
        help="default: by the ending of --output, or else a table",
    )
    parser.add_argument(
        "--products",
        "-n",
        type=int,
        default=5,
        metavar="N",
        help="the most products for each mixture (default: %(default)s)",
    )
    parser.add_argument(
        "--draw",
        type=int,
        default=500,
        metavar="N",
        help="records that an HTML report draws; it lists the rest (default: %(default)s)",
    )
    add_model_arguments(parser)
    add_read_arguments(parser, yields=False)


def run(args: argparse.Namespace) -> int:
    """Return 1 if a mixture on the command line failed, or if every record of a file did."""
    if not 1 <= args.products <= MAX_PRODUCTS:
        raise StepchemError(f"--products must be from 1 to {MAX_PRODUCTS}")
    if args.draw < 0:
        raise StepchemError("--draw must be 0 or more")
    output = None if args.output in (None, "-") else Path(args.output)
    form = args.format or _format_of(output)
    if output is not None:
        refuse_overwriting(output, [args.input, args.product_file, args.model])
    records, total = _records(args)

    if form != "table" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # `> FILE` gives what --output would
    tally = _Tally(args.input or "argument")
    with _open_output(output) as stream:
        predictor = Predictor.load(args.model, gpu=args.gpu)
        entries: Iterable[Entry] = tally.watch(predict_entries(predictor, records, args.products))
        if args.input and not stream.isatty():
            entries = with_progress(entries, total)
        _write(form, entries, stream, args)
    if output is not None or args.input:
        tally.report(output)
    allowed = tally.records - 1 if args.input else 0
    return int(tally.failed > allowed)


@dataclass
class _Tally:
    source: str
    records: int = 0
    failed: int = 0
    first_failures: list[str] = field(default_factory=list)

    def watch(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self.records += 1
            if entry.error is not None:
                self.failed += 1
                if self.failed <= _FAILURES_SHOWN:
                    line = failure_line(self.source, entry.record.line, entry.error)
                    self.first_failures.append(line)
            yield entry

    def report(self, output: Path | None) -> None:
        sys.stdout.flush()
        summary = f"Predicted {self.records - self.failed:,} of {self.records:,} records"
        if self.failed:
            summary += f"; {self.failed:,} failed"
        if output is None:
            print(summary + ".", file=sys.stderr)
        else:
            print(*self.first_failures, f"{summary}. Wrote {output}", sep="\n", file=sys.stderr)


def _records(args: argparse.Namespace) -> tuple[Iterable[Record], int | None]:
    options = ReadOptions.from_args(args)
    if bool(args.smiles) == bool(args.input):
        raise StepchemError("give either SMILES, such as 'CC(=O)Cl.NCc1ccccc1', or --input FILE")
    if args.input:
        return open_input(args.input, options)
    records = [parse_line(number, text) for number, text in enumerate(args.smiles, 1)]
    for record in records:
        if record.text == "-" or (os.path.isfile(record.text) and not smiles_in(record.text)):
            raise StepchemError(f"to read a file, say --input {record.text}")
    return records, len(records)


def _format_of(output: Path | None) -> str:
    if output is None:
        return "table"
    if output.suffix.lower() not in FORMATS:
        raise StepchemError(f"{output} must end in {', '.join(FORMATS)}, or else give --format")
    return FORMATS[output.suffix.lower()]


@contextmanager
def _open_output(path: Path | None) -> Iterator[TextIO]:
    """Opened before the model loads, so that a path that cannot be written fails at once."""
    if path is None:
        yield sys.stdout
        return
    # A device or a named pipe is written to; renaming a file over it would destroy it.
    special = path.exists() and not path.is_file()
    with (
        nullcontext(path) if special else write_atomically(path.resolve()) as target,
        target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def _write(form: str, entries: Iterable[Entry], stream: TextIO, args: argparse.Namespace) -> None:
    if form == "html":
        from stepchem.reports.page import write_page  # RDKit's drawing code is slow to load

        source = "" if args.input in (None, "-") else f" for {Path(args.input).name}"
        write_page(entries, stream, args.products, f"Predicted products{source}", args.draw)
    elif form == "csv":
        write_csv(entries, stream, args.products)
    elif form == "jsonl":
        write_jsonl(entries, stream)
    else:
        write_table(entries, stream)
