"""What `benchmark` and `gpu_check` share: running stepchem's commands, and printing a table."""

import contextlib
import itertools
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(CHECKOUT))


Row = tuple[str, str]


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    gigaflops: float

    def reactions(self, count: int) -> list[str]:
        """The first `count` of the data, which is repeated if it has fewer."""
        from stepchem.dataset.readers import read_records

        usable = (record.smiles for record in read_records(str(self.data)) if not record.error)
        return list(itertools.islice(itertools.cycle(usable), count))

    def file(self, count: int) -> Path:
        path = self.scratch / f"{count}.txt"
        return path if path.exists() else write_lines(path, self.reactions(count))

    def rate(self, per_second: float) -> str:
        return f"{per_second:,.0f} reactions/s ({per_second / self.gigaflops:.2f} G)"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest of `repeats` runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def watch(process: subprocess.Popen, limit: float = 3600) -> tuple[float, float]:
    """Wait for `process`, at most `limit` seconds. Give the seconds, and the most MB of private
    memory that it or any one descendant had."""
    started, peak = time.perf_counter(), 0
    while process.poll() is None and time.perf_counter() - started < limit:
        family = [process.pid]
        for pid in family:
            with contextlib.suppress(OSError, IndexError):
                family += map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
                status = Path(f"/proc/{pid}/status").read_text()
                peak = max(peak, int(status.split("RssAnon:")[1].split()[0]))
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{process.args} failed")
    return time.perf_counter() - started, peak / 1024


def start(*arguments: object, **streams: Any) -> subprocess.Popen:
    """Start a command of this checkout, silently unless `streams` say otherwise."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command(*arguments), cwd=CHECKOUT, text=True, **quiet | streams)


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "stepchem", *map(str, arguments)]


def stepchem(*arguments: object) -> str:
    """Run a command of this checkout and give its output. If it fails, raise with its message."""
    result = subprocess.run(command(*arguments), cwd=CHECKOUT, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr.strip())
    return result.stdout


def train(out: Path, *flags: object) -> list[dict[str, Any]]:
    """Train, and give the run's log."""
    stepchem("train", "--out", out, *flags)
    return json.loads((out / "log").read_text())


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
