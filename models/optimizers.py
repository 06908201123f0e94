"""Each network's Adam, and the schedule of its rate."""

from dataclasses import dataclass
from typing import Any

import chainer
import numpy
from chainer.optimizers.adam import AdamRule

from stepchem.models.arrays import Array, cache_sized, fused, row_dot

CLIP = 5.0
"""The longest that one network's gradient may be."""
WARM_UP = 0.05
"""The share of the run over which the rate rises from zero."""
_ROW = 1024


def make_adam(network: chainer.Link, weight_decay: float) -> chainer.optimizers.Adam:
    """`weight_decay` is multiplied by alpha, as in AdamW."""
    adam = _Adam(beta1=0.9, beta2=0.98, weight_decay_rate=weight_decay).setup(network)
    adam.add_hook(_clip)
    # Chainer would wait for the first step, and a snapshot from before it would lack the state.
    for parameter in network.params():
        parameter.update_rule._init_states(parameter)
    return adam


@dataclass(frozen=True)
class Schedule:
    """A linear warm-up and a linear decay to zero or, given `decay_iter`, the original's steps."""

    rates: dict[str, float]
    iterations: int
    decay_iter: int | None = None

    def alpha(self, network: str, iteration: int) -> float:
        if self.decay_iter:
            return self.rates[network] * 0.9 ** (iteration // self.decay_iter)
        rising = (iteration + 1) / (WARM_UP * self.iterations)
        falling = (1 - iteration / self.iterations) / (1 - WARM_UP)
        return self.rates[network] * min(rising, falling, 1)


def squared_gradient(link: chainer.Link) -> Array:
    """The squared length of the gradient of `link`, left on its device."""
    if link.xp is numpy:
        return sum(numpy.vdot(parameter.grad, parameter.grad) for parameter in link.params())
    # On a GPU, a copy is quicker to launch than a reduction, and one long sum would keep a single
    # multiprocessor busy where many rows keep all of them.
    parts = [parameter.grad.ravel() for parameter in link.params()]
    padding = link.xp.zeros(-sum(part.size for part in parts) % _ROW, numpy.float32)
    rows = link.xp.concatenate([*parts, padding]).reshape(-1, _ROW)
    return row_dot(rows, rows).sum()


def _clip(adam: chainer.optimizers.Adam) -> None:
    """Leave the factor for the update to apply, which saves a pass over the gradient."""
    xp = adam.target.xp
    adam.hyperparam.clipping = CLIP / xp.maximum(xp.sqrt(squared_gradient(adam.target)), CLIP)


class _Adam(chainer.optimizers.Adam):
    def create_update_rule(self) -> AdamRule:
        return _InPlaceRule(self.hyperparam)


class _InPlaceRule(AdamRule):
    """Chainer's Adam, with clipping folded in, and with one temporary array."""

    def update_core(self, parameter: chainer.Parameter) -> None:
        hp = self.hyperparam
        constants = hp.beta1, hp.beta2, hp.eps, self.alpha_t, 1 - hp.alpha * hp.weight_decay_rate
        scalars = hp.clipping, *map(numpy.float32, constants)
        arrays = parameter.array, parameter.grad, self.state["m"], self.state["v"]
        for parts in cache_sized(*arrays):
            _step(*parts, *scalars)


@fused
def _step(
    xp: Any,
    weights: Array,
    gradient: Array,
    m: Array,
    v: Array,
    clipping: Array,
    beta1: float,
    beta2: float,
    eps: float,
    rate: float,
    shrink: float,
) -> None:
    work = gradient * (clipping * (1 - beta1))
    m *= beta1
    m += work
    work *= work
    # `v` is kept times (1 - beta1)² / (1 - beta2), which lets it reuse the product above.
    v *= beta2
    v += work
    scale = (1 - beta1) / xp.sqrt(1 - beta2)
    xp.sqrt(v, out=work)
    work += eps * scale
    xp.divide(m, work, out=work)
    work *= rate * scale
    weights *= shrink
    weights -= work
