import csv
import gzip
import io
import json
import pickle
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.io
from scipy import sparse

from firmware_export.errors import N2BError
from n2b_edge.readers.read import load_graph, read_graph
from tests.readers.named import linked, links, measures, sides
from tests.support import ROOT, shared

EDGES = [("Zoë & co", "007", 2.0), ("007", "7", 0.5), ("7", "名前", 3.0)]
MATRIX = np.array([[0, 2, 0], [2, 0, 5], [0, 5, 0]])


def written(write, *arguments, **options):
    file = io.BytesIO()
    write(*(file if argument is ... else argument for argument in arguments), **options)
    return file.getvalue()


def test_published_files_have_their_known_counts():
    folder = shared("files")
    with (folder / "INDEX.tsv").open() as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if row["edges"] != "NA"]
    assert len(rows) >= 20
    for row in rows:
        loaded = load_graph(folder / row["file"], columns="1,3" if row["file"] == "liens.csv" else None)
        found = (
            loaded.graph.node_count,
            loaded.graph.edge_count,
            np.count_nonzero(loaded.graph.degrees),
            loaded.dropped["loop"],
        )
        assert found == tuple(int(row[key]) for key in ("nodes", "edges", "nodes_with_an_edge", "self_loops")), row


def test_an_ambiguous_published_file_shows_its_columns():
    with pytest.raises(N2BError, match=r"--columns A,B(.*\n)+ +2  lien"):
        read_graph(shared("files/liens.csv"))


def test_timed_messages_load_with_and_without_their_times():
    path = shared("graphs/collegemsg.edges.gz")
    plain, timed = read_graph(path), read_graph(path, time=3)
    assert (plain.node_count, plain.edge_count, plain.times) == (1899, 13838, None)
    assert timed.times.min() == 1082040961


def test_the_example():
    graph = read_graph(ROOT / "examples/python-imports.csv")
    assert graph.node_count > 500 and linked("json-json.decoder") <= links(graph)


def write_json(graph, file):
    file.write(json.dumps(nx.node_link_data(graph, edges="links")).encode())


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml, nx.write_gexf, nx.write_pajek, write_json])
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
@pytest.mark.parametrize("save", [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
def test_names_weights_and_lone_nodes_survive_each_format(load, write, kind, save):
    graph = kind()
    graph.add_weighted_edges_from(EDGES)
    graph.add_node("alone")
    loaded = load(save(written(write, graph, ...)), "no-extension", weight="weight")
    assert sorted(loaded.graph.names) == sorted(graph)
    assert measures(loaded) == {"007-Zoë & co": 2, "007-7": 0.5, "7-名前": 3}


@pytest.mark.parametrize(
    "text",
    [
        '<graphml><graph><node id="5"/><node id="9"/><edge source="5" target="9"/></graph></graphml>',
        '<graphml><key id="k" for="node" attr.name="id" attr.type="int"/>'
        '<graph><node id="5"/><node id="9"/><edge source="5" target="9"/></graph></graphml>',
        'graph [ comment "id 1" node [ id "5" ] node [ id "9" ] edge [ source "5" target "9" ] ]',
        '\n*Vertices 9\n\n*Arcs :1 "likes"\n \n5 9\n*Partition p\n*Vertices 9\n1\n',
        'graph [ node [ id 5 label "x" ] node [ id 9 label "x" ] edge [ source 5 target 9 ] ]',
        "# made by hand\ngraph [ node [ id 0 label 5 ] node [ id 1 label 9 ] edge [ source 0 target 1 ] ]",
        '<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="undirected"><nodes><node id="5"/>'
        '<node id="9"/></nodes><edges><edge source="5" target="9" type="directed"/></edges></graph></gexf>',
        "% note\n*Network x\n*Vertices 9\n*Arcs\n5 9\n*Edges\n9 5\n",
        '{"nodes": [{"name": "5"}, {"name": "9"}], "links": [{"source": 0, "target": 1}]}',
        '{"nodes": [{"id": 9}, {"id": 5}], "edges": [{"source": 5, "target": "9"}]}',
        "%MatrixMarket matrix coordinate pattern symmetric\n9 9 1\n9 5\n",
    ],
    ids=lambda text: text[:24],
)
def test_files_written_by_hand(load, text):
    assert links(load(text)) == linked("5-9")


@pytest.mark.parametrize(
    "text",
    [
        "graph [ node [ id A ] node [ id B ] edge [ source A target B ] ]",
        "graph [ node [ id 1 label A ] node [ id 2 label B ] edge [ source 1 target 2 ] ]",
        '<graphml><key id="k" for="node" attr.name="name" attr.type="long"/><graph><node id="a"><data key="k">A</data>'
        '</node><node id="b"><data key="k">B</data></node><edge source="a" target="b"/></graph></graphml>',
        "*Vertices 2\n1 A\n2 B\n*Edges\n1 2\n",
    ],
    ids=range(4),
)
def test_numbers_as_names_are_not_rounded(load, text):
    assert links(load(text.replace("A", str(2**60 + 1)).replace("B", "007"))) == linked((2**60 + 1, "007"))


def test_two_mode_pajek_is_bipartite(load):
    assert sides(load('*Vertices 3 1\n1 "u"\n2 "a"\n3 "b"\n*Edges\n1 2\n1 3\n')) == [["u"], ["a", "b"]]


def test_both_modes_of_pajek_may_use_a_name(load):
    assert sides(load('*Vertices 3 1\n1 "7"\n2 "7"\n3 "8"\n*Edges\n1 2\n1 3\n')) == [["7"], ["7", "8"]]


@pytest.mark.parametrize(
    ("data", "names"),
    [
        (written(scipy.io.mmwrite, ..., sparse.coo_array(MATRIX)), "123"),
        (written(scipy.io.mmwrite, ..., MATRIX), "123"),
        (written(scipy.io.savemat, ..., {"W": sparse.csc_array(MATRIX), "n": 3}), "012"),
        (written(scipy.io.savemat, ..., {"Problem": {"A": sparse.csc_array(MATRIX), "name": "x"}}), "012"),
        (written(sparse.save_npz, ..., sparse.csr_array(MATRIX)), "012"),
        (written(np.save, ..., MATRIX), "012"),
        (",a,b,c\na,0,2,0\nb,2,0,5\nc,0,5,0\n", "abc"),
        ("name;c;b;a\na;;2;\nb;5;;2\nc;;5;\n", "abc"),
        (",0,1,2\n0,0,2,0\n1,2,0,5\n2,0,5,0\n", "012"),
    ],
    ids=range(9),
)
def test_matrices(load, data, names):
    assert measures(load(data, weight="value")) == {"-".join(names[:2]): 2, "-".join(names[1:]): 5}


@pytest.mark.parametrize(
    ("data", "format", "names"),
    [
        (written(np.savetxt, ..., MATRIX), "matrix", "012"),
        ("a,b,c\n0,2,0\n2,0,5\n0,5,0\n", "matrix", "abc"),
        ("0,1,2\n0,2,0\n2,0,5\n0,5,0\n", "matrix", "012"),
        ("% METIS\n3 2 011\n9 2 2\n9 1 2 3 5\n9 2 5\n", "metis", "123"),
    ],
    ids=range(4),
)
def test_bare_numbers_are_a_matrix_only_if_the_user_says_so(load, data, format, names):
    with pytest.raises(N2BError, match=f"--format .*{format}"):
        load(data)
    assert measures(load(data, weight="value", format=format)) == {"-".join(names[:2]): 2, "-".join(names[1:]): 5}


def test_three_weighted_links_are_not_a_matrix(load):
    assert links(load("0 1 2\n1 2 3\n2 0 1\n")) == linked("0-1", "1-2", "2-0")


def test_a_matrix_that_is_not_square_is_bipartite(load):
    data = written(scipy.io.mmwrite, ..., sparse.coo_array(MATRIX[:2]))
    assert sides(load(data)) == [["1", "2"], ["1", "2", "3"]]
    assert sides(load(",w,x,y,z\nann,1,0,0,1\nbob,0,1,1,1\n", format="matrix")) == [["ann", "bob"], [*"wxyz"]]


@pytest.mark.parametrize(
    ("text", "name", "format"),
    [
        ("1 2 3 4\n2 3\n3\n4\n", "edges.txt", "adjlist"),
        ("1 2 3 4\n2 3\n", "g.adjlist", None),
        ("1,2,3,4\n2,3,,\n", "g.csv", "adjlist"),
        ("1: 2, 3, 4\n2: 3\n", "g.txt", "adjlist"),
        ("4 4\n2 3 4\n1 3\n1 2\n1\n", "g.graph", None),
    ],
)
def test_neighbours_on_each_line(load, text, name, format):
    assert links(load(text, name, format=format)) == linked("1-2", "1-3", "1-4", "2-3")


def test_a_metis_ring_is_not_taken_for_a_list_of_links(load):
    with pytest.raises(N2BError, match="--format metis"):
        load("4 4\n2 4\n1 3\n2 4\n1 3\n")


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, "a,b\n")
    return file.getvalue()


def npz_with_an_index_out_of_range():
    parts = {"data": [1.0], "indices": [10**9], "indptr": [0, 1, 1], "shape": [2, 2], "format": b"csr"}
    return written(np.savez, ..., **parts)


def matlab_with_an_unknown_type():
    data = bytearray(written(scipy.io.savemat, ..., {"A": MATRIX * 1.0}))
    data[-MATRIX.size * 8 - 8] = 255
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped("[Content_Types].xml"), "spreadsheet"),
        (zipped("edges.csv"), "archive"),
        (b"\x89N2B\x02\0", "a model"),
        (pickle.dumps([(1, 2)]), "pickle"),
        ("digraph G {\na -> b\n}\n", "DOT"),
        ("c roads\np sp 2 1\na 1 2 5\n", "DIMACS"),
        ("<!DOCTYPE html>\n<html lang=en>\n", "web page"),
        ('{"source": 1, "target": 2}', "JSON without"),
        ('{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "b"}]}', "'b' is missing"),
        ("<graphml><graph><node id='a'><graph></graph></node></graph></graphml>", "nested"),
        ("<graphml><graph><node id='a'", "as GraphML"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "as GML"),
        ("*Vertices 2\n*Edges\n1 3\n", "as Pajek"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "as Matrix Market"),
        (written(np.savez, ..., edges=MATRIX), "save_npz"),
        (npz_with_an_index_out_of_range(), "save_npz"),
        (written(scipy.io.savemat, ..., {"X": MATRIX, "Y": MATRIX}), "which of"),
        (matlab_with_an_unknown_type(), "as MATLAB"),
        ("*Vertices 4000000000\n", "the limit is"),
        ("%%MatrixMarket matrix coordinate pattern general\n4000000000 4000000000 1\n1 2\n", "the limit is"),
        ("%%MatrixMarket matrix coordinate pattern general\n5 5 9000000000\n1 2\n", "the limit is"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_what_cannot_be_read_is_refused_by_name(load, data, message):
    with pytest.raises(N2BError, match=message):
        load(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"weight": "w"}, "no attribute 'w'"), ({"columns": "1,2"}, "no meaning"), ({"format": "x"}, "choose from")],
)
def test_an_option_that_does_not_apply_is_refused(load, options, message):
    with pytest.raises(N2BError, match=message):
        load("*Vertices 2\n*Edges\n1 2\n", **options)
