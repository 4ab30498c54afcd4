import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph
from n2b_edge.readers.read import read_graph
from tests.readers.named import linked, links, measures, sides

EDGES = np.array([[0, 1], [1, 2], [2, 0], [2, 3], [3, 4]])
NETWORK = nx.Graph(EDGES.tolist())
SOURCES = {
    "array": EDGES,
    "floats": EDGES.astype(np.float32),
    "unsigned": EDGES.astype(np.uint64),
    "text": EDGES.astype(str),
    "two rows": EDGES.T,
    "records": np.rec.fromarrays(EDGES.T, names="source,target"),
    "list": EDGES.tolist(),
    "list with a header": [["source", "target"], *EDGES.tolist()],
    "dictionaries": [{"source": first, "target": second} for first, second in EDGES],
    "edge view": NETWORK.edges(),
    "frame": pd.DataFrame(EDGES),
    "frame with names": pd.DataFrame({"weight": 1.5, "to": EDGES[:, 1] * 1.0, "from": EDGES[:, 0]}),
    "categories": pd.DataFrame(EDGES.astype(str), dtype="category"),
    "mixed types": pd.DataFrame({"a": [0, "1", 2.0, 2, 3], "b": EDGES[:, 1]}),
    "arrow": pa.table({"src": EDGES[:, 0], "dst": EDGES[:, 1]}),
    "dense": nx.to_numpy_array(NETWORK),
    "adjacency frame": nx.to_pandas_adjacency(NETWORK),
    "sparse": nx.to_scipy_sparse_array(NETWORK),
    "upper triangle": sparse.triu(sparse.csr_matrix(nx.to_numpy_array(NETWORK))),
    "networkx": NETWORK,
    "directed": nx.MultiDiGraph(NETWORK),
    "igraph": igraph.Graph(EDGES.tolist()),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_kind_of_object_gives_the_same_graph(kind):
    graph = read_graph(SOURCES[kind])
    assert (sorted(graph.names), links(graph)) == ([*"01234"], linked(*EDGES))


def test_a_graph_is_taken_as_it_is():
    graph = read_graph(EDGES)
    assert read_graph(graph) is graph


def test_large_and_negative_ids_stay_exact():
    assert read_graph(np.array([[-5, 2**62 + 1]])).names == ["-5", str(2**62 + 1)]
    assert read_graph(np.array([[1, 2**64 - 1]], np.uint64)).names == ["1", str(2**64 - 1)]


def test_a_frames_weights_and_dates():
    frame = pd.DataFrame({"a": ["x", "y"], "b": ["y", "z"], "w": [0.5, 2], "at": pd.to_datetime([60, 90], unit="s")})
    graph = read_graph(frame, weight="w", time="at")
    assert (measures(graph), measures(graph, "times")) == ({"x-y": 0.5, "y-z": 2}, {"x-y": 60, "y-z": 90})


def test_a_frames_own_labels_come_before_positions():
    assert links(read_graph(pd.DataFrame([[9, 1, 2]]), columns=[1, 2])) == linked("1-2")


def test_igraphs_names_weights_and_sides():
    graph = igraph.Graph([(0, 1), (0, 2)], vertex_attrs={"name": [*"uab"], "type": [False, True, True]})
    graph.es["weight"] = [2, 3]
    read = read_graph(graph, weight="weight")
    assert (measures(read), sides(read)) == ({"a-u": 2, "b-u": 3}, [["u"], ["a", "b"]])


def test_networkxs_sides():
    assert [len(side) for side in sides(read_graph(nx.davis_southern_women_graph()))] == [18, 14]


def test_a_square_matrix_can_be_bipartite():
    assert sides(read_graph(sparse.csr_array([[1, 1], [0, 1]]), bipartite=True)) == [["0", "1"], ["0", "1"]]


def test_stored_zeros_are_no_links_and_the_callers_matrix_is_untouched():
    matrix = sparse.csr_array(([0.0, 1.0], ([0, 1], [1, 2])), (3, 3))
    assert (links(read_graph(matrix)), matrix.nnz) == (linked("1-2"), 2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame({"a": ["x", None], "b": ["y", "z"]}), "row 1 .*empty"),
        (np.array([[1, 2], [3, np.nan]]), "row 1 .*empty"),
        ([("a", "b\0")], "row 0 .*NUL"),
        ([("a", "b"), ("c",)], "row 1"),
        ([("a", "\ud800")], "not valid Unicode"),
        ([], "no links"),
        (pd.DataFrame(np.arange(25).reshape(5, 5)), "--format matrix"),
        (np.arange(4), "shape"),
        (np.arange(6).reshape(2, 3), "rows or the columns"),
        (nx.Graph([(1, "1")]), "two nodes with the name '1'"),
        (sparse.coo_array((10**9, 10**9)), "the limit is"),
        (7, "cannot read a graph from"),
    ],
    ids=range(12),
)
def test_faults(source, message):
    with pytest.raises(N2BError, match=message):
        read_graph(source)


def test_merging_edges_matches_a_plain_loop():
    rng = np.random.default_rng(0)
    edges, weights = rng.integers(0, 20, (300, 2)), rng.integers(1, 9, 300).astype(float)
    expected = np.zeros((21, 21))
    for (a, b), weight in zip(edges, weights, strict=True):
        expected[[a, b], [b, a]] += weight * (a != b)
    graph = Graph.from_edges([str(node) for node in range(21)], edges, weights)
    matrix = sparse.csr_array((graph.weights, graph.indices, graph.indptr), (21, 21))
    assert matrix.has_canonical_format and (matrix.toarray() == expected).all()
