import numpy as np
import pytest

from n2b_edge.metrics.baselines import Paths, Popularity, Table
from tests.training.graphs import graph_of, planted, ratings

ARCS = np.random.default_rng(0).integers(60, size=(400, 2))
GRAPHS = {"sparse": planted(120, degree=2), "bipartite": ratings(40, 48), "directed": graph_of(ARCS, directed=True)}


def assert_matches(scorer, scores):
    graph = scorer.graph
    sources, targets = np.random.default_rng(0).integers(graph.node_count, size=(2, 2000))
    assert scorer.logits(sources, targets) == pytest.approx(scores[sources, targets])

    links = graph.links().T if graph.directed else (graph.rows, graph.indices)
    scores[*links] = -np.inf
    scores[np.eye(len(scores), dtype=bool) if graph.sides is None else graph.sides[:, None] == graph.sides] = -np.inf
    top, found = scorer.top_k(np.arange(graph.node_count), 7)
    assert found == pytest.approx(-np.sort(-scores, axis=1)[:, :7])
    assert found == pytest.approx(np.take_along_axis(scores, top, axis=1))
    assert all(len(set(row)) == 7 for row in top.tolist())


@pytest.mark.parametrize(
    ("kind", "steps", "damping"),
    [("sparse", 2, 0), ("sparse", 2, 1), ("sparse", 3, 0.5), ("bipartite", 3, 1), ("directed", 2, 1)],
)
def test_paths_match_dense_matrices(kind, steps, damping):
    graph = GRAPHS[kind]
    edges = np.zeros((graph.node_count,) * 2)
    edges[graph.rows, graph.indices] = 1
    step = edges / np.maximum(graph.degrees, 1) ** damping
    assert_matches(Paths(graph, steps, damping), np.linalg.matrix_power(step, steps - 1) @ edges)


@pytest.mark.parametrize("kind", GRAPHS)
def test_popularity_matches_a_dense_matrix(kind):
    graph = GRAPHS[kind]
    scores = np.outer(graph.out_degrees + 0.01, graph.in_degrees + 0.01)
    assert_matches(Popularity(graph), scores.copy())
    if graph.directed:
        scores[*graph.links().T[::-1]] += scores.max()
        assert_matches(Popularity(graph, returning=True), scores)


def test_a_link_to_return_comes_first_and_then_what_was_popular_of_late():
    graph = graph_of([(1, 2), (3, 2), (4, 2), (5, 0), (1, 6)], times=np.arange(5.0), directed=True)
    assert Popularity(graph, recent=True, returning=True).top_k(np.array([0]), 3)[0].tolist() == [[5, 6, 2]]


def test_a_short_list_is_padded():
    graph = graph_of([(0, 1), (1, 2)])
    for scorer in (Popularity(graph), Paths(graph, 2, 1)):
        top, scores = scorer.top_k(np.array([0]), 3)
        assert top.tolist() == [[2, -1, -1]]
        assert (scores[0, 1:] == -np.inf).all()


def test_work_counts_the_links_read():
    star = Paths(graph_of((0, leaf) for leaf in range(1, 11)), 2, 1)
    assert star.work(np.array([[1, 0], [0, 2]]), queries=np.array([1, 2, 3])) == 10 + 3 * 10


def test_a_table_knows_only_the_pairs_that_it_lists():
    table = Table(Paths(graph_of([(0, 1), (1, 2), (2, 3), (3, 4)]), 2, 1), 1)
    assert table.logits(np.array([0, 0]), np.array([2, 4])).tolist() == [1, 0]
