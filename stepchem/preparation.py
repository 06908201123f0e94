"""A file of recorded reactions -> a clean `.proc` file, and an account of what was left out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TextIO

from stepchem.dataset.auto_mapping import Mapper
from stepchem.dataset.cleaning import Cleaned, clean_reaction
from stepchem.dataset.readers import Record
from stepchem.errors import RecordError
from stepchem.models.architecture import Architecture
from stepchem.parallel import chunked, ordered_map

_CHUNK = 32


@dataclass(frozen=True)
class Verdict:
    line: int
    cleaned: Cleaned | None = None
    reason: str = ""
    """Why there is no `cleaned`, as "kind" or "kind: detail"."""
    mapped: bool = False
    """Whether RXNMapper made the maps."""


@dataclass
class Account:
    kept: int = 0
    mapped: int = 0
    too_large: int = 0
    dropped: Counter[str] = field(default_factory=Counter)


def judge(records: Iterable[Record], mapper: Mapper | None) -> Iterator[Verdict]:
    """One verdict for each record, in order, on all cores. Of duplicates, the first is kept."""

    def judge_chunk(chunk: list[Record]) -> list[Verdict]:
        return [_judge_one(record, mapper) for record in chunk]

    first_lines: dict[bytes, int] = {}
    for verdicts in ordered_map(judge_chunk, chunked(records, _CHUNK)):
        for verdict in verdicts:
            if verdict.cleaned is not None:
                key = hashlib.blake2b(verdict.cleaned.identity.encode(), digest_size=16).digest()
                if key in first_lines:
                    yield Verdict(verdict.line, reason=f"duplicate: of line {first_lines[key]}")
                    continue
                first_lines[key] = verdict.line
            yield verdict


def write(
    verdicts: Iterable[Verdict], output: TextIO, report: TextIO, name: str, limits: Architecture
) -> Account:
    """Write the kept reactions to `output`, and list the others in `report` as lines of `name`.

    A reaction beyond `limits` is listed but kept: a larger model can learn it, and a score that
    left it out would flatter this one.
    """
    account = Account()
    for verdict in verdicts:
        cleaned, place = verdict.cleaned, f"{name}:{verdict.line}"
        if cleaned is None:
            account.dropped[verdict.reason.partition(": ")[0]] += 1
            print(f"{place}: dropped: {verdict.reason}", file=report)
            continue
        print(cleaned.line, file=output)
        account.kept += 1
        account.mapped += verdict.mapped
        if cleaned.edits > limits.max_steps or cleaned.reacting_atoms > limits.topK:
            account.too_large += 1
            size = f"{cleaned.edits} edits on {cleaned.reacting_atoms} atoms"
            print(f"{place}: kept, but too large to train on: {size}", file=report)
    return account


def _judge_one(record: Record, mapper: Mapper | None) -> Verdict:
    if record.error is not None:
        return Verdict(record.line, reason=record.error)
    try:
        text = mapper.with_maps(record.smiles) if mapper else record.smiles
        return Verdict(record.line, clean_reaction(text), mapped=text != record.smiles)
    except RecordError as error:
        return Verdict(record.line, reason=str(error))
