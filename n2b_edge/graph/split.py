"""Hiding links from training, and drawing the non-links to compare them with."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import IN, OUT, Graph
from n2b_edge.jit import njit

Pairs = NDArray[np.int32]  # rows of two node indices


@dataclass(frozen=True)
class Split:
    """Links are arcs in a directed graph, so a -> b may be hidden, or be a non-link, while b -> a is known.

    In a bipartite graph every pair joins the two sides.
    """

    known: Graph  # all the nodes, and the links to learn from
    hidden: Graph  # the same nodes, and the links to predict
    positives: Pairs  # a sample of the hidden links
    uniform: Pairs  # non-links among the nodes that have a known edge; empty if there are none
    hard: Pairs  # non-links whose ends are drawn in proportion to out- and in-degree
    queries: NDArray[np.int32]  # sources of hidden links, to recommend for


def random_split(
    graph: Graph, count: int, seed: int, *, max_pairs: int = 200_000, max_queries: int = 1000, spare_share: float = 1.0
) -> Split:
    """Hide up to `count` links, and at most `spare_share` of those outside a random spanning forest.

    The forest stays, so no node is cut off and every hidden link lies on a cycle, if only with its own reverse.
    """
    rng = np.random.default_rng([seed, 1])
    links = graph.links()
    spare = rng.permutation(spare_edges(links, rng.permutation(len(links)), graph.node_count))
    hide = np.zeros(len(links), bool)
    hide[spare[: min(count, int(spare_share * len(spare)))]] = True
    return split_by(graph, hide, seed, max_pairs=max_pairs, max_queries=max_queries)


def time_split(graph: Graph, count: int, seed: int, *, max_pairs: int = 200_000, max_queries: int = 1000) -> Split:
    """Hide about the `count` links that were first seen last. Rows of one moment stay together.

    Nothing logged from the cut on is known: no repeat of an older link, nor its weight.
    """
    if graph.history is None:
        raise N2BError("the graph has no times to split by; name their column with --time")
    times = graph.history.times[graph.first_rows()]
    hide = times > np.sort(times)[max(0, len(times) - count - 1)]
    if not hide.any():
        hide = times == times.max()
    if hide.all():
        raise N2BError("every edge has the same time, so there is no later part to predict; leave out --time")
    return _sampled(graph, graph.before(times[hide].min()), hide, seed, max_pairs, max_queries)


def split_by(
    graph: Graph, hide: NDArray[np.bool_], seed: int, *, max_pairs: int = 200_000, max_queries: int = 1000
) -> Split:
    """Hide the chosen rows of `graph.links()`. One at a node with no known edge is in neither part."""
    return _sampled(graph, _without(graph, hide), hide, seed, max_pairs, max_queries)


def _sampled(graph: Graph, known: Graph, hide: NDArray[np.bool_], seed: int, max_pairs: int, max_queries: int) -> Split:
    rng = np.random.default_rng([seed, 2])
    seen = known.degrees > 0
    links = graph.links()[hide]
    links = links[seen[links].all(axis=1)]
    hidden = Graph.from_edges(graph.names, links, sides=graph.sides, directed=graph.directed)
    positives = links[rng.permutation(len(links))[:max_pairs]]
    sources, targets = (ends[seen[ends]] for ends in link_ends(graph))
    return Split(
        known,
        hidden,
        positives,
        non_edges(graph, np.flatnonzero(seen).astype(np.int32), len(positives), rng),
        non_edges(graph, sources, len(positives), rng, targets),
        rng.permutation(np.flatnonzero(hidden.out_degrees))[:max_queries].astype(np.int32),
    )


def link_ends(graph: Graph) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Pools to draw sources and targets from: each node as often as its out-degree, and as its in-degree."""
    if graph.arcs is None:
        return graph.indices, graph.indices
    return graph.indices[graph.arcs & IN > 0], graph.indices[graph.arcs & OUT > 0]


def non_edges(
    graph: Graph,
    pool: NDArray[np.int32],
    count: int,
    rng: np.random.Generator,
    targets: NDArray[np.int32] | None = None,
) -> Pairs:
    """`count` non-links from `pool` to `targets`, or else to `pool`; fewer if the graph is all but complete."""
    pools = [pool, pool if targets is None else targets]
    if graph.sides is not None:
        pools = [ends[graph.sides[ends] == side] for side, ends in enumerate(pools)]
    found = np.empty((0, 2), np.int32)
    for effort in (1.25, 4, 32):
        if len(found) < count:
            pairs = np.column_stack([rng.choice(ends, int(effort * count) + 8) for ends in pools])
            found = np.concatenate([found, pairs[(pairs[:, 0] != pairs[:, 1]) & ~linked(graph, pairs)]])
    return found[:count]


def linked(graph: Graph, pairs: Pairs) -> NDArray[np.bool_]:
    """Whether the first of each pair links to the second."""
    return _linked(graph.indptr, graph.indices, graph.arcs, np.ascontiguousarray(pairs, np.int32))


def _without(graph: Graph, hide: NDArray[np.bool_]) -> Graph:
    if graph.directed or graph.history is not None:
        return graph.with_links(~hide)
    # The same, without sorting the edges that stay.
    gone = Graph.from_edges(graph.names, graph.edges()[hide])
    keep = ~linked(gone, np.column_stack([graph.rows, graph.indices]))
    weights = None if graph.weights is None else graph.weights[keep]
    return Graph(graph.names, graph.indptr - gone.indptr, graph.indices[keep], weights, sides=graph.sides)


@njit()
def _linked(
    indptr: NDArray[np.int64], indices: NDArray[np.int32], arcs: NDArray[np.uint8] | None, pairs: Pairs
) -> NDArray[np.bool_]:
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
        if arcs is not None and found[row]:
            found[row] = arcs[low] & OUT
    return found


def spare_edges(edges: Pairs, order: NDArray[np.int64], nodes: int) -> NDArray[np.int64]:
    """The rows that close a cycle when the edges are added in `order`."""
    return order[_closes_cycle(np.ascontiguousarray(edges[order]), np.arange(nodes, dtype=np.int32), len(order))]


def apart(edges: Pairs, pairs: Pairs, nodes: int) -> NDArray[np.bool_]:
    """Whether no path of `edges` joins each pair."""
    both = np.concatenate([edges, pairs], dtype=np.int32)
    return ~_closes_cycle(both, np.arange(nodes, dtype=np.int32), len(edges))[len(edges) :]


@njit()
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
