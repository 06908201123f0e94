"""The ranks as one job: starting MPI, and ending them all with one message when any fails."""

import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import mpi4py

from stepchem.errors import StepchemError
from stepchem.training.launcher import Launcher, current_launcher, find_mpiexec

# How long a rank that failed waits to hear whether the others did too.
GRACE_SECONDS = 2.0

Answer = TypeVar("Answer")


class Job:
    """This process's place among the ranks. Before `start`, only the launcher's word is known."""

    def __init__(self) -> None:
        self.launcher = current_launcher()
        self.world: Any = None

    def start(self) -> None:
        """Start MPI. Afterwards `world` holds all ranks, and `host` those on this machine."""
        MPI = _start_mpi(self.launcher)
        self.world = MPI.COMM_WORLD
        # Failures are announced apart from the training's own messages.
        self._failures = self.world.Dup()
        # By name, as ChainerMN groups them.
        hosts = self.world.allgather(MPI.Get_processor_name())
        self.host = self.world.Split(hosts.index(hosts[self.world.rank]))

    @property
    def leads(self) -> bool:
        """Whether this is rank 0, which alone prints and touches the run's folder."""
        return bool(self.world.rank == 0)

    def say(self, text: str) -> None:
        if self.leads:
            print(text, flush=True)

    def ask_leader(self, question: Callable[[], Answer]) -> Answer:
        """Call `question` on rank 0. Every rank gets its answer, or its StepchemError."""
        outcome: Any = None
        if self.leads:
            try:
                outcome = question()
            except StepchemError as error:
                outcome = error
        if self.world.size > 1:
            outcome = self.world.bcast(outcome)
        if isinstance(outcome, StepchemError):
            raise outcome
        return outcome

    def fail(self, error: BaseException) -> int:
        """Report `error` once for the whole job, leave no rank waiting, and give an exit status."""
        if self.world is None:
            if self.launcher.rank == 0:
                _report(error, "")
            else:
                # Some launchers would kill rank 0 before it has spoken.
                time.sleep(GRACE_SECONDS)
            return _status(error)

        failed = self._failed_ranks()
        everyone = len(failed) == self.world.size
        if self.world.rank == min(failed):
            _report(error, "" if everyone or self.leads else f"rank {self.world.rank}: ")
        elif not everyone:
            time.sleep(GRACE_SECONDS)
        if not everyone:
            self.abort(_status(error))
        return _status(error)

    def abort(self, status: int) -> NoReturn:
        """End every rank now, wherever it is."""
        # The launcher drops output that it has not read by the time of the abort.
        time.sleep(0.3)
        self.world.Abort(status)
        os._exit(status)

    def _failed_ranks(self) -> set[int]:
        """Tell the others that this rank failed, and listen for a moment for which of them did."""
        rank, size = self.world.rank, self.world.size
        sent = [self._failures.isend(rank, other) for other in range(size) if other != rank]
        failed = {rank}
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline:
            sent = [request for request in sent if not request.Test()]
            if self._failures.iprobe():
                failed.add(self._failures.recv())
            elif len(failed) == size and not sent:
                break
            else:
                time.sleep(0.005)
        return failed


def _start_mpi(launcher: Launcher) -> Any:
    """The `mpi4py.MPI` module, started, and known to agree with the launcher."""
    # The check below says the same, once and with the fix.
    warnings.filterwarnings("ignore", "suspicious MPI execution environment")
    mpi4py.rc(initialize=False, finalize=True)
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise StepchemError(
            "no MPI library could be loaded: run `pip install mpich`, or load your site's MPI"
        ) from error
    # The wheel does not even start under a launcher that speaks PMIx, so ask beforehand.
    wheel = "pypi.org/p/mpich" in MPI.Get_library_version()
    hopeless = wheel and "PMIX_RANK" in os.environ and "PMI_RANK" not in os.environ
    if not hopeless and not MPI.Is_initialized():
        MPI.Init_thread()
    if hopeless or MPI.COMM_WORLD.size < launcher.size:
        fix = (
            f"Launch with {find_mpiexec()} or `srun --mpi=pmi2`, or run `pip uninstall mpich` "
            "to use the launcher's own MPI"
            if wheel
            else "Launch with that library's own mpiexec, or set MPI4PY_LIBMPI to the launcher's"
        )
        raise StepchemError(
            f"{launcher.name or 'a PMIx launcher'} started {launcher.size} process(es), but the "
            f"MPI library, {MPI.get_vendor()[0]}, does not match it: each would be alone. {fix}"
        )
    return MPI


def _report(error: BaseException, where: str) -> None:
    if isinstance(error, KeyboardInterrupt):
        text = "interrupted"
    elif isinstance(error, StepchemError | OSError):
        text = f"error: {where}{error}"
    else:
        text = f"error: {where}unexpected failure\n{''.join(traceback.format_exception(error))}"
    print(text.rstrip(), file=sys.stderr, flush=True)


def _status(error: BaseException) -> int:
    return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1
