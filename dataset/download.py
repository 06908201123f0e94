"""Fetches USPTO-MIT, as published with rexgen_direct."""

import hashlib
import http.client
import io
import shutil
import tarfile
import urllib.request
from pathlib import Path

from tqdm import tqdm

from stepchem.errors import StepchemError
from stepchem.files import write_atomically

SOURCE = (
    "https://raw.githubusercontent.com/connorcoley/rexgen_direct/"
    "5905475ae279a49fb318d7cf8d33a93b9a0c4e49/rexgen_direct/data"
)
# Each file is published as NAME.tar.gz. These are the ids of those archives in that commit.
BLOB_IDS = {
    "train.txt.proc": "e167dc1e69e9ddbc5485d5765b13e19086a6126a",
    "valid.txt.proc": "4aec0c40606db6ee1ccf2d19c90e9600737f6e30",
    "test.txt.proc": "b5e531ff8412583ced6e0d35660da5eb04d0fd0a",
}
# GitHub holds no larger file, so a longer answer is not the archive.
MAX_BYTES = 100 * 2**20
TIMEOUT_SECONDS = 60


def download(target: Path, source: str) -> None:
    """Write the file of USPTO-MIT that `target` is named for, whole and checked or not at all."""
    url = f"{source.rstrip('/')}/{target.name}.tar.gz"
    # Entered first, so that a folder we cannot write to is found before the wait.
    with write_atomically(target) as temporary:
        archive = _fetch(url)
        if blob_id(archive) != BLOB_IDS[target.name]:
            raise StepchemError(
                f"{url} is incomplete or not the published archive: its checksum is wrong. "
                "Try again, or name another copy with --source"
            )
        _unpack(archive, temporary)


def blob_id(content: bytes) -> str:
    """The id that git gives a file."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _fetch(url: str) -> bytes:
    content = bytearray()
    try:
        with (
            urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response,
            tqdm(
                desc=url.rpartition("/")[2],
                total=getattr(response, "length", None),
                unit="B",
                unit_scale=True,
                leave=False,
                disable=None,
            ) as progress,
        ):
            while len(content) <= MAX_BYTES and (block := response.read(2**16)):
                content += block
                progress.update(len(block))
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise StepchemError(
            f"cannot fetch {url}: {error}. Check the connection, or name a copy with --source"
        ) from error
    return bytes(content)


def _unpack(archive: bytes, path: Path) -> None:
    """Copy out the data file. No name, link or permission in the archive reaches the disk."""
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar, path.open("wb") as output:
        data = tar.extractfile(max(tar, key=lambda member: member.size))
        assert data is not None, "only a plain file has a size"
        shutil.copyfileobj(data, output)
