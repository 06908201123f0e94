"""Small models, trained in this process with no MPI."""

import dataclasses

import numpy

from stepchem.dataset.cache import Store
from stepchem.dataset.examples import Examples
from stepchem.dataset.feeds import TrainFeed
from stepchem.models.architecture import Architecture
from stepchem.models.cascade import NETWORKS, Cascade
from stepchem.models.losses import compute_losses
from stepchem.models.optimizers import Schedule, make_adam


def small(**changes):
    sizes = Architecture(hdim=32, n_layers=3, nn_hidden_dim=24, topK=8, step_hdim=24, step_layers=1)
    return dataclasses.replace(sizes, **changes)


def examples_of(reactions):
    return Examples([Store.in_memory("test", reactions)])


def train_small(reactions, epochs):
    examples = examples_of(reactions)
    feed = TrainFeed(examples, numpy.arange(len(examples)), global_batch=16, seed=0)
    cascade = Cascade(small(), seed=0)
    adams = {name: make_adam(network, 0.0) for name, network in cascade.networks.items()}
    schedule = Schedule(dict.fromkeys(NETWORKS, 8e-3), epochs * feed.steps_per_epoch)
    for iteration in range(schedule.iterations):
        cascade.cleargrads()
        compute_losses(cascade, feed.batch(iteration)[0]).total.backward()
        for name, adam in adams.items():
            adam.alpha = schedule.alpha(name, iteration)
            adam.update()
    return cascade
