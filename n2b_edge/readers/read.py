"""Any source of a graph as one Graph, with a record of what was understood."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph
from n2b_edge.readers.faults import shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.links import adjacency, arrays, documents, networks
from n2b_edge.readers.links.edge_list import read_konect, read_table, read_table_file
from n2b_edge.readers.links.matrices import read_matrix
from n2b_edge.readers.links.sides import settle_sides
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.loaded import LoadedGraph
from n2b_edge.readers.tables.delimited import SEPARATORS
from n2b_edge.readers.tables.files import SHEET, TABLES, format_of
from n2b_edge.readers.tables.objects import frame_table, rows_table
from n2b_edge.readers.tables.stream import Input

READERS = {
    "konect": read_konect,
    "adjlist": adjacency.read_adjacency_list,
    "metis": adjacency.read_metis,
    "mtx": arrays.read_matrix_market,
    "mat": arrays.read_matlab,
    "npz": arrays.read_npz,
    "npy": arrays.read_npy,
    "graphml": documents.read_graphml,
    "gexf": documents.read_gexf,
    "gml": documents.read_gml,
    "pajek": documents.read_pajek,
    "json": documents.read_node_link,
}
STYLES = ("headerless", "comments", "matrix", *SEPARATORS)  # words of --format that say how to read a table
ALIASES = dict.fromkeys(("csv", "tsv", "txt", "edgelist", "edges", "ncol"), "table") | {"net": "pajek"}


def read_graph(source: Any, options: ReadOptions | None = None, /, **keywords: Any) -> Graph:
    """Read a path, "-", an array, a list of rows, a DataFrame, or a scipy, igraph or networkx graph.

    The keywords are `columns`, `bipartite`, `weight`, `format`, `directed`, `time` and `min_weight`, as in
    docs/input.md. A Graph is taken as it is.
    """
    return load_graph(source, options, **keywords).graph


def load_graph(source: Any, options: ReadOptions | None = None, /, **keywords: Any) -> LoadedGraph:
    """As `read_graph`, with the record that `inspect` prints."""
    options = replace(options or ReadOptions(), **keywords)
    if options.directed and options.bipartite:
        raise N2BError("a bipartite graph has no direction; leave out --directed or --bipartite")
    if isinstance(source, Graph):
        if options.directed not in (None, source.directed) or options.min_weight is not None:
            raise N2BError("this graph has been read already; give directed and min_weight to read_graph")
        reason = None if source.sides is None else "the source says so"
        return LoadedGraph("Graph", [], np.zeros((0, 2), int), graph=source, source="the graph", bipartite=reason)
    name, listing = _list(source, options)
    pa.default_memory_pool().release_unused()  # the columns make room for the graph
    if listing.dropped and not len(listing.edges):
        raise N2BError(f"no row of {name} has a weight of {options.min_weight:g} or more; lower --min-weight")
    directed = _is_directed(name, listing, options)
    listing, reason = settle_sides(name, listing, False if directed else options.bipartite)
    check_size(name, nodes=len(listing.names))
    if options.directed is not None or listing.sides is not None:  # else it may be left open, for `direction_hint`
        listing = replace(listing, directed=directed)
    if (weights := listing.weights) is not None:
        listing = replace(listing, weights=np.maximum(weights, np.finfo(np.float32).tiny))
        listing = listing.rows(weights > 0, "zero-weight link")
    edges = listing.edges
    graph = Graph.from_edges(listing.names, edges, listing.weights, listing.times, listing.sides, directed=directed)
    loops = int(np.count_nonzero(edges[:, 0] == edges[:, 1]))
    listing.dropped.update(loop=loops, repeat=len(edges) - loops - graph.link_count)
    return LoadedGraph(**vars(listing), graph=graph, source=name, bipartite=reason)


def _is_directed(name: str, listing: Listing, options: ReadOptions) -> bool:
    if options.directed is None:
        has_sides = options.bipartite or (listing.sides is not None and options.bipartite is None)
        return bool(listing.directed) and not has_sides
    if options.directed and (listing.directed is False or listing.sides is not None):
        kind = "undirected" if listing.sides is None else "bipartite"
        raise N2BError(f"{name} says that it is {kind}, so its links have no direction; leave out --directed")
    return options.directed


def read_file(source: Input, options: ReadOptions) -> Listing:
    words = [ALIASES.get(word, word) for word in options.format_words if not SHEET.fullmatch(word)]
    known = [*TABLES, *STYLES, *READERS]
    if unknown := [word for word in words if word not in known]:
        raise N2BError(f"there is no format {shown(unknown[0])}; choose from {', '.join(known)}")
    format = next((word for word in words if word not in STYLES), None) or format_of(source, bool(words))
    return read_table_file(source, options, format) if format in TABLES else READERS[format](source, options)


def _list(source: Any, options: ReadOptions) -> tuple[str, Listing]:
    if isinstance(source, str | os.PathLike):
        file = Input(source)
        return file.name, read_file(file, options)
    # Known by their methods, so that no library is imported only to rule it out.
    if hasattr(source, "get_edgelist"):
        network = networks.of_igraph(source, "igraph graph")
        network.ids = network.nodes.get("name", network.ids)
        return "the graph", networks.read_network("the graph", network, options, name_keys=())
    if hasattr(source, "is_multigraph"):
        return "the graph", networks.read_network("the graph", networks.of_networkx(source), options, name_keys=())
    if hasattr(source, "tocoo") or isinstance(source, np.matrix):
        return "the matrix", read_matrix("the matrix", source, options, "matrix")
    if hasattr(source, "columns"):
        bare = hasattr(source, "iloc") and len(source) > 2 and source.columns.equals(source.index)
        if bare and options.columns is None and [*source] == [*range(len(source))]:  # it says no more than an array
            return "the DataFrame", arrays.read_array("the DataFrame", source.to_numpy(), options)
        return "the DataFrame", read_table(frame_table(source), options, "DataFrame")
    if hasattr(source, "__array__"):
        return "the array", arrays.read_array("the array", np.asarray(source), options)
    if isinstance(source, Iterable) and not isinstance(source, bytes) and not hasattr(source, "read"):
        return "the list", read_table(rows_table("the list", list(source)), options, "list")
    raise N2BError(
        f"cannot read a graph from a {type(source).__name__}; "
        "give a path, an array or a list of links, a DataFrame, or a scipy, igraph or networkx graph"
    )
