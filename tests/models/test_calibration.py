from dataclasses import astuple

import numpy
import pytest

from stepchem.models.calibration import Calibration


def test_fitting_recovers_the_calibration_that_made_the_answers():
    rng, truth = numpy.random.default_rng(0), Calibration(power=0.6, none=0.3, doubt=0.9)
    cases = []
    for _ in range(4000):
        scores = sorted(rng.dirichlet([0.3] * 4) * rng.uniform(0.3, 1), reverse=True)
        chances = truth.probabilities(scores)
        answer = rng.choice(5, p=[*chances, 1 - sum(chances)])
        cases.append((scores, None if answer == 4 else answer))
    fitted = Calibration.fit(cases)
    assert astuple(fitted) == pytest.approx(astuple(truth), rel=0.25)


def test_many_products_stay_in_order_and_never_add_up_to_more_than_one():
    chances = Calibration(0.3, 0.01).probabilities([0.03] * 30)
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1)
