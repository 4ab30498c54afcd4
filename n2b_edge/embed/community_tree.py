"""Communities within communities, by igraph's Leiden, and the starting rows that they give."""

import random
import threading

import igraph
import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.lanes import LANES, add_where, aligned, store, zeros
from n2b_edge.embed.random import draw, stream
from n2b_edge.graph.graph import Graph
from n2b_edge.jit import njit

_LARGE = 100_000  # nodes; from about here, Leiden on single nodes would take longer than the refinement
_CLUSTER_NODES = 16  # half a block of a search, so that no cluster spans much of the graph
_GATHER_ROUNDS = 4  # a cluster can double in each, and so reach that size
_GENERATOR_LOCK = threading.Lock()  # igraph has one generator for the whole process


def community_tree(graph: Graph, depth: int, seed: int) -> NDArray[np.int32]:
    """levels x nodes: each node's community at each of `depth` levels, coarsest first.

    Leiden runs on one thread, so a large graph is first cut into small clusters, which become one more level.
    """
    edges, given, _ = graph.edge_table()
    weights = None if given is None else given / given.mean(dtype=np.float64)
    if graph.node_count < _LARGE:
        return _leiden_levels(graph.node_count, edges, weights, depth, seed)
    clusters = np.arange(graph.node_count, dtype=np.int32)
    _gather(
        graph.indptr,
        graph.indices,
        np.ones(len(graph.indices), np.float32) if graph.weights is None else graph.weights,
        clusters,
    )
    clusters = np.unique(clusters, return_inverse=True)[1].astype(np.int32)
    first, second = clusters[edges].astype(np.int64).T
    keys, merged = np.unique(np.minimum(first, second) << 32 | np.maximum(first, second), return_inverse=True)
    edges, weights = np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), np.bincount(merged, weights).astype(np.float64)
    del first, second, keys, merged
    return np.vstack([_leiden_levels(clusters.max() + 1, edges, weights, depth, seed)[:, clusters], clusters])


def _leiden_levels(
    nodes: int, edges: NDArray[np.integer], weights: NDArray[np.float64] | None, depth: int, seed: int
) -> NDArray[np.int32]:
    """One call splits every community of a level: with the edges between them dropped, CPM at resolution 1 with node
    weights strength / sqrt(the community's total strength) is modularity inside each.
    """
    levels = np.zeros((depth + 1, nodes), np.int32)
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            for level, parents in enumerate(levels[:-1]):
                inside = parents[edges[:, 0]] == parents[edges[:, 1]]
                edges, weights = edges[inside], None if weights is None else weights[inside]
                strengths = np.bincount(edges.ravel(), None if weights is None else np.repeat(weights, 2), nodes)
                totals = np.maximum(np.bincount(parents, strengths), np.finfo(float).tiny)
                levels[level + 1] = (
                    igraph.Graph(nodes, edges)
                    .community_leiden(
                        "CPM",
                        weights=None if weights is None else weights.tolist(),
                        node_weights=(strengths / np.sqrt(totals[parents])).tolist(),
                        n_iterations=1,
                    )
                    .membership
                )
        finally:
            igraph.set_random_number_generator(random)  # igraph's default; it offers no way to read the current one
    return levels[1:]


@njit(nogil=True)
def _gather(
    indptr: NDArray[np.int64], indices: NDArray[np.int32], weights: NDArray[np.float32], clusters: NDArray[np.int32]
) -> None:
    """Label propagation with a cap on size: a node joins the largest of the clusters it is most tied to."""
    sizes, ties = np.ones(len(clusters), np.int32), np.zeros(len(clusters))
    for _ in range(_GATHER_ROUNDS):
        for node in range(len(clusters)):
            for entry in range(indptr[node], indptr[node + 1]):
                ties[clusters[indices[entry]]] += weights[entry]
            best = clusters[node]
            strongest = ties[best]
            sizes[best] -= 1
            for entry in range(indptr[node], indptr[node + 1]):
                cluster = clusters[indices[entry]]
                if sizes[cluster] < _CLUSTER_NODES and (ties[cluster], sizes[cluster]) > (strongest, sizes[best]):
                    best, strongest = cluster, ties[cluster]
                ties[cluster] = 0
            clusters[node] = best
            sizes[best] += 1


def modularity(graph: Graph, communities: NDArray[np.int32]) -> float:
    """The share of edges inside communities, less the share that chance would put there."""
    inside = np.mean(np.repeat(communities, graph.degrees) == communities[graph.indices])
    return float(inside - np.sum((np.bincount(communities, graph.degrees) / len(graph.indices)) ** 2))


def tree_rows(tree: NDArray[np.int32], bits: int, seed: int) -> NDArray[np.float32]:
    """Each node's sum of random signs: one vector for each of its communities, and one of its own."""
    rows = aligned((tree.shape[1], bits), np.float32)
    _sum_signs(np.vstack([tree, np.arange(len(rows), dtype=np.int32)]), seed, rows)
    return rows


@njit(nogil=True)
def _sum_signs(levels: NDArray[np.int32], seed: int, rows: NDArray[np.float32]) -> None:
    for node in range(len(rows)):
        for word in range(rows.shape[1] // LANES):
            row = zeros()
            for level in range(len(levels)):
                _, signs = draw(stream(seed, -1 - level, int(levels[level, node]) * 256 + word))
                row = add_where(row - 1, np.uint32(signs), 2)
            store(rows, node * rows.shape[1] + word * LANES, row)
