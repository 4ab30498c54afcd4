import numpy as np
import pytest

from n2b_edge.head.network import Lessons, Network, fit_network
from n2b_edge.head.rounding import as_network, integer_link_head
from n2b_edge.metrics.links import auc, calibration_error

FLAT = Network.line(np.zeros(3))


def links(rng, *shape):
    """Inputs 0 and 1 share their sign, which no line can use. Input 2 never varies."""
    centres = rng.choice([-100, 100], (*shape, 1)) * [1, 1, 0]
    return (centres + rng.normal(0, 30, (*shape, 3)) * [1, 1, 0]).astype(np.float32)


def others(rng, *shape):
    return (rng.normal(0, 100, (*shape, 3)) * [1, 1, 0]).astype(np.float32)


@pytest.fixture(scope="module")
def lessons():
    rng = np.random.default_rng(0)
    contests = np.concatenate([links(rng, 1000, 1), others(rng, 1000, 19)], axis=1)
    wanted = np.tile(np.eye(20, dtype=np.float32)[0], (1000, 1))
    return Lessons(contests, wanted, 1 - wanted, links(rng, 2000), others(rng, 2000), others(rng, 2000), 1.0)


@pytest.fixture(scope="module")
def fitted(lessons):
    return fit_network(lessons, FLAT, 0.001, 500, np.random.default_rng(0))


def test_the_fit_learns_calibrated_odds_that_no_line_could(fitted):
    rng = np.random.default_rng(1)
    positives, negatives = fitted.logits(links(rng, 5000)), fitted.logits(others(rng, 5000))
    assert auc(positives, negatives) > 90
    assert calibration_error(positives, negatives) < 0.05


def test_a_strong_pull_keeps_the_priors_ranking(lessons):
    prior = Network.line(np.array([0.01, -0.01, 0]))
    held = fit_network(lessons, prior, 100, 300, np.random.default_rng(0))
    assert np.corrcoef(held.logits(lessons.hard), prior.logits(lessons.hard))[0, 1] > 0.999


def test_rounding_moves_no_logit_by_much(fitted, lessons):
    inputs = lessons.uniform.astype(np.int16)
    rounded = as_network(integer_link_head(fitted, inputs, 16, 0))
    assert rounded.logits(inputs) == pytest.approx(fitted.logits(inputs), abs=0.05)
