"""A multi-node optimizer in which rank 0 alone updates the weights."""

from typing import Any

import chainer
from chainermn.optimizers import _MultiNodeOptimizer


class ParameterServerOptimizer(_MultiNodeOptimizer):
    """Rank 0 receives the gradients, takes the optimizer's step, and sends the weights back.

    `comm` is a `communicators.Flat`. Only rank 0's optimizer has meaningful state.
    """

    def __init__(self, optimizer: chainer.Optimizer, comm: Any) -> None:
        super().__init__(optimizer, comm, zero_fill=True)

    def update(self) -> None:
        """Step with the gradients that the target already holds."""
        self.communicator.mean_grad_to_root(self.target)
        if self.communicator.rank == 0:
            self.actual_optimizer.update()
        self.communicator.bcast_data(self.target)
