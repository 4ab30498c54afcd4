from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csgraph, csr_array

from n2b_edge import N2BError
from n2b_edge.graph.split import linked, random_split, time_split
from tests.training.graphs import graph_of, planted, ratings


def components(graph):
    return csgraph.connected_components(csr_array((np.ones(len(graph.indices)), graph.indices, graph.indptr)))[1]


def edge_set(pairs):
    return set(map(frozenset, pairs.tolist()))


def test_each_edge_is_on_one_side_and_no_component_is_cut():
    graph = planted(degree=4)
    split = random_split(graph, graph.edge_count, seed=0)
    assert edge_set(split.known.edges()) | edge_set(split.hidden.edges()) == edge_set(graph.edges())
    assert not linked(split.known, np.vstack([split.positives, split.positives[:, ::-1]])).any()
    assert split.known.edge_count == graph.node_count - len(set(components(graph)))
    assert len(set(components(split.known))) == len(set(components(graph)))


def test_non_edges_are_absent_and_hard_ones_follow_degree():
    graph = graph_of((500 * np.random.default_rng(0).random((4000, 2)) ** 3).astype(int))
    split = random_split(graph, 1000, seed=0)
    assert len(split.positives) == len(split.uniform) == len(split.hard) == 1000
    for pairs in (split.uniform, split.hard):
        assert not edge_set(pairs) & edge_set(graph.edges())
        assert (pairs[:, 0] != pairs[:, 1]).all()
    assert graph.degrees[split.hard].mean() > 1.5 * graph.degrees[split.uniform].mean()


def test_bipartite_non_edges_join_the_two_sides():
    split = random_split(ratings(), 500, seed=0)
    assert (split.known.sides[np.vstack([split.uniform, split.hard])].sum(axis=1) == 1).all()


def test_a_forest_has_nothing_to_hide_and_a_complete_graph_no_non_edges():
    assert len(random_split(graph_of((node, node + 1) for node in range(50)), 10, seed=0).positives) == 0
    assert len(random_split(graph_of(combinations(range(12), 2)), 10, seed=0).uniform) == 0


def test_weights_stay_with_their_edges():
    edges = planted().edges()
    known = random_split(graph_of(edges, weights=edges.sum(axis=1) + 1.0), 500, seed=0).known
    assert (known.weights == known.rows + known.indices + 1).all()


def test_a_time_split_hides_the_latest_edges_among_known_nodes():
    graph = graph_of([(0, 1), (1, 2), (2, 3), (0, 2), (3, 4)], times=np.array([1.0, 2, 3, 4, 4]))
    split = time_split(graph, 2, seed=0)
    assert split.known.edges().tolist() == [[0, 1], [1, 2], [2, 3]]
    assert split.positives.tolist() == [[0, 2]]


def test_a_time_split_needs_two_moments():
    with pytest.raises(N2BError, match="same time"):
        time_split(graph_of([(0, 1), (1, 2)], times=np.ones(2)), 1, seed=0)
