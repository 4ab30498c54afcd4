"""Graphs with attributes on their nodes and edges: igraph's and networkx's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_strings
from n2b_edge.readers.fields import shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.names import checked_names, name_of, repeated
from n2b_edge.readers.values import read_times, read_weights

Attributes = Mapping[str, Sequence[Any]]
NAME_ATTRIBUTES = ("name", "label", "Label", "Id", "id")  # the first that tells all nodes apart names them


@dataclass(frozen=True)
class Network:
    ids: Sequence[Any]
    pairs: Sequence[tuple[int, int]]
    nodes: Attributes
    links: Attributes


def read_igraph(source: str, graph: Any, request: Request, format: str | None = None) -> Listing:
    """`format` is that of the file that it came from. Otherwise `name` is the name, and a label only for drawing."""
    nodes = {key: graph.vs[key] for key in graph.vs.attributes()}
    links = {key: graph.es[key] for key in graph.es.attributes()}
    first = 1 if format == "Pajek" else 0
    ids = range(first, first + graph.vcount())
    network = Network(ids if format else nodes.get("name", ids), graph.get_edgelist(), nodes, links)
    return read_network(source, network, request, format or "igraph graph", renamed=format is not None)


def read_networkx(source: str, graph: Any, request: Request, format: str | None = None) -> Listing:
    index = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    network = Network(
        list(graph),
        [(index[first], index[second]) for first, second, _ in edges],
        by_attribute([data for _, data in graph.nodes(data=True)]),
        by_attribute([data for _, _, data in edges]),
    )
    return read_network(source, network, request, format or "networkx graph", renamed=format is not None)


def by_attribute(records: Sequence[Mapping[Any, Any]]) -> dict[str, Sequence[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {str(key): [record.get(key) for record in records] for key in keys}


def _choose_names(network: Network, sides: NDArray[np.uint8] | None) -> tuple[Sequence[Any], list[str]]:
    notes: list[str] = []
    for key in (key for key in NAME_ATTRIBUTES if key in network.nodes):
        names = [name_of(value) for value in network.nodes[key]]
        if all(names) and repeated(names, sides) is None:
            return names, [*notes, f"nodes are named by their {key}"]
        if any(names):
            notes.append(f"the attribute {key} does not tell all nodes apart")
    return network.ids, [*notes, "nodes are named by their id"]


def read_network(source: str, network: Network, request: Request, format: str, renamed: bool) -> Listing:
    """With `renamed`, nodes take their names from an attribute, if one will do."""
    request.refuse(source, "not a table", "columns")
    check_size(source, len(network.ids), len(network.pairs))
    edges, links = np.array(network.pairs, np.int32).reshape(-1, 2), network.links
    sides = None if request.bipartite is False else _sides(network.nodes, edges)
    names, notes = _choose_names(network, sides) if renamed else (network.ids, [])
    checked = checked_names(source, names, sides)
    used = []

    def measure(wanted: Any, read: Callable[..., NDArray[np.float64]]) -> NDArray[np.float64] | None:
        if wanted is None:
            return None
        keys = [key for key in links if key == wanted] or [key for key in links if key.lower() == str(wanted).lower()]
        if not keys:
            have = ", ".join(map(shown, links)) or "none"
            raise N2BError(f"the edges of {source} have no attribute {shown(str(wanted))}; they have {have}")
        used.append(keys[0])
        absent = "1" if read is read_weights else ""  # writers leave out a weight of 1
        values = from_strings([name_of(value) or absent for value in links[keys[0]]])
        return read(values, lambda at: f"{source}, edge {' - '.join(shown(checked[end]) for end in edges[at])}")

    weights, times = measure(request.weight, read_weights), measure(request.time, read_times)
    ignored = [key for key in links if key not in (*used, "id")]
    return Listing(format, checked, edges, weights, times, sides, None, ignored, notes, network.nodes)


def _sides(nodes: Attributes, edges: NDArray[np.int32]) -> NDArray[np.uint8] | None:
    """networkx marks the sides in `bipartite`; igraph, and its reader of two-mode Pajek files, in `type`."""
    for key in "bipartite", "type":
        marks = [name_of(value).lower() for value in nodes.get(key, [])]
        if set(marks) in ({"0", "1"}, {"false", "true"}):
            sides = np.isin(marks, ["1", "true"]).astype(np.uint8)
            if (sides[edges[:, 0]] != sides[edges[:, 1]]).all():
                return sides
    return None
