import numpy
import pytest
from rdkit import Chem
from small_model import examples_of

from stepchem.dataset import feeds
from stepchem.dataset.features import featurise
from stepchem.dataset.mixture import parse_mixture
from stepchem.dataset.templates import builtin_reactions

EXAMPLES = examples_of(builtin_reactions(50, seed=0))


def contents(table):
    ones = (table.select(numpy.array([i])) for i in range(len(table or ())))
    return [tuple(array.tobytes() for array in one.arrays().values()) for one in ones]


@pytest.mark.parametrize("ranks", [2, 3, 7])
def test_each_step_holds_the_same_reactions_at_any_rank_count(ranks):
    alone = feeds.TrainFeed(EXAMPLES, numpy.arange(50), 16, seed=1)
    shares = [feeds.TrainFeed(EXAMPLES, numpy.arange(r, 50, ranks), 16, 1) for r in range(ranks)]
    for iteration in range(8):
        whole, size = alone.batch(iteration)
        parts = [one for feed in shares for one in contents(feed.batch(iteration)[0])]
        assert sorted(parts) == sorted(contents(whole))
        assert size == len(parts) == (2 if iteration % 4 == 3 else 16)


def test_two_ranks_get_about_as_many_atoms(monkeypatch):
    monkeypatch.setattr(feeds, "SPECTATOR_DROPOUT", 0.0)
    chains = examples_of([f"{'C' * n}[CH2:1]Br.[NH3:2]>>[CH3:1][NH2:2]" for n in range(16)])
    first, second = (
        feeds.TrainFeed(chains, numpy.arange(rank, 16, 2), 16, 0).batch(0)[0] for rank in (0, 1)
    )
    assert len(first.codes) == len(second.codes)


def test_dropping_spectators_leaves_the_mixture_that_never_had_them(monkeypatch):
    monkeypatch.setattr(feeds, "SPECTATOR_DROPOUT", 1.0)
    reaction = "[CH3:1][CH2:4][Br:2].[NH3:3]{}>>[CH3:1][CH2:4][NH2:3]"
    crowded, bare = (
        feeds.TrainFeed(examples_of([reaction.format(more)] * 2), numpy.arange(2), 2, 0).batch(0)[0]
        for more in (".C1CCOC1.[K+].CC#N", "")
    )
    for name in ("counts", "codes", "kept", "bonds", "edits"):
        assert numpy.array_equal(crowded.arrays()[name], bare.arrays()[name]), name


def test_every_element_has_codes_of_its_own_within_a_byte():
    symbols = [Chem.GetPeriodicTable().GetElementSymbol(z) for z in range(2, 119)]
    codes = featurise([parse_mixture(f"[{symbol}]") for symbol in symbols]).codes.astype(int)
    assert len(set(codes[:102, 0])) == 102
    assert (codes.max(axis=0)[:-1] < codes.min(axis=0)[1:]).all()
