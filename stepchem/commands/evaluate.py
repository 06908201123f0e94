"""`stepchem evaluate`: how often a model predicts the recorded products."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from tqdm import tqdm

from stepchem.commands import predicting
from stepchem.dataset.readers import ReadOptions, Record, add_read_arguments
from stepchem.dataset.readers.notation import has_product
from stepchem.dataset.readers.sources import display_name
from stepchem.errors import StepchemError
from stepchem.evaluation.scores import Score, score_entry
from stepchem.evaluation.statistics import TOP, summarise
from stepchem.evaluation.text import format_summary
from stepchem.parallel import chunked, ordered_map
from stepchem.predictor import Predictor
from stepchem.reports.entry import Entry

_RECORDS_SEARCHED_FOR_PRODUCTS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input",
        "-i",
        metavar="FILE",
        required=True,
        help="reactions with their products, mapped or not; '-' is standard input",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    predicting.add_model_arguments(parser)
    add_read_arguments(parser, yields=False)


def run(args: argparse.Namespace) -> None:
    records, total = predicting.open_input(args.input, ReadOptions.from_args(args))
    records = _require_products(records, args.input)
    predictor = Predictor.load(args.model, gpu=args.gpu)
    entries = predicting.predict_entries(predictor, records, max(TOP))
    scores = _scores(predicting.with_progress(entries, total), args.input)
    summary = summarise(scores, predictor.limits)
    print(json.dumps(summary) if args.json else format_summary(summary))


def _require_products(records: Iterator[Record], path: str) -> Iterator[Record]:
    """An accuracy of 0% would be a misleading answer to a list of mixtures."""
    first = list(islice(records, _RECORDS_SEARCHED_FOR_PRODUCTS))
    if not any(has_product(record.smiles) for record in first):
        raise StepchemError(
            f"{display_name(path)} has no products to compare with; write reactions as 'A.B>>P', "
            "or give --product_column or --product_file"
        )
    return chain(first, records)


def _scores(entries: Iterable[Entry], path: str) -> Iterator[Score]:
    """Score on all cores, and list each failure on standard error as it comes."""
    for scores in ordered_map(lambda chunk: list(map(score_entry, chunk)), chunked(entries, 128)):
        for score in scores:
            if score.error is not None:
                tqdm.write(predicting.failure_line(path, score.line, score.error), file=sys.stderr)
            yield score
