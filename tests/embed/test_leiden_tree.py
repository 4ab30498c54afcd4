import numpy as np
import pytest

from n2b_edge.embed.leiden_tree import leiden_tree
from tests.embed.paper_graphs import DEGENERATE, graph_of, planted, weighted_clique


def same_partition(first, second):
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


@pytest.mark.parametrize("graph", [planted(), *DEGENERATE.values()])
@pytest.mark.parametrize("depth", [1, 2, 5])
def test_the_tree_is_in_preorder_with_one_leaf_for_each_node(graph, depth):
    tree = leiden_tree(graph, depth, 0)
    nodes = np.arange(len(tree.parents))
    assert sorted(tree.leaves) == nodes[tree.ends == nodes + 1].tolist()
    assert (tree.parents < nodes).all()
    assert (tree.levels[1:] == tree.levels[tree.parents[1:]] + 1).all()
    assert tree.levels.max() <= depth
    sizes = tree.ends - nodes
    assert (sizes == 1 + np.bincount(tree.parents[1:], sizes[1:], len(nodes))).all()


def test_weights_shape_the_communities():
    tree = leiden_tree(weighted_clique(), 2, 0)
    assert same_partition(tree.parents[tree.leaves], np.arange(60) // 5)


def test_communities_are_split_again_whatever_the_order_of_their_nodes():
    """This rests on igraph numbering a subgraph's nodes in the order in which leidenalg lists them."""
    nodes = np.random.default_rng(0).permutation(600)
    cliques = [(a, b) for a in range(600) for b in range(a // 5 * 5, a)]
    ring = [(a, (a + 1) % 600) for a in range(4, 600, 5)]
    graph = graph_of(nodes[np.array(cliques + ring)])
    shallow, deep = leiden_tree(graph, 2, 0), leiden_tree(graph, 6, 0)
    assert len(set(shallow.parents[shallow.leaves])) < 60
    assert same_partition(deep.parents[deep.leaves][nodes], np.arange(600) // 5)


@pytest.mark.parametrize("seed", [0, 2**63 - 1])
def test_any_seed_repeats_its_tree(seed):
    first, again, other = (leiden_tree(planted(), 4, value) for value in (seed, seed, 1))
    assert np.array_equal(first.parents, again.parents)
    assert np.array_equal(first.leaves, again.leaves)
    assert not np.array_equal(first.leaves, other.leaves)
