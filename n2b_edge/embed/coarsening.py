"""HARP's graph contraction (Chen, Perozzi, Hu and Skiena, 2018): star collapsing, then edge collapsing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.leiden_tree import modularity_search, to_igraph
from n2b_edge.graph.graph import Graph
from n2b_edge.jit import njit

Indices = NDArray[np.int64]
Contraction = Callable[[Graph, np.random.Generator], Indices]  # gives each node a group to merge into


@dataclass(frozen=True)
class Hierarchy:
    graphs: list[Graph]  # the given graph first
    supernodes: list[Indices]  # supernodes[i] maps the nodes of graphs[i] to those of graphs[i + 1]


def collapse(graph: Graph, rng: np.random.Generator) -> Indices:
    """Pair nodes with the same neighbours; then the ends of heavy edges; then what is left around each hub.

    A node that stays single is the only such one at its hub, and has no single neighbour. So at least half of the
    linked nodes are paired, on a path and on a star alike.
    """
    mates = np.arange(graph.node_count)
    linked = np.flatnonzero(graph.degrees)
    starts = graph.indptr[linked]
    fingerprints = rng.integers(2**64, size=graph.node_count, dtype=np.uint64)[graph.indices]
    _pair_equal(mates, linked, np.add.reduceat(fingerprints, starts), rng)

    edges, weights, _ = graph.edge_table()
    strength = strengths(graph)
    # Weight as a share of what both ends have: otherwise the largest supernodes would keep taking each other.
    affinity = (1 if weights is None else weights) / np.sqrt(strength[edges].prod(axis=1))
    shuffled = rng.permutation(len(edges))
    _pair_ends(mates, edges[shuffled[np.argsort(-affinity[shuffled], kind="stable")]])

    hubs = np.maximum.reduceat(graph.degrees[graph.indices] << 32 | graph.indices, starts)
    _pair_equal(mates, linked, hubs, rng)
    return np.minimum(mates, np.arange(graph.node_count))


def communities(graph: Graph, rng: np.random.Generator) -> Indices:
    """Hu's proposal: the small communities that form when each node joins the neighbours that suit it best.

    That is Leiden's first phase. The paper names Girvan-Newman, which takes edges^2 x nodes steps.
    """
    optimiser, partition = modularity_search(to_igraph(graph), rng)
    optimiser.move_nodes(partition)
    return np.array(partition.membership)


def coarsen(graph: Graph, threshold: int, rng: np.random.Generator, contraction: Contraction = collapse) -> Hierarchy:
    """Contract until at most `threshold` nodes have edges. A component that has become one node cannot shrink."""
    hierarchy = Hierarchy([graph], [])
    while np.count_nonzero(graph.degrees) > threshold:
        groups, supernodes = np.unique(contraction(graph, rng), return_inverse=True)
        if len(groups) == graph.node_count:  # never with `collapse`
            break
        edges, weights, _ = graph.edge_table()
        weights = np.ones(len(edges), np.float32) if weights is None else weights / weights.max()
        graph = Graph.from_edges([""] * len(groups), supernodes[edges], np.maximum(weights, np.float32(1e-20)))
        hierarchy.graphs.append(graph)
        hierarchy.supernodes.append(supernodes)
    return hierarchy


def strengths(graph: Graph) -> NDArray[np.float64]:
    """Each node's total edge weight."""
    return np.bincount(graph.rows, graph.weights, graph.node_count).astype(np.float64)


def _pair_equal(mates: Indices, nodes: Indices, keys: NDArray[np.integer], rng: np.random.Generator) -> None:
    single = rng.permutation(np.flatnonzero(mates[nodes] == nodes))
    single = single[np.argsort(keys[single], kind="stable")]
    equal = keys[single[:-1]] == keys[single[1:]]
    _pair_ends(mates, np.column_stack([nodes[single[:-1]], nodes[single[1:]]])[equal].astype(np.int32))


@njit()
def _pair_ends(mates: Indices, candidates: NDArray[np.int32]) -> None:
    """Greedily, in the order given. A single node is its own mate."""
    for first, second in candidates:
        if mates[first] == first and mates[second] == second:
            mates[first], mates[second] = second, first
