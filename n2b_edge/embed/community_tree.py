"""Communities within communities, by igraph's Leiden, and the starting rows that they give."""

import random
import threading

import igraph
import numpy as np
from numba import njit
from numpy.typing import NDArray

from n2b_edge.embed.lanes import LANES, add_where, load, store, total, zeros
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


@njit(nogil=True, cache=True, error_model="numpy")
def fill_from_tree(
    rows: NDArray[np.float32],
    word: int,
    tree: NDArray[np.int32],
    indptr: NDArray[np.int64],
    indices: NDArray[np.int32],
    seed: int,
    rounds: int,
    size: float,
) -> None:
    """Fill one word's columns: the sum of a random sign vector for each ancestor, smoothed over neighbours."""
    nodes = len(rows)
    current, following = np.empty(nodes * LANES, np.float32), np.empty(nodes * LANES, np.float32)
    for node in range(nodes):
        row = zeros()
        for level in range(len(tree) + 1):
            member = tree[level, node] if level < len(tree) else node
            _, bits = draw(stream(seed, -1 - level, np.int64(member) << 8 | word))
            row = add_where(row - 1, np.uint32(bits), 2)
        store(current, node * LANES, row)
    for _ in range(rounds):
        for node in range(nodes):
            row = load(current, node * LANES)
            for entry in range(indptr[node], indptr[node + 1]):
                row = row + load(current, np.int64(indices[entry]) * LANES)
            store(following, node * LANES, row / (1 + indptr[node + 1] - indptr[node]))
        current, following = following, current
    for node in range(nodes):
        row = load(current, node * LANES)
        store(rows, node * rows.shape[1] + word * LANES, row * (size / np.sqrt(total(row * row) / LANES + 1e-12)))
