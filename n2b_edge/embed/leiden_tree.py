"""NODE2BINARY's community partition tree (its Algorithm 1): Leiden, applied again inside each community."""

from dataclasses import dataclass

import igraph
import leidenalg
import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.embedding import Progress
from n2b_edge.graph.graph import Graph

_SMALLEST_DIVISIBLE = 4  # no split of three connected nodes raises modularity
_SEED_LIMIT = 2**31  # leidenalg passes its seed on as a C int
_MOST_PASSES = 20  # only a bound: passes stop once they gain nothing
_PASS_BUDGET = 10**6  # edges visited in one community, unless two passes visit more


@dataclass(frozen=True)
class Tree:
    """Communities and graph nodes, numbered in preorder from the root, 0: x's descendants are x + 1 to ends[x] - 1."""

    parents: NDArray[np.int32]  # -1 for the root
    ends: NDArray[np.int32]
    levels: NDArray[np.int32]  # how many ancestors each has
    leaves: NDArray[np.int32]  # graph node -> tree node


def leiden_tree(graph: Graph, depth: int, seed: int, progress: Progress = lambda _: None) -> Tree:
    """Leaves lie `depth` levels below the root, or fewer where a community cannot be split."""
    rng = np.random.default_rng(seed)
    parents: list[int] = []
    ends: list[int] = []
    levels: list[int] = []
    leaves = np.empty(graph.node_count, np.int32)
    placed = 0

    def grow(part: igraph.Graph | None, nodes: NDArray[np.int64], parent: int, level: int) -> None:
        nonlocal placed
        community = len(parents)
        parents.append(parent)
        ends.append(0)
        levels.append(level)
        groups = _communities(part, rng) if part is not None else []
        if part is not None and len(groups) > 1:
            for group in groups:
                divisible = level + 2 < depth and len(group) >= _SMALLEST_DIVISIBLE
                # Members are listed in ascending order, which is also how igraph numbers an induced subgraph.
                grow(part.induced_subgraph(group) if divisible else None, nodes[group], community, level + 1)
        else:
            first, count = len(parents), len(nodes)
            leaves[rng.permutation(nodes)] = np.arange(first, first + count)  # so that near siblings are random ones
            parents.extend([community] * count)
            ends.extend(range(first + 1, first + count + 1))
            levels.extend([level + 1] * count)
            placed += count
            progress(placed / graph.node_count)
        ends[community] = len(parents)

    grow(to_igraph(graph) if depth > 1 else None, np.arange(graph.node_count), -1, 0)
    return Tree(np.array(parents, np.int32), np.array(ends, np.int32), np.array(levels, np.int32), leaves)


def to_igraph(graph: Graph) -> igraph.Graph:
    edges, weights, _ = graph.edge_table()
    return igraph.Graph(graph.node_count, edges, edge_attrs={} if weights is None else {"weight": weights.tolist()})


def modularity_search(
    part: igraph.Graph, rng: np.random.Generator
) -> tuple[leidenalg.Optimiser, leidenalg.ModularityVertexPartition]:
    """A seeded optimiser, and a partition with each node on its own."""
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(int(rng.integers(_SEED_LIMIT)))
    weights = "weight" if part.is_weighted() else None  # leidenalg ignores the attribute unless it is named
    return optimiser, leidenalg.ModularityVertexPartition(part, weights=weights)


def _communities(part: igraph.Graph, rng: np.random.Generator) -> list[list[int]]:
    """Leiden's passes until one gains nothing. Stopping at leidenalg's default of two costs classes half a point."""
    optimiser, partition = modularity_search(part, rng)
    for _ in range(min(max(_PASS_BUDGET // max(part.ecount(), 1), 2), _MOST_PASSES)):
        if optimiser.optimise_partition(partition, n_iterations=1) <= 0:
            break
    return list(partition)
