"""Communities by the Louvain method (Blondel et al. 2008), for the default method's start.

igraph's Leiden finds communities that are no better to start from, and takes up to ten times as long.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from n2b_edge.jit import njit

Indices = NDArray[np.int32]
Floats = NDArray[np.float64]

_MOST_VISITS = 10  # of a node in a round, on average; only a graph with no communities needs more


class Network(NamedTuple):
    """Symmetric CSR without loops."""

    indptr: NDArray[np.int64]
    indices: Indices
    weights: Floats


def louvain(network: Network, parents: Indices) -> list[Indices]:
    """Splits each parent community as if it were the whole graph. Returns each node's community after each round."""
    rows = np.repeat(np.arange(len(parents), dtype=np.int32), np.diff(network.indptr))
    inside = parents[rows] == parents[network.indices]
    rows, weights = rows[inside], network.weights[inside]
    network = Network(np.searchsorted(rows, np.arange(len(parents) + 1)), network.indices[inside], weights)
    strengths = np.bincount(rows, weights, len(parents))
    # Scaled so that the product of two is the weight that chance would put between them.
    masses = strengths / np.sqrt(np.bincount(parents, strengths).clip(np.finfo(float).tiny))[parents]
    rounds: list[Indices] = []
    while True:
        moved = np.arange(len(masses), dtype=np.int32)
        _move_nodes(network, masses, moved, moved.copy(), masses.copy(), np.zeros(len(masses)), np.empty_like(moved))
        groups = np.unique(moved, return_inverse=True)[1].astype(np.int32)
        rounds.append(groups[rounds[-1]] if rounds else groups)
        if groups.max() + 1 == len(masses):
            return rounds
        network, masses = _merged(network, groups), np.bincount(groups, masses)


def _merged(network: Network, groups: Indices) -> Network:
    count = groups.max() + 1
    merged = Network(np.zeros(count + 1, np.int64), np.empty_like(network.indices), np.empty_like(network.weights))
    _sum_edges(network, groups, np.argsort(groups, kind="stable"), np.full(count, -1, np.int64), merged)
    return Network(merged.indptr, merged.indices[: merged.indptr[-1]], merged.weights[: merged.indptr[-1]])


@njit(nogil=True)
def _move_nodes(
    network: Network, masses: Floats, groups: Indices, queue: Indices, totals: Floats, ties: Floats, queued: Indices
) -> None:
    """Each node joins the group that gains most modularity. A move puts its neighbours back in the queue, a ring."""
    indptr, indices, weights = network
    for node in queue:
        queued[node] = 1
    turn, end = 0, len(queue)
    while turn < end:
        node = queue[turn % len(queue)]
        turn, queued[node], own = turn + 1, 0, groups[node]
        for entry in range(indptr[node], indptr[node + 1]):
            ties[groups[indices[entry]]] += weights[entry]
        totals[own] -= masses[node]
        best, most = own, ties[own] * (1 + 1e-9) - masses[node] * totals[own]  # rounding must not move a node for ever
        for entry in range(indptr[node], indptr[node + 1]):
            group = groups[indices[entry]]
            gain = ties[group] - masses[node] * totals[group]
            if ties[group] > 0 and gain > most:
                best, most = group, gain
            ties[group] = 0
        groups[node] = best
        totals[best] += masses[node]
        if best != own and turn < _MOST_VISITS * len(queue):
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if not queued[other] and groups[other] != best:
                    queue[end % len(queue)], queued[other] = other, 1
                    end += 1


@njit(nogil=True)
def _sum_edges(
    network: Network, groups: Indices, members: NDArray[np.intp], places: NDArray[np.int64], merged: Network
) -> None:
    """`members` are the nodes by group; `places` tells where the current row has its edge to each group."""
    end = 0
    for node in members:
        group = groups[node]
        for entry in range(network.indptr[node], network.indptr[node + 1]):
            other = groups[network.indices[entry]]
            if other != group:
                if places[other] < merged.indptr[group]:
                    places[other], merged.indices[end], merged.weights[end] = end, other, 0
                    end += 1
                merged.weights[places[other]] += network.weights[entry]
        merged.indptr[group + 1] = end
