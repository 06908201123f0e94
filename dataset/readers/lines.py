"""Files of one mixture or reaction a line: .smi, .txt, .proc and tokenised text."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from stepchem.dataset.readers.headings import is_heading
from stepchem.dataset.readers.notation import COMMENT, smiles_in, split_smiles, with_product
from stepchem.dataset.readers.options import ReadOptions
from stepchem.dataset.readers.record import Record
from stepchem.dataset.readers.sources import Line
from stepchem.errors import RecordError, StepchemError

_EDITS = re.compile(r"\d+-\d+(?:-[\d.]+)?(?:;\d+-\d+(?:-[\d.]+)?)*+;?")


def parse_line(number: int, text: str) -> Record:
    """The record of one line, or of one command-line argument."""
    text = text.strip()
    # A spreadsheet may quote the cells of its only column.
    unquoted = text[1:-1] if text[:1] == text[-1:] == '"' else text
    try:
        smiles, name = split_smiles(unquoted)
    except RecordError as error:
        return Record(number, text, "", error=str(error))
    if ":" in smiles and _EDITS.fullmatch(name):
        name = ""  # a `.proc` line's edits, which the atom maps already give
    return Record(number, text, smiles, {"name": name} if name else {})


def heading_line(sample: list[Line], options: ReadOptions) -> int:
    """The number of the line that heads the list, as 'SMILES name' does, or 0."""
    for number, text in sample:
        if is_heading(text.strip().strip('"'), options):
            return number
        if smiles_in(text, named=True):
            break
    return 0


def read_lines(lines: Iterable[Line], after: int) -> Iterator[Record]:
    """One record for each line past line `after` that is neither empty nor a '#' comment."""
    for number, text in lines:
        if number > after and (start := text.lstrip()) and not start.startswith(COMMENT):
            yield parse_line(number, text)


def pair_products(
    mixtures: Iterable[Record], products: Iterable[Record], names: tuple[str, str]
) -> Iterator[Record]:
    """Give the n-th mixture the n-th product. `names` are those of the two files."""
    for mixture, product in zip_longest(mixtures, products):
        if mixture is None or product is None:
            longer, shorter = names if product is None else reversed(names)
            raise StepchemError(
                f"{longer}:{(mixture or product).line}: {shorter} has fewer records, "
                "so mixtures and products cannot be paired"
            )
        smiles, error = mixture.smiles, mixture.error or product.error
        try:
            smiles = with_product(mixture.smiles, product.smiles)
        except RecordError as failure:
            error = error or str(failure)
        yield Record(mixture.line, mixture.text, smiles, mixture.columns, error)
