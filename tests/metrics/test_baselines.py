import numpy as np
import pytest

from n2b_edge.metrics.baselines import Degree, ResourceAllocation
from tests.training.graphs import graph_of, planted, ratings


def dense_scores(kind, graph):
    links = np.zeros((graph.node_count,) * 2)
    links[graph.rows, graph.indices] = 1
    step = links / np.maximum(graph.degrees, 1)
    if kind is Degree:
        return links, np.outer(graph.degrees, graph.degrees).astype(float)
    return links, step @ links if graph.sides is None else step @ step @ links


@pytest.mark.parametrize("kind", [Degree, ResourceAllocation])
@pytest.mark.parametrize("graph", [planted(120, degree=2), ratings(40, 48)], ids=["sparse", "bipartite"])
def test_scores_and_searches_match_dense_matrices(kind, graph):
    links, scores = dense_scores(kind, graph)
    sources, targets = np.random.default_rng(0).integers(graph.node_count, size=(2, 2000))
    assert kind(graph).logits(sources, targets) == pytest.approx(scores[sources, targets])

    barred = (links + np.eye(len(links)) > 0) | (False if graph.sides is None else graph.sides[:, None] == graph.sides)
    scores[barred] = -np.inf
    top, found = kind(graph).top_k(np.arange(graph.node_count), 7)
    assert found == pytest.approx(-np.sort(-scores, axis=1)[:, :7])
    assert found == pytest.approx(np.take_along_axis(scores, top, axis=1))
    assert all(len(set(row)) == 7 for row in top.tolist())


@pytest.mark.parametrize("kind", [Degree, ResourceAllocation])
def test_a_short_list_is_padded(kind):
    top, scores = kind(graph_of([(0, 1), (1, 2)])).top_k(np.array([0]), 3)
    assert top.tolist() == [[2, -1, -1]]
    assert (scores[0, 1:] == -np.inf).all()


def test_work_counts_the_links_read():
    star = ResourceAllocation(graph_of((0, leaf) for leaf in range(1, 11)))
    assert star.work(np.array([[1, 0], [0, 2]]), queries=np.array([1, 2, 3])) == 10 + 3 * 10
