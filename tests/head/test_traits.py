import numpy as np

from n2b_edge.graph.graph import Graph
from n2b_edge.head.traits import node_traits

NAMES = list("abcdef")
ROWS = np.array([[0, 1], [0, 2], [3, 4], [3, 5]])


def test_a_plain_graph_spends_no_byte_on_traits():
    assert node_traits(Graph.from_edges(NAMES, ROWS)).shape == (6, 0)


def test_a_directed_graph_keeps_links_out_and_in():
    assert node_traits(Graph.from_edges(NAMES, ROWS, directed=True))[:2].tolist() == [[19, 0], [0, 12]]


def test_of_two_like_nodes_the_later_is_the_more_active():
    traits = node_traits(Graph.from_edges(NAMES, ROWS, times=np.arange(4.0)))
    assert (traits[3] > traits[0]).all()


def test_activity_ignores_the_clocks_unit_and_the_order_within_a_moment():
    def traits(order, times):
        return node_traits(Graph.from_edges(NAMES, ROWS[order], times=np.array(times, float), directed=True))

    assert (traits([0, 1, 2, 3], [1, 2, 3, 3]) == traits([0, 1, 3, 2], [5, 60, 9000, 9000])).all()
