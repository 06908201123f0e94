"""Writing a file so that a crash leaves either the old one or the whole new one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from stepchem.errors import StepchemError


@contextlib.contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path to write to, which replaces `path` if the block succeeds."""
    path = Path(path)
    temporary = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield temporary
        with temporary.open("rb") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StepchemError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
