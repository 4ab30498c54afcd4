import numpy as np
import pytest

from firmware_export.model.data import MAX_WEIGHT, SHIFTS, nested_widths
from n2b_edge.head.logistic import fit_logistic
from n2b_edge.head.rounding import integer_head


@pytest.mark.parametrize("bits", nested_widths(8192))
def test_any_real_weights_give_a_head_within_the_formats_limits(bits):
    for slope in (0.25, 3, 8, 20, 300):
        for step in (1e-4, 0.004, 0.3):
            head = integer_head(bits, slope, slope * step)
            assert 1 <= head.weight <= MAX_WEIGHT and 0 <= head.bias_weight <= MAX_WEIGHT and head.shift in SHIFTS
            assert head.weight * bits / 2 + head.bias_weight * 255 <= 32000


@pytest.mark.parametrize("bits", [32, 128, 1024])
def test_usual_weights_survive_rounding(bits):
    head = integer_head(bits, 7.0, 0.04)
    assert head.weight / 2**head.shift == pytest.approx(2 * 7 / bits, rel=0.04)
    assert head.bias_weight / 2**head.shift == pytest.approx(0.04, rel=0.06)


def test_logistic_fit_recovers_log_odds_and_falls_back_on_its_prior():
    rng = np.random.default_rng(0)
    rows = [np.column_stack([rng.normal(mean, 1, count), np.ones(count)]) for mean, count in ((2, 9000), (0, 30000))]
    prior, firmness = np.array([5.0, 1]), np.ones(2)
    assert fit_logistic(*rows, prior, firmness) == pytest.approx([2, -2], abs=0.08)
    assert fit_logistic(rows[0][:0], rows[1], prior, firmness) == pytest.approx(prior)
