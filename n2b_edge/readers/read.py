"""Any source of a graph as one Graph, with a record of what was understood."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph
from n2b_edge.readers import frames, matrices, networks
from n2b_edge.readers.columns import parse_columns
from n2b_edge.readers.formats import read_file
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.options import ReadOptions
from n2b_edge.readers.sides import settle_sides
from n2b_edge.readers.stream import Input


@dataclass(frozen=True)
class LoadedGraph:
    """`listed` is the graph's edges plus `loops`, `repeats` and `weightless`."""

    graph: Graph
    source: str
    format: str
    listed: int
    loops: int = 0
    repeats: int = 0  # in either direction
    weightless: int = 0  # rows with a weight of 0
    columns: tuple[str, str] | None = None
    ignored: Sequence[str] = ()
    bipartite: str | None = None  # the reason
    notes: Sequence[str] = ()

    def side_sizes(self) -> list[int] | None:
        return None if self.graph.sides is None else np.bincount(self.graph.sides, minlength=2).tolist()

    def summary(self) -> str:
        """One line, for commands that go on to use the graph."""
        parts = [f"{counted(self.graph.node_count, 'node')} and {counted(self.graph.edge_count, 'edge')}"]
        if self.columns and (self.ignored or self.bipartite):
            parts[0] += " from columns {} and {}".format(*map(printable, self.columns))
        if sizes := self.side_sizes():
            parts.append("bipartite, {:,} and {:,}".format(*sizes))
        if lost := dropped(self.loops, self.repeats, self.weightless):
            parts.append(f"dropped {lost}")
        return f"{self.source}: {'; '.join(parts)}"


def counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'s' * (count != 1)}"


def dropped(loops: int, repeats: int, weightless: int) -> str:
    counts = {"loop": loops, "repeat": repeats, "zero-weight link": weightless}
    return ", ".join(counted(count, what) for what, count in counts.items() if count)


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def load_graph(source: Any, options: ReadOptions | None = None, /, **keywords: Any) -> LoadedGraph:
    """Read a path, "-", an array, a list of rows, a DataFrame, or a scipy, igraph or networkx graph.

    A Graph is taken as it is. docs/input.md has the rules.
    """
    if isinstance(source, Graph):
        reason = None if source.sides is None else "the source says so"
        return LoadedGraph(source, "the graph", "Graph", source.edge_count, bipartite=reason)
    options = replace(options or ReadOptions(), **keywords)
    request = Request(parse_columns(options.columns), options.bipartite, options.weight, options.time)
    name, listing = _list(source, request, options.format)
    listing, reason = settle_sides(name, listing, False if options.directed else options.bipartite)
    check_size(name, nodes=len(listing.names))
    edges, weights, times = listing.edges, listing.weights, listing.times
    if weights is not None:
        linked = weights > 0
        edges, times = edges[linked], None if times is None else times[linked]
        weights = np.maximum(weights[linked], np.finfo(np.float32).tiny)
    graph = Graph.from_edges(listing.names, edges, weights, times, listing.sides, directed=bool(options.directed))
    loops = int(np.count_nonzero(edges[:, 0] == edges[:, 1]))
    return LoadedGraph(
        graph,
        name,
        listing.format,
        listed=len(listing.edges),
        loops=loops,
        repeats=len(edges) - loops - graph.link_count,
        weightless=len(listing.edges) - len(edges),
        columns=listing.columns,
        ignored=listing.ignored,
        bipartite=reason,
        notes=listing.notes,
    )


def read_graph(source: Any, options: ReadOptions | None = None, /, **keywords: Any) -> Graph:
    return load_graph(source, options, **keywords).graph


def _list(source: Any, request: Request, format: str | None) -> tuple[str, Listing]:
    if isinstance(source, str | os.PathLike):
        file = Input(source)
        return file.name, read_file(file, request, format)
    # Known by their methods, so that no library is imported only to rule it out.
    if hasattr(source, "get_edgelist"):
        return "the graph", networks.read_igraph("the graph", source, request)
    if hasattr(source, "is_multigraph"):
        return "the graph", networks.read_networkx("the graph", source, request)
    if hasattr(source, "tocoo"):
        return "the matrix", matrices.read_matrix("the matrix", source, request, "scipy matrix")
    if hasattr(source, "columns"):
        return "the DataFrame", frames.read_frame(source, request)
    if hasattr(source, "__array__"):
        return "the array", frames.read_array("the array", np.asarray(source), request)
    if isinstance(source, Iterable) and not isinstance(source, bytes) and not hasattr(source, "read"):
        return "the list", frames.read_rows(list(source), request)
    raise N2BError(
        f"cannot read a graph from a {type(source).__name__}; "
        "give a path, an array or a list of links, a DataFrame, or a scipy, igraph or networkx graph"
    )
