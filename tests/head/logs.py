"""Made-up logs whose rules are known."""

import numpy as np

from n2b_edge.graph.graph import Graph

KINDS = {"pc": 300, "printer": 15, "server": 8, "camera": 80, "recorder": 4}
# Who calls whom, and how many of them at most.
TALKS = {("pc", "printer"): 4, ("pc", "server"): 5, ("camera", "recorder"): 3, ("recorder", "server"): 2}


def office(seed=0):
    """The directed graph, and each node's kind, which nothing in the graph names."""
    rng = np.random.default_rng(seed)
    kinds = rng.permutation(np.repeat(list(KINDS), list(KINDS.values())))
    rows = [
        (caller, called)
        for (first, second), most in TALKS.items()
        for caller in np.flatnonzero(kinds == first)
        for called in rng.choice(np.flatnonzero(kinds == second), rng.integers(1, most + 1), replace=False)
    ]
    return Graph.from_edges([*map(str, range(len(kinds)))], np.array(rows), directed=True), kinds


def passing_crowd(kind, nodes=1200, rows=12_000, seed=0):
    """Each node is active for a while, and then talks to others of its group who are active too."""
    rng = np.random.default_rng(seed)
    groups, times = 6, np.linspace(0, 1, rows)
    sizes = nodes // groups
    active = (0.7 * times[:, None] + rng.uniform(0, 0.3, (rows, 2))) * sizes
    pairs = active.astype(int) * groups + rng.integers(groups, size=(rows, 1))
    sides = None
    if kind == "bipartite":
        pairs[:, 1] += nodes
        sides = np.repeat(np.array([0, 1], np.uint8), nodes)
    names = [*map(str, range(nodes if sides is None else 2 * nodes))]
    return Graph.from_edges(names, pairs, times=times, sides=sides, directed=kind == "directed")
