"""Compare one record's predictions with what was recorded."""

from contextlib import suppress
from dataclasses import dataclass

from stepchem.dataset.reaction import parse_reaction, recorded_product, without_stereo
from stepchem.errors import RecordError
from stepchem.reports.entry import Entry


@dataclass(frozen=True)
class Score:
    """A rank counts from 1, and is None where the recorded product was not predicted."""

    line: int
    error: str | None = None
    rank: int | None = None
    rank_without_stereo: int | None = None
    probability: float | None = None  # of the first product
    edits: int | None = None  # None without usable atom maps, and then the next two mean nothing
    reacting_atoms: int = 0
    same_edits: bool = False


def score_entry(entry: Entry) -> Score:
    """A record without a readable product fails; one without usable maps is scored on product."""
    line, smiles = entry.record.line, entry.record.smiles
    if entry.record.error is not None:
        return Score(line, entry.record.error)
    edits = None
    try:
        if ":" in smiles:  # saves parsing an unmapped reaction twice
            with suppress(RecordError):
                reaction = parse_reaction(smiles)
                product = reaction.product
                edits = {(a + 1, b + 1, order) for a, b, order in reaction.edits}
        if edits is None:
            product = recorded_product(smiles)
    except RecordError as error:
        return Score(line, entry.error or str(error))

    predicted = [prediction.product for prediction in entry.predictions]
    first = entry.predictions[0] if predicted else None
    first_edits = {(min(a, b), max(a, b), order) for a, b, order in first.edits} if first else None
    return Score(
        line,
        entry.error,
        rank=_rank(product, predicted),
        rank_without_stereo=_rank(_flat(product), [_flat(p) for p in predicted]),
        probability=first.probability if first else None,
        edits=None if edits is None else len(edits),
        reacting_atoms=len({atom for edit in edits or () for atom in edit[:2]}),
        same_edits=edits is not None and edits == first_edits,
    )


def _flat(smiles: str) -> str:
    """Canonical SMILES without stereo marks need no second look from RDKit."""
    return without_stereo(smiles) if any(mark in smiles for mark in "@/\\") else smiles


def _rank(product: str, predicted: list[str]) -> int | None:
    return predicted.index(product) + 1 if product in predicted else None
