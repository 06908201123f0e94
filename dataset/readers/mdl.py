"""MDL RXN and RDF files, V2000 and V3000."""

import re
from collections.abc import Iterable, Iterator

from rdkit import Chem, rdBase

from stepchem.dataset.readers.headings import name_key, unused_name
from stepchem.dataset.readers.options import ReadOptions
from stepchem.dataset.readers.record import Record
from stepchem.dataset.readers.sources import Line
from stepchem.dataset.readers.yields import yield_error
from stepchem.errors import RecordError

_CTAB = re.compile(r"M  V30 BEGIN CTAB.*?M  V30 END CTAB", re.DOTALL)
_V3000_HEADER = "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V3000\n"


def read_mdl(lines: Iterable[Line], options: ReadOptions) -> Iterator[Record]:
    """One record for each $RXN block. An RDF's data fields become its columns."""
    for number, block in _blocks(lines):
        first_field = next((i for i, t in enumerate(block) if t.startswith("$DTYPE")), len(block))
        columns = _fields(block[first_field:])
        smiles, error = "", None
        try:
            smiles = _reaction_smiles(block[:first_field])
        except RecordError as failure:
            error = str(failure)
        if error is None and options.yield_column is not None and options.min_yield is not None:
            by_key = {name_key(name): value for name, value in columns.items()}
            error = yield_error(by_key.get(name_key(options.yield_column), ""), options.min_yield)
        yield Record(number, smiles, smiles, columns, error)


def _blocks(lines: Iterable[Line]) -> Iterator[tuple[int, list[str]]]:
    """Cut at each record: an RDF's $RFMT or $MFMT line, or a $RXN that has none before it."""
    block: list[str] = []
    start, announced = 0, False
    for number, text in lines:
        opens = text.startswith(("$RFMT", "$MFMT"))
        if opens or (text.startswith("$RXN") and not announced):
            if start:
                yield start, block
            start, block = number, []
        announced = opens
        if not opens:
            block.append(text)
    if start:
        yield start, block


def _fields(lines: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for entry in "\n".join(["", *lines]).split("\n$DTYPE")[1:]:
        name, _, value = entry.partition("\n$DATUM")
        fields[unused_name(name.strip(), fields)] = value.strip()
    return fields


def _reaction_smiles(block: list[str]) -> str:
    """Each molecule is read as a molfile. RDKit's RXN reader would make queries of them."""
    if len(block) < 5 or not block[0].startswith("$RXN"):
        raise RecordError("the record holds no $RXN block")
    text = "\n".join(block) + "\n"
    if "V3000" in block[0]:
        counts = block[4].split()[3:]
        molfiles = [f"{_V3000_HEADER}{table}\nM  END\n" for table in _CTAB.findall(text)]
    else:
        counts = [block[4][i : i + 3].strip() for i in (0, 3, 6)]
        molfiles = re.split(r"^\$MOL.*\n", text, flags=re.MULTILINE)[1:]
    sizes = [int(count) for count in counts if count.isdecimal()]
    if len(sizes) < 2 or sum(sizes) != len(molfiles):
        raise RecordError(f"the $RXN block has {len(molfiles)} molecules, unlike its counts line")
    molecules = [_molecule_smiles(molfile, i) for i, molfile in enumerate(molfiles, 1)]
    reactants, products = sizes[0], sizes[0] + sizes[1]
    sides = molecules[:reactants], molecules[products:], molecules[reactants:products]
    return ">".join(".".join(filter(None, side)) for side in sides)


def _molecule_smiles(molfile: str, position: int) -> str:
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(molfile)
    if mol is None:
        raise RecordError(f"molecule {position} of the $RXN block is not a valid structure")
    return str(Chem.MolToSmiles(mol))
