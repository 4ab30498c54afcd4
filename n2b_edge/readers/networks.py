"""Graphs with attributes on their nodes and edges, as igraph, networkx and the graph formats have them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import name_of
from n2b_edge.readers.faults import shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Attributes, Listing, ReadOptions
from n2b_edge.readers.measures import Measures
from n2b_edge.readers.names import checked_names, repeated
from n2b_edge.readers.table import Table, plain

NAME_KEYS = ("name", "label", "Label", "Id", "id")


def network(
    format: str, ids: Sequence[Any], pairs: Any, nodes: Attributes, links: Attributes, directed: Any
) -> Listing:
    edges = np.array(pairs, np.int32).reshape(-1, 2)
    return Listing(format, ids, edges, directed=directed, node_attributes=nodes, link_attributes=links)


def of_igraph(graph: Any, format: str = "igraph graph") -> Listing:
    nodes, links = ({key: each[key] for key in each.attributes()} for each in (graph.vs, graph.es))
    return network(format, range(graph.vcount()), graph.get_edgelist(), nodes, links, graph.is_directed())


def of_networkx(graph: Any) -> Listing:
    index, edges = {node: position for position, node in enumerate(graph)}, list(graph.edges(data=True))
    pairs = [(index[first], index[second]) for first, second, _ in edges]
    nodes, links = by_attribute(list(graph.nodes.values())), by_attribute([data for _, _, data in edges])
    return network("networkx graph", list(graph), pairs, nodes, links, graph.is_directed())


def by_attribute(records: Sequence[Mapping[Any, Any]]) -> dict[str, Sequence[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {str(key): [record.get(key) for record in records] for key in keys}


def read_network(source: str, listing: Listing, options: ReadOptions, name_keys: Sequence[str] = NAME_KEYS) -> Listing:
    """The first of the attributes `name_keys` that tells all nodes apart names them."""
    options.refuse(source, "not a table", "columns")
    check_size(source, len(listing.names), len(listing.edges))
    sides = None if options.bipartite is False else _sides(listing.node_attributes, listing.edges)
    ids, notes, named_by = listing.names, [], "id"
    for key in (key for key in name_keys if key in listing.node_attributes):
        names = [name_of(value) for value in listing.node_attributes[key]]
        if all(names) and repeated(names, sides) is None:
            ids, named_by = names, key
            break
        notes += [f"the attribute {key} does not tell all nodes apart"] * any(names)
    notes += [f"nodes are named by their {named_by}"] * bool(name_keys)
    links = {key: values for key, values in listing.link_attributes.items() if key not in ("id", "source", "target")}
    listing = replace(listing, names=checked_names(source, ids, sides), sides=sides, notes=notes, link_attributes={})
    for wanted in options.weight, options.time:
        if wanted is not None and plain(str(wanted)) not in map(plain, links):
            have = ", ".join(map(shown, links)) or "none"
            raise N2BError(f"the edges of {source} have no attribute {shown(str(wanted))}; they have {have}")
    measures = Measures(table := Table(source, list(links.values()), list(links)), options)
    for index in measures.ratings:  # writers leave out a weight of 1
        values = table.columns[index]
        is_numbers = all(type(value) is float and value == value for value in values)
        table.columns[index] = np.array(values) if is_numbers else [name_of(value) or "1" for value in values]
    return measures.apply(listing, partial(listing.where, source))


def _sides(nodes: Attributes, edges: NDArray[np.integer]) -> NDArray[np.uint8] | None:
    """networkx marks the sides in `bipartite`; igraph, and its reader of two-mode Pajek files, in `type`."""
    for key in "bipartite", "type":
        marks = [name_of(value).lower() for value in nodes.get(key, [])]
        if set(marks) in ({"0", "1"}, {"false", "true"}):
            sides = np.isin(marks, ["1", "true"]).astype(np.uint8)
            if (sides[edges[:, 0]] != sides[edges[:, 1]]).all():
                return sides
    return None
