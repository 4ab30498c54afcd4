import numpy as np

from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import random_split
from n2b_edge.head.alarms import expected_bridges, quantiles

SCORES = np.arange(399, 0, -1, dtype=np.int32)


def test_a_threshold_needs_three_held_out_links_below_it():
    assert quantiles(SCORES, SCORES[:0], 0.0) == (None, None, 4, 8, 20, 40)


def test_bridges_use_up_their_share_of_the_false_alarms():
    assert quantiles(SCORES, np.arange(-100, 0, dtype=np.int32), 0.05) == (None, None, -81, -61, -1, 21)


def test_bridges_are_expected_only_between_components():
    def share(joined):
        """Chains of three triangles, whose links from one to the next are bridges."""
        firsts = 3 * np.arange(3000)
        triangles = [np.column_stack([firsts + a, firsts + b]) for a, b in ((0, 1), (1, 2), (0, 2))]
        chains = np.column_stack([firsts, firsts - 1])[firsts > 0 if joined else firsts % 9 > 0]
        graph = Graph.from_edges([*map(str, range(9000))], np.vstack([*triangles, chains]))
        return expected_bridges(random_split(graph, 100, 0), 0).share

    assert share(joined=True) == 0
    assert 0.15 < share(joined=False) < 0.35
