"""GraphML, GML, Pajek, GEXF and node-link JSON.

igraph parses the first three. Each of their readers first rewrites whatever it would refuse or quietly change.
"""

import html
import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import parsing
from n2b_edge.readers.limits import check_claim
from n2b_edge.readers.links.edge_list import read_table
from n2b_edge.readers.links.names import checked_names
from n2b_edge.readers.links.networks import of_igraph, of_records, read_network
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.tables.arrow import name_of
from n2b_edge.readers.tables.objects import by_attribute, rows_table
from n2b_edge.readers.tables.stream import Input

# Comments and strings are matched too, so that nothing inside them is taken for a key.
GML_NAMES = re.compile(r'(?m)^#.*|"[^"]*"|\b(id|source|target|label|name)(\s+)("[^"]*"|[^\s\[\]]+)')


def read_graphml(source: Input, options: ReadOptions) -> Listing:
    data = _xml(source)
    if len(re.findall(rb"<(?:\w+:)?graph[\s>]", data)) > 1 or b"<hyperedge" in data:  # igraph would skip them
        raise N2BError(f"{source.name} has several or nested graphs, or hyperedges; export it as one flat graph")
    # igraph knows GraphML only by its namespace, which files written by hand often leave out.
    data = re.sub(rb"<graphml\s*>", b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">', data, count=1)
    # It holds every number as a double, which rounds long ids, and lets an attribute called id hide the real one.
    data = re.sub(rb"""\battr\.type=["']\w+["']""", b'attr.type="string"', data)
    data = re.sub(rb"""\battr\.name=["']id["']""", b'attr.name="Id"', data)
    # It skips a key that is for all elements, as one is by default, and takes no notice of an edge's own direction.
    data = re.sub(rb"(?s)<key\b([^>]*?)(/>|>.*?</key>)", _for_nodes_and_edges, data)
    default = re.search(rb"\sedgedefault=.(\w)", data)
    directed = default[1] == b"d" if default else None
    mixed = re.search(rb"\sdirected=", data)
    data = re.sub(rb"(?<=\sedgedefault=.)un", b"", data, count=1) if mixed else data  # to keep each edge's order
    graph = _parse_with_igraph(source.name, data, "GraphML")
    if graph.vcount():  # it leaves each & of an id escaped
        graph.vs["id"] = [name.replace("&#38;", "&") for name in graph.vs["id"]]
    network = replace(of_igraph(graph, "GraphML"), directed=directed)
    if mixed:
        own = [re.search(rb"\sdirected=.(\w)", tag) for tag in re.findall(rb"<(?:\w+:)?edge\s[^>]*", data)]
        network.directed = [found[1] in b"t1" if found else bool(directed) for found in own]
    return read_network(source.name, network, options)


def _for_nodes_and_edges(key: re.Match[bytes]) -> bytes:
    attributes = re.sub(rb"""\sfor=["']all["']""", b"", key[1])
    if re.search(rb"\sfor=", attributes):
        return key[0]
    return b"".join(b'<key for="%s"%s%s' % (kind, attributes, key[2]) for kind in (b"graph", b"node", b"edge"))


def _xml(source: Input) -> bytes:
    if b"<!ENTITY" in (data := source.raw().lstrip()):  # a few lines of them can stand for gigabytes, or another file
        raise N2BError(f"{source.name} defines XML entities; export it without them")
    return data


def read_gml(source: Input, options: ReadOptions) -> Listing:
    """igraph takes only numbers for ids, rounds long ones, and decodes only five entities."""
    ids: dict[str, int] = {}

    def exact(match: re.Match[str]) -> str:
        key, space, value = match.groups()
        if key is None:
            return match[0]
        value = value.strip('"')
        return key + space + (f'"{value}"' if key in ("label", "name") else str(ids.setdefault(value, len(ids))))

    def decoded(entity: re.Match[str]) -> str:
        return {'"': "&quot;", "&": "&amp;"}.get(character := html.unescape(entity[0]), character)

    text = re.sub(r"&#?\w{1,10};", decoded, GML_NAMES.sub(exact, source.text()))
    graph, texts = _parse_with_igraph(source.name, text.encode(), "GML"), list(ids)
    if "id" in graph.vs.attributes():
        graph.vs["id"] = [name_of(number) and html.unescape(texts[int(number)]) for number in graph.vs["id"]]
    return read_network(source.name, of_igraph(graph, "GML"), options)


def read_pajek(source: Input, options: ReadOptions) -> Listing:
    """igraph gives a whole file one direction, so its sections of arcs and of edges are parsed apart."""
    text = source.text().encode()
    for size in re.findall(rb"(?im)^[ \t]*\*vertices\s+(\d{1,30})", text):  # igraph allocates what this line says
        check_claim(source.name, int(size), len(text))
    if len(re.findall(rb"(?im)^[ \t]*\*network\b", text)) > 1:
        raise N2BError(f"{source.name} is a Pajek project with several networks; save one of them as a .net file")
    text = re.split(rb"(?im)^[ \t]*\*(?:partition|vector|permutation|cluster|hierarchy)\b", text)[0]
    text = re.sub(rb"(?im)^([ \t]*\*(?:arcs|edges)\w*)[ \t]+:.*", rb"\1", text)  # the name of a relation
    text = re.sub(rb"(?m)^[ \t]*\d+:[ \t]", b"", text)  # its number
    text = re.sub(rb"(?m)^[ \t]*\n", b"%\n", text)  # igraph takes a blank line for the end of the file
    vertices, *sections = re.split(rb"(?im)^(?=[ \t]*\*(?:arcs|edges|matrix))", text)
    kinds = [
        b"".join(part for part in sections if (b"*edges" in part[:99].lower()) == edges) for edges in (True, False)
    ]
    parts = [vertices + kind for kind in kinds if re.search(rb"(?m)^[ \t]*\d", kind)] or [vertices]
    graphs = [_parse_with_igraph(source.name, part, "Pajek") for part in parts]
    network = replace(of_igraph(graphs[0], "Pajek"), ids=range(1, graphs[0].vcount() + 1))
    if len(graphs) > 1:
        network.pairs = [*network.pairs, *graphs[1].get_edgelist()]
        network.links = by_attribute([edge.attributes() for graph in graphs for edge in graph.es])
        network.directed = [False] * graphs[0].ecount() + [True] * graphs[1].ecount()
    return read_network(source.name, network, options)


def _parse_with_igraph(source: str, data: bytes, format: str) -> Any:
    import igraph

    with tempfile.TemporaryDirectory() as folder:  # its readers need a file of the operating system's
        Path(folder, "graph").write_bytes(data)
        with parsing(source, format):
            return getattr(igraph.Graph, f"Read_{format}")(str(Path(folder, "graph")))


def read_gexf(source: Input, options: ReadOptions) -> Listing:
    """Only nodes, edges and their attributes are looked at, so every version reads alike."""
    with parsing(source.name, "GEXF"):
        (graph,) = ElementTree.fromstring(_xml(source)).iterfind("{*}graph")
        records = {}
        for kind in "node", "edge":
            declared = graph.findall(f"{{*}}attributes[@class='{kind}']/{{*}}attribute")
            titles = {each.get("id"): each.get("title") for each in declared}
            defaults = {each.get("title"): text for each in declared if (text := each.findtext("{*}default"))}
            records[kind] = [
                defaults
                | {titles.get(key := value.get("for"), key): value.get("value") for value in _values(element)}
                | element.attrib
                for element in graph.iterfind(f".//{{*}}{kind}")
            ]
        links = [(link["source"], link["target"], link) for link in records["edge"]]
        directed = [link.pop("type", graph.get("defaultedgetype")) == "directed" for link in records["edge"]]
        ids = checked_names(source.name, [node["id"] for node in records["node"]])
        network = of_records("GEXF", ids, records["node"], links, directed)
    return read_network(source.name, network, options)


def _values(element: ElementTree.Element) -> list[ElementTree.Element]:
    return [value for child in element if child.tag.endswith("attvalues") for value in child]


def read_node_link(source: Input, options: ReadOptions) -> Listing:
    """JSON as d3 and networkx write it. Links give their nodes' ids or, if those have none, names or positions."""
    with parsing(source.name, "node-link JSON"):
        document = json.loads(source.raw())
        if isinstance(document, list):
            return read_table(rows_table(source.name, document), options, "JSON")
        if not isinstance(document, dict) or "nodes" not in document or not {"links", "edges"} & document.keys():
            raise N2BError(f'{source.name} is JSON without "nodes" and "links"; save the links as CSV')
        nodes, links = document["nodes"], document["links" if "links" in document else "edges"]
        ids = [node.get("id", node.get("name")) for node in nodes]
        numbers = all(isinstance(link["source"], int) and isinstance(link["target"], int) for link in links)
        by_place = numbers and not any(name_of(node.get("id")).isdecimal() for node in nodes)
        ids = checked_names(source.name, range(len(nodes)) if by_place else ids)
        directed = document["directed"] if isinstance(document.get("directed"), bool) else None
        links = [(name_of(link["source"]), name_of(link["target"]), link) for link in links]
        network = of_records("node-link JSON", ids, nodes, links, directed)
    return read_network(source.name, network, options)
