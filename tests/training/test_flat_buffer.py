import numpy
import pytest

from stepchem.models.flat_buffer import FlatBuffer


@pytest.mark.parametrize("dtype", [numpy.float32, numpy.float16])
def test_gathering_and_scattering_is_exact(dtype):
    rng = numpy.random.default_rng(0)
    limits = numpy.finfo(dtype)
    arrays = [
        rng.normal(size=(3, 5)).astype(dtype),
        rng.normal(size=(4, 6)).astype(dtype).T[::2],
        numpy.array([limits.max, limits.smallest_subnormal, -0.0, numpy.inf], dtype),
        numpy.array(0.1, dtype),
    ]
    buffer = FlatBuffer(arrays)
    buffer.gather(arrays)
    copies = [numpy.ones_like(array) for array in arrays]
    buffer.scatter(copies)
    assert [copy.tobytes() for copy in copies] == [array.tobytes() for array in arrays]


def test_a_missing_gradient_counts_as_zero_and_the_rest_are_scaled():
    ones = numpy.ones(2, numpy.float32)
    buffer = FlatBuffer([ones, ones])
    buffer.gather([ones, ones])
    buffer.gather([None, ones], scale=0.25)
    assert buffer.array.tolist() == [0, 0, 0.25, 0.25]
