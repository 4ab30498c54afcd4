import random
from dataclasses import replace
from itertools import combinations

import numba
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import n2b_edge
from firmware_export.model.data import ALARM_RATES, nested_widths
from n2b_edge import N2BError
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.graph.split import random_split
from n2b_edge.metrics.baselines import Popularity
from n2b_edge.metrics.links import calibration_error, measure, score_pairs
from n2b_edge.readers.read import read_graph
from n2b_edge.training import limits
from n2b_edge.training.assemble import ByGraphIndex
from n2b_edge.training.train import fit
from tests.support import shared
from tests.training.graphs import graph_of, planted, ratings

DEGENERATE = {
    "single edge": graph_of([(0, 1)]),
    "self-loop only node": graph_of([(0, 1), (1, 2), (3, 3)]),
    "triangle": graph_of(combinations(range(3), 2)),
    "star": graph_of((0, leaf) for leaf in range(1, 500)),
    "path": graph_of((node, node + 1) for node in range(300)),
    "ring": graph_of((node, (node + 1) % 300) for node in range(300)),
    "complete": graph_of(combinations(range(40), 2)),
    "all but complete": graph_of(list(combinations(range(40), 2))[1:]),
    "many pairs": graph_of((2 * pair, 2 * pair + 1) for pair in range(300)),
    "many triangles": graph_of(
        (3 * part + a, 3 * part + b) for part in range(200) for a, b in combinations(range(3), 2)
    ),
    "one user": graph_of([(0, 1), (0, 2)], sides=np.array([0, 1, 1], np.uint8)),
    "complete bipartite": graph_of(
        ((a, b) for a in range(20) for b in range(20, 50)), sides=np.uint8(np.arange(50) >= 20)
    ),
    "random": graph_of(np.random.default_rng(0).integers(300, size=(3000, 2))),
    "extreme weights": graph_of(
        planted().edges(), weights=10.0 ** np.random.default_rng(0).uniform(-30, 30, planted().edge_count)
    ),
}


@pytest.fixture(scope="module")
def hidden():
    graph = planted(3000, degree=20)
    split = random_split(graph, graph.edge_count // 4, seed=1)
    return split, fit(split.known)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", DEGENERATE)
def test_a_degenerate_graph_trains_to_finite_scores_in_which_agreement_helps(name):
    model = n2b_edge.train(DEGENERATE[name])
    nodes = np.arange(model.nodes)
    assert sorted(model.names) == sorted(DEGENERATE[name].names)
    assert np.abs(model.logits(nodes[:, None], nodes[None, :])).max() < 100
    assert all(head.weight > 0 for head in model.file.heads)


def test_a_graph_of_loops_alone_is_refused():
    with pytest.raises(N2BError, match="no edge"):
        n2b_edge.train(graph_of([(0, 0), (1, 1)]))


def test_a_node_without_edges_stays_with_the_lowest_bias():
    model = n2b_edge.train(graph_of(planted().edges(), nodes=601))
    assert np.flatnonzero(model.file.biases == 0).tolist() == [model.index("n600")]


@pytest.mark.parametrize("seed", range(4))
def test_two_cliques_answer_by_name(seed):
    cliques = ("1", "10", "100"), ("2", "20", "200")
    model = n2b_edge.train([pair for clique in cliques for pair in combinations(clique, 2)], seed=seed)
    inside = [model.score(*pair) for clique in cliques for pair in combinations(clique, 2)]
    assert min(inside) > 0.5 > max(model.score(first, second) for first in cliques[0] for second in cliques[1])


def test_hidden_links_are_found_far_better_than_by_degree(hidden):
    split, trained = hidden
    ours, degree = (measure(scorer, split) for scorer in (ByGraphIndex(trained), Popularity(split.known)))
    assert ours.auc > 90 > 60 > degree.auc
    assert ours.recall10 > 30 > 2 > degree.recall10
    assert trained.model.file.head.quality.auc == pytest.approx(ours.auc, abs=2)


def test_probabilities_are_calibrated_on_an_even_mix(hidden):
    split, trained = hidden
    assert calibration_error(*(score_pairs(ByGraphIndex(trained), p) for p in (split.positives, split.uniform))) < 0.05


def test_alarm_thresholds_flag_about_their_share_of_hidden_links(hidden):
    split, trained = hidden
    scores = trained.model.scores(*trained.places[split.positives].T)
    thresholds = trained.model.file.head.link.thresholds
    assert thresholds[0] is None  # too few held-out links to place one in a thousand
    for rate, threshold in zip(ALARM_RATES[2:], thresholds[2:], strict=True):
        assert rate / 2 < np.mean(scores < threshold) < rate * 1.6


def test_the_model_keeps_the_graph_and_stores_linked_nodes_near_each_other(hidden):
    split, trained = hidden
    stored = Graph(trained.model.names, trained.model.file.links.indptr, trained.model.file.links.indices)
    assert trained.model.names == [split.known.names[node] for node in trained.order]
    assert set(map(frozenset, trained.order[stored.edges()].tolist())) == set(
        map(frozenset, split.known.edges().tolist())
    )
    assert np.median(np.diff(stored.edges())) < 20


def test_a_random_graph_scores_about_fifty():
    quality = n2b_edge.train(graph_of(np.random.default_rng(0).integers(2000, size=(20000, 2)))).file.head.quality
    assert 46 < quality.auc < 56


def test_the_same_seed_gives_the_same_bytes_on_any_number_of_threads(hidden):
    split, trained = hidden
    assert n2b_edge.train(split.known, threads=1).file.raw == trained.model.file.raw
    assert n2b_edge.train(split.known, threads=64).file.raw == trained.model.file.raw
    assert n2b_edge.train(split.known, seed=1).file.raw != trained.model.file.raw


def test_training_is_quiet_and_leaves_global_state_alone(hidden, capfd):
    def state():
        return random.getstate(), np.random.get_state()[1].tolist(), numba.get_num_threads(), threadpool_info()

    before, shares = state(), []
    n2b_edge.train(planted(), threads=1, progress=shares.append)
    assert state() == before
    assert capfd.readouterr() == ("", "")
    assert shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize("bits", [32, 96, 288, 8192])
def test_every_nested_width_has_a_working_head(bits):
    heads = n2b_edge.train(planted(300), bits=bits, epochs=6).file.heads
    assert [head.bits for head in heads] == nested_widths(bits)
    assert all(head.quality.auc > 80 for head in heads)


def test_users_are_recommended_only_items_of_their_taste():
    trained = fit(ratings())
    top = trained.order[trained.model.top_k(trained.places[:400], 5)[0]]
    assert (top >= 400).all()
    assert np.mean((top - 400) % 8 == np.arange(400)[:, None] % 8) > 0.9
    assert np.count_nonzero(np.diff(trained.model.sides)) == 1


def test_a_nearly_bipartite_graph_beats_popularity():
    graph = graph_of(np.concatenate([ratings().edges(), np.random.default_rng(0).integers(400, size=(20, 2))]))
    split = random_split(graph, graph.edge_count // 5, seed=0)
    assert (
        measure(ByGraphIndex(fit(split.known)), split).recall10 > 1.5 * measure(Popularity(split.known), split).recall10
    )


def test_weights_decide_between_two_overlaid_groupings():
    cells = np.arange(400).reshape(20, 20)
    rows, columns = ([pair for line in lines for pair in combinations(line, 2)] for lines in (cells, cells.T))
    for heavy, light in ((rows, columns), (columns, rows)):
        scorer = ByGraphIndex(fit(graph_of(heavy + light, weights=np.repeat([30.0, 1.0], len(heavy)))))
        codes = np.unpackbits(scorer.trained.embedding.codes, axis=1)
        apart = [np.mean(codes[np.array(pairs)[:, 0]] != codes[np.array(pairs)[:, 1]]) for pairs in (heavy, light)]
        assert 3 * apart[0] < apart[1]


def test_labels_choose_a_walk_length_and_add_a_class_head_to_each_width():
    labels = Labels(["even", "odd"], np.arange(600, dtype=np.int32), np.eye(2, dtype=bool)[np.arange(600) // 30 % 2])
    trained = fit(planted(), labels=labels)
    assert trained.model.file.notes["settings"]["walk_length"] > 1
    assert all(head.classes is not None for head in trained.model.file.heads)
    assert np.mean(trained.model.class_logits(trained.places).argmax(axis=1) == labels.membership.argmax(axis=1)) > 0.95
    assert fit(planted(), labels=labels, walk_length=3).model.file.notes["settings"]["walk_length"] == 3


def test_newcomer_biases_rise_with_degree_on_a_graph_with_hubs():
    rng = np.random.default_rng(0)
    biases = n2b_edge.train(graph_of((1000 * rng.random((8000, 2)) ** 3).astype(int))).file.newcomers[:, 0].tolist()
    assert biases[1] < biases[3] < biases[5] < biases[7]


def test_a_budget_cuts_the_width():
    whole = n2b_edge.train(planted())
    assert n2b_edge.train(planted(), budget=whole.size - 1).bits < 128


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bits": 100}, "multiple of 32"),
        ({"bits": 0}, "multiple of 32"),
        ({"bits": 64.0}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"method": "magic"}, "choose from refined"),
        ({"gamma": 1}, "has no setting gamma"),
        ({"epochs": -1}, "epochs must be"),
        ({"walk_length": 0.5}, "at least 1"),
        ({"start": "noise"}, "tree or node2binary"),
        ({"names": "some"}, "full, hashed or none"),
        ({"budget": "plenty"}, "as a size"),
    ],
)
def test_a_bad_option_is_refused_before_the_graph_is_read(options, cause):
    with pytest.raises(N2BError, match=cause):
        n2b_edge.train("no such file", **options)


def test_a_budget_that_cannot_be_met_is_refused_before_training():
    with pytest.raises(N2BError, match="budget"):
        n2b_edge.train(planted(), budget=1000, progress=lambda done: pytest.fail("training began"))


def test_training_that_would_not_fit_in_memory_is_refused_with_a_width_that_would(monkeypatch):
    graph = replace(planted(), names=[""] * 600)
    monkeypatch.setattr(limits, "memory_limit", lambda: limits.memory_needed(600, graph.edge_count, 256))
    with pytest.raises(N2BError, match="--bits 256 would fit"):
        n2b_edge.train(graph, bits=8192)


@pytest.mark.parametrize(
    ("name", "least"), [("ppi", (91.5, 70, 17)), ("dblp", (94, 90, 60)), ("citeseer", (88, 82, 46))]
)
def test_quality_on_real_graphs_with_half_the_edges_hidden(name, least):
    graph = read_graph(shared(f"graphs/{name}.edges.gz"))
    split = random_split(graph, graph.edge_count // 2, seed=5, max_queries=3000)
    scorer = ByGraphIndex(fit(split.known))
    quality = measure(scorer, split)
    assert (np.array([quality.auc, quality.auc_hard, quality.recall10]) >= least).all(), quality
    assert calibration_error(score_pairs(scorer, split.positives), score_pairs(scorer, split.uniform)) <= 0.05


def test_weights_that_span_decades_cost_little_and_help_when_they_tell():
    split = random_split(planted(1500, degree=8), 1000, seed=1)
    true, rng = split.known.edges(), np.random.default_rng(0)
    noisy = np.vstack([true, rng.integers(1500, size=true.shape)])

    def recall(edges, decades=None):
        graph = graph_of(edges, 1500, weights=None if decades is None else 10**decades)
        return measure(ByGraphIndex(fit(graph)), split).recall10

    assert recall(true, rng.uniform(2, 9, len(true))) > recall(true) - 2.5
    assert recall(noisy, np.r_[rng.uniform(5, 9, len(true)), rng.uniform(2, 6, len(true))]) > recall(noisy) + 2.5
