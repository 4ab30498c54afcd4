"""GraphML, GML, Pajek, GEXF and node-link JSON.

igraph and networkx parse them. Each reader here first rewrites whatever its parser would refuse or quietly change.
"""

import html
import io
import json
import re
import tempfile
from typing import Any

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import parsing
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.names import checked_names, name_of
from n2b_edge.readers.networks import Network, by_attribute, read_igraph, read_network, read_networkx
from n2b_edge.readers.stream import Input

GEXF_NAMESPACE = b"http://www.gexf.net/1.2draft"
# Comments and strings are matched too, so that nothing inside them is taken for a key.
GML_NAMES = re.compile(r'(?m)^#.*|"[^"]*"|\b(id|source|target|label|name)(\s+)("[^"]*"|[^\s\[\]]+)')


def read_graphml(source: Input, request: Request) -> Listing:
    data = source.raw().lstrip()
    if len(re.findall(rb"<(?:\w+:)?graph[\s>]", data)) > 1 or b"<hyperedge" in data:  # igraph would skip them
        raise N2BError(f"{source.name} has several or nested graphs, or hyperedges; export it as one flat graph")
    # igraph knows GraphML only by its namespace, which files written by hand often leave out.
    data = re.sub(rb"<graphml\s*>", b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">', data, count=1)
    # It holds every number as a double, which rounds long ids, and lets an attribute called id hide the real one.
    data = re.sub(rb"""\battr\.type=["']\w+["']""", b'attr.type="string"', data)
    data = re.sub(rb"""\battr\.name=["']id["']""", b'attr.name="Id"', data)
    graph = _parse_with_igraph(source.name, data, "GraphML")
    if graph.vcount():  # it leaves each & of an id escaped
        graph.vs["id"] = [name.replace("&#38;", "&") for name in graph.vs["id"]]
    return read_igraph(source.name, graph, request, "GraphML")


def read_gml(source: Input, request: Request) -> Listing:
    """igraph takes only numbers for ids, rounds long ones, and decodes only five entities."""
    numbers: dict[str, int] = {}

    def exact(match: re.Match[str]) -> str:
        key, space, value = match.groups()
        if key is None:
            return match[0]
        value = value.strip('"')
        return (
            key + space + (f'"{value}"' if key in ("label", "name") else str(numbers.setdefault(value, len(numbers))))
        )

    def decoded(entity: re.Match[str]) -> str:
        return {'"': "&quot;", "&": "&amp;"}.get(character := html.unescape(entity[0]), character)

    text = re.sub(r"&#?\w{1,10};", decoded, GML_NAMES.sub(exact, source.text().decode()))
    graph, ids = _parse_with_igraph(source.name, text.encode(), "GML"), list(numbers)
    if "id" in graph.vs.attributes():
        graph.vs["id"] = [name_of(number) and html.unescape(ids[int(number)]) for number in graph.vs["id"]]
    return read_igraph(source.name, graph, request, "GML")


def read_pajek(source: Input, request: Request) -> Listing:
    text = source.text()
    for size in re.findall(rb"(?im)^[ \t]*\*vertices\s+(\d{1,30})", text):  # igraph allocates what this line says
        check_size(source.name, nodes=int(size))
    if len(re.findall(rb"(?im)^[ \t]*\*network\b", text)) > 1:
        raise N2BError(f"{source.name} is a Pajek project with several networks; save one of them as a .net file")
    text = re.split(rb"(?im)^[ \t]*\*(?:partition|vector|permutation|cluster|hierarchy)\b", text)[0]
    text = re.sub(rb"(?im)^([ \t]*\*(?:arcs|edges)\w*)[ \t]+:.*", rb"\1", text)  # the name of a relation
    text = re.sub(rb"(?m)^[ \t]*\n", b"%\n", text)  # igraph takes a blank line for the end of the file
    return read_igraph(source.name, _parse_with_igraph(source.name, text, "Pajek"), request, "Pajek")


def _parse_with_igraph(source: str, data: bytes, format: str) -> Any:
    import igraph

    with tempfile.NamedTemporaryFile() as file:  # its readers need a file of the operating system's
        file.write(data)
        file.flush()
        with parsing(source, format):
            return getattr(igraph.Graph, f"Read_{format}")(file.name)


def read_gexf(source: Input, request: Request) -> Listing:
    import networkx

    # networkx knows only some versions' namespaces, and refuses an edge whose direction is not the graph's.
    data = re.sub(rb"(?<=[\"'])https?://(?:www\.)?gexf\.net/1\.\d(?:draft)?", GEXF_NAMESPACE, source.raw().lstrip())
    data = re.sub(rb"""(<edge\s[^>]*?)\btype=["'](?:directed|undirected|mutual)["']""", rb"\1", data)
    with parsing(source.name, "GEXF"):
        graph = networkx.read_gexf(io.BytesIO(data))
    return read_networkx(source.name, graph, request, "GEXF")


def read_node_link(source: Input, request: Request) -> Listing:
    """JSON as d3 and networkx write it. Links give their nodes' ids or, if those have none, names or positions."""
    text = source.text()
    with parsing(source.name, "node-link JSON"):
        document = json.loads(text)
        if not isinstance(document, dict) or "nodes" not in document or not {"links", "edges"} & document.keys():
            raise N2BError(f'{source.name} is JSON without "nodes" and "links"; save the links as CSV')
        listed = document["links" if "links" in document else "edges"]
        nodes, links = by_attribute(document["nodes"]), by_attribute(listed)
        ends = [(link["source"], link["target"]) for link in listed]
        positions = range(len(document["nodes"]))
        numbers = all(isinstance(end, int) for pair in ends for end in pair)
        worded = not any(name_of(key).isdecimal() for key in nodes.get("id", []))
        keys = positions if numbers and worded else nodes.get("id") or nodes["name"]
        index = {name: position for position, name in enumerate(checked_names(source.name, keys))}
        pairs = [(index[name_of(first)], index[name_of(second)]) for first, second in ends]
    links = {key: values for key, values in links.items() if key not in ("source", "target")}
    return read_network(source.name, Network(positions, pairs, nodes, links), request, "node-link JSON", renamed=True)
