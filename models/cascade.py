"""The four networks together: atom picks candidates, then pair, action and stop take turns."""

import functools

import chainer
import numpy

from stepchem.models import lookups
from stepchem.models.architecture import Architecture
from stepchem.models.block import apply_block
from stepchem.models.candidates import Candidates
from stepchem.models.networks import ActionNetwork, AtomNetwork, PairNetwork, StopNetwork

NETWORKS = ("stop", "atom", "pair", "action")


class Cascade(chainer.Chain):
    def __init__(self, architecture: Architecture, seed: int) -> None:
        super().__init__()
        self.architecture = architecture
        rng = numpy.random.default_rng(seed)
        with self.init_scope():
            self.atom = AtomNetwork(architecture, rng)
            width = self.atom.encoder.out_width
            self.stop = StopNetwork(width, architecture, rng)
            self.pair = PairNetwork(width, architecture, rng)
            self.action = ActionNetwork(width, architecture, rng)

    @property
    def networks(self) -> dict[str, chainer.Chain]:
        return {name: self[name] for name in NETWORKS}

    def hand_over(
        self, atoms: chainer.Variable, candidates: Candidates
    ) -> dict[str, chainer.Variable]:
        """Each step network's view (B * K, D) of the atom network's vectors (N, D)."""
        (chosen,) = apply_block(functools.partial(lookups.gather_candidates, candidates), atoms)
        return {name: self[name].narrow(chosen) for name in NETWORKS if name != "atom"}
