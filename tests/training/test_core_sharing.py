import pytest

from stepchem.training.threads import fair_share

EIGHT = set(range(8))


@pytest.mark.parametrize(
    ("everyone", "available", "threads"),
    [
        pytest.param([EIGHT], 8, 8, id="alone"),
        pytest.param([EIGHT] * 3, 8, 2, id="unbound ranks"),
        pytest.param([EIGHT] * 16, 8, 1, id="more ranks than cores"),
        pytest.param([{0, 1, 2, 3}, {4, 5, 6, 7}], 4, 4, id="bound apart"),
        pytest.param([{0, 1, 2, 3}] * 2 + [{4, 5, 6, 7}] * 2, 4, 2, id="bound to sockets"),
        pytest.param([EIGHT] * 2, 4, 2, id="under a quota"),
    ],
)
def test_ranks_divide_the_cores_that_they_may_use(everyone, available, threads):
    assert fair_share(everyone[0], everyone, available) == threads
