"""Clean a user's reactions into a `.proc` file for training."""

import argparse
from pathlib import Path

from tqdm import tqdm

from stepchem.commands.overwriting import refuse_overwriting
from stepchem.dataset.auto_mapping import Mapper
from stepchem.dataset.readers import ReadOptions, add_read_arguments, count_records, read_records
from stepchem.dataset.readers.sources import display_name
from stepchem.errors import StepchemError
from stepchem.files import write_atomically
from stepchem.models.architecture import Architecture
from stepchem.preparation import Account, judge, write

_MOST_REASONS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input", required=True, metavar="FILE", help="recorded reactions; - is standard input"
    )
    parser.add_argument(
        "--output",
        required=True,
        type=Path,
        metavar="OUT.proc",
        help="the clean reactions; OUT.dropped.txt lists the others",
    )
    parser.add_argument(
        "--map",
        action="store_true",
        help="let RXNMapper map the reactions that have no usable atom maps (the map extra)",
    )
    for name, what in [("topK", "reacting atoms"), ("max_steps", "edits")]:
        parser.add_argument(
            f"--{name}",
            type=int,
            default=getattr(Architecture, name),
            metavar="N",
            help=f"list the reactions with more {what}, as training would (default: %(default)s)",
        )
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = ReadOptions.from_args(args)
    if args.output.suffix != ".proc":
        raise StepchemError(f"--output must end in .proc, and {args.output} does not")
    listing = args.output.with_suffix(".dropped.txt")
    for path in (args.output, listing):
        refuse_overwriting(path, [args.input, options.product_file])
    limits = Architecture(topK=args.topK, max_steps=args.max_steps)
    name = display_name(args.input)
    total = count_records(args.input, options)
    verdicts = judge(read_records(args.input, options), Mapper() if args.map else None)

    with write_atomically(args.output) as new_output:
        with (
            new_output.open("w", encoding="utf-8") as output,
            write_atomically(listing) as new_listing,
            new_listing.open("w", encoding="utf-8") as report,
            tqdm(verdicts, total=total, unit=" records", leave=False, disable=None) as progress,
        ):
            account = write(progress, output, report, name, limits)
        print(*_summary(account, args, listing), sep="\n")
        if not account.kept:
            raise StepchemError(f"{name} has no usable reaction, so {args.output} was not written")


def _summary(account: Account, args: argparse.Namespace, listing: Path) -> list[str]:
    dropped = account.dropped.total()
    lines = [f"Read {account.kept + dropped:,} records."]
    if account.kept:
        lines.append(f"Kept {account.kept:,}, in {args.output}")
    if account.mapped:
        lines.append(f"{account.mapped:>9,}  mapped by RXNMapper")
    if account.too_large:
        limits = f"--topK {args.topK} --max_steps {args.max_steps}"
        lines.append(f"{account.too_large:>9,}  too large to train on with {limits}")
    if dropped:
        lines.append(f"Dropped {dropped:,}")
        reasons = account.dropped.most_common(_MOST_REASONS)
        if rest := dropped - sum(count for _, count in reasons):
            reasons.append(("other reasons", rest))
        lines += [f"{count:>9,}  {reason}" for reason, count in reasons]
    if dropped or account.too_large:
        lines.append(f"{listing} has their lines and reasons.")
    if not args.map and any("map" in reason for reason in account.dropped):
        lines.append("With --map, reactions that have no usable atom maps get new ones.")
    return lines
