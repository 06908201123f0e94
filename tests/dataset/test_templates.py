import pytest

from stepchem.dataset.reaction import parse_reaction
from stepchem.dataset.templates import builtin_reactions


def test_built_in_reactions_are_distinct_and_their_edits_give_their_products():
    reactions = [parse_reaction(text) for text in builtin_reactions(320, seed=0)]
    assert len({reaction.mixture for reaction in reactions}) == 320
    assert all(reaction.replay().product == reaction.product for reaction in reactions)


def test_the_seed_decides_the_reactions():
    assert builtin_reactions(140, seed=1) == builtin_reactions(200, seed=1)[:140]
    assert builtin_reactions(140, seed=1) != builtin_reactions(140, seed=2)


def test_there_are_thousands_but_not_any_number():
    assert len(set(builtin_reactions(4000, seed=0))) == 4000
    with pytest.raises(ValueError, match="only"):
        builtin_reactions(10**6, seed=0)
