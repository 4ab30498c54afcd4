"""Graphs with attributes on their nodes and edges: igraph's and networkx's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import name_of
from n2b_edge.readers.faults import shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing
from n2b_edge.readers.measures import Measures
from n2b_edge.readers.names import checked_names, repeated
from n2b_edge.readers.options import ReadOptions
from n2b_edge.readers.table import Table, plain

Attributes = Mapping[str, Sequence[Any]]
NAME_ATTRIBUTES = ("name", "label", "Label", "Id", "id")  # the first that tells all nodes apart names them


@dataclass(frozen=True)
class Network:
    ids: Sequence[Any]
    pairs: Sequence[tuple[int, int]]
    nodes: Attributes
    links: Attributes
    directed: bool | None
    two_way: Sequence[bool] | None = None  # the edges among the arcs of a mixed graph


def of_igraph(graph: Any, first: int = 0) -> Network:
    nodes = {key: graph.vs[key] for key in graph.vs.attributes()}
    links = {key: graph.es[key] for key in graph.es.attributes()}
    return Network(range(first, first + graph.vcount()), graph.get_edgelist(), nodes, links, graph.is_directed())


def of_networkx(graph: Any) -> Network:
    index = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    pairs = [(index[first], index[second]) for first, second, _ in edges]
    nodes = by_attribute([data for _, data in graph.nodes(data=True)])
    return Network(list(graph), pairs, nodes, by_attribute([data for _, _, data in edges]), graph.is_directed())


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


def read_network(source: str, network: Network, options: ReadOptions, format: str, renamed: bool = True) -> Listing:
    """With `renamed`, nodes take their names from an attribute, if one will do."""
    options.refuse(source, "not a table", "columns")
    check_size(source, len(network.ids), len(network.pairs))
    edges = np.array(network.pairs, np.int32).reshape(-1, 2)
    sides = None if options.bipartite is False else _sides(network.nodes, edges)
    ids, notes = _choose_names(network, sides) if renamed else (network.ids, [])
    names = checked_names(source, ids, sides)
    two_way = None if network.two_way is None else np.array(network.two_way, bool)
    listing = Listing(format, names, edges, None, None, sides, network.directed, two_way, notes=notes)

    links = {key: values for key, values in network.links.items() if key != "id"}
    for wanted in options.weight, options.time:
        if wanted is not None and plain(str(wanted)) not in map(plain, links):
            have = ", ".join(map(shown, links)) or "none"
            raise N2BError(f"the edges of {source} have no attribute {shown(str(wanted))}; they have {have}")
    measures = Measures(table := Table(source, list(links.values()), list(links)), options)
    for index in measures.ratings:  # writers leave out a weight of 1
        values = list(links.values())[index]
        is_numbers = all(type(value) is float and value == value for value in values)
        table.columns[index] = np.array(values) if is_numbers else [name_of(value) or "1" for value in values]
    return measures.apply(replace(listing, node_attributes=network.nodes), partial(listing.where, source))


def _sides(nodes: Attributes, edges: NDArray[np.int32]) -> NDArray[np.uint8] | None:
    """networkx marks the sides in `bipartite`; igraph, and its reader of two-mode Pajek files, in `type`."""
    for key in "bipartite", "type":
        marks = [name_of(value).lower() for value in nodes.get(key, [])]
        if set(marks) in ({"0", "1"}, {"false", "true"}):
            sides = np.isin(marks, ["1", "true"]).astype(np.uint8)
            if (sides[edges[:, 0]] != sides[edges[:, 1]]).all():
                return sides
    return None
