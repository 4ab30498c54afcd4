"""Any source of a graph as one Graph, with a record of what was understood."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph
from n2b_edge.readers import adjacency, arrays, documents, networks
from n2b_edge.readers.edge_list import STYLES, read_konect, read_table, read_table_file
from n2b_edge.readers.faults import counted, printable, shown
from n2b_edge.readers.files import TABLES, format_of
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.matrices import read_matrix
from n2b_edge.readers.sides import settle_sides
from n2b_edge.readers.stream import Input
from n2b_edge.readers.table import Table, frame_table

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
ALIASES = dict.fromkeys(("csv", "tsv", "txt", "edgelist", "edges", "ncol"), "table") | {"net": "pajek"}


@dataclass(frozen=True, kw_only=True)
class LoadedGraph(Listing):
    """A listing, with the graph that was made from it and the counts of what that left out."""

    graph: Graph
    source: str
    bipartite: str | None  # the reason
    loops: int = 0
    repeats: int = 0
    weightless: int = 0  # rows with a weight of 0

    @property
    def listed(self) -> int:
        return self.graph.link_count + sum(self.dropped.values())

    @cached_property
    def arcs(self) -> int:
        """The distinct ordered pairs that were listed, without loops."""
        if self.directed is not None or not self.repeats:
            return self.graph.link_count
        rows = self.edges[self.edges[:, 0] != self.edges[:, 1]]
        keys = np.sort(rows[:, 0].astype(np.int64) << 32 | rows[:, 1])
        return int(np.count_nonzero(np.diff(keys))) + 1

    @property
    def dropped(self) -> dict[str, int]:
        light = {"zero-weight link": self.weightless, "row| below --min-weight": self.too_light}
        return {"loop": self.loops, "repeat": self.repeats} | light

    def direction_hint(self) -> str | None:
        edges = self.graph.edge_count
        if self.directed is not None or not edges < self.arcs < 2 * edges:
            return None
        ways = f"{counted(self.arcs - edges, 'pair')} listed both ways and {2 * edges - self.arcs:,} one way"
        return f"{ways}, so pass --directed if direction matters"

    def side_sizes(self) -> list[int] | None:
        return None if self.graph.sides is None else np.bincount(self.graph.sides, minlength=2).tolist()

    def summary(self) -> str:
        """One line, for commands that go on to use the graph."""
        links = counted(self.graph.link_count, "directed link" if self.graph.directed else "edge")
        parts = [f"{counted(self.graph.node_count, 'node')} and {links}"]
        if self.columns and (self.ignored or self.bipartite):
            parts[0] += " from columns {} and {}".format(*map(printable, self.columns))
        if sizes := self.side_sizes():
            parts.append("bipartite, {:,} and {:,}".format(*sizes))
        for verb, counts in ("dropped", self.dropped), ("skipped", self.skipped):
            parts += [f"{verb} {losses(counts)}"] * any(counts.values())
        return f"{self.source}: {'; '.join(filter(None, [*parts, self.direction_hint()]))}"


def losses(counts: Mapping[str, int]) -> str:
    return ", ".join(counted(count, what) for what, count in counts.items() if count)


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
    if listing.too_light and not len(listing.edges):
        raise N2BError(f"no row of {name} has a weight of {options.min_weight:g} or more; lower --min-weight")
    directed = _is_directed(name, listing, options)
    listing, reason = settle_sides(name, listing, False if directed else options.bipartite)
    check_size(name, nodes=len(listing.names))
    if options.directed is not None or listing.sides is not None:  # else it may be left open, for `direction_hint`
        listing = replace(listing, directed=directed)
    if directed and listing.two_way is not None:
        rows = len(listing.edges)
        returned = np.flatnonzero(listing.two_way & (listing.edges[:, 0] != listing.edges[:, 1]))
        listing = listing.rows(np.r_[np.arange(rows), returned])
        listing.edges[rows:] = listing.edges[rows:, ::-1]
    listed = len(listing.edges)
    if listing.weights is not None:
        positive = listing.weights > 0
        listing = replace(listing, weights=np.maximum(listing.weights, np.finfo(np.float32).tiny)).rows(positive)
    edges = listing.edges
    graph = Graph.from_edges(listing.names, edges, listing.weights, listing.times, listing.sides, directed=directed)
    loops = int(np.count_nonzero(edges[:, 0] == edges[:, 1]))
    repeats, weightless = len(edges) - loops - graph.link_count, listed - len(edges)
    return LoadedGraph(
        **vars(listing), graph=graph, source=name, bipartite=reason, loops=loops, repeats=repeats, weightless=weightless
    )


def _is_directed(name: str, listing: Listing, options: ReadOptions) -> bool:
    if options.directed is None:
        has_sides = options.bipartite or (listing.sides is not None and options.bipartite is None)
        return bool(listing.directed) and not has_sides
    if options.directed and (listing.directed is False or listing.sides is not None):
        kind = "undirected" if listing.sides is None else "bipartite"
        raise N2BError(f"{name} says that it is {kind}, so its links have no direction; leave out --directed")
    return options.directed


def read_file(source: Input, options: ReadOptions) -> Listing:
    words = [ALIASES.get(word, word) for word in (options.format or "").lower().replace(",", " ").split()]
    known = [*TABLES, *STYLES, *READERS]
    if unknown := [word for word in words if word not in known]:
        raise N2BError(f"there is no format {shown(unknown[0])}; choose from {', '.join(known)}")
    format = next((word for word in words if word not in STYLES), None) or format_of(source, bool(words))
    options = replace(options, format=",".join(words))
    return read_table_file(source, options, format) if format in TABLES else READERS[format](source, options)


def _list(source: Any, options: ReadOptions) -> tuple[str, Listing]:
    if isinstance(source, str | os.PathLike):
        file = Input(source)
        return file.name, read_file(file, options)
    # Known by their methods, so that no library is imported only to rule it out.
    if hasattr(source, "get_edgelist"):
        listing = networks.of_igraph(source)
        listing = replace(listing, names=listing.node_attributes.get("name", listing.names))
        return "the graph", networks.read_network("the graph", listing, options, name_keys=())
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
        for at, row in enumerate(rows := list(source)):
            if isinstance(row, str | bytes) or not hasattr(row, "__len__") or not 2 <= len(row) == len(rows[0]):
                raise N2BError(f"the list, row {at} (counting from 0): expected two nodes, and as many fields as row 0")
        return "the list", read_table(Table("the list", list(zip(*rows, strict=True))), options, "list")
    raise N2BError(
        f"cannot read a graph from a {type(source).__name__}; "
        "give a path, an array or a list of links, a DataFrame, or a scipy, igraph or networkx graph"
    )
