"""Small graphs whose structure is known."""

import numpy as np

from n2b_edge.graph.graph import Graph


def graph_of(edges, nodes=None, **columns):
    edges = np.array(list(edges)).reshape(-1, 2)
    return Graph.from_edges([f"n{node}" for node in range(nodes or edges.max() + 1)], edges, **columns)


def planted(nodes=600, size=30, degree=12, seed=0):
    """Communities of consecutive nodes, with a tenth of the edges going anywhere."""
    rng = np.random.default_rng(seed)
    sources = np.repeat(np.arange(nodes), degree // 2)
    near = sources // size * size + rng.integers(size, size=len(sources))
    targets = np.where(rng.random(len(sources)) < 0.1, rng.integers(nodes, size=len(sources)), near)
    return graph_of(np.column_stack([sources, targets]), nodes)


def ratings(users=400, items=200, tastes=8, seed=0):
    """Users (the first nodes) who mostly pick items of their own taste. User 7 and item 7 share a name."""
    rng = np.random.default_rng(seed)
    sources = np.repeat(np.arange(users), 12)
    liked = rng.integers(items // tastes, size=len(sources)) * tastes + sources % tastes
    targets = np.where(rng.random(len(sources)) < 0.15, rng.integers(items, size=len(sources)), liked)
    names = [str(node) for count in (users, items) for node in range(count)]
    sides = (np.arange(users + items) >= users).astype(np.uint8)
    return Graph.from_edges(names, np.column_stack([sources, users + targets]), sides=sides)


def write_edges(path, graph):
    path.write_text("".join(f"{graph.names[first]} {graph.names[second]}\n" for first, second in graph.edges()))
    return path
