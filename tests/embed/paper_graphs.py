"""Small graphs for the tests of the papers' methods."""

from itertools import combinations

import numpy as np

from n2b_edge.graph.graph import Graph


def graph_of(edges, nodes=None, weights=None, sides=None):
    edges = np.array(edges, np.int32).reshape(-1, 2)
    names = [f"n{node}" for node in range(nodes or edges.max() + 1)]
    return Graph.from_edges(names, edges, None if weights is None else np.array(weights, float), sides=sides)


def planted(groups=4, size=30, degree=8, seed=0):
    """Node v is in group v // size, where nine in ten of its edges stay."""
    rng = np.random.default_rng(seed)
    nodes = groups * size
    sources = np.repeat(np.arange(nodes), degree // 2)
    near = sources // size * size + rng.integers(size, size=len(sources))
    targets = np.where(rng.random(len(sources)) < 0.9, near, rng.integers(nodes, size=len(sources)))
    return graph_of(np.column_stack([sources, targets]), nodes)


def path(nodes):
    return graph_of([(node, node + 1) for node in range(nodes - 1)])


def star(nodes):
    return graph_of([(0, node) for node in range(1, nodes)])


def weighted_clique(groups=12, size=5):
    """Only the weights tell the groups apart."""
    edges = list(combinations(range(groups * size), 2))
    return graph_of(edges, weights=[100 if a // size == b // size else 1 for a, b in edges])


def separation(codes, groups):
    """The share of bits that differ between groups, less the share that differ within them."""
    bits = np.unpackbits(codes, axis=1).astype(float)
    differing = (bits @ (1 - bits).T + (1 - bits) @ bits.T) / bits.shape[1]
    same = groups[:, None] == groups
    return differing[~same].mean() - differing[same & ~np.eye(len(same), dtype=bool)].mean()


DEGENERATE = {
    "one edge": graph_of([(0, 1)]),
    "isolated nodes": graph_of([(0, 1), (1, 2)], 40),
    "star": star(150),
    "path": path(150),
    "clique": graph_of(list(combinations(range(20), 2))),
    "many components": graph_of(np.arange(300)),
    "extreme weights": graph_of(path(150).edges(), weights=np.resize([1e-30, 1, 1e30], 149)),
}
