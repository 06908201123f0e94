"""What started this process, and starting ranks for `--ranks`. Nothing here starts MPI."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from stepchem.errors import StepchemError

# Set for the ranks that we start, so that they never start more, whichever mpiexec it was.
_OWN_SIZE = "STEPCHEM_RANKS"

# (name, variable for the size, variable for the rank). Slurm is late, since an mpiexec inside an
# allocation starts its own helpers with srun.
_LAUNCHERS = (
    ("Open MPI's mpiexec", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("MPICH's mpiexec or another PMI launcher", "PMI_SIZE", "PMI_RANK"),
    ("Slurm's srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
    ("mpiexec", _OWN_SIZE, "PMIX_RANK"),
)
_PROGRAMS = ("mpiexec", "mpirun", "orterun", "prterun")


@dataclass(frozen=True)
class Launcher:
    """What the environment says about the job, which the MPI library may not agree with."""

    name: str | None = None
    size: int = 1
    rank: int = 0


def current_launcher() -> Launcher:
    for name, size, rank in _LAUNCHERS:
        if os.environ.get(size, "").isdigit():
            return Launcher(name, int(os.environ[size]), int(os.environ.get(rank, "0")))
    return Launcher()


def find_mpiexec() -> str | None:
    """The mpiexec installed beside this Python, which matches its MPI, or else PATH's."""
    return shutil.which("mpiexec", path=sysconfig.get_path("scripts")) or shutil.which("mpiexec")


def become_mpiexec(ranks: int, script: str, argv: Sequence[str]) -> NoReturn:
    """Replace this process with an mpiexec that runs `script` on `ranks` ranks of this host."""
    mpiexec = find_mpiexec()
    if mpiexec is None:
        raise StepchemError("--ranks needs mpiexec, and there is none: run `pip install mpich`")
    # Inside a batch allocation, MPICH's mpiexec would otherwise spread the ranks over its hosts.
    local = {"HYDRA_LAUNCHER": "fork", "HYDRA_RMK": "user", _OWN_SIZE: str(ranks)}
    command = [mpiexec, "-n", str(ranks), sys.executable, script, *argv]
    os.execve(mpiexec, command, os.environ | local)


def terminal_width() -> int | None:
    """Columns of the terminal that standard output ends up on; None if it is no terminal.

    A rank writes to its launcher, so it is the launcher's output that counts.
    """
    try:
        process = _launcher_process()
        if process is None:
            return os.get_terminal_size(sys.stdout.fileno()).columns or 80
        output = process / "fd" / "1"
        if not output.is_char_device():
            return None
        terminal = os.open(output, os.O_WRONLY | os.O_NOCTTY)
        try:
            return os.get_terminal_size(terminal).columns or 80
        finally:
            os.close(terminal)
    except OSError:
        return None


def _launcher_process() -> Path | None:
    """The folder in /proc of the mpiexec among this process's ancestors."""
    pid = os.getppid() if current_launcher().name else 0
    while pid > 0:
        process = Path("/proc", str(pid))
        name, _, rest = (process / "stat").read_text().partition("(")[2].rpartition(")")
        if name.startswith(_PROGRAMS):
            return process
        pid = int(rest.split()[1])
    return None
