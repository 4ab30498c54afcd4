"""The graph that an earlier model knows, and how a newer one differs from it. Nodes are matched by name and side."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model.data import ModelData
from n2b_edge.graph.graph import OUT, Graph
from n2b_edge.graph.renumber import renumbered, with_nodes
from n2b_edge.graph.split import linked
from n2b_edge.head.traits import last_active

# A removal that was meant seldom takes more at once; a file of only the latest rows nearly always does.
_MOST_LOST = 1 / 3


def known_graph(old: ModelData) -> Graph:
    """Over the model's indices. A removed node has an empty name."""
    assert old.names is not None and old.links is not None
    graph = Graph(old.names, old.links.indptr, old.links.indices, sides=old.sides, arcs=old.links.arcs)
    latest = None if old.traits is None else last_active(old.traits, graph.directed)
    return graph if latest is None else _with_likely_times(graph, latest)


def _with_likely_times(graph: Graph, latest: NDArray[np.float64]) -> Graph:
    """A model keeps no times, only when each node was last active. A link's rows came before both its ends' last."""
    links = graph.links()
    last = np.minimum(latest[links[:, 0], 0], latest[links[:, 1], -1])
    times = np.append(last * np.random.default_rng(0).random(len(links)), last)
    return Graph.from_edges(graph.names, np.vstack([links, links]), None, times, graph.sides, directed=graph.directed)


def with_changes(known: Graph, added: Graph, dropped: Graph | None = None) -> Graph:
    """`known` without the links of `dropped`, and then with the rows of `added`, whose new nodes come last.

    A model keeps no weights, so each known link weighs as much as a middling added one.
    """
    known = with_nodes(known, np.array(known.names, object).astype(bool))
    if dropped is not None:
        known = known.with_links(~linked(aligned(dropped, known)[1], known.links()))
    added = aligned(added, known)[1]
    (old_rows, _, old_times), (rows, weights, times) = _rows(known), _rows(added)
    if weights is not None:
        weights = np.append(np.full(len(old_rows), np.median(weights) if len(weights) else 1), weights)
    if old_times is None:
        times = None if times is None else np.append(np.full(len(old_rows), times.min(initial=0) - 1), times)
    else:  # only the order counts
        moments = np.arange(len(rows)) if times is None else np.unique(times, return_inverse=True)[1]
        times = np.append(old_times, old_times.max(initial=0) + 1 + moments)
    rows = np.vstack([old_rows, rows])
    return Graph.from_edges(added.names, rows, weights, times, added.sides, directed=known.directed)


def _rows(graph: Graph) -> tuple[NDArray[np.int32], NDArray[np.floating] | None, NDArray[np.floating] | None]:
    """Pairs, weights and times that make the graph again."""
    if graph.history is not None:
        return graph.history.pairs, graph.history.weights, graph.history.times
    links = graph.links()
    if graph.weights is None:
        return links, None, None
    if graph.arcs is None:
        return links, graph.edge_table()[1], None
    shares = 1 if graph.out_shares is None else graph.out_shares
    return links, (graph.weights * shares)[graph.arcs & OUT > 0], None


def aligned(graph: Graph, known: Graph) -> tuple[NDArray[np.int32], Graph]:
    """Each node's index, which is its known one if it has one, and the graph over all known and new indices."""
    if (graph.sides is None) != (known.sides is None):
        option = "--no-bipartite" if known.sides is None else "--bipartite"
        raise N2BError(f"of the earlier model and this graph, only one is bipartite; pass {option}, or train afresh")
    if graph.directed != known.directed:
        option = "--directed" if known.directed else "--undirected"
        raise N2BError(f"of the earlier model and this graph, only one is directed; pass {option}, or train afresh")
    indices = {key: index for index, key in enumerate(_keys(known))}
    places = np.array([indices.get(key, -1) for key in _keys(graph)], np.int32)
    new = np.flatnonzero(places < 0)
    sides = None
    if known.sides is not None and graph.sides is not None:
        new = new[np.argsort(graph.sides[new] != known.sides[-1], kind="stable")]  # one more run at most
        sides = np.append(known.sides, graph.sides[new])
    places[new] = known.node_count + np.arange(len(new))
    return places, renumbered(graph, places, [*known.names, *(graph.names[node] for node in new.tolist())], sides)


def _keys(graph: Graph) -> Sequence[object]:
    return graph.names if graph.sides is None else list(zip(graph.names, graph.sides.tolist(), strict=True))


def check_loss(known: Graph, graph: Graph) -> None:
    places, after = aligned(graph, known)
    if places.min() >= known.node_count:
        raise N2BError(
            "the graph shares no node with the earlier model; check its columns, pass --add, or train afresh"
        )
    lost = np.count_nonzero(~linked(after, known.links()))
    if lost > _MOST_LOST * known.link_count:
        raise N2BError(
            f"the graph lacks {lost:,} of the {known.link_count:,} links that the earlier model knows. If it holds "
            "only the latest rows, pass --add; if those links are meant to go, pass --allow-removals"
        )
