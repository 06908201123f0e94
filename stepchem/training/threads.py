"""Dividing a host's cores among its ranks, so that their BLAS threads do not compete."""

import os
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from threadpoolctl import ThreadpoolController

from stepchem.parallel import available_cores


def share_cores(host: Any, threads: int | None) -> int:
    """Limit this rank's BLAS to `threads`, or else to its share of the host. Gives the limit."""
    blas = ThreadpoolController().select(user_api="blas")
    allowed = _allowed_cores()
    everyone = host.allgather(allowed)
    if threads is None:
        # The pools start out at OMP_NUM_THREADS or the like, where the user has set that.
        started_with = [pool["num_threads"] for pool in blas.info()]
        threads = min([fair_share(allowed, everyone, available_cores()), *started_with])
    blas.limit(limits=threads)
    return threads


def fair_share(allowed: set[int], everyone: Sequence[set[int]], available: int) -> int:
    """Threads for a rank bound to `allowed`, among ranks bound to `everyone` (itself included).

    Each core is split among the ranks that may use it. Fewer cores `available` than allowed
    means a quota, which all the ranks draw on.
    """
    share = int(sum(Fraction(1, sum(core in other for other in everyone)) for core in allowed))
    if available < len(allowed):
        share = min(share, available // len(everyone))
    return max(1, share)


def _allowed_cores() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))
