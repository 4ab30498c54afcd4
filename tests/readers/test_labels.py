import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from firmware_export.errors import N2BError
from n2b_edge.readers.labels import load_labels, read_labels
from n2b_edge.readers.read import read_graph
from tests.support import shared

GRAPH = read_graph([("ann", "bob"), ("bob", "Cy Lee"), ("1", "2")])
COLOURS = {"ann": ["red"], "bob": ["red"], "Cy Lee": ["blue"]}


def by_name(source, graph=GRAPH, column=None):
    labels = read_labels(source, graph, column)
    return {
        graph.names[node]: [labels.classes[index] for index in np.flatnonzero(row)]
        for node, row in zip(labels.nodes, labels.membership, strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        "ann,red\nbob,red\nCy Lee,blue\n",
        "wer;Farbe\nann;red\nbob;red\nCy Lee;blue\n1;\n",
        "colour\tnode\nred\tann\nred\tbob\nblue\tCy Lee\n",
        ",name,colour\n0,ann,red\n1,bob,red\n2,Cy Lee,blue\n",
        "Id,Label,age,class\nann,A,30,red\nbob,B,30,red\nCy Lee,C,40,blue\n",
        "Id,Label,group\n7,ann,red\n8,bob,red\n9,Cy Lee,blue\n",
        "zed,green\nann,red\nbob,red\nCy Lee,blue\nann,red\n",
    ],
)
def test_tables(saved, text):
    assert by_name(saved(text)) == COLOURS


@pytest.mark.parametrize("text", ["1 10\n1 9\n2 9\n", "1 10 9\n2 9\n"])
def test_a_node_may_have_several_classes(saved, text):
    assert by_name(saved(text)) == {"1": ["9", "10"], "2": ["9"]}


@pytest.mark.parametrize(
    "source",
    [
        COLOURS,
        [(name, colour) for name, (colour,) in COLOURS.items()],
        pd.Series({"ann": "red", "bob": "red", "Cy Lee": "blue", "1": None}),
        pd.DataFrame({"who": list(COLOURS), "colour": ["red", "red", "blue"]}),
        pd.DataFrame({"who": list(COLOURS), "colour": ["red", "red", "blue"]}, index=[7, 3, 9]),
        pd.DataFrame({"colour": ["red", "red", "blue"]}, index=list(COLOURS)),
    ],
    ids=range(6),
)
def test_objects(source):
    assert by_name(source) == COLOURS


def test_a_graph_files_node_attribute(saved):
    graph, file = nx.Graph(), io.BytesIO()
    graph.add_nodes_from((name, {"colour": colour, "size": 1}) for name, (colour,) in COLOURS.items())
    nx.write_graphml(graph, file)
    assert by_name(saved(file.getvalue()), column="colour") == COLOURS


def test_an_unclear_column_is_asked_for(saved):
    path = saved("name,colour,town\nann,red,A\nbob,red,B\nCy Lee,blue,B\n")
    with pytest.raises(N2BError, match=r"--label-column\n(.*\n)+.*town"):
        read_labels(path, GRAPH)
    assert by_name(path, column="colour") == by_name(path, column="2") == COLOURS


def test_names_that_are_not_in_the_graph(saved):
    assert load_labels(saved("ann,red\nzed,red\n"), GRAPH).strangers == 1
    with pytest.raises(N2BError, match="no node of the graph a class: it has '8'"):
        read_labels(saved("8,0\n9,1\n"), GRAPH)


def test_every_row_that_gives_no_class_is_counted(saved):
    loaded = load_labels(saved("Teams\nnode,class\nann,red\n\nbob,\n,red\nzed,red\n1,RED\n"), GRAPH)
    strangers, skipped, note = loaded.remarks()
    assert (strangers, loaded.labels.classes) == ("1 name not in the graph", ["RED", "red"])
    assert skipped == "skipped 1 blank row, 1 row with no class, 1 row with no node, 1 title row"
    assert "differs only in case" in note


def test_a_count_is_never_taken_for_the_numbered_nodes(saved):
    graph = read_graph([(0, 1), (1, 2), (2, 3)])
    frame = pd.DataFrame({"club": [*"xxyy"], "degree": [1, 2, 2, 1]})
    for source in frame, saved(frame.to_csv()):
        with pytest.raises(N2BError, match="the heading `node`"):
            read_labels(source, graph, "club")
    assert by_name(frame.rename_axis("node"), graph, "club") == {"0": ["x"], "1": ["x"], "2": ["y"], "3": ["y"]}


def test_a_name_on_both_sides(saved):
    graph = read_graph([(1, 1), (2, 1), (2, 2), (2, 3)], bipartite=True)

    def labelled_sides(text):
        return graph.sides[read_labels(saved(text), graph).nodes].tolist()

    assert labelled_sides("1,x\n2,y\n") == [0, 0]
    assert labelled_sides("1,x\n3,y\n") == [1, 1]
    assert labelled_sides("target,class\n1,x\n") == [1]
    with pytest.raises(N2BError, match="both sides"):
        labelled_sides("1,x\n")


@pytest.mark.parametrize(
    ("graph", "labels", "column", "shape"),
    [
        ("files/quaker-edges.csv", "files/quaker-nodes.csv", "gender", (96, 2)),
        ("files/email-Eu-core.txt", "files/email-Eu-core-department-labels.txt", "2", (1005, 42)),
        ("files/citeseer.mat", "files/citeseer.mat", "group", (3312, 6)),
        ("graphs/ppi.edges.gz", "graphs/ppi.labels.gz", "2", (3860, 50)),
    ],
)
def test_published_tables_need_no_option(graph, labels, column, shape):
    loaded = load_labels(shared(labels), read_graph(shared(graph)))
    assert (loaded.column, loaded.labels.membership.shape) == (column, shape)
