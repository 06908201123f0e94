"""Find the SMILES in a line or a cell, by its spelling alone: RDKit is too slow for this."""

import re
from collections import Counter

from stepchem.errors import RecordError

COMMENT = ("#", "```")  # starts a line that is no record
EXTENSION = re.compile(r"(?<=\s)\|[^|\s]+\|")  # CXSMILES, as in 'A.B>>C |f:0.1|'
ARROW = re.compile(r">(?<!->)")  # '->' inside a molecule is a dative bond

_ATOM = r"\[\d*[A-Za-z*][^\]\s]*+\]|Cl|Br|[BCNOPSFIbcnops*]"
_TOKEN = rf"{_ATOM}|%\d\d|>>|[-=#$:/\\.()~<>\d]"
_SMILES = re.compile(rf">*(?:{_ATOM})(?:{_TOKEN})*+")
_TOKENISED = re.compile(rf"(?:{_TOKEN})(?:\s+(?:{_TOKEN}))++")
_BRACKETS = re.compile(r"\[[^\]]*+\]")
_RING_LABEL = re.compile(r"%\d\d|\d")
_LONGEST_WORTH_A_LOOK = 100_000  # characters; far past the size limit of a mixture
_JOINERS = {"+": ".", "->": ">>", "\N{RIGHTWARDS ARROW}": ">>"}
# Pasting from a web page or joining two files leaves these in the text.
_INVISIBLE = "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"


def split_smiles(text: str) -> tuple[str, str]:
    """Return the SMILES that `text` starts with, and the name after it (or '').

    Spaces between tokens and around '.', '+' and arrows are closed up. A CXSMILES extension is
    left out.
    """
    if not text.isascii():
        text = text.translate(dict.fromkeys(map(ord, _INVISIBLE)))
    if "|" in text:
        text = EXTENSION.sub("", text, count=1)
    words = text.split()
    if len(words) < 2:
        return "".join(words), ""
    if _TOKENISED.fullmatch(text.strip()) and (len(words) > 2 or not words[1].isdigit()):
        smiles = "".join(words)
        # Molecular Transformer's sources end after the reagents: 'A . B > C'.
        return (smiles + ">" if len(ARROW.findall(smiles)) == 1 else smiles), ""

    parts = [words[0]]
    for word in words[1:]:
        word = _JOINERS.get(word, word)
        after_joiner = parts[-1][-1] in ".>" and (parts[-1][-1] == "." or _SMILES.fullmatch(word))
        if not (after_joiner or word[0] in ".>"):
            break
        parts.append(word)
    smiles, rest = "".join(parts), words[len(parts) :]
    if rest and len(ARROW.findall(smiles)) < 2 and is_smiles(rest[0]) and _could_be_reactant(rest):
        raise RecordError(
            f"{rest[0]!r} after the space may be a molecule or a name; join molecules with '.'"
        )
    return smiles, " ".join(rest)


def _could_be_reactant(words: list[str]) -> bool:
    # 'B ring opening' is a name, but 'O' on its own is water.
    return len(words[0]) > 2 or all(map(is_smiles, words))


def is_smiles(word: str) -> bool:
    """Whether `word` is spelled like SMILES. Labels such as 'B12', 'No' and 'CN104' are not."""
    if not _SMILES.fullmatch(word):
        return False
    bare = _BRACKETS.sub("*", word)
    rings = Counter(_RING_LABEL.findall(bare))
    if not rings and re.search("[bcnops]", bare):
        return False
    if rings and sum(char.isalpha() or char == "*" for char in bare) < 3:
        return False
    return bare.count("(") == bare.count(")") and all(n % 2 == 0 for n in rings.values())


def smiles_in(text: str, *, named: bool = False) -> str:
    """The SMILES that `text` consists of, or ''. With `named`, a name may follow it."""
    if len(text) > _LONGEST_WORTH_A_LOOK:
        return ""
    try:
        smiles, name = split_smiles(text)
    except RecordError:
        smiles, name = text.split(maxsplit=1)
    return smiles if (named or not name) and is_smiles(smiles) else ""


def has_product(smiles: str) -> bool:
    return any(ARROW.split(smiles)[2:])


def with_product(mixture: str, product: str) -> str:
    """Complete 'A.B', 'A.B>>' or 'A.B>C>' with `product`, which replaces any that it has."""
    if ARROW.search(product):
        raise RecordError("the product is a whole reaction; it must be molecules only")
    reactants, reagents, *_ = (*ARROW.split(mixture), "")
    return f"{reactants}>{reagents}>{product}"
