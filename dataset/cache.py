"""A file's reactions, featurised once into memory-mapped arrays that a host's ranks share."""

import contextlib
import dataclasses
import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy
import rdkit
from filelock import FileLock
from numpy.typing import NDArray

from stepchem.dataset.features import featurise_reactions
from stepchem.dataset.reaction import Reaction, parse_reaction, without_stereo
from stepchem.dataset.readers import ReadOptions, Record, read_records
from stepchem.dataset.tables import Table
from stepchem.errors import RecordError, StepchemError
from stepchem.parallel import chunked, ordered_map

Arrays = dict[str, NDArray]
Problem = tuple[int, str]

_FACTS = numpy.dtype([("line", "i8"), ("touched", "i2"), ("product", "u8"), ("length", "i4")])


@dataclass(frozen=True)
class Store:
    """The usable reactions of one file."""

    name: str
    digest: str
    """Of the file's content and how it was read."""
    table: Table
    facts: NDArray[numpy.void]
    """Per reaction: its `line`, atoms `touched`, a hash of its `product`, its text's `length`."""
    text: NDArray[numpy.uint8]
    """'mixture>>product' in canonical SMILES, end to end."""
    problems: list[Problem]
    """The line and the reason for each record that was left out."""

    @classmethod
    def of(cls, name: str, digest: str, arrays: Arrays, problems: list[Problem]) -> "Store":
        table = Table(*(arrays[field.name] for field in dataclasses.fields(Table)))
        return cls(name, digest, table, arrays["facts"], arrays["text"], problems)

    @classmethod
    def in_memory(cls, name: str, reactions: list[str]) -> "Store":
        records = [Record(line, text, text) for line, text in enumerate(reactions, 1)]
        return cls.of(name, _hash(*reactions), *_featurise_records(records))


def cache_folder() -> Path:
    if chosen := os.environ.get("STEPCHEM_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stepchem"


def load_store(
    path: str, options: ReadOptions, say: Callable[[str], None], first: int | None = None
) -> Store:
    """Open the cache of `path`, or of its `first` records.

    The first process to ask builds it, and the others wait.
    """
    sources = [path, *filter(None, [options.product_file])]
    reading = dataclasses.replace(options, product_file=None)
    digest = _hash(repr((reading, first)), *map(_hash_file, sources))
    folder = cache_folder() / _hash(digest, *Path(path).suffixes[-2:], _featuriser_version())
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            # A cache that is absent or was damaged is simply built again.
            with contextlib.suppress(FileNotFoundError, ValueError):
                return Store.of(path, digest, *_open(folder))
            say(f"featurising {path} into {folder.parent}")
            _build(path, itertools.islice(read_records(path, options), first), folder)
            return Store.of(path, digest, *_open(folder))
    except OSError as error:
        raise StepchemError(
            f"cannot keep a cache in {folder.parent}: {error.strerror}; "
            "set STEPCHEM_CACHE to another folder"
        ) from error


def _build(path: str, records: Iterator[Record], folder: Path) -> None:
    partial = folder.with_suffix(".partial")
    for stale in (partial, folder):
        shutil.rmtree(stale, ignore_errors=True)
    partial.mkdir()
    try:
        shapes, problems = _write_arrays(records, partial)
        if not shapes:
            raise StepchemError(_explain_empty(path, problems))
        (partial / "index.json").write_text(json.dumps({"arrays": shapes, "problems": problems}))
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _write_arrays(records: Iterator[Record], folder: Path) -> tuple[dict[str, list], list[Problem]]:
    """Append chunk after chunk to one file per array. Give each array's type and shape."""
    shapes: dict[str, list] = {}
    problems: list[Problem] = []
    for arrays, rejected in ordered_map(_featurise_records, chunked(records, 200)):
        problems += rejected
        for name, array in arrays.items():
            with (folder / name).open("ab") as file:
                file.write(array.tobytes())
            shapes.setdefault(name, [array.dtype.str, 0, *array.shape[1:]])[1] += len(array)
    for name in shapes:
        with (folder / name).open("rb") as file:
            os.fsync(file.fileno())
    return shapes, problems


def _open(folder: Path) -> tuple[Arrays, list[Problem]]:
    index = json.loads((folder / "index.json").read_text())
    arrays = {}
    for name, (code, *shape) in index["arrays"].items():
        dtype = _FACTS if name == "facts" else numpy.dtype(code)
        if shape[0]:
            arrays[name] = numpy.asarray(numpy.memmap(folder / name, dtype, "r", 0, tuple(shape)))
        else:
            arrays[name] = numpy.zeros(shape, dtype)  # An empty file cannot be mapped.
    return arrays, [(line, reason) for line, reason in index["problems"]]


def _featurise_records(records: list[Record]) -> tuple[Arrays, list[Problem]]:
    reactions: list[Reaction] = []
    facts, texts, problems = [], [], []
    for record in records:
        try:
            if record.error:
                raise RecordError(record.error)
            reaction = parse_reaction(record.smiles)
        except RecordError as error:
            problems.append((record.line, str(error)))
            continue
        reactions.append(reaction)
        texts.append(f"{reaction.mixture.smiles}>>{reaction.product}".encode())
        touched = len({atom for edit in reaction.edits for atom in edit[:2]})
        product = int(_hash(without_stereo(reaction.product))[:16], 16)
        facts.append((record.line, touched, product, len(texts[-1])))
    if not reactions:
        return {}, problems
    return featurise_reactions(reactions).arrays() | {
        "facts": numpy.array(facts, _FACTS),
        "text": numpy.frombuffer(b"".join(texts), numpy.uint8),
    }, problems


def _explain_empty(path: str, problems: list[Problem]) -> str:
    if not problems:
        return f"{path}: no reactions"
    line, reason = problems[0]
    fix = "; `stepchem prepare --map` adds them" if reason == "no atom maps" else ""
    return f"{path}: none of its {len(problems)} records is usable; line {line}: {reason}{fix}"


def _featuriser_version() -> str:
    """Derived from the code itself, so that no one can forget to raise it."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return _hash(rdkit.__version__, *(_hash_file(str(source)) for source in sources))


def _hash_file(path: str) -> str:
    if path == "-" or Path(path).is_fifo():
        raise StepchemError(
            "every rank reads the data, and so does a resumed run, so it cannot come from a pipe: "
            "save it first, as with `stepchem prepare --input - --output data.proc`"
        )
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise StepchemError(f"cannot read {path}: {error.strerror}") from error


def _hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
