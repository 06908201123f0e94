"""The choices that a file cannot make for itself, and their command-line flags."""

import argparse
import math
from dataclasses import dataclass

from stepchem.errors import StepchemError


@dataclass(frozen=True)
class ReadOptions:
    """Columns and sheets are given by name, in any case, or by position from 1."""

    columns: tuple[str, ...] = ()
    product_column: str | None = None
    sheet: str | None = None
    product_file: str | None = None
    yield_column: str | None = None
    min_yield: float | None = None

    def __post_init__(self) -> None:
        if (self.yield_column is None) != (self.min_yield is None):
            raise StepchemError("--yield_column and --min_yield go together: give both")
        if self.product_column is not None and self.product_file is not None:
            raise StepchemError("give either --product_column or --product_file, not both")

    @property
    def named_columns(self) -> list[str]:
        """Every column that the user asked for."""
        names = (*self.columns, self.product_column, self.yield_column)
        return [name for name in names if name is not None]

    @classmethod
    def from_args(cls, args: argparse.Namespace) -> "ReadOptions":
        """Collect the flags of `add_read_arguments`."""
        return cls(
            columns=tuple(args.column or ()),
            product_column=args.product_column,
            sheet=args.sheet,
            product_file=args.product_file,
            yield_column=args.yield_column,
            min_yield=args.min_yield,
        )


def add_read_arguments(parser: argparse.ArgumentParser, *, yields: bool = True) -> None:
    """Add the flags of `ReadOptions`; those of the yield filter only if `yields`."""
    group = parser.add_argument_group("reading files")
    group.add_argument(
        "--column",
        action="append",
        metavar="NAME",
        help="the column of reactions or mixtures; repeat it to join one reactant per column",
    )
    group.add_argument("--product_column", metavar="NAME", help="the column of recorded products")
    group.add_argument(
        "--product_file",
        metavar="FILE",
        help="recorded products, line for line with the input, such as a tokenised target file",
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet of an .xlsx workbook")
    if not yields:
        parser.set_defaults(yield_column=None, min_yield=None)
        return
    group.add_argument("--yield_column", metavar="NAME", help="the column of yields")
    group.add_argument(
        "--min_yield",
        type=percentage,
        metavar="N",
        help="leave out reactions with a lower yield or none; in the column's own unit",
    )


def percentage(text: str) -> float:
    """'30' or '30%'. argparse quotes this function's name when it raises."""
    value = float(text.removesuffix("%"))
    if not math.isfinite(value):
        raise ValueError(text)
    return value
