"""Moving a graph's nodes to other indices."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph


def renumbered(
    graph: Graph, places: NDArray[np.integer], names: Sequence[str], sides: NDArray[np.uint8] | None
) -> Graph:
    """Each node goes to its place among `names`, which may be more than the graph has. Times are dropped."""
    edges, weights, _ = graph.edge_table()
    return Graph.from_edges(names, places.astype(np.int32)[edges], weights, None, sides)


def reordered(graph: Graph, order: NDArray[np.integer]) -> Graph:
    """Node `order[i]` becomes node i."""
    names = np.array(graph.names, object)[order].tolist()
    return renumbered(graph, np.argsort(order), names, None if graph.sides is None else graph.sides[order])
