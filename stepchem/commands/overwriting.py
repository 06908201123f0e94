"""The check that keeps a command from writing over what it reads."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from stepchem.errors import StepchemError


def refuse_overwriting(output: Path, inputs: Iterable[str | None]) -> None:
    """Sees through links, other spellings of a path, and a file on standard input ('-')."""
    for path in filter(None, inputs):
        with suppress(OSError):  # one of the two does not exist
            source = os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
            if os.path.samestat(source, output.stat()):
                raise StepchemError(f"{output} is also an input; choose another --output")
