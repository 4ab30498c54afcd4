import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from firmware_export.errors import N2BError
from n2b_edge.readers.read import load_graph, read_graph

NODES = '<node id="1"/><node id="2"/><node id="3"/>'
EDGES = '<edge source="1" target="2"/><edge source="2" target="1"/><edge source="3" target="2"/>'
DECLARED = {
    "graphml": f'<graphml><graph edgedefault="directed">{NODES}{EDGES}</graph></graphml>',
    "mixed graphml": f'<graphml><graph edgedefault="undirected">{NODES}<edge source="1" target="2"/>'
    '<edge source="3" target="2" directed="true"/></graph></graphml>',
    "gexf": f'<gexf><graph defaultedgetype="directed"><nodes>{NODES}</nodes><edges>{EDGES}</edges></graph></gexf>',
    "mixed gexf": f'<gexf><graph><nodes>{NODES}</nodes><edges><edge source="1" target="2"/>'
    '<edge source="3" target="2" type="directed"/></edges></graph></gexf>',
    "gml": "graph [ directed 1 node [ id 1 ] node [ id 2 ] node [ id 3 ] "
    "edge [ source 1 target 2 ] edge [ source 2 target 1 ] edge [ source 3 target 2 ] ]",
    "pajek": "*Vertices 3\n*Arcs\n1 2\n2 1\n3 2\n*Edges\n",
    "mixed pajek": "*Vertices 3\n*Arcs\n1: 3 2\n*Edges\n1 2\n",
    "json": '{"directed": true, "nodes": [{"id": 1}, {"id": 2}, {"id": 3}], '
    '"links": [{"source": 1, "target": 2}, {"source": 2, "target": 1}, {"source": 3, "target": 2}]}',
    "konect": "% asym unweighted\n1 2\n2 1\n3 2\n",
}


def arcs(graph):
    assert graph.directed
    return sorted(graph.names[source] + graph.names[target] for source, target in graph.links())


@pytest.mark.parametrize("format", DECLARED)
def test_a_file_that_declares_a_direction_has_it_unless_told_otherwise(load, format):
    assert arcs(load(DECLARED[format]).graph) == ["12", "21", "32"]
    undirected = load(DECLARED[format], directed=False).graph
    assert (undirected.directed, undirected.link_count) == (False, 2)


@pytest.mark.parametrize("graph", [nx.DiGraph([(0, 1), (2, 1)]), igraph.Graph([(0, 1), (2, 1)], directed=True)])
def test_a_directed_object_stays_directed(graph):
    assert arcs(read_graph(graph)) == ["01", "21"]


def test_a_plain_list_is_directed_only_when_asked_and_says_when_that_may_matter(load):
    loaded = load("1 2\n2 1\n3 2\n3 2\n")
    assert (loaded.graph.directed, loaded.arcs) == (False, 3)
    assert "1 pair listed both ways and 1 one way, so pass --directed" in loaded.summary()
    assert arcs(load("1 2\n2 1\n3 2\n", directed=True).graph) == ["12", "21", "32"]
    for text, directed in ("1 2\n2 1\n", None), ("1 2\n1 2\n2 3\n", None), ("1 2\n2 1\n3 2\n", False):
        assert "--directed" not in load(text, directed=directed).summary()


def test_a_matrix_is_directed_from_row_to_column():
    matrix = np.array([[0, 1, 0], [0, 0, 0], [0, 1, 0]])
    assert arcs(read_graph(sparse.csr_array(matrix), directed=True)) == ["01", "21"]
    assert arcs(read_graph(matrix + matrix.T, directed=True)) == ["01", "10", "12", "21"]


def test_a_bipartite_graph_is_never_directed():
    graph = nx.DiGraph([("u", "a"), ("u", "b")])
    nx.set_node_attributes(graph, {"u": 0, "a": 1, "b": 1}, "bipartite")
    assert not load_graph(graph).graph.directed
    with pytest.raises(N2BError, match="leave out --directed"):
        read_graph([(1, 2)], directed=True, bipartite=True)


def test_a_source_without_a_direction_cannot_be_given_one():
    with pytest.raises(N2BError, match="says that it is undirected"):
        read_graph(nx.path_graph(3), directed=True)
