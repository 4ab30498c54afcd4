"""Graphs with attributes on their nodes and edges, as igraph, networkx and the graph formats have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.links.measures import links_table, measured, rating_columns
from n2b_edge.readers.links.names import checked_names, repeated
from n2b_edge.readers.listing import Attributes, Listing, ReadOptions
from n2b_edge.readers.tables.arrow import name_of
from n2b_edge.readers.tables.objects import by_attribute
from n2b_edge.readers.tables.table import plain

NAME_KEYS = ("name", "label", "Label", "Id", "id")


@dataclass
class Network:
    format: str
    ids: Sequence[Any]
    pairs: Sequence[tuple[int, int]]  # of places in `ids`
    nodes: Attributes
    links: Attributes
    directed: bool | Sequence[bool] | None  # of the whole, or of each link


def of_igraph(graph: Any, format: str) -> Network:
    nodes, links = ({key: each[key] for key in each.attributes()} for each in (graph.vs, graph.es))
    return Network(format, range(graph.vcount()), graph.get_edgelist(), nodes, links, graph.is_directed())


def of_networkx(graph: Any) -> Network:
    nodes, links = list(graph.nodes.values()), list(graph.edges(data=True))
    return of_records("networkx graph", list(graph), nodes, links, graph.is_directed())


def of_records(format: str, ids: Sequence[Any], nodes: Any, links: Sequence[Any], directed: Any) -> Network:
    """`nodes` are dictionaries of attributes, and each link has two of the `ids` and such a dictionary."""
    index = {node: position for position, node in enumerate(ids)}
    pairs = [(index[first], index[second]) for first, second, _ in links]
    return Network(format, ids, pairs, by_attribute(nodes), by_attribute([link[2] for link in links]), directed)


def read_network(source: str, network: Network, options: ReadOptions, name_keys: Sequence[str] = NAME_KEYS) -> Listing:
    """The first of the attributes `name_keys` that tells all nodes apart names them."""
    options.refuse(source, "not a table", "columns")
    check_size(source, len(network.ids), len(network.pairs))
    edges, directed = np.array(network.pairs, np.int32).reshape(-1, 2), network.directed
    links = {key: values for key, values in network.links.items() if key not in ("id", "source", "target")}
    sides = None if options.bipartite is False else _sides(network.nodes, edges)
    if isinstance(directed, Sequence):  # among arcs, an undirected edge runs both ways
        back = np.flatnonzero(~np.array(directed, bool) & (edges[:, 0] != edges[:, 1]))
        if (directed := any(directed)) and options.directed is not False and not options.bipartite and sides is None:
            edges = np.r_[edges, edges[back, ::-1]]
            links = {key: [*values, *(values[row] for row in back.tolist())] for key, values in links.items()}
    ids, notes, named_by = network.ids, [], "id"
    for key in (key for key in name_keys if key in network.nodes):
        names = [name_of(value) for value in network.nodes[key]]
        if all(names) and repeated(names, sides) is None:
            ids, named_by = names, key
            break
        notes += [f"the attribute {key} does not tell all nodes apart"] if any(names) else []
    notes += [f"nodes are named by their {named_by}"] if name_keys else []
    for wanted in options.weight, options.time:
        if wanted is not None and plain(str(wanted)) not in map(plain, links):
            have = ", ".join(map(shown, links)) or "none"
            raise N2BError(f"the edges of {source} have no attribute {shown(str(wanted))}; they have {have}")
    names = checked_names(source, ids, sides)
    listing = Listing(network.format, names, edges, sides=sides, directed=directed, notes=notes, nodes=network.nodes)
    table = links_table(source, listing, links)
    for index in rating_columns(table, options):  # writers leave out a weight of 1
        values = table.columns[index]
        is_numbers = all(type(value) is float and value == value for value in values)
        table.columns[index] = np.array(values) if is_numbers else [name_of(value) or "1" for value in values]
    return measured(listing, table, options)


def _sides(nodes: Attributes, edges: NDArray[np.integer]) -> NDArray[np.uint8] | None:
    """networkx marks the sides in `bipartite`; igraph, and its reader of two-mode Pajek files, in `type`."""
    for key in "bipartite", "type":
        marks = [name_of(value).lower() for value in nodes.get(key, [])]
        if set(marks) in ({"0", "1"}, {"false", "true"}):
            sides = np.isin(marks, ["1", "true"]).astype(np.uint8)
            if (sides[edges[:, 0]] != sides[edges[:, 1]]).all():
                return sides
    return None
