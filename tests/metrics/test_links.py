import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from n2b_edge.graph.split import Split
from n2b_edge.metrics.links import auc, average_precision, calibration_error, recall
from tests.training.graphs import graph_of


def test_auc_and_average_precision_match_scikit_learn_with_ties():
    rng = np.random.default_rng(0)
    positives, negatives = rng.normal(1, 2, 300).round(), rng.normal(0, 2, 500).round()
    truth, scores = np.repeat([1, 0], [300, 500]), np.append(positives, negatives)
    assert auc(positives, negatives) == pytest.approx(100 * roc_auc_score(truth, scores))
    assert average_precision(positives, negatives) == pytest.approx(100 * average_precision_score(truth, scores))


def test_recall_is_over_what_could_be_found_and_ignores_padding():
    hidden = graph_of([(0, 1), (0, 2), (0, 3), (4, 5)])
    split = Split(hidden, hidden, None, None, None, np.array([0, 4], np.int32))
    assert recall(np.array([[1, 4, 2], [5, -1, -1]]), split, k=2) == 75


def test_calibration_error_is_small_only_for_true_log_odds():
    rng = np.random.default_rng(0)
    positives, negatives = rng.normal(2, 2, 50_000), rng.normal(-2, 2, 20_000)  # each value is its own log-odds
    assert calibration_error(positives, negatives) < 0.01
    assert calibration_error(positives + 2, negatives + 2) > 0.15
