"""Streaming work through all the cores that this process may use."""

import itertools
import math
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from stepchem.errors import StepchemError

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker_function: Callable[[Any], Any]


def available_cores() -> int:
    """The cores that this process is allowed, by its affinity and its container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):
        return cores


def chunked(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(itertools.islice(iterator, size)):
        yield chunk


def ordered_map(
    function: Callable[[Item], Result], chunks: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """Like `map`, on `workers` processes, reading only a few chunks ahead.

    The workers are forked, so `function` may be a closure and shares the parent's memory.
    """
    workers = workers or available_cores()
    remaining = iter(chunks)
    first = list(itertools.islice(remaining, workers))
    everything = itertools.chain(first, remaining)
    if len(first) < 2:
        yield from map(function, everything)
        return
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(len(first), context, _start_worker, (function,))
    pending: deque[Future[Result]] = deque()
    try:
        for chunk in everything:
            pending.append(pool.submit(_work, chunk))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        pool.shutdown()
    except BrokenExecutor as error:
        raise StepchemError("a worker process was killed, perhaps for lack of memory") from error
    finally:
        # A second Ctrl-C during a wait here would leave the pool half closed, and exit would hang.
        pool.shutdown(wait=False, cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = function
    threadpool_limits(1)
    # Ctrl-C reaches the whole process group, and is the parent's to report.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    os._exit(1)


def _work(chunk: Any) -> Any:
    return _worker_function(chunk)
