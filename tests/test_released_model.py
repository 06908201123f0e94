"""format_1/ holds a small model as the first release wrote it. Never write it again."""

from pathlib import Path

import pytest

from stepchem import Predictor

RELEASED = Path(__file__).with_name("format_1") / "model.npz"
# As that release ranked them. The second product's probability shows any drift in the networks.
STORED = {
    "CC(=O)Cl.NCc1ccccc1": ("CC(=O)NCc1ccccc1", [0.99725, 2.253e-4]),
    "COc1ccc(Br)cc1.OB(O)c1cccnc1.O=C([O-])[O-].[K+].[K+].[Pd]": (
        "COc1ccc(-c2cccnc2)cc1",
        [0.99616, 1.259e-4],
    ),
}


@pytest.mark.parametrize("mixture", STORED)
def test_a_released_model_predicts_what_it_always_did(mixture):
    product, probabilities = STORED[mixture]
    ((first, second, _),) = Predictor.load(RELEASED).predict([mixture], products=3)
    assert first.product == product
    assert [first.probability, second.probability] == pytest.approx(probabilities, rel=5e-3)
