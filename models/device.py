"""Getting a process ready to compute, on its CPU or on one GPU."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterator
from typing import Any

from stepchem.errors import StepchemError
from stepchem.models import compat

_INSTALL = 'run `pip install ".[cuda13]"` in the checkout, or ".[cuda12]" for an older driver'


def tune_allocator() -> None:
    """Have glibc keep freed arrays for the next step, rather than fault their pages in again."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold = -1, -3
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 32 << 20)


def use_gpu(local_rank: int = 0) -> Any:
    """Take the GPU of this rank on its host, or the only one that it sees. Never the CPU."""
    import chainer
    from chainer.backends import cuda

    if not cuda.available:
        raise StepchemError(f"--gpu needs CuPy, which is missing or does not import: {_INSTALL}")
    try:
        count = cuda.cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        raise StepchemError(
            f"--gpu found no usable GPU ({error}): check nvidia-smi and CUDA_VISIBLE_DEVICES, "
            "or leave out --gpu"
        ) from error
    device = chainer.get_device(f"@cupy:{local_rank % count}")
    device.use()
    compat.prepare_kernels()
    # CUB compiles a reduction again for each new size, which stalls a step for seconds.
    cuda.cupy._core.set_reduction_accelerators([])
    cuda.cupy._core.set_routine_accelerators([])
    _allow_tf32(os.environ.get("CUPY_TF32") != "0")
    return device


def _allow_tf32(allowed: bool) -> None:
    """Let float32 matrix products run on the tensor cores, with 10 bits of mantissa."""
    from cupy._core import _routines_linalg as linalg

    kind = linalg.COMPUTE_TYPE_TF32 if allowed else linalg.COMPUTE_TYPE_DEFAULT
    linalg.set_compute_type("float32", kind)


@contextlib.contextmanager
def out_of_memory() -> Iterator[None]:
    """Turn a full GPU into a message with the fix."""
    try:
        yield
    except Exception as error:
        signs = ("OutOfMemory", "cudaErrorMemoryAllocation", "OUT_OF_MEMORY", "ALLOC_FAILED")
        if not any(sign in f"{type(error).__name__} {error}" for sign in signs):
            raise
        raise StepchemError(
            "the GPU is out of memory: lower --batch_size if this is training, "
            "or free the GPU of other programs"
        ) from error
