import chainer
import numpy
import pytest

from stepchem.models.optimizers import CLIP, Schedule, make_adam


@pytest.mark.parametrize("shape", [(3, 4), (250, 300)])
def test_our_adam_takes_the_steps_of_chainers_with_clipping(shape):
    rng = numpy.random.default_rng(0)
    links = [chainer.links.Linear(*shape[::-1], initialW=numpy.ones(shape)) for _ in range(2)]
    ours = make_adam(links[0], weight_decay=0.1)
    ours.alpha = 0.01
    stock = chainer.optimizers.Adam(0.01, beta2=0.98, weight_decay_rate=0.001).setup(links[1])
    stock.add_hook(chainer.optimizer_hooks.GradientClipping(CLIP))
    for scale in (0.1, 30, 1, 0.01, 5):
        for name in ("W", "b"):
            gradient = rng.normal(0, scale, getattr(links[0], name).shape).astype("f")
            for link in links:
                getattr(link, name).grad = gradient.copy()
        ours.update()
        stock.update()
    numpy.testing.assert_allclose(links[0].W.array, links[1].W.array, rtol=1e-5)
    numpy.testing.assert_allclose(links[0].b.array, links[1].b.array, rtol=1e-4, atol=1e-7)


def test_the_rate_warms_up_and_then_falls_to_nothing():
    alphas = [Schedule({"atom": 2.0}, 1000).alpha("atom", i) for i in (0, 49, 525, 999)]
    assert alphas == pytest.approx([0.04, 2, 1, 2 / 950])


def test_decay_iter_gives_the_originals_steps():
    alphas = [Schedule({"pair": 1.0}, 1000, 10).alpha("pair", i) for i in (0, 9, 10, 25)]
    assert alphas == pytest.approx([1, 1, 0.9, 0.81])
