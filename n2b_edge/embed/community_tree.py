"""Communities within communities, and the starting rows that they give."""

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.lanes import LANES, add_where, aligned, store, zeros
from n2b_edge.embed.louvain import Network, louvain
from n2b_edge.embed.random import draw, stream
from n2b_edge.graph.graph import Graph
from n2b_edge.jit import njit

_LARGE = 100_000  # nodes; from about here, even the communities of the second level are too large to start from


def community_tree(graph: Graph, depth: int) -> NDArray[np.int32]:
    """levels x nodes: each node's community at each of `depth` levels, coarsest first.

    A large graph gets one more level, of the small clusters that the last one was merged from.
    """
    weights = np.ones(len(graph.indices)) if graph.weights is None else graph.weights.astype(np.float64)
    network = Network(graph.indptr, graph.indices, weights)
    levels = [np.zeros(graph.node_count, np.int32)]
    for _ in range(depth):
        rounds = louvain(network, levels[-1])
        levels.append(rounds[-1])
    return np.vstack(levels[1:] + rounds[: graph.node_count >= _LARGE])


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
