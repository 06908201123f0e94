"""The ways in which ranks average their gradients, as ChainerMN communicators.

Importing this module starts MPI.
"""

import ctypes
import warnings
from collections.abc import Sequence
from typing import Any

import chainer
import chainermn
import numpy
from chainermn.communicators.mpi_communicator_base import MpiCommunicatorBase
from chainermn.communicators.naive_communicator import NaiveCommunicator
from mpi4py import MPI

from stepchem.errors import StepchemError
from stepchem.models.flat_buffer import FlatBuffer


def create_communicator(name: str, gpu: bool = False, float16: bool = False) -> Any:
    """A communicator over all ranks. With `gpu`, this rank's GPU must be the current device."""
    if name == "pure_nccl":
        _require_nccl()
        _require_a_gpu_each()
        return chainermn.create_communicator(
            name, allreduce_grad_dtype=numpy.float16 if float16 else None
        )
    if gpu and name in ("naive", "flat") and not mpi_is_cuda_aware():
        raise StepchemError(
            f"--communicator {name} hands GPU memory to MPI, and this MPI is not CUDA-aware: "
            "use pure_nccl, non_cuda_aware or parameter_server"
        )
    if name == "naive":
        return Naive(MPI.COMM_WORLD)
    return Flat(MPI.COMM_WORLD, through_host=gpu and name != "flat")


class Flat(MpiCommunicatorBase):
    """One exchange per network, through a buffer that is kept between steps.

    ChainerMN's own `flat` runs on GPUs only, and its `non_cuda_aware` needs NCCL. With
    `through_host`, MPI never sees GPU memory.
    """

    def __init__(self, mpi_comm: MPI.Intracomm, through_host: bool = False) -> None:
        super().__init__(mpi_comm)
        self._through_host = through_host
        self._buffers: dict[chainer.Link, FlatBuffer] = {}

    def multi_node_mean_grad(self, model: chainer.Link, zero_fill: bool = False) -> None:
        """Leave the mean gradient on every rank."""
        if self.size > 1:
            buffer = self._pack_gradients(model)
            with buffer.exposed(self._through_host) as memory:
                self.mpi_comm.Allreduce(MPI.IN_PLACE, memory)
            _adopt_gradients(model, buffer)

    def mean_grad_to_root(self, model: chainer.Link) -> None:
        """Leave the mean gradient on rank 0 alone."""
        if self.size > 1:
            buffer = self._pack_gradients(model)
            with buffer.exposed(self._through_host) as memory:
                if self.rank == 0:
                    self.mpi_comm.Reduce(MPI.IN_PLACE, memory)
                else:
                    self.mpi_comm.Reduce(memory, None)
            if self.rank == 0:
                _adopt_gradients(model, buffer)

    def bcast_data(self, model: chainer.Link) -> None:
        """Give every rank the weights of rank 0."""
        if self.size > 1:
            weights = [param.array for param in _parameters(model)]
            buffer = self._buffer(model)
            if self.rank == 0:
                buffer.gather(weights)
            with buffer.exposed(self._through_host) as memory:
                self.mpi_comm.Bcast(memory)
            if self.rank != 0:
                buffer.scatter(weights)

    def _pack_gradients(self, model: chainer.Link) -> FlatBuffer:
        buffer = self._buffer(model)
        # Dividing while packing saves a pass over the sum.
        buffer.gather([param.grad for param in _parameters(model)], scale=1 / self.size)
        return buffer

    def _buffer(self, model: chainer.Link) -> FlatBuffer:
        if model not in self._buffers:
            self._buffers[model] = FlatBuffer([param.array for param in _parameters(model)])
        return self._buffers[model]


class Naive(NaiveCommunicator):
    """ChainerMN's one exchange per parameter, with two of its preconditions seen to.

    It would silently reduce a copy of a non-contiguous gradient, and would hand MPI memory that
    the GPU is still writing.
    """

    def multi_node_mean_grad(self, model: chainer.Link, zero_fill: bool = False) -> None:
        for param in model.params():
            if param.grad is None:
                param.grad = param.xp.zeros_like(param.array)
            elif not param.grad.flags.c_contiguous:
                param.grad = param.grad.copy()
        _synchronize(model)
        super().multi_node_mean_grad(model, zero_fill)

    def bcast_data(self, model: chainer.Link) -> None:
        _synchronize(model)
        super().bcast_data(model)


def mpi_is_cuda_aware() -> bool:
    """Ask the library through the extension that MPICH and Open MPI share."""
    query = getattr(ctypes.CDLL(MPI.__file__), "MPIX_Query_cuda_support", None)
    return query is not None and query() == 1


def _parameters(model: chainer.Link) -> Sequence[chainer.Parameter]:
    return [param for _, param in sorted(model.namedparams())]


def _adopt_gradients(model: chainer.Link, buffer: FlatBuffer) -> None:
    """Make the buffer's parts the gradients, which spares copying them back."""
    for param, part in zip(_parameters(model), buffer.parts, strict=True):
        param.grad = part.astype(param.dtype, copy=False)


def _synchronize(model: chainer.Link) -> None:
    if model.xp is not numpy:
        model.xp.cuda.get_current_stream().synchronize()


def _require_nccl() -> None:
    with warnings.catch_warnings():
        # CuPy warns at length about the same thing.
        warnings.simplefilter("ignore")
        from chainermn import nccl
    if not nccl._available:
        cuda = chainer.backends.cuda.cupy.cuda.runtime.runtimeGetVersion() // 1000
        raise StepchemError(
            f"NCCL is not installed: run `pip install nvidia-nccl-cu{cuda}`, "
            "or use --communicator non_cuda_aware"
        )


def _require_a_gpu_each() -> None:
    # Counting visible GPUs cannot tell: under Slurm every rank sees one, and calls it number 0.
    bus = chainer.backends.cuda.cupy.cuda.Device().pci_bus_id
    places = MPI.COMM_WORLD.allgather((MPI.Get_processor_name(), bus))
    for host, gpu in places:
        if (ranks := places.count((host, gpu))) > 1:
            raise StepchemError(
                f"{ranks} ranks share one GPU on {host}, which NCCL does not allow: "
                "start one rank per GPU, or use --communicator non_cuda_aware"
            )
