"""Turning SIGTERM and Ctrl-C into an orderly stop."""

import contextlib
import signal
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def stop_on_signals(updater: Any) -> Iterator[list[int]]:
    """Within the block a signal asks the updater to stop. Gives the signals received.

    A repeated signal does no more than the first, because a scheduler may signal the ranks and
    also their launcher, which passes it on.
    """
    received: list[int] = []

    def request_stop(number: int, _frame: object) -> None:
        received.append(number)
        updater.stop_requested = True

    previous = {n: signal.signal(n, request_stop) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        # Once stopping, a late copy of the signal must not cut the way out short.
        if not updater.stopping:
            for number, handler in previous.items():
                signal.signal(number, handler)
