"""The GPU's code path, on any machine. It needs a process of its own, with a stand-in for CuPy."""

import os
import subprocess
import sys


def test_a_step_keeps_to_the_device_and_waits_once():
    path = os.pathsep.join(sys.path)
    subprocess.run([sys.executable, __file__], check=True, env=os.environ | {"PYTHONPATH": path})


def main():
    import strict_cupy

    strict_cupy.install()
    import chainermn
    import numpy
    import pytest
    from small_model import examples_of, small

    from stepchem.dataset.feeds import TrainFeed
    from stepchem.dataset.templates import builtin_reactions
    from stepchem.models.cascade import NETWORKS, Cascade
    from stepchem.models.communicators import create_communicator
    from stepchem.models.optimizers import Schedule, make_adam
    from stepchem.models.search import search
    from stepchem.models.updater import CascadeUpdater

    examples, comm = examples_of(builtin_reactions(40, seed=0)), create_communicator("flat")
    feed = TrainFeed(examples, numpy.arange(40), 8, seed=0)
    chances = []
    for device, waits in (("@numpy", 0), ("@cupy:0", 3)):
        cascade = Cascade(small(concat_hidden=True), seed=0).to_device(device)
        optimizers = {
            name: chainermn.create_multi_node_optimizer(make_adam(network, 0.1), comm)
            for name, network in cascade.networks.items()
        }
        schedule = Schedule(dict.fromkeys(NETWORKS, 1e-3), 3)
        updater = CascadeUpdater(feed, optimizers, cascade, comm, schedule, 0.1, seed=0)
        for _ in range(3):
            updater.update()
        assert len(strict_cupy.waits) == waits, strict_cupy.waits
        proposals = search(cascade, examples.table(numpy.arange(4)), 3)
        chances.append([chance for proposal in proposals for _, chance in proposal.edit_sets])
    assert len(chances[0]) == 12
    assert chances[1] == pytest.approx(chances[0], rel=1e-3)


if __name__ == "__main__":
    import stepchem.models  # noqa: F401  (makes Chainer importable)

    main()
