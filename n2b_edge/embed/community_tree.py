"""Communities within communities, by igraph's Leiden, and the starting rows that they give."""

import random
import threading

import igraph
import numpy as np
from numba import njit
from numpy.typing import NDArray

from n2b_edge.embed.lanes import LANES, add_where, store, zeros
from n2b_edge.embed.random import draw, stream
from n2b_edge.graph.graph import Graph

_GENERATOR_LOCK = threading.Lock()  # igraph has one generator for the whole process


def community_tree(graph: Graph, depth: int, seed: int) -> NDArray[np.int32]:
    """depth x nodes: each node's community at each level, coarsest first.

    One call splits every community of a level: with the edges between them dropped, CPM at resolution 1 with node
    weights strength / sqrt(the community's total strength) is modularity inside each.
    """
    edges, weights, _ = graph.edge_table()
    weights = np.ones(len(edges)) if weights is None else weights / weights.mean(dtype=np.float64)
    levels = np.zeros((depth + 1, graph.node_count), np.int32)
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            for level, parents in enumerate(levels[:-1]):
                inside = parents[edges[:, 0]] == parents[edges[:, 1]]
                edges, weights = edges[inside], weights[inside]
                strengths = np.bincount(edges.ravel(), np.repeat(weights, 2), graph.node_count)
                totals = np.maximum(np.bincount(parents, strengths), np.finfo(float).tiny)
                # The base class returns a plain list, where the subclass would go on to compute modularity.
                levels[level + 1] = igraph.GraphBase.community_leiden(
                    igraph.Graph(graph.node_count, edges),
                    edge_weights=None if graph.weights is None else weights.tolist(),
                    node_weights=(strengths / np.sqrt(totals[parents])).tolist(),
                    resolution=1.0,
                    normalize_resolution=False,
                    n_iterations=1,
                )[0]
        finally:
            igraph.set_random_number_generator(random)  # igraph's default; it offers no way to read the current one
    return levels[1:]


def modularity(graph: Graph, communities: NDArray[np.int32]) -> float:
    """The share of edges inside communities, less the share that chance would put there."""
    inside = np.mean(np.repeat(communities, graph.degrees) == communities[graph.indices])
    return float(inside - np.sum((np.bincount(communities, graph.degrees) / len(graph.indices)) ** 2))


def tree_rows(tree: NDArray[np.int32], bits: int, seed: int) -> NDArray[np.float32]:
    """Each node's sum of random signs: one vector for each of its communities, and one of its own."""
    rows = np.empty((tree.shape[1], bits), np.float32)
    _sum_signs(np.vstack([tree, np.arange(len(rows), dtype=np.int32)]), seed, rows)
    return rows


@njit(nogil=True, cache=True)
def _sum_signs(levels: NDArray[np.int32], seed: int, rows: NDArray[np.float32]) -> None:
    for node in range(len(rows)):
        for word in range(rows.shape[1] // LANES):
            row = zeros()
            for level in range(len(levels)):
                _, signs = draw(stream(seed, -1 - level, np.int64(levels[level, node]) << 8 | word))
                row = add_where(row - 1, np.uint32(signs), 2)
            store(rows, node * rows.shape[1] + word * LANES, row)
