"""The elementwise functions must be ones that CuPy can fuse. Tracing them needs no GPU."""

import inspect
import types

import numpy
import pytest

from stepchem.models import arrays, layer, lookups, optimizers, units

cupy = pytest.importorskip("cupy", reason="CuPy is not installed")

FUSED = [
    function.__wrapped__
    for module in (layer, lookups, optimizers, units)
    for function in vars(module).values()
    if inspect.isfunction(function) and hasattr(function, "__wrapped__")
]


@pytest.mark.parametrize("function", FUSED, ids=lambda function: function.__name__)
def test_fuses_into_one_float32_kernel(function, monkeypatch):
    kernels = []

    def record(inputs, outputs, code, **options):
        kernels.append(f"{inputs} {outputs}")
        return lambda *arrays: None

    monkeypatch.setattr(cupy._core._kernel, "ElementwiseKernel", record)
    nowhere = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(4096, 64, None, 0), 0)
    arguments = [
        numpy.float32(0.5) if parameter.annotation is float else cupy.ndarray((2, 2), "f", nowhere)
        for parameter in list(inspect.signature(function).parameters.values())[1:]
    ]
    monkeypatch.setattr(arrays, "cuda", types.SimpleNamespace(cupy=cupy, ndarray=cupy.ndarray))
    arrays.fused(function)(*arguments)
    assert len(kernels) == 1
    assert "float64" not in kernels[0]
