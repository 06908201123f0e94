"""One reaction string as people write it -> RDKit molecules without atom maps.

Every RecordError here reads "kind" or "kind: detail", so that reasons can be counted by kind.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rdkit import Chem, rdBase

from stepchem.dataset.readers.notation import ARROW
from stepchem.errors import RecordError

MAX_ATOMS = 500
"""Heavy atoms in a mixture, and in the products of a record."""

MAX_CHARACTERS = 100 * MAX_ATOMS
"""Room for both sides at MAX_ATOMS with every hydrogen written out and mapped."""

_MAX_HYDROGENS = 4 * MAX_ATOMS

_CXSMILES_BLOCK = re.compile(r"\|[^|]*\|$")
_MAP = re.compile(r":\d+\]")
_DIHYDROGEN = re.compile(r"\[HH(?::\d+)?\]")  # PubChem's spelling of [H][H]
_BRACKET_ATOM = r"\[\d*([A-Za-z][a-z]?|\*|#\d+)[^\][:]{0,12}(?::(\d+))?\]"
_ATOM = re.compile(_BRACKET_ATOM + r"|Br|Cl|[BCNOPSFIbcnops*]")
_FOREIGN = re.compile(r"[^A-Za-z0-9\[\]()=#$:/\\.+\-@%*<>]")
_NOT_BETWEEN_ATOMS = re.compile(r"[^0-9()=#$:/\\.\-%<>]")
_RING_LABEL = re.compile(r"%\(\d+\)|%\d\d|\d")

_AS_WRITTEN: Any = Chem.SmilesParserParams()  # RDKit's stubs mistype its fields
_AS_WRITTEN.sanitize = _AS_WRITTEN.removeHs = False
_AS_WRITTEN.allowCXSMILES = _AS_WRITTEN.parseName = False


@dataclass(frozen=True)
class Side:
    """The molecules on one side of the arrow.

    `mol` never holds the map numbers, because they change RDKit's canonical order and make
    stereocentres of atoms that are none.
    """

    mol: Chem.Mol
    text: str
    written_at: list[int] | None
    """Each atom's position among the atoms of `text`, if hydrogens there became implicit."""

    def labels(self) -> list[tuple[str, str]]:
        """Each atom's (symbol, map number) as written. Both are '' outside brackets."""
        labels = _ATOM.findall(self.text)
        return labels if self.written_at is None else [labels[i] for i in self.written_at]


def split_reaction(text: str) -> tuple[str, str]:
    """The SMILES of the mixture (reactants and reagents) and of the products; either may be ''."""
    if len(text) > MAX_CHARACTERS:
        raise RecordError(
            f"too large: {len(text):,} characters, and the limit is {MAX_ATOMS} heavy atoms"
        )
    text = _CXSMILES_BLOCK.sub("", text.strip()).replace("~", ".")
    parts = ARROW.split(_DIHYDROGEN.sub("[H][H]", text))
    if len(parts) > 3:
        raise RecordError("invalid SMILES: more than two '>'")
    return _joined(".".join(parts[:2])), _joined("".join(parts[2:]))


def read_side(text: str) -> Side:
    """Parse one result of `split_reaction`, or say what is wrong with it."""
    _check_size(text)
    # RDKit would stop at such a character and return the molecule before it.
    if foreign := _FOREIGN.search(text):
        if foreign[0].isspace():
            raise RecordError("invalid SMILES: it contains a space; join molecules with '.'")
        raise RecordError(f"invalid SMILES: unexpected {foreign[0]!r}")
    mol, written_at = _sanitized(_MAP.sub("]", text)), None
    if mol.GetNumHeavyAtoms() < mol.GetNumAtoms():
        mol, written_at = _without_hydrogens(mol)
    return Side(_with_stereo(mol, text), text, written_at)


def write_canonical(mol: Chem.Mol) -> tuple[str, list[int]]:
    """Canonical SMILES, and the atoms of `mol` in the order in which it lists them."""
    smiles = Chem.MolToSmiles(mol)
    return smiles, list(map(int, mol.GetProp("_smilesAtomOutputOrder").strip("[,]").split(",")))


def read_canonical(smiles: str) -> Chem.Mol:
    """Parse SMILES that RDKit wrote. Atoms stay in the order of the text."""
    return _with_stereo(_sanitized(smiles), smiles)


def has_stereo(smiles: str) -> bool:
    return "@" in smiles or "/" in smiles or "\\" in smiles


def _joined(molecules: str) -> str:
    return ".".join(filter(None, map(str.strip, molecules.split("."))))


def _check_size(text: str) -> None:
    if len(text) <= MAX_ATOMS:
        return
    symbols = [symbol for symbol, _ in _ATOM.findall(text)]
    hydrogens = symbols.count("H")
    if (heavy := len(symbols) - hydrogens) > MAX_ATOMS:
        raise RecordError(f"too large: {heavy:,} heavy atoms, and the limit is {MAX_ATOMS}")
    if hydrogens > _MAX_HYDROGENS:
        raise RecordError(f"too large: {hydrogens:,} hydrogens, and the limit is {_MAX_HYDROGENS}")


def _sanitized(smiles: str) -> Chem.Mol:
    try:
        with rdBase.BlockLogs():
            mol = Chem.MolFromSmiles(smiles, _AS_WRITTEN)
            if mol is None:
                raise RecordError(f"invalid SMILES: {_syntax_fault(smiles)}")
            Chem.SanitizeMol(mol)
    except Chem.AtomValenceException as error:
        index = error.cause.GetAtomIdx()  # type: ignore[attr-defined]
        symbol = mol.GetAtomWithIdx(index).GetSymbol()
        raise RecordError(
            f"impossible valence: atom {index + 1} ({symbol}) has too many bonds for its charge"
        ) from None
    except Chem.AtomKekulizeException:
        raise RecordError("invalid aromatic ring: a lower-case atom is in no ring") from None
    except Chem.KekulizeException:
        raise RecordError(
            "invalid aromatic ring: its double bonds cannot be placed; is an [nH] written as n?"
        ) from None
    except (ValueError, RuntimeError):
        raise RecordError("invalid SMILES: RDKit cannot make a molecule of it") from None
    return mol


def _with_stereo(mol: Chem.Mol, smiles: str) -> Chem.Mol:
    if has_stereo(smiles):
        with rdBase.BlockLogs():
            Chem.AssignStereochemistry(mol, cleanIt=True)
    return mol


def _without_hydrogens(mol: Chem.Mol) -> tuple[Chem.Mol, list[int]]:
    """RDKit keeps those that say something: isotopes, H2, ions, and the H of a stereo imine."""
    for index in range(mol.GetNumAtoms()):
        mol.GetAtomWithIdx(index).SetIntProp("written_at", index)
    with rdBase.BlockLogs():
        mol = Chem.RemoveHs(mol)
    return mol, [mol.GetAtomWithIdx(i).GetIntProp("written_at") for i in range(mol.GetNumAtoms())]


def _syntax_fault(text: str) -> str:
    """Why RDKit refused `text`. It tells only its log, in the terms of its grammar."""
    for opening, closing in ("[]", "()"):
        if text.count(opening) != text.count(closing):
            return (
                f"unmatched '{opening if text.count(opening) > text.count(closing) else closing}'"
            )
    for atom in re.findall(r"\[[^\][]*\]", text):
        if Chem.MolFromSmiles(atom, _AS_WRITTEN) is None:
            return f"unknown atom {atom[:20]}"
    between_atoms = _ATOM.sub(".", text)
    if stray := _NOT_BETWEEN_ATOMS.search(between_atoms):
        return f"unexpected {stray[0]!r}"
    for label, count in Counter(_RING_LABEL.findall(between_atoms)).items():
        if count % 2:
            return f"ring {label} is not closed"
    return "a bond, branch or ring number is out of place"


def mapped_smiles(mol: Chem.Mol, atoms: Iterable[int]) -> str:
    """`mol`, with each atom's map number one more than its entry in `atoms`."""
    mol = Chem.Mol(mol)
    for index, atom in enumerate(atoms):
        mol.GetAtomWithIdx(index).SetAtomMapNum(atom + 1)
    return Chem.MolToSmiles(mol, canonical=False)
