"""Fetch USPTO-MIT into dataset/, where training looks for it."""

import argparse
from pathlib import Path

from stepchem.errors import StepchemError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("dataset"),
        metavar="FOLDER",
        help="where the three files go (default: dataset)",
    )
    parser.add_argument(
        "--source",
        metavar="URL_OR_FOLDER",
        help="a mirror or a folder that holds the three archives (default: GitHub)",
    )


def run(args: argparse.Namespace) -> None:
    from stepchem.dataset.download import BLOB_IDS, SOURCE, download

    source = args.source or SOURCE
    if "://" not in source:
        source = Path(source).resolve().as_uri()
    try:
        args.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StepchemError(f"cannot make the folder {args.output}: {error.strerror}") from error
    for name in BLOB_IDS:
        target = args.output / name
        if target.exists():
            print(f"{target} is already there, and is kept. Remove it to fetch it again.")
        else:
            download(target, source)
            print(f"{target}: fetched and checked")
