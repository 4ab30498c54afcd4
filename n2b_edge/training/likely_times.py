"""A made-up log for a timed model's links, so that rows can be added to it. A model keeps no times, only traits."""

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph
from n2b_edge.head.traits import last_active, node_traits, recent_activity

_ROUNDS = 8
_GAIN = 0.04  # for each step of a trait's byte that is missed: about half of what would close the gap


def with_likely_times(graph: Graph, traits: NDArray[np.uint8]) -> Graph:
    """Orders the links so that the log gives about these traits again."""
    links, latest = graph.links(), last_active(traits, graph.directed)
    sources, targets = links.T
    last = np.minimum(latest[sources, 0], latest[targets, -1])  # no row of a link is later than either end's last
    wanted = recent_activity(traits, graph.directed).astype(np.float64)
    lateness, chance = np.zeros_like(wanted), np.random.default_rng(0).gumbel(size=len(links))
    for _ in range(_ROUNDS):
        ranks = np.argsort(np.argsort(lateness[sources, 0] + lateness[targets, -1] + chance))
        times = np.append(np.minimum(ranks / len(links), last), last)
        log = Graph.from_edges(
            graph.names, np.vstack([links, links]), None, times, graph.sides, directed=graph.directed
        )
        lateness += _GAIN * (wanted - recent_activity(node_traits(log), graph.directed))
    return log
