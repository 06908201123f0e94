"""The choices made for GPUs, as far as they show without one. Each needs MPI, hence a process."""

import subprocess
import sys

import pytest
from training_runs import PATIENCE, TRAIN

from stepchem.training.launcher import find_mpiexec

PROGRAM = """
import types
import stepchem.models
import chainer, numpy
from chainermn import nccl
from mpi4py import MPI
from stepchem.errors import StepchemError
from stepchem.models import communicators

def say(*words):
    if MPI.COMM_WORLD.rank == 0:
        print(*words)

def attempt(label, name):
    try:
        say(label, "ok", communicators.create_communicator(name, gpu=True)._through_host)
    except StepchemError as error:
        say(label, error)

for name in ("naive", "flat"):
    link = chainer.links.Linear(3, 2)
    link.W.grad = numpy.full((3, 2), MPI.COMM_WORLD.rank, "f").T
    link.b.grad = None
    communicators.create_communicator(name).multi_node_mean_grad(link, True)
    say(f"mean_{name}", link.W.grad.sum(), link.b.grad.sum())

for name in ("naive", "flat", "non_cuda_aware", "parameter_server"):
    attempt(name, name)

space = types.SimpleNamespace
chainer.backends.cuda.cupy = space(
    cuda=space(runtime=space(runtimeGetVersion=lambda: 13010), Device=lambda: space(pci_bus_id="0"))
)
nccl._available = False
attempt("no_nccl", "pure_nccl")
nccl._available = True
attempt("shared", "pure_nccl")
"""


@pytest.fixture(scope="module")
def told():
    command = [find_mpiexec(), "-n", "2", sys.executable, "-c", PROGRAM]
    output = subprocess.check_output(command, cwd=TRAIN.parent, text=True, timeout=PATIENCE)
    return dict(line.split(" ", 1) for line in output.splitlines())


@pytest.mark.parametrize("name", ["naive", "flat"])
def test_non_contiguous_and_missing_gradients_are_averaged_rightly(told, name):
    assert told[f"mean_{name}"] == "3.0 0.0"


@pytest.mark.parametrize("name", ["naive", "flat"])
def test_gpu_memory_is_never_handed_to_an_mpi_that_cannot_read_it(told, name):
    assert "not CUDA-aware: use pure_nccl" in told[name]


@pytest.mark.parametrize("name", ["non_cuda_aware", "parameter_server"])
def test_the_others_go_through_the_host(told, name):
    assert told[name] == "ok True"


def test_missing_nccl_is_named_with_its_fix(told):
    assert "pip install nvidia-nccl-cu13" in told["no_nccl"]


def test_two_nccl_ranks_on_one_gpu_are_refused(told):
    assert "2 ranks share one GPU" in told["shared"]
