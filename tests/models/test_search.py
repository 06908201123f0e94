import dataclasses

import numpy
import pytest
from small_model import examples_of, small, train_small

from stepchem.dataset.features import featurise
from stepchem.dataset.mixture import parse_mixture
from stepchem.dataset.templates import builtin_reactions
from stepchem.models.cascade import Cascade
from stepchem.models.model_file import load_model
from stepchem.models.search import search
from stepchem.training.scoring import product_scorer


def test_a_model_overfits_a_few_reactions():
    reactions = builtin_reactions(12, seed=3)
    examples, everything = examples_of(reactions), numpy.arange(12)
    proposals = search(train_small(reactions, epochs=150), examples.table(everything), 4)
    assert product_scorer(examples)(everything, proposals) == 12


def test_the_search_reads_no_label(model_path):
    cascade = load_model(model_path).cascade
    table = examples_of(builtin_reactions(6, seed=4)).table(numpy.arange(6))
    blind = dataclasses.replace(
        table, kept=~table.kept, edits=table.edits[:0], counts=table.counts * [1, 1, 0]
    )
    assert search(cascade, table, 5) == search(cascade, blind, 5)


def test_a_wide_beam_lists_each_edit_set_once_and_sums_its_orderings():
    (proposal,) = search(Cascade(small(), seed=0), featurise([parse_mixture("CO.N")]), 1000)
    sets = [frozenset(edits) for edits, _ in proposal.edit_sets]
    # Each of three pairs is left alone or given one of three new orders.
    assert len(set(sets)) == len(sets) == 4**3 - 1
    # All that is missing is the chance of not stopping when no pair is left.
    by_size = [sum(p for edits, p in proposal.edit_sets if len(edits) == n) for n in (1, 2, 3)]
    assert by_size == pytest.approx([1 / 2, 1 / 4, 1 / 8], abs=0.1)


def test_a_lone_atom_has_no_edits():
    (proposal,) = search(Cascade(small(), seed=0), featurise([parse_mixture("[Na+]")]), 5)
    assert proposal.edit_sets == []
