import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from firmware_export.errors import N2BError
from n2b_edge.readers.read import read_graph
from tests.readers.named import linked, links, measures


@pytest.mark.parametrize(
    "text",
    [
        "a b 4\nb c -10\nc a 1\n",
        "rater,ratee,rating,time\na,b,4,7\nb,c,-1,8\nc,a,1,9\n",
        "source,target,label\na,b,1\nb,c,0\nc,a,1\n",
        "source,target,exists\na,b,True\nb,c,False\nc,a,True\n",
        "from;to;Bewertung\na;b;1,5\nb;c;-0,5\nc;a;1\n",
        "user_id,friend_id,position,clicked\na,b,1,1\nb,c,2,0\nc,a,3,1\n",
        "y,source,target\n1,a,b\n0,b,c\n1,c,a\n",
        "source,target,sign\na,b,+\nb,c,-\nc,a,+\n",
        "source;target;label\na;b;WAHR\nb;c;FALSCH\nc;a;WAHR\n",
        "a b {'weight': 1}\nb c {'weight': -1}\nc a {}\n",
        "% asym signed\na b 1\nb c -1\nc a 1\n",
    ],
)
def test_a_denied_link_never_becomes_a_link_unasked(load, text):
    with pytest.raises(N2BError, match=r"line \d: .* no link\npass --min-weight 1 "):
        load(text)
    loaded = load(text, min_weight=1)
    assert (links(loaded), loaded.graph.weights) == (linked("a-b", "c-a"), None)
    assert "1 row below --min-weight" in loaded.summary()
    assert load(text, min_weight=-np.inf).graph.edge_count == 3


def test_a_denied_link_is_found_far_into_a_file(load):
    with pytest.raises(N2BError, match="line 150001: the value '-1'"):
        load("".join(f"{row} {row + 1} 1\n" for row in range(150_000)) + "7 9 -1\n")


@pytest.mark.parametrize(
    "source",
    [
        nx.Graph([(0, 1, {"weight": 2}), (1, 2, {"weight": -1})]),
        sparse.csr_array([[0, 2, 0], [0, 0, -1], [0, 0, 0]]),
        np.array([[0, 1, 2], [1, 2, -1]] * 2),
        [(0, 1, {"weight": 2}), (1, 2, {"weight": -1})],
    ],
    ids=["networkx", "matrix", "array", "list"],
)
def test_objects_are_held_to_the_same_rule(source):
    with pytest.raises(N2BError, match="--min-weight 2"):
        read_graph(source)
    assert links(read_graph(source, min_weight=0)) == linked("0-1")


def test_min_weight_keeps_the_high_ratings_and_only_their_nodes(load):
    graph = load("user,item,rating\nann,x,5\nann,y,3\nbob,x,4\ncy,y,1\n", min_weight=4, weight="rating").graph
    assert (measures(graph), graph.names) == ({"ann-x": 5, "bob-x": 4}, ["ann", "bob", "x"])


def test_min_weight_needs_one_column_to_be_about(load):
    with pytest.raises(N2BError, match="name it with --weight"):
        load("from,to,score,rating\na,b,1,2\n", min_weight=1)


def test_labels_count_beside_the_weights_that_were_asked_for(load):
    text = "from,to,weight,label\na,b,3,1\nb,c,2,0\n"
    with pytest.raises(N2BError, match="pass --weight label --min-weight 1 "):
        load(text, weight="weight")
    assert links(load(text, weight="label", min_weight=1)) == linked("a-b")


def test_a_third_column_is_neither_weight_nor_time_unasked(load):
    graph = load("1 2 0\n2 3 17\n3 1 40\n1 4 55\n").graph
    assert (graph.edge_count, graph.weights, graph.history) == (4, None, None)


@pytest.mark.parametrize(
    "days",
    [
        ("02/01/1970", "13/01/1970"),
        ("02.01.1970 00:00", "13.01.1970"),
        ("1/2/1970 12:00 AM", "1/13/1970 12:00 AM"),
        ("2 Jan 1970", "13-Jan-1970"),
    ],
)
def test_dates_are_read_where_only_one_order_fits(load, days):
    loaded = load("from,to,at\na,b,{}\nb,c,{}\n".format(*days), time="at")
    assert measures(loaded, "times") == {"a-b": 86400, "b-c": 12 * 86400}
