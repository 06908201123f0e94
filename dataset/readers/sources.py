"""Open a file or standard input, through gzip and tar, and turn its bytes into lines."""

import gzip
import io
import shutil
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import IO, Any

from stepchem.errors import StepchemError

Line = tuple[int, str]  # its number from 1, and its text without the line ending


def display_name(path: str) -> str:
    """What messages call the input."""
    return "standard input" if path == "-" else path


@contextmanager
def open_source(path: str) -> Iterator[io.BufferedReader]:
    """Open `path` ('-' is standard input) and unwrap it, going by its content, not its name."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            stream = _peekable(sys.stdin.buffer) if path == "-" else None
            if stream is None:
                stream = stack.enter_context(open(path, "rb"))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = _peekable(stack.enter_context(gzip.GzipFile(fileobj=stream)))
            if stream.peek(262)[257:262] == b"ustar":
                copy = stack.enter_context(seekable_copy(stream))
                archive = stack.enter_context(tarfile.open(fileobj=copy, mode="r:"))
                stream = _peekable(archive.extractfile(_only_file(archive, name)))
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError) as error:
        raise StepchemError(f"{name} is damaged or cut short ({error})") from error
    except OSError as error:
        raise StepchemError(f"cannot read {name}: {error.strerror or error}") from error


@contextmanager
def seekable_copy(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Archives are read out of order, which a pipe does not allow."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def numbered_lines(stream: IO[bytes], name: str) -> Iterator[Line]:
    """Yield the lines of a UTF-8 stream."""
    number = 0
    try:
        for number, text in enumerate(io.TextIOWrapper(stream, encoding="utf-8-sig"), 1):
            yield number, text.removesuffix("\n")
    except UnicodeDecodeError as error:
        line = number + 1 + error.object.count(b"\n", 0, error.start)
        raise StepchemError(
            f"{name}:{line}: not UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8' or .xlsx)"
        ) from error


def _peekable(stream: Any) -> io.BufferedReader:
    return stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)


def _only_file(archive: tarfile.TarFile, name: str) -> tarfile.TarInfo:
    # macOS adds a hidden '._' twin for each file that it packs.
    files = [m for m in archive if m.isfile() and not PurePath(m.name).name.startswith(".")]
    if len(files) != 1:
        listed = ", ".join(member.name for member in files[:10]) or "none"
        raise StepchemError(f"{name} must hold exactly one file (it has: {listed}); unpack it")
    return files[0]
