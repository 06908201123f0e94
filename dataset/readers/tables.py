"""Turn the rows of a table, from text or from a workbook, into records."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from stepchem.dataset.readers.delimited import Row
from stepchem.dataset.readers.layout import Layout, find_layout
from stepchem.dataset.readers.notation import ARROW, COMMENT, split_smiles, with_product
from stepchem.dataset.readers.options import ReadOptions
from stepchem.dataset.readers.record import Record
from stepchem.dataset.readers.yields import yield_error
from stepchem.errors import RecordError

SAMPLE_ROWS = 500

# What people and programs write in a cell for "nothing here".
_NOTHING = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "none", "None", "n/a", "N/A", "NA"}
_NOTHING |= {"nan", "NaN", "null", "NULL"}


def read_table(
    rows: Iterable[Row], options: ReadOptions, name: str, *, from_text: bool = True
) -> Iterator[Record]:
    """One record for each row under the header that is not empty."""
    filled = (row for row in rows if any(row[1]) and not _is_comment(row[1]))
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        return
    layout = find_layout(sample, options, name)
    header_line, header = layout.header
    width = len(layout.names)
    # Joined columns are passed on as well, as the mixture alone does not say which was which.
    consumed = layout.mixture if len(layout.mixture) == 1 else []
    others = [(i, label) for i, label in enumerate(layout.names) if i not in consumed]
    headed = {i for i, heading in enumerate(header) if heading}

    for number, cells in chain(sample, filled):
        if number <= header_line or cells == header:  # files joined end to end repeat the header
            continue
        cells = cells + [""] * (width - len(cells))
        written = [cells[i] for i in layout.mixture if cells[i] not in _NOTHING]
        columns = {label: cells[i] for i, label in others if cells[i] or i in headed}
        smiles, error = "", None
        try:
            if any(cells[width:]):
                columns["surplus_cells"] = ", ".join(cells[width:])
                if from_text:
                    _require_unshifted(cells, layout)
            smiles = _reaction(written, cells, layout)
        except RecordError as failure:
            error = str(failure)
        if error is None and layout.yields is not None and options.min_yield is not None:
            error = yield_error(cells[layout.yields], options.min_yield)
        yield Record(number, ".".join(written), smiles, columns, error)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(COMMENT) and not any(cells[1:])


def _require_unshifted(cells: list[str], layout: Layout) -> None:
    """An unquoted separator moves every later cell, which only the first column is safe from."""
    if layout.mixture != [0] or layout.product is not None or layout.yields is not None:
        raise RecordError(
            f"the row has {len(cells)} cells and the header {len(layout.names)}; "
            "put quotes around any cell that contains the separator"
        )


def _reaction(written: list[str], cells: list[str], layout: Layout) -> str:
    if not written:
        raise RecordError(
            "no SMILES in " + ", ".join(repr(layout.names[i]) for i in layout.mixture)
        )
    parts = [split_smiles(cell)[0] for cell in written]
    smiles = parts[0] if len(parts) == 1 else _join(parts)
    if layout.product is None:
        return smiles
    product = cells[layout.product]
    return with_product(smiles, "" if product in _NOTHING else split_smiles(product)[0])


def _join(parts: list[str]) -> str:
    """One mixture of several cells. Beside a whole reaction, the others join its reactants."""
    reactions = [part for part in parts if ARROW.search(part)]
    if len(reactions) > 1:
        raise RecordError("several of the chosen columns hold a whole reaction")
    return ".".join([part for part in parts if part not in reactions] + reactions)
