import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from firmware_export.errors import N2BError
from n2b_edge.metrics.classes import bit_features, class_f1, f1_of_scores, fit_and_predict


@pytest.mark.parametrize("rows", [30, 600])
def test_logits_are_those_of_liblinear(rows):
    rng = np.random.default_rng(0)
    features = bit_features(rng.integers(0, 256, (rows + 50, 8), dtype=np.uint8))
    targets = ((features - 0.5) @ rng.normal(size=(64, 3)) + rng.normal(size=(rows + 50, 3)) > 1)[:rows]
    ours = fit_and_predict(features[:rows], targets, features[rows:])
    for column, target in enumerate(targets.T):
        theirs = LogisticRegression(solver="liblinear", tol=1e-8).fit(features[:rows], target)
        assert ours[:, column] == pytest.approx(theirs.decision_function(features[rows:]), abs=0.06)


def test_a_node_gets_as_many_classes_as_it_has():
    truth = np.array([[1, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0]], bool)
    scores = np.array([[9, 1, 5, 0], [-3, -2, -1, -4], [4, 3, 2, 1]])
    predicted = np.array([[1, 0, 1, 0], [0, 0, 1, 0], [1, 0, 0, 0]], bool)
    result = f1_of_scores(scores, truth)
    assert result.micro == pytest.approx(100 * f1_score(truth, predicted, average="micro"))
    assert result.macro == pytest.approx(100 * f1_score(truth, predicted, average="macro", zero_division=0))


def test_telling_features_score_high_and_noise_scores_chance():
    rng = np.random.default_rng(1)
    membership = np.eye(4, dtype=bool)[rng.integers(0, 4, 800)]
    noise = rng.normal(size=(800, 200))
    assert class_f1(membership + 0.1 * noise[:, :4], membership, 0.1, repeats=2).macro > 99
    assert 20 < class_f1(noise, membership, 0.5, repeats=2).macro < 30


def test_a_ratio_too_small_for_one_row_still_trains_on_one():
    assert class_f1(np.ones((5, 3)), np.tile([False, True], (5, 1)), 0.01, repeats=1).micro == 100


def test_one_labelled_node_is_refused():
    with pytest.raises(N2BError, match="two labelled nodes"):
        class_f1(np.ones((1, 3)), np.ones((1, 2), bool))
