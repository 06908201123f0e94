import pytest
from scipy.stats import binomtest

from stepchem.dataset.readers import Record
from stepchem.evaluation.scores import Score, score_entry
from stepchem.evaluation.statistics import summarise, wilson_interval
from stepchem.evaluation.text import format_summary
from stepchem.predictor import Prediction
from stepchem.reports.entry import Entry

# In canonical order, CC(=O)Cl.CN, its edits are 2-4 broken and 2-6 formed.
AMIDE = "[NH2:9][CH3:7].Cl[C:5](=[O:3])[CH3:1]>>[CH3:1][C:5](=[O:3])[NH:9][CH3:7].Cl"


def score(smiles, *products, edits=(), error=None):
    predictions = [Prediction(product, 0.6, "", edits) for product in products]
    return score_entry(Entry(Record(1, smiles, smiles), predictions, error))


def test_edits_are_compared_as_a_set_in_the_mixtures_own_numbering():
    right = score(AMIDE, "CNC(C)=O", edits=((6, 2, 1), (2, 4, 0)))
    assert (right.rank, right.same_edits, right.edits, right.reacting_atoms) == (1, True, 2, 3)
    wrong = score(AMIDE, "CC=O", "CNC(C)=O", edits=((2, 4, 0),))
    assert (wrong.rank, wrong.same_edits) == (2, False)


@pytest.mark.parametrize(
    "reaction", ["ClC(C)=O.NC>>Cl.O=C(C)NC", "CC(=O)Cl.[NH2:1]C>>CC(=O)[NH:1]C"]
)
def test_without_usable_maps_the_largest_product_is_still_scored(reaction):
    result = score(reaction, "CNC(C)=O")
    assert (result.rank, result.edits, result.error) == (1, None, None)


def test_stereochemistry_counts_in_one_rank_and_not_in_the_other():
    result = score("CCC(C)=O>>CC[C@H](C)O", "CCC(C)O", "CC[C@H](C)O")
    assert (result.rank, result.rank_without_stereo) == (2, 1)


def test_a_record_fails_without_a_product_or_a_prediction():
    assert score("CC(=O)Cl.NC>>", "CNC(C)=O") == Score(1, "no product")
    failed = score(AMIDE, error="no valid product")
    assert (failed.error, failed.rank, failed.edits) == ("no valid product", None, 2)


@pytest.mark.parametrize(("hits", "n"), [(0, 5), (5, 5), (3, 10), (8123, 10000)])
def test_the_interval_is_wilsons(hits, n):
    expected = binomtest(hits, n).proportion_ci(method="wilson")
    assert wilson_interval(hits, n) == pytest.approx(tuple(expected))


SCORES = [
    Score(1, None, 1, 1, 1.0, edits=2, reacting_atoms=3, same_edits=True),
    Score(2, None, 2, 1, 0.9, edits=2, reacting_atoms=3),
    Score(3, None, 1, 1, 0.45),
    Score(4, None, 4, 4, 0.2, edits=9, reacting_atoms=10),
    Score(5, None, None, None, 0.2, edits=0),
    Score(6, "no valid product", edits=6, reacting_atoms=11),
    Score(7, "invalid SMILES"),
    Score(8, "invalid SMILES"),
]


def test_every_record_counts_in_the_accuracy():
    summary = summarise(iter(SCORES), limits=(10, 6))
    contract = {key: summary[key] for key in ("n", "failed", "top1", "top2", "top3", "top5")}
    assert contract == {
        "n": 8,
        "failed": 3,
        "top1": 2 / 8,
        "top2": 3 / 8,
        "top3": 3 / 8,
        "top5": 0.5,
    }
    assert summary["without_stereo"]["top1"] == 3 / 8
    assert (summary["mapped"], summary["exact_edits"]) == (5, 1 / 5)
    assert (summary["no_edit"], summary["beyond_limits"]) == (1, 2)
    groups = {edits: (group["n"], group["top1"]) for edits, group in summary["by_edits"].items()}
    assert groups == {"0": (1, 0), "2": (2, 0.5), "6": (1, 0), "7+": (1, 0)}


def test_calibration_and_coverage_go_by_the_first_products_probability():
    summary = summarise(SCORES, limits=(10, 6))
    assert summary["calibration_error"] == pytest.approx((0.9 + 0.55 + 0.4) / 5)
    rows = {row["threshold"]: (row["coverage"], row["top1"]) for row in summary["coverage"]}
    assert (rows[0.0], rows[0.9], rows[0.99]) == ((5 / 8, 2 / 5), (2 / 8, 0.5), (1 / 8, 1.0))
    assert "top-1   25.0% (7.1 to 59.1)       37.5% (13.7 to 69.4)" in format_summary(summary)


def test_nothing_is_divided_by_zero_when_every_record_fails():
    summary = summarise(SCORES[-2:], limits=(10, 6))
    assert (summary["top5"], summary["exact_edits"], summary["calibration_error"]) == (
        0,
        None,
        None,
    )
    assert "Failed, and counted as wrong: 2" in format_summary(summary)
