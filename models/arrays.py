"""The few array operations that NumPy and CuPy do not spell alike. All else is written once."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy
import scipy.sparse
from chainer.backends import cuda

Array: TypeAlias = Any
"""A NumPy or a CuPy array."""
_CACHED_NUMBERS = 1 << 15


def array_module(array: Array) -> Any:
    return cuda.cupy if isinstance(array, cuda.ndarray) else numpy


def fused(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run elementwise `function(xp, *arrays)` as it stands on NumPy, and as one kernel on CuPy.

    Callers leave out `xp`. Working in place saves NumPy its temporaries, and costs CuPy nothing.
    """

    @functools.cache
    def kernel() -> Callable[..., Any]:
        return cuda.cupy.fuse(kernel_name=function.__name__)(functools.partial(function, cuda.cupy))

    @functools.wraps(function)
    def call(*arrays: Array) -> Any:
        if isinstance(arrays[0], cuda.ndarray):
            return kernel()(*arrays)
        return function(numpy, *arrays)

    return call


def cache_sized(*arrays: Array) -> Iterable[Sequence[Array]]:
    """Cut arrays of one shape along their first axis, so that NumPy's passes stay in the cache."""
    if isinstance(arrays[0], cuda.ndarray) or arrays[0].size <= _CACHED_NUMBERS:
        return [arrays]
    rows = max(_CACHED_NUMBERS * len(arrays[0]) // arrays[0].size, 1)
    return ([array[i : i + rows] for array in arrays] for i in range(0, len(arrays[0]), rows))


def row_dot(a: Array, b: Array) -> Array:
    """The sum of `a * b` over the last axis, which is kept, without forming the product."""
    if not isinstance(a, cuda.ndarray):
        return numpy.einsum("...i,...i->...", a, b)[..., None]
    # One warp for each row. CuPy's general reduction takes three times as long just to launch.
    code = """
        extern "C" __global__ void row_dot(const float* a, const float* b, int rows, int width,
                                           float* out) {
            const int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
            if (row >= rows) return;
            float sum = 0;
            for (int i = lane; i < width; i += 32) sum += a[row * width + i] * b[row * width + i];
            for (int gap = 16; gap; gap /= 2) sum += __shfl_down_sync(0xffffffff, sum, gap);
            if (lane == 0) out[row] = sum;
        }"""
    assert a.dtype == b.dtype == numpy.float32 and a.shape == b.shape
    xp = cuda.cupy
    out = xp.empty((*a.shape[:-1], 1), a.dtype)
    sizes = numpy.int32(out.size), numpy.int32(a.shape[-1])
    arguments = xp.ascontiguousarray(a), xp.ascontiguousarray(b), *sizes, out
    cuda.raw(code, "row_dot")(((out.size + 7) // 8,), (256,), arguments)
    return out


def column_sums(rows: Array, out: Array) -> None:
    """Sum `rows` (N, D) into `out` (1, D), by BLAS, which beats either library's own `sum`."""
    xp = array_module(rows)
    ones = _ones(xp, 1 << len(rows).bit_length(), rows.dtype)
    xp.dot(ones[:, : len(rows)], rows, out=out)


@functools.cache
def _ones(xp: Any, length: int, dtype: numpy.dtype) -> Array:
    return xp.ones((1, length), dtype)


class SparseMatrix:
    """A sparse matrix, built on the host, that multiplies dense rows on the device of `xp`.

    It stands in for gathers and scatter-adds. Unlike atomic adds, it sums in a fixed order.
    """

    def __init__(self, matrix: scipy.sparse.sparray, xp: Any) -> None:
        self._matrix = matrix
        self._xp = xp

    @classmethod
    def from_entries(
        cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int], xp: Any
    ) -> "SparseMatrix":
        values = numpy.broadcast_to(values, rows.shape).astype(numpy.float32)
        where = rows.astype(numpy.int32), columns.astype(numpy.int32)
        return cls(scipy.sparse.csr_array((values, where), shape=shape), xp)

    @classmethod
    def summing(cls, group: Array, groups: int, xp: Any) -> "SparseMatrix":
        """The matrix that adds row `i` into row `group[i]`."""
        steps = numpy.arange(len(group) + 1, dtype=numpy.int32)
        entries = numpy.ones(len(group), numpy.float32), group.astype(numpy.int32), steps
        return cls(scipy.sparse.csc_array(entries, shape=(groups, len(group))), xp)

    @functools.cached_property
    def T(self) -> "SparseMatrix":
        return SparseMatrix(self._matrix.T, self._xp)

    def send_ahead(self) -> None:
        """Put this matrix and its transpose on the device now, rather than at their first use."""
        if self._xp is not numpy:
            _ = self._on_device, self.T._on_device

    def __matmul__(self, dense: Array) -> Array:
        if self._xp is numpy:
            return self._matrix @ dense
        # cuSPARSE wants column-major operands, and its set-up alone outlasts this kernel.
        kernel = cuda.elementwise(
            "raw int32 starts, raw int32 columns, raw float32 values, raw T dense, int32 width",
            "T total",
            """
            const int row = (int)i / width, column = (int)i - row * width;
            T sum = 0;
            for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
                sum += values[entry] * dense[columns[entry] * width + column];
            total = sum;
            """,
            "sparse_product",
        )
        out = self._xp.empty((self._matrix.shape[0], dense.shape[1]), dense.dtype)
        return kernel(*self._on_device, dense.ravel(), dense.shape[1], out)

    @functools.cached_property
    def _on_device(self) -> tuple[Array, ...]:
        rows = self._matrix.tocsr()
        # One copy to the device costs a third of what three do.
        parts = [rows.indptr, rows.indices, rows.data.view(numpy.int32)]
        joined = self._xp.asarray(numpy.concatenate(parts, dtype=numpy.int32))
        first, second = len(rows.indptr), len(rows.indptr) + len(rows.indices)
        return joined[:first], joined[first:second], joined[second:].view(numpy.float32)
