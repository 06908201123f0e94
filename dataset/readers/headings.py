"""Tell a heading from a bad record, which must be reported rather than swallowed."""

import re
from collections.abc import Container

from stepchem.dataset.readers.options import ReadOptions

_WORDS = re.compile(r"SMILES|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_VOCABULARY = re.compile(
    r"(?:smiles?|smi|cxsmiles|rsmi|reaction|rxn|reactant|reagent|mixture|precursor|substrate"
    r"|product|production|structure|molecule|mol|compound|solvent|catalyst|starting|material"
    r"|mapped|unmapped|atom|aam|canonical|isomeric|original|clean|input|src|source|tgt|target"
    r"|string|text|name|id|entry|index|yield|edit)s?",
    re.IGNORECASE,
)


def name_key(name: str) -> str:
    """Names of columns and sheets match whatever their case and spacing."""
    return " ".join(name.split()).casefold()


def is_heading(cell: str, options: ReadOptions) -> bool:
    """Whether `cell` was asked for by name, or has only words like 'Reaction SMILES (mapped)'."""
    if name_key(cell) in (name_key(name) for name in options.named_columns if not name.isdigit()):
        return True
    words = _WORDS.findall(cell)
    return bool(words) and all(_VOCABULARY.fullmatch(word) for word in words)


def unique_names(cells: list[str]) -> list[str]:
    """Name every column: an unnamed third is 'column_3', and a second 'note' is 'note_2'."""
    names: dict[str, None] = {}
    reserved = set(cells)
    for position, cell in enumerate(cells, 1):
        names[unused_name(cell or f"column_{position}", names, reserved)] = None
    return list(names)


def unused_name(name: str, taken: Container[str], reserved: Container[str] = ()) -> str:
    """`name`, or if it is taken, a numbered form of it that is neither taken nor reserved."""
    candidate, count = name, 1
    while candidate in taken or (count > 1 and candidate in reserved):
        count += 1
        candidate = f"{name}_{count}"
    return candidate
