"""Hiding edges from training, and drawing the non-edges to compare them with."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph

Pairs = NDArray[np.int32]  # rows of two node indices


@dataclass(frozen=True)
class Split:
    """Both directions of an edge fall on one side. In a bipartite graph every pair joins the two sides."""

    known: Graph  # all the nodes, and the edges to learn from
    hidden: Graph  # the same nodes, and the edges to predict
    positives: Pairs  # a sample of the hidden edges
    uniform: Pairs  # non-edges among the nodes that have a known edge; empty if there are none
    hard: Pairs  # non-edges whose ends are drawn in proportion to degree
    queries: NDArray[np.int32]  # nodes with a hidden edge, to recommend for


def random_split(
    graph: Graph, count: int, seed: int, *, max_pairs: int = 200_000, max_queries: int = 1000, spare_share: float = 1.0
) -> Split:
    """Hide up to `count` edges, and at most `spare_share` of those outside a random spanning forest.

    The forest stays, so no node is cut off and every hidden edge lies on a cycle.
    """
    rng = np.random.default_rng([seed, 1])
    edges = graph.edges()
    spare = rng.permutation(spare_edges(edges, rng.permutation(len(edges)), graph.node_count))
    hide = np.zeros(len(edges), bool)
    hide[spare[: min(count, int(spare_share * len(spare)))]] = True
    return split_by(graph, hide, seed, max_pairs=max_pairs, max_queries=max_queries)


def time_split(graph: Graph, count: int, seed: int, *, max_pairs: int = 200_000, max_queries: int = 1000) -> Split:
    """Hide about the `count` latest edges. Edges of one moment stay together."""
    times = graph.edge_table()[2]
    if times is None:
        raise N2BError("the graph has no times to split by; name their column with --time")
    hide = times > np.sort(times)[max(0, len(times) - count - 1)]
    if not hide.any():
        hide = times == times.max()
    if hide.all():
        raise N2BError("every edge has the same time, so there is no later part to predict; leave out --time")
    return split_by(graph, hide, seed, max_pairs=max_pairs, max_queries=max_queries)


def split_by(
    graph: Graph, hide: NDArray[np.bool_], seed: int, *, max_pairs: int = 200_000, max_queries: int = 1000
) -> Split:
    """Hide the chosen rows of `graph.edges()`. One at a node with no known edge is in neither part."""
    rng = np.random.default_rng([seed, 2])
    known = _without(graph, hide)
    seen = known.degrees > 0
    edges = graph.edges()[hide]
    edges = edges[seen[edges].all(axis=1)]
    hidden = Graph.from_edges(graph.names, edges, sides=graph.sides)
    positives = edges[rng.permutation(len(edges))[:max_pairs]]
    return Split(
        known,
        hidden,
        positives,
        non_edges(graph, np.flatnonzero(seen).astype(np.int32), len(positives), rng),
        non_edges(graph, graph.indices[seen[graph.indices]], len(positives), rng),
        rng.permutation(np.flatnonzero(hidden.degrees))[:max_queries].astype(np.int32),
    )


def non_edges(graph: Graph, pool: NDArray[np.int32], count: int, rng: np.random.Generator) -> Pairs:
    """`count` unlinked pairs with ends drawn from `pool`; fewer if the graph is all but complete."""
    pools = [pool, pool] if graph.sides is None else [pool[graph.sides[pool] == side] for side in (0, 1)]
    found = np.empty((0, 2), np.int32)
    for effort in (1.25, 4, 32):
        if len(found) < count:
            pairs = np.column_stack([rng.choice(ends, int(effort * count) + 8) for ends in pools])
            found = np.concatenate([found, pairs[(pairs[:, 0] != pairs[:, 1]) & ~linked(graph, pairs)]])
    return found[:count]


def linked(graph: Graph, pairs: Pairs) -> NDArray[np.bool_]:
    return _linked(graph.indptr, graph.indices, np.ascontiguousarray(pairs, np.int32))


def _without(graph: Graph, hide: NDArray[np.bool_]) -> Graph:
    """As `graph.with_edges(~hide)`, but without sorting the edges that stay."""
    gone = Graph.from_edges(graph.names, graph.edges()[hide])
    keep = ~linked(gone, np.column_stack([graph.rows, graph.indices]))
    weights = None if graph.weights is None else graph.weights[keep]
    times = None if graph.times is None else graph.times[keep]
    return Graph(graph.names, graph.indptr - gone.indptr, graph.indices[keep], weights, times, graph.sides)


@njit(cache=True)
def _linked(indptr: NDArray[np.int64], indices: NDArray[np.int32], pairs: Pairs) -> NDArray[np.bool_]:
    found = np.empty(len(pairs), np.bool_)
    for row in range(len(pairs)):
        low, end = indptr[pairs[row, 0]], indptr[pairs[row, 0] + 1]
        high = end
        while low < high:
            middle = (low + high) >> 1
            if indices[middle] < pairs[row, 1]:
                low = middle + 1
            else:
                high = middle
        found[row] = low < end and indices[low] == pairs[row, 1]
    return found


def spare_edges(edges: Pairs, order: NDArray[np.int64], nodes: int) -> NDArray[np.int64]:
    """The rows that close a cycle when the edges are added in `order`."""
    return order[_closes_cycle(np.ascontiguousarray(edges[order]), np.arange(nodes, dtype=np.int32), len(order))]


def apart(edges: Pairs, pairs: Pairs, nodes: int) -> NDArray[np.bool_]:
    """Whether no path of `edges` joins each pair."""
    both = np.concatenate([edges, pairs], dtype=np.int32)
    return ~_closes_cycle(both, np.arange(nodes, dtype=np.int32), len(edges))[len(edges) :]


@njit(cache=True)
def _closes_cycle(edges: Pairs, parents: NDArray[np.int32], added: int) -> NDArray[np.bool_]:
    """The first `added` rows are added in turn; the rest are only tried."""
    closes = np.empty(len(edges), np.bool_)
    for row in range(len(edges)):
        first, second = edges[row, 0], edges[row, 1]
        while parents[first] != first:
            parents[first] = parents[parents[first]]
            first = parents[first]
        while parents[second] != second:
            parents[second] = parents[parents[second]]
            second = parents[second]
        closes[row] = first == second
        if row < added:
            parents[max(first, second)] = min(first, second)
    return closes
