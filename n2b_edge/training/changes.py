"""The graph that an earlier model knows, and how a newer one differs from it. Nodes are matched by name and side."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model.budget import is_cut_of
from firmware_export.model.data import ModelData
from firmware_export.model.file import ModelFile
from firmware_export.model.links import unpack_links
from n2b_edge.graph.graph import OUT, Graph
from n2b_edge.graph.renumber import renumbered, with_nodes
from n2b_edge.graph.split import linked
from n2b_edge.head.traits import recent_activity
from n2b_edge.model import Model

# A removal that was meant seldom takes more at once; a file of only the latest rows nearly always does.
_MOST_LOST = 1 / 3
_JOURNAL_MAGIC, _JOURNAL_CHECKSUM = b"\x89N2J", slice(4, 8)  # a journal's header, as in docs/format.md


def known_graph(old: ModelData) -> Graph:
    """Over the model's indices. A removed node has an empty name."""
    assert old.names is not None and old.links is not None
    return Graph(old.names, old.links.indptr, old.links.indices, sides=old.sides, arcs=old.links.arcs)


def is_timed(old: ModelData) -> bool:
    return old.traits is not None and recent_activity(old.traits, old.source_biases is not None).size > 0


def with_changes(known: Graph, added: Graph, dropped: Graph | None = None) -> Graph:
    """`known` without the links of `dropped`, and then with the rows of `added`, whose new nodes come last.

    If only one of the two has weights, the other's links get the median of those.
    """
    known, added = _without_removed(known), _without_removed(added)
    if dropped is not None:
        known = known.with_links(~linked(aligned(_without_removed(dropped), known)[1], known.links()))
    added = aligned(added, known)[1]
    (old_rows, old_weights, old_times), (rows, weights, times) = _rows(known), _rows(added)
    if old_weights is not None or weights is not None:
        given = np.concatenate([part for part in (old_weights, weights) if part is not None])
        middling = np.median(given) if len(given) else 1
        parts = (old_weights, old_rows), (weights, rows)
        weights = np.concatenate([np.full(len(pairs), middling) if part is None else part for part, pairs in parts])
    if old_times is not None or times is not None:  # only their order counts, and the added rows come last
        before, after = _moments(old_times, len(old_rows)), _moments(times, len(rows))
        times = np.append(before, len(before) + after)
    rows = np.vstack([old_rows, rows])
    return Graph.from_edges(added.names, rows, weights, times, added.sides, directed=known.directed)


def with_journal(file: ModelFile, path: Path) -> Model:
    """A device may have kept the journal for a cut of this model. A cut keeps every index, so the entries hold here."""
    log = bytearray(path.read_bytes() if path.is_file() else b"")
    checksum = int.from_bytes(log[_JOURNAL_CHECKSUM], "little")
    if checksum == file.runtime.checksum or not log.startswith(_JOURNAL_MAGIC) or not is_cut_of(file, checksum):
        return Model(file.raw, journal=path)
    log[_JOURNAL_CHECKSUM] = file.runtime.checksum.to_bytes(4, "little")
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(log)
        return Model(file.raw, journal=copy)


def journal_changes(model: Model) -> tuple[Graph, Graph]:
    """The links that the model's journal adds, with its new nodes, and those that it removes."""
    stored, links = known_graph(model.file.data()), unpack_links(model)
    taught = Graph(model.names, links.indptr, links.indices, sides=model.sides, arcs=links.arcs)
    added = taught.with_links(~linked(aligned(_without_removed(stored), taught)[1], taught.links()))
    is_new = np.arange(taught.node_count) >= stored.node_count
    return with_nodes(added, is_new | (added.degrees > 0)), stored.with_links(~linked(taught, stored.links()))


def _without_removed(graph: Graph) -> Graph:
    return with_nodes(graph, np.array(graph.names, object).astype(bool))


def _moments(times: NDArray[np.floating] | None, count: int) -> NDArray[np.float64]:
    return np.zeros(count) if times is None else np.unique(times, return_inverse=True)[1].astype(np.float64)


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
