from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from firmware_export.model.data import Head, ModelData
from firmware_export.model.encode import encode
from n2b_edge.graph.graph import Labels
from n2b_edge.head import classes
from n2b_edge.head.classes import fit_class_head
from n2b_edge.metrics.classes import bit_features, f1_of_scores
from n2b_edge.model import Model


def clusters(sizes, bits=128, noise=0.3):
    """Shuffled noisy copies of one centre for each class."""
    rng = np.random.default_rng(0)
    which = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    flips = rng.random((len(which), bits)) < noise
    codes = np.packbits(rng.integers(0, 2, (len(sizes), bits), dtype=np.uint8)[which] ^ flips, axis=1)
    return codes, which[:, None] == np.arange(len(sizes))


def labels_of(membership):
    return Labels(
        [f"c{at}" for at in range(membership.shape[1])], np.arange(len(membership), dtype=np.int32), membership
    )


def device_logits(codes, membership, shift=12):
    """Fit on the first rows of `codes`, and classify all of them with the runtime."""
    labels = labels_of(membership)
    head = replace(Head(8 * codes.shape[1], 1, 0, 0, shift), classes=fit_class_head(codes, labels, shift))
    data = ModelData(codes, np.zeros(len(codes), np.uint8), (head,), class_names=labels.classes)
    return Model(encode(data)).class_logits(np.arange(len(codes)))


@pytest.mark.parametrize(("bits", "noise", "shift"), [(32, 0.25, 8), (128, 0.38, 11), (1024, 0.45, 14)])
def test_integer_heads_classify_as_well_as_float_regression(bits, noise, shift):
    codes, membership = clusters([1200, 800, 500, 300, 200], bits, noise)
    features, train, test = bit_features(codes), slice(1500), slice(1500, None)
    fits = [LogisticRegression(C=64 / bits).fit(features[train], column) for column in membership[train].T]
    floats = f1_of_scores(np.column_stack([fit.decision_function(features[test]) for fit in fits]), membership[test])
    integers = f1_of_scores(device_logits(codes, membership[train], shift)[test], membership[test])
    assert 50 < floats.macro < 99
    assert integers.macro > floats.macro - 1


def test_probabilities_match_how_often_a_class_is_right():
    codes, membership = clusters([3000, 1500, 500], noise=0.42)
    chances = 1 / (1 + np.exp(-device_logits(codes, membership[:2500])[2500:]))
    for low in (0, 0.25, 0.5, 0.75):
        band = (low <= chances) & (chances < low + 0.25)
        assert chances[band].mean() == pytest.approx(membership[2500:][band].mean(), abs=0.06)


def test_universal_and_empty_classes_get_finite_odds_of_the_right_sign():
    codes, membership = clusters([50, 50])
    logits = device_logits(codes, np.column_stack([membership, np.ones(100, bool), np.zeros(100, bool)]))
    assert np.all((logits[:, 2] > 3) & (logits[:, 2] < 10))
    assert np.all((logits[:, 3] < -3) & (logits[:, 3] > -10))


def test_one_labelled_node_in_one_class_is_enough():
    assert np.all(device_logits(clusters([5])[0], np.ones((1, 1), bool)) > 0)


def test_nodes_with_one_code_get_the_share_of_each_class():
    logits = device_logits(np.zeros((100, 4), np.uint8), clusters([75, 25])[1])
    assert 1 / (1 + np.exp(-logits[0])) == pytest.approx([0.75, 0.25], abs=0.01)


def test_a_rare_class_survives_the_sampling_of_many_labels(monkeypatch):
    monkeypatch.setattr(classes, "_MAX_ROWS", 300)
    codes, membership = clusters([4000, 2000, 10], noise=0.1)
    assert np.array_equal(device_logits(codes, membership).argmax(axis=1), membership.argmax(axis=1))


@pytest.mark.parametrize("shift", [8, 14])
def test_no_code_of_8192_bits_can_score_beyond_a_float32(shift):
    codes, membership = clusters([150, 100, 50], 8192, 0.35)
    head = fit_class_head(codes, labels_of(membership), shift)
    assert head.intercepts.min() > -(2**24)
    assert np.all(head.intercepts + head.steps.astype(np.int64) * 15 * 8192 < 2**24)
    assert f1_of_scores(device_logits(codes, membership[:150], shift)[150:], membership[150:]).macro > 95


def test_the_head_is_the_same_on_any_number_of_threads():
    codes, membership = clusters([40] * 70, 256)
    heads = []
    for threads in (1, 4):
        with threadpool_limits(threads):
            heads.append(vars(fit_class_head(codes, labels_of(membership), 12)))
    np.testing.assert_equal(*heads)
