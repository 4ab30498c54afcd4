import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from firmware_export.errors import N2BError
from firmware_export.model import budget
from firmware_export.model.links import packed_size
from n2b_edge.evaluate import run
from n2b_edge.evaluate.classes import LabelSplit
from n2b_edge.evaluate.findings import findings
from n2b_edge.evaluate.holdout import hold_out
from n2b_edge.evaluate.links import auc_margin
from n2b_edge.evaluate.node_map import knn_accuracy
from n2b_edge.evaluate.results import Alarm
from n2b_edge.evaluate.run import evaluate
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.metrics.links import auc
from n2b_edge.training.train import fit

NODES, GROUPS = 600, 6
NAMES = [f"n{node}" for node in range(NODES)]


def grouped_edges(count=5000, seed=0):
    """Node i is in group i % GROUPS, and links only within it."""
    rng = np.random.default_rng(seed)
    return rng.integers(0, NODES // GROUPS, (count, 2)) * GROUPS + rng.integers(0, GROUPS, (count, 1))


def labels_of(which):
    return Labels([f"c{at}" for at in range(GROUPS)], np.arange(NODES, dtype=np.int32), which[:, None] == range(GROUPS))


def named_edges(graph):
    return {frozenset(graph.names[node] for node in edge) for edge in graph.edges().tolist()}


def named(result, scorer):
    return next(row for row in result.links if row.scorer == scorer)


GROUPED = Graph.from_edges(NAMES, grouped_edges())
LABELS = labels_of(np.arange(NODES) % GROUPS)


@pytest.fixture
def trainings(monkeypatch):
    """The graph, labels and result of each call of the trainer."""
    calls = []

    def watched(graph, **options):
        calls.append((graph, options["labels"], fit(graph, **options)))
        return calls[-1][2]

    monkeypatch.setattr(run, "fit", watched)
    return calls


@pytest.fixture(scope="module")
def result():
    return evaluate(GROUPED, labels=LABELS, ratios=[0.5, 0.1])


@pytest.mark.parametrize("degree", [3, 12])
def test_a_random_graph_listed_in_both_directions_scores_about_50(degree):
    edges = np.random.default_rng(0).integers(0, 6000, (3000 * degree, 2))
    for row in evaluate(np.concatenate([edges, edges[:, ::-1]])).links:
        assert [row.auc, row.average_precision] == pytest.approx([50] * 2, abs=3.5)
        assert row.recall < 1


def test_communities_are_found_and_degree_is_not_fooled(result):
    model, degree = named(result, "refined"), named(result, "popularity")
    assert min(model.auc, model.auc_hard) > 88
    assert degree.auc == pytest.approx(50, abs=4)
    assert model.recall > 3 * degree.recall
    assert [(row.ratio, row.macro_f1 > 95) for row in result.classes[:2]] == [(0.1, True), (0.5, True)]


def test_the_figures_are_those_of_a_model_that_never_saw_the_hidden_edges(trainings):
    row = evaluate(GROUPED, seed=3).links[0]
    split, [(graph, _, trained)] = hold_out(GROUPED, "random", 0.2, 3), trainings
    assert named_edges(graph) == named_edges(GROUPED) - named_edges(split.hidden)
    assert graph.edge_count == pytest.approx(0.8 * GROUPED.edge_count, abs=1)

    def by_name(ask, pairs):
        return np.array([ask(graph.names[first], graph.names[second]) for first, second in pairs])

    model = trained.model
    assert row.auc == pytest.approx(auc(*(by_name(model.score, p) for p in (split.positives, split.uniform))), abs=0.05)
    verdicts = by_name(lambda first, second: model.check(first, second, 0.1), split.positives)
    assert (row.alarms[-1].target, row.alarms[-1].false_alarms) == (10, 100 * np.mean(verdicts == "unusual"))
    assert row.bytes == model.size


def test_no_test_label_reaches_the_trainer_or_a_head(trainings):
    ratios = [0.1, 0.5, 0.9]
    evaluate(GROUPED, labels=LABELS, ratios=ratios, bits=32)
    (_, for_links, _), (_, seen, _) = trainings
    assert for_links is None
    assert len(seen.nodes) == 60
    for ratio in ratios:
        for known, test in LabelSplit.draw(LABELS, ratios, 0).parts(ratio):
            assert len(known.nodes) == round(ratio * NODES) == NODES - len(test.nodes)
            assert not set(test.nodes) & {*known.nodes, *seen.nodes}


def test_a_class_with_no_tested_node_does_not_lower_macro_f1():
    labels = Labels(
        [*LABELS.classes, "empty"], LABELS.nodes, np.column_stack([LABELS.membership, np.zeros(NODES, bool)])
    )
    assert evaluate(GROUPED, labels=labels, ratios=[0.5], bits=32).classes[0].macro_f1 == pytest.approx(100, abs=2)


def test_random_labels_score_as_guessing_does():
    labels = labels_of(np.random.default_rng(0).integers(0, GROUPS, NODES))
    for row in evaluate(GROUPED, labels=labels, ratios=[0.5], bits=256).classes:
        assert row.micro_f1 == pytest.approx(100 / GROUPS, abs=7)


def test_a_split_by_time_shows_drift_and_leaves_out_later_nodes(trainings):
    later = np.random.default_rng(1).integers(0, NODES, (900, 2))
    newcomers = np.column_stack([np.arange(NODES, NODES + 50), np.arange(50)])
    edges = np.concatenate([grouped_edges(), later, newcomers])
    names = [*NAMES, *(f"new{at}" for at in range(50))]
    found = evaluate(Graph.from_edges(names, edges, times=np.arange(len(edges), dtype=float)), time="t", hidden=0.18)
    assert sorted(trainings[0][2].model.names) == sorted(NAMES)
    assert trainings[0][0].times.max() < 5000
    assert found.setup.unseen_edges == 50
    assert found.links[0].alarms[-1].false_alarms > 60
    assert any("more false alarms" in line for line in found.findings)


@pytest.mark.parametrize(("reached", "remarked"), [(1.0, False), (2.0, False), (4.0, True)])
def test_only_a_clear_excess_of_false_alarms_is_remarked_on(result, reached, remarked):
    model = replace(result.links[0], alarms=[Alarm(1.0, reached, 80.0, 5.0)])
    assert any("false alarms" in line for line in findings(result.setup, [model], [])) == remarked


def test_weights_reach_training_without_the_rows_after_the_cut(trainings):
    rows = [(*edge, 1 + at % 3, at) for at, edge in enumerate(GROUPED.edges().tolist())]
    evaluate([*rows, (*rows[0][:2], 99, len(rows))], weight="3", time="4", bits=32)
    assert set(trainings[0][0].weights) == {1, 2, 3}


def test_a_budget_cuts_the_model_that_is_measured(result):
    whole = named(result, "refined")
    found = evaluate(GROUPED, budget=whole.bytes - 4 * NODES)
    assert found.setup.bits < 128 and named(found, "refined").bytes <= whole.bytes - 4 * NODES


def test_rivals_are_counted_with_packed_lists_and_the_names(trainings):
    found = evaluate(GROUPED)
    file = trainings[0][2].model.file
    names = file.size - budget.fit(file, None, "none").size
    assert named(found, "mutual friends").bytes == names + packed_size(file.links)
    assert named(found, "top-10 table").bytes == names + NODES * 10 * 10 // 8


def test_in_a_directed_log_where_links_are_returned_that_rival_finds_them():
    edges = np.random.default_rng(0).integers(0, NODES, (3000, 2))
    times = np.r_[np.arange(3000), np.arange(3000) + 1500.5]
    found = evaluate(
        np.column_stack([np.vstack([edges, edges[:, ::-1]]), 2 * times]).astype(int), directed=True, time=3
    )
    assert found.setup.directed
    assert named(found, "return every link, then recent popularity").recall > 90 > named(found, "popularity").recall


def test_popularity_misses_a_hub_that_contacts_random_nodes():
    ends = (NODES * np.random.default_rng(0).random((6000, 2)) ** 3).astype(int)
    alarm = named(evaluate(ends, bits=32), "popularity").alarms[-1]
    assert alarm.false_alarms <= 10 and alarm.caught > 25 and alarm.hub_caught < 2


def test_a_bipartite_graph_is_measured_across_its_sides():
    edges = grouped_edges() + np.array([0, NODES])
    graph = Graph.from_edges(NAMES * 2, edges, sides=np.repeat(np.uint8([0, 1]), NODES))
    split = hold_out(graph, "random", 0.2, 0)
    for pairs in (split.positives, split.uniform, split.hard):
        assert np.all(split.known.sides[pairs].sum(axis=1) == 1)
    assert not split.known.sides[split.queries].any()
    found = evaluate(graph)
    model, popularity = named(found, "refined"), named(found, "popularity")
    assert min(model.auc, named(found, "three-step paths").auc) > 80
    assert model.recall > 2 * popularity.recall


def test_a_winning_baseline_is_named_with_its_figures(result):
    model, degree = named(result, "refined"), named(result, "popularity")
    links = [
        replace(model, recall=10.0, bytes=9000, alarms=[Alarm(1, 1, 50, 5)], calibration_error=0),
        replace(degree, recall=12.5, bytes=600),
    ]
    said = "The rival 'popularity' beats refined on recall10 (12.5 against 10.0), in 600 bytes against 9,000."
    assert findings(result.setup, links, []) == [said]
    classes = [replace(row, macro_f1=101.0) if row.baseline and row.ratio == 0.5 else row for row in result.classes]
    said = "The rival 'commonest class' beats refined on macro_f1 with 50% of the labels."
    assert said in findings(result.setup, links, classes)
    assert "no better than chance" in findings(result.setup, [replace(model, auc=50.5)], [])[0]


def test_the_result_does_not_depend_on_threads(result):
    assert evaluate(GROUPED, labels=LABELS, ratios=[0.5, 0.1], threads=1) == result


def test_a_forest_is_measured_honestly_and_a_large_k_is_cut():
    children = np.arange(1, 400)
    found = evaluate(np.column_stack([children, children // 2]), k=1000)
    assert named(found, "mutual friends").auc <= 50  # the ends of a tree's edge share no neighbour
    assert json.dumps(asdict(found), allow_nan=False)


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ([(0, 1)], {}, "too few links"),
        ([(0, leaf) for leaf in range(1, 200)], {}, "too few links"),
        ([(node, node + 1) for node in range(200)], {"keep_connected": True}, "only edges on cycles"),
        ([(a, b) for a in range(20) for b in range(a)], {}, "too few non-links"),
        (grouped_edges(), {"hidden": 20}, "between 0 and 1"),
        (grouped_edges(), {"hidden": float("nan")}, "between 0 and 1"),
        (grouped_edges(), {"ratios": [0.5, 1]}, "between 0 and 1"),
        (grouped_edges(), {"k": 0}, "k must be"),
        (grouped_edges(), {"methods": ["refined", "nope"]}, "no method 'nope'"),
        (grouped_edges(), {"time": "t", "keep_connected": True}, "leave out --keep-connected"),
        (grouped_edges(), {"labels": Labels(["only"], LABELS.nodes, np.ones((NODES, 1), bool))}, "2 classes"),
    ],
)
def test_what_cannot_be_measured_is_refused_before_training(edges, options, message, trainings):
    with pytest.raises(N2BError, match=message):
        evaluate(np.array(edges), **options)
    assert not trainings


def test_the_margin_of_auc_matches_its_spread():
    rng = np.random.default_rng(0)
    areas = [auc(rng.normal(1, 1, 100), rng.normal(0, 1, 100)) for _ in range(1000)]
    assert auc_margin(np.mean(areas), 100) == pytest.approx(1.96 * np.std(areas), rel=0.1)


def test_a_node_does_not_vote_for_itself_and_the_nearer_neighbour_wins_a_tie():
    points = np.array([[0.0, 0], [1, 0], [10, 0], [11, 0], [13, 0]])
    membership = np.array([0, 0, 1, 1, 0])[:, None] == range(2)
    assert knn_accuracy(points, membership) == pytest.approx([80, 80, 0, 40])
