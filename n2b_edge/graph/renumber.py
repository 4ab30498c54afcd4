"""Moving a graph's nodes to other indices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph, History


def renumbered(
    graph: Graph, places: NDArray[np.integer], names: Sequence[str], sides: NDArray[np.uint8] | None
) -> Graph:
    """Each node goes to its place among `names`, which may be more than the graph has."""
    places = places.astype(np.int32)
    if graph.arcs is None and graph.history is None:
        edges, weights, _ = graph.edge_table()
        return Graph.from_edges(names, places[edges], weights, None, sides)
    rows, indices = places[graph.rows], places[graph.indices]
    order = np.argsort(rows.astype(np.int64) << 32 | indices)
    indptr = np.searchsorted(rows[order], np.arange(len(names) + 1))
    lined_up = {name: getattr(graph, name) for name in ("weights", "times", "arcs", "out_shares")}
    moved = {name: values[order] for name, values in lined_up.items() if values is not None}
    return Graph(names, indptr, indices[order], sides=sides, history=_history(graph, places), **moved)


def reordered(graph: Graph, order: NDArray[np.integer]) -> Graph:
    """Node `order[i]` becomes node i."""
    names = np.array(graph.names, object)[order].tolist()
    return renumbered(graph, np.argsort(order), names, None if graph.sides is None else graph.sides[order])


def with_nodes(graph: Graph, keep: NDArray[np.bool_]) -> Graph:
    """Only the nodes where `keep` holds, in their order. The others must have no edges."""
    kept, places = np.flatnonzero(keep), np.cumsum(keep, dtype=np.int32) - 1
    return replace(
        graph,
        names=[graph.names[node] for node in kept.tolist()],
        indptr=np.append(graph.indptr[kept], graph.indptr[-1]),
        indices=places[graph.indices],
        sides=None if graph.sides is None else graph.sides[kept],
        history=_history(graph, places),
    )


def _history(graph: Graph, places: NDArray[np.integer]) -> History | None:
    history = graph.history
    return history and replace(history, pairs=places[history.pairs].astype(np.int32, copy=False))
