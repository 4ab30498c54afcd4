import igraph
import numpy as np
import pytest

from n2b_edge.embed.community_tree import community_tree, modularity
from tests.training.graphs import graph_of, planted


def test_the_first_level_finds_planted_communities_and_its_modularity_is_igraphs():
    graph = planted()
    communities = community_tree(graph, 1)[0]
    assert modularity(graph, communities) == pytest.approx(igraph.Graph(600, graph.edges()).modularity(communities))
    assert modularity(graph, communities) > modularity(graph, np.arange(600) // 30) - 0.01


def test_one_call_splits_each_community_as_well_as_modularity_would_alone():
    graph = planted(4000, size=10, degree=8)
    parents, children = community_tree(graph, 2)
    assert len(set(zip(parents, children, strict=True))) == len(set(children)) > 2 * len(set(parents))
    whole = igraph.Graph(4000, graph.edges())
    for parent in range(5):
        members = np.flatnonzero(parents == parent)
        inside = whole.induced_subgraph(members)
        best = inside.community_leiden("modularity", n_iterations=-1).modularity
        assert inside.modularity(children[members]) > best - 0.03


def test_weights_shape_the_tree_whatever_their_unit():
    ring = [(node, (node + 1) % 6) for node in range(6)]
    for unit in (1e-20, 1, 1e20):
        communities = community_tree(graph_of(ring, weights=unit * np.array([1, 50, 1, 50, 1, 50.0])), 1)[0]
        assert communities[1] == communities[2] != communities[3] == communities[4] != communities[5] == communities[0]


def test_a_large_graph_gets_a_last_level_of_small_clusters(monkeypatch):
    monkeypatch.setattr("n2b_edge.embed.community_tree._LARGE", 1000)
    communities, clusters = community_tree(planted(3000), 1)
    assert len(set(zip(communities, clusters, strict=True))) == len(set(clusters)) > len(set(communities))
