"""What `predict` and `evaluate` share: the model's flags, and records run through the model."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, tee

from stepchem.dataset.readers import ReadOptions, Record, count_records, read_records
from stepchem.dataset.readers.sources import display_name
from stepchem.errors import StepchemError
from stepchem.predictor import Predictor
from stepchem.reports.entry import Entry
from stepchem.reports.terminal import printable


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        "-m",
        metavar="FILE",
        help="a model.npz, or the folder of a training run (default: the pretrained model)",
    )
    parser.add_argument("--gpu", "-g", action="store_true", help="run the networks on a GPU")


def open_input(path: str, options: ReadOptions) -> tuple[Iterator[Record], int | None]:
    """The records, and their number if it is cheap to know. Refuses a file that has none."""
    total = count_records(path, options)
    records = read_records(path, options)
    first = next(records, None)
    if first is None:
        raise StepchemError(f"{display_name(path)} has no records")
    return chain([first], records), total


def predict_entries(
    predictor: Predictor, records: Iterable[Record], products: int
) -> Iterator[Entry]:
    """Exactly one entry for each record, in order."""
    ours, theirs = tee(records)
    # A bad record goes through as an empty mixture. That keeps the two streams in step, so that
    # `tee` holds no more than the predictor's look-ahead.
    mixtures = ("" if record.error else record.smiles for record in theirs)
    for record, result in zip(ours, predictor.stream(mixtures, products), strict=True):
        error = record.error or result.error or (None if result.predictions else "no valid product")
        yield Entry(record, [] if error else result.predictions, error)


def with_progress(entries: Iterable[Entry], total: int | None) -> Iterable[Entry]:
    """Show a progress bar, on a terminal only."""
    if not sys.stderr.isatty():
        return entries
    from tqdm import tqdm

    return tqdm(entries, total=total, unit=" records", leave=False, delay=0.5, smoothing=0.05)


def failure_line(path: str, line: int, reason: str) -> str:
    return printable(f"{display_name(path)}:{line}: {reason}")
