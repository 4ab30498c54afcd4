"""Graphs with attributes on their nodes and edges: igraph's and networkx's, and the files that those two parse."""

import io
import json
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.graph.arrow import from_strings
from n2b_edge.graph.faults import parsing
from n2b_edge.graph.fields import shown
from n2b_edge.graph.limits import check_size
from n2b_edge.graph.listing import Listing, Request
from n2b_edge.graph.names import checked_names, name_of
from n2b_edge.graph.stream import Input
from n2b_edge.graph.values import read_times, read_weights

Attributes = Mapping[str, Sequence[Any]]
NAME_ATTRIBUTES = ("name", "label", "Label", "id")  # the first that tells all nodes apart names them


def read_graphml(source: Input, request: Request) -> Listing:
    data = source.raw().lstrip()
    if len(re.findall(rb"<(?:\w+:)?graph[\s>]", data)) > 1 or b"<hyperedge" in data:  # igraph would skip them
        raise N2BError(f"{source.name} has several or nested graphs, or hyperedges; export it as one flat graph")
    # igraph knows GraphML only by its namespace, which files written by hand often leave out.
    data = re.sub(rb"<graphml\s*>", b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">', data, count=1)
    return _parse_with_igraph(source.name, data, request, "GraphML")


def read_gml(source: Input, request: Request) -> Listing:
    # igraph decodes only the five named entities, and networkx writes every other character by number.
    text = re.sub(r"&#(\d{1,7}|x[\da-fA-F]{1,5});", _decode_entity, source.text().decode())
    return _parse_with_igraph(source.name, text.encode(errors="replace"), request, "GML")


def _decode_entity(match: re.Match[str]) -> str:
    code = int(match[1][1:], 16) if match[1][0] == "x" else int(match[1])
    return {34: "&quot;", 38: "&amp;"}.get(code) or (chr(code) if 0 < code < 0x110000 else match[0])


def read_pajek(source: Input, request: Request) -> Listing:
    text = source.text()
    for size in re.findall(rb"(?im)^\s*\*vertices\s+(\d{1,30})", text):  # igraph allocates what this line says
        check_size(source.name, nodes=int(size))
    if len(re.findall(rb"(?im)^\s*\*network\b", text)) > 1:
        raise N2BError(f"{source.name} is a Pajek project with several networks; save one of them as a .net file")
    return _parse_with_igraph(source.name, text, request, "Pajek")


def _parse_with_igraph(source: str, data: bytes, request: Request, format: str) -> Listing:
    import igraph

    with tempfile.NamedTemporaryFile() as file:  # its readers need a file of the operating system's
        file.write(data)
        file.flush()
        with parsing(source, format):
            graph = getattr(igraph.Graph, f"Read_{format}")(file.name)
            return read_igraph(source, graph, request, format)


def read_igraph(source: str, graph: Any, request: Request, format: str = "igraph graph") -> Listing:
    nodes = {key: graph.vs[key] for key in graph.vs.attributes()}
    links = {key: graph.es[key] for key in graph.es.attributes()}
    if format == "igraph graph":  # here `name` is the name, and a label is only for drawing
        names, notes = nodes.get("name", range(graph.vcount())), list[str]()
    else:
        names, notes = _choose_names(nodes, range(format == "Pajek", graph.vcount() + (format == "Pajek")))
    return _listing(source, format, names, graph.get_edgelist(), nodes, links, request, notes)


def read_gexf(source: Input, request: Request) -> Listing:
    import networkx

    # networkx knows only some versions' namespaces, and refuses an edge whose direction is not the graph's.
    data = re.sub(rb"(?<=[\"'])https?://(?:www\.)?gexf\.net/1\.\d(?:draft)?", _GEXF, source.raw().lstrip())
    data = re.sub(rb"""(<edge\s[^>]*?)\btype=["'](?:directed|undirected|mutual)["']""", rb"\1", data)
    with parsing(source.name, "GEXF"):
        graph = networkx.read_gexf(io.BytesIO(data))
    return read_networkx(source.name, graph, request, "GEXF")


_GEXF = b"http://www.gexf.net/1.2draft"


def read_networkx(source: str, graph: Any, request: Request, format: str = "networkx graph") -> Listing:
    index = {node: position for position, node in enumerate(graph)}
    nodes = _by_attribute([data for _, data in graph.nodes(data=True)])
    edges = list(graph.edges(data=True))
    names, notes = _choose_names(nodes, list(graph)) if format == "GEXF" else (list(graph), [])
    pairs = [(index[first], index[second]) for first, second, _ in edges]
    return _listing(source, format, names, pairs, nodes, _by_attribute([e[2] for e in edges]), request, notes)


def read_node_link(source: Input, request: Request) -> Listing:
    """JSON as d3 and networkx write it. Links give their nodes' ids or, if those have none, names or positions."""
    text = source.text()
    with parsing(source.name, "node-link JSON"):
        document = json.loads(text)
        if not isinstance(document, dict) or "nodes" not in document or not {"links", "edges"} & document.keys():
            raise N2BError(f'{source.name} is JSON without "nodes" and "links"; save the links as CSV')
        listed = document["links" if "links" in document else "edges"]
        nodes, links = _by_attribute(document["nodes"]), _by_attribute(listed)
        ends = [(link["source"], link["target"]) for link in listed]
        positions = range(len(document["nodes"]))
        by_position = "id" not in nodes and all(isinstance(end, int) for pair in ends for end in pair)
        keys = positions if by_position else nodes.get("id") or nodes["name"]
        if not by_position and not set(map(name_of, keys)) >= {name_of(end) for pair in ends for end in pair}:
            keys = positions if all(isinstance(key, str) and not key.isdecimal() for key in keys) else keys
        index = {name: position for position, name in enumerate(checked_names(source.name, keys))}
        pairs = [(index[name_of(first)], index[name_of(second)]) for first, second in ends]
    names, notes = _choose_names(nodes, positions)
    links = {key: values for key, values in links.items() if key not in ("source", "target")}
    return _listing(source.name, "node-link JSON", names, pairs, nodes, links, request, notes)


def _by_attribute(records: Sequence[Mapping[Any, Any]]) -> dict[str, Sequence[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {str(key): [record.get(key) for record in records] for key in keys}


def _choose_names(nodes: Attributes, otherwise: Sequence[Any]) -> tuple[Sequence[Any], list[str]]:
    notes: list[str] = []
    for key in (key for key in NAME_ATTRIBUTES if key in nodes):
        names = [name_of(value) for value in nodes[key]]
        if all(names) and len(set(names)) == len(names):
            return names, [*notes, f"nodes are named by their {key}"]
        if any(names):
            notes.append(f"not every node has a {key} of its own")
    return otherwise, [*notes, "nodes are named by their id"]


def _listing(
    source: str,
    format: str,
    names: Sequence[Any],
    pairs: Sequence[tuple[int, int]],
    nodes: Attributes,
    links: Attributes,
    request: Request,
    notes: Sequence[str],
) -> Listing:
    request.refuse(source, "not a table", "columns")
    check_size(source, len(names), len(pairs))
    checked, edges = checked_names(source, names), np.array(pairs, np.int32).reshape(-1, 2)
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
    return Listing(format, checked, edges, weights, times, _sides(nodes, edges), None, ignored, notes, nodes)


def _sides(nodes: Attributes, edges: NDArray[np.int32]) -> NDArray[np.uint8] | None:
    """networkx marks the sides in `bipartite`; igraph, and its reader of two-mode Pajek files, in `type`."""
    for key in "bipartite", "type":
        marks = [name_of(value) for value in nodes.get(key, [])]
        if set(marks) in ({"0", "1"}, {"False", "True"}):
            sides = np.isin(marks, ["1", "True"]).astype(np.uint8)
            if (sides[edges[:, 0]] != sides[edges[:, 1]]).all():
                return sides
    return None
