"""Every written backward, against finite differences through the whole cascade."""

import numpy
import pytest
from small_model import examples_of, small

from stepchem.dataset.templates import builtin_reactions
from stepchem.models.cascade import Cascade
from stepchem.models.dropout import Dropout
from stepchem.models.losses import compute_losses

FLAGS = [
    {},
    {"gwm": False},
    {"concat_hidden": True, "step_layers": 2},
    {"weight_tying": True, "step_layers": 2},
    {"hdim": 10, "n_layers": 1, "topK": 5},
]
FEWER_ATOMS_THAN_CANDIDATES = "[CH3:1][Cl:2].[OH2:3]>>[CH3:1][OH:3]"
NITRILE = "[N:1]#[C:2][CH2:3][Br:4].[NH3:5]>>[N:1]#[C:2][CH2:3][NH2:5]"


@pytest.fixture(scope="module")
def batch():
    examples = examples_of([*builtin_reactions(4, seed=1), FEWER_ATOMS_THAN_CANDIDATES, NITRILE])
    return examples.table(numpy.arange(len(examples)))


@pytest.mark.parametrize("flags", FLAGS, ids=str)
def test_every_parameter_gets_the_gradient_that_finite_differences_give(batch, flags):
    cascade = Cascade(small(**flags), seed=0)
    rng = numpy.random.default_rng(0)
    for parameter in cascade.params():
        parameter.array = parameter.array + rng.normal(0, 0.02, parameter.shape)
    dropout = Dropout(0.1, 0, numpy)

    def loss():
        dropout.restart(20, 0, 0)
        return compute_losses(cascade, batch, dropout).total

    cascade.cleargrads()
    loss().backward()
    for name, parameter in cascade.namedparams():
        # A softmax ignores a shift of all its logits.
        if name != "/pair/head/layers/1/b":
            assert numpy.abs(parameter.grad).max() > 1e-6, name
        step = rng.normal(0, 1e-7, parameter.shape)
        parameter.array += step
        above = loss().item()
        parameter.array -= 2 * step
        below = loss().item()
        parameter.array += step
        expected = (above - below) / 2
        assert (parameter.grad * step).sum() == pytest.approx(expected, rel=1e-4, abs=1e-12), name


@pytest.mark.parametrize("flags", FLAGS, ids=str)
def test_no_matrix_inside_a_layer_is_dead(batch, flags):
    cascade = Cascade(small(**flags), seed=0)
    cascade.cleargrads()
    compute_losses(cascade, batch).total.backward()
    for network in cascade.networks.values():
        for layer in network.encoder:
            assert layer.weights.grad.dtype == numpy.float32
            for name, affine in layer.layout.views(layer.weights.grad).items():
                assert all(part is None or part.any() for part in affine), name
