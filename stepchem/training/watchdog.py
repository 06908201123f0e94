"""Ending a job in which one rank has frozen, and the others would wait for ever."""

import contextlib
import sys
import threading
from collections.abc import Iterator

from stepchem.training.job import GRACE_SECONDS, Job

_TICK_SECONDS = 0.5
# While one rank of a host reads the data into its cache, the others rightly wait.
PATIENCE = 20


class Watchdog:
    """Aborts the job when the main thread stays inside one call for `timeout` seconds.

    That is how waiting for a frozen rank looks, whether in MPI, in NCCL or on a GPU. Slow work
    such as a long validation keeps making new calls, so it need not report in.
    """

    def __init__(self, job: Job, timeout: float) -> None:
        self._job = job
        self._timeout = timeout
        self._done = threading.Event()

    def __enter__(self) -> "Watchdog":
        if self._job.world.size > 1:
            watched = threading.get_ident()
            threading.Thread(target=self._watch, args=(watched,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    @contextlib.contextmanager
    def patient(self) -> Iterator[None]:
        usual = self._timeout
        self._timeout = usual * PATIENCE
        try:
            yield
        finally:
            self._timeout = usual

    def _watch(self, thread: int) -> None:
        rank = self._job.world.rank
        # Higher ranks wait longer, so that one speaks for all.
        turn = min(rank, 2) * GRACE_SECONDS
        last, waited = None, 0.0
        while not self._done.wait(_TICK_SECONDS):
            frame = sys._current_frames()[thread]
            # Holding the frame keeps a later call from being mistaken for this one.
            place = (frame, frame.f_lasti)
            # Ticks, not the clock: a job that the scheduler suspended as a whole is not frozen.
            waited = waited + _TICK_SECONDS if place == last else 0.0
            last = place
            if waited >= self._timeout + turn:
                print(
                    f"error: rank {rank} has waited {self._timeout:g} s, so a rank is frozen or "
                    "cut off. Continue with --resume; if the wait was legitimate, raise --timeout",
                    file=sys.stderr,
                    flush=True,
                )
                self._job.abort(1)
