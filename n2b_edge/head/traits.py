"""What a directed or timed graph tells of each node beyond its links. The link head reads each trait as a byte."""

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph

_HALF_LIFE = 0.05  # as a share of the log's links: a clock would make every node idle after a quiet weekend
_FAINTEST = 0.05  # of a link; activity below this is as good as none
_JUST_NOW = 0.001  # as a share of the log's links
_STEPS = 12  # of a byte for each doubling, which leaves room for two million links


def node_traits(graph: Graph) -> NDArray[np.uint8]:
    """nodes x traits. The scale is fixed, so that a head serves a later graph too.

    Directed: the links out and in. Timed: the new links of late, and how lately the node was in any row; both as a
    source and as a target if the graph is directed.
    """
    amounts = [graph.out_degrees, graph.in_degrees] if graph.directed else []
    columns = [*amounts, *_activity(graph)]
    doublings = np.log2(1 + np.array(columns, np.float64).reshape(len(columns), graph.node_count).T)
    return np.minimum(np.rint(_STEPS * doublings), 255).astype(np.uint8)


def recent_activity(traits: NDArray[np.uint8], directed: bool) -> NDArray[np.uint8]:
    """The traits that count new links of late, one for each of a node's roles; none unless the graph was timed."""
    return traits[:, 2 * directed :: 2]


def last_active(traits: NDArray[np.uint8], directed: bool) -> NDArray[np.float64]:
    """From timed traits: how far into the log, 0 to 1, each node's last row lies, for each of its roles."""
    closeness = 2 ** (traits[:, 2 * directed + 1 :: 2] / _STEPS) - 1
    return closeness * (1 + _JUST_NOW) / (1 + closeness)


def _activity(graph: Graph) -> list[NDArray[np.float64]]:
    if graph.history is None:
        return []
    pairs, times = graph.history.pairs, graph.history.times
    firsts = np.sort(graph.first_rows())
    # Rows of one moment have one age, whatever their order in the file.
    ages = 1 - np.searchsorted(times[firsts], times, "right") / len(firsts)
    freshness = 0.5 ** (ages[firsts] / _HALF_LIFE)
    columns = []
    for ends in ([0], [1]) if graph.directed else ([0, 1],):
        recent, idle = np.zeros(graph.node_count), np.ones(graph.node_count)
        for end in ends:
            recent += np.bincount(pairs[firsts, end], freshness, graph.node_count)
            np.minimum.at(idle, pairs[:, end], ages)
        columns += [recent / _FAINTEST, (1 - idle) / (idle + _JUST_NOW)]
    return columns
