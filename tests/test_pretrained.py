"""The shipped model."""

import pytest
from rdkit import Chem
from textbook_cases import CASES

from stepchem import Predictor
from stepchem.models.model_file import PRETRAINED

# What the model gets wrong, as the model card reports it.
MISSED = {"Diels-Alder reaction", "nitration"}


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


@pytest.mark.parametrize("column", [1, 2], ids=["as typed", "with solvents"])
def test_textbook_reactions_come_out_right_but_for_the_reported_misses(predictor, column):
    found = predictor.predict([case[column] for case in CASES], products=1)
    missed = {
        case[0]
        for case, (best,) in zip(CASES, found, strict=True)
        if best.product != Chem.CanonSmiles(case[3])
    }
    assert missed == MISSED


def test_the_shipped_file_is_within_its_size_limit():
    assert PRETRAINED.stat().st_size <= 15_000_000
