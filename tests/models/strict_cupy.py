"""A stand-in for CuPy that computes with NumPy. Install it before Chainer is imported.

Like CuPy's, its arrays refuse to mix with host arrays. It counts the host's waits.
"""

import contextlib
import functools
import sys
import types
from unittest import mock

import numpy
import scipy.sparse

waits = []


def unwrap(value):
    if isinstance(value, ndarray):
        return value._host
    if isinstance(value, numpy.ndarray):
        raise TypeError("a host array reached the device")
    if isinstance(value, tuple | list):
        return type(value)(map(unwrap, value))
    return value


def on_device(function):
    def call(*arguments, **options):
        result = function(*unwrap(arguments), **{key: unwrap(v) for key, v in options.items()})
        return ndarray(result) if isinstance(result, numpy.ndarray | numpy.generic) else result

    return call


class Device(contextlib.nullcontext):
    id = 0

    def __eq__(self, other):
        return isinstance(other, Device)

    def use(self):
        pass


class ndarray:
    __array_ufunc__ = None
    device = Device()

    def __init__(self, host):
        self._host = numpy.asarray(host)

    def __getattr__(self, name):
        if name.startswith("_") or name in ("item", "tolist"):
            raise AttributeError(name)
        member = getattr(self._host, name)
        return on_device(member) if callable(member) else on_device(lambda: member)()

    def __array__(self, *arguments, **options):
        raise TypeError("a device array reached the host without `get`")

    def __len__(self):
        return len(self._host)

    def __bool__(self):
        return bool(self.get())

    def get(self, stream=None):
        waits.append(self.shape)
        return self._host.copy()


_ARITHMETIC = ["add", "sub", "mul", "truediv", "matmul", "and", "or"]
for _name in [side + name for name in _ARITHMETIC for side in ("", "r", "i")] + [
    *("lt", "le", "gt", "ge", "eq", "ne", "neg", "invert", "getitem", "setitem")
]:
    setattr(ndarray, f"__{_name}__", on_device(getattr(numpy.ndarray, f"__{_name}__")))


def _sparse_product(starts, columns, values, dense, width, out):
    rows = dense.reshape(-1, width)
    return scipy.sparse.csr_array((values, columns, starts), (len(out), len(rows))) @ rows


def _row_dot(a, b, rows, width, out):
    out.reshape(rows)[:] = (a * b).reshape(rows, width).sum(axis=1)


KERNELS = {
    "sparse_product": _sparse_product,
    "row_dot": lambda grid, block, arguments: _row_dot(*arguments),
    "relu_bwd": lambda y, d_y: d_y * (y > 0),
}


def install():
    cupy = types.ModuleType("cupy")

    def to_device(array):
        return array if isinstance(array, ndarray) else ndarray(numpy.array(array))

    def from_numpy(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return on_device(getattr(numpy, name))

    def kernel(*arguments):
        return on_device(KERNELS[arguments[-1]])

    def module_of(*arrays):
        return cupy if any(isinstance(array, ndarray) for array in arrays) else numpy

    vars(cupy).update(
        __version__="14.2.0",
        __getattr__=from_numpy,
        ndarray=ndarray,
        asarray=to_device,
        split=lambda x, at, axis: [ndarray(part) for part in numpy.split(unwrap(x), at, axis)],
        cuda=mock.MagicMock(Device=Device),
        get_array_module=module_of,
        get_default_memory_pool=mock.Mock(),
        get_default_pinned_memory_pool=mock.Mock(),
        memoize=lambda for_each_device=False: functools.cache,
        fuse=lambda function=lambda decorated: decorated, **options: function,
        ElementwiseKernel=kernel,
        RawKernel=kernel,
    )
    absent = ["cupyx", "cupyx.scipy", "cupyx.scipy.linalg", "cupyx.scipy.special"]
    sys.modules.update({name: mock.MagicMock() for name in absent})
    sys.modules.update({"cupy": cupy, "cupy.cuda": cupy.cuda})
    sys.modules["cupy._util"] = mock.Mock(PerformanceWarning=Warning)
