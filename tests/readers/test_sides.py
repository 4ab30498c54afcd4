import networkx as nx
import pytest

from firmware_export.errors import N2BError
from n2b_edge.readers.read import read_graph
from tests.readers.named import sides

RATINGS = "7,7,5\n7,8,3\n9,7,4\n"


def test_user_7_is_not_item_7(load):
    loaded = load(RATINGS, bipartite=True)
    assert sides(loaded) == [["7", "9"], ["7", "8"]]
    assert (loaded.graph.edges().tolist(), loaded.dropped["loop"]) == ([[0, 2], [0, 3], [1, 2]], 0)


def test_konect_says_so(load):
    assert sides(load("% bip unweighted\n% 2 2 1\n1 1\n2 1\n")) == [["1", "2"], ["1"]]
    assert sides(load("% sym unweighted\n1 2\n2 3\n")) is None


@pytest.mark.parametrize(
    "header",
    ["userId,movieId,rating", "user_id:token,item_id:token,rating:float", "User-ID,ISBN,n", "shop_id,van_id,n"],
)
def test_a_header_of_two_kinds_over_shared_ids_needs_the_option(load, header):
    text = f"{header}\n{RATINGS}"
    with pytest.raises(N2BError, match="both have '7'\npass --bipartite"):
        load(text)
    assert load(text, bipartite=True).graph.node_count == 4
    assert load(text, bipartite=False).graph.node_count == 3


@pytest.mark.parametrize(
    "header", ["user_id,friend_id", "from_id,to_id", "user1,user2", "employee_id,manager_id", "id1,id2", "paper,cited"]
)
def test_a_header_of_one_kind_does_not(load, header):
    assert sides(load(f"{header}\n1,2\n2,3\n")) is None


def test_two_kinds_that_share_no_name_need_no_option(load):
    assert sides(load("film,user\nAlien,ann\nUp,ann\n")) == [["ann"], ["Alien", "Up"]]


def test_columns_that_share_no_name_among_many_cycles_are_two_sides(load):
    text = "".join(f"u{user} i{item}\n" for user in range(5) for item in range(5))
    assert sides(load(text)) == [[f"u{n}" for n in range(5)], [f"i{n}" for n in range(5)]]
    assert sides(load(text, bipartite=False)) is None
    assert sides(load(text + "i0 i1\n")) is None


def test_cycles_count_in_each_component(load):
    squares = [f"u{part}_{a} i{part}_{b}\n" for part in range(20) for a in "xy" for b in "xy"]
    assert sides(load("".join(squares))) is not None


@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(200),
        nx.random_labeled_tree(300, seed=1),
        nx.cycle_graph(100),
        nx.Graph([(n, -n) for n in range(1, 99)]),
    ],
    ids=["star", "tree", "ring", "matching"],
)
def test_ordinary_graphs_are_not_taken_for_bipartite(graph):
    colour = nx.bipartite.color(graph)
    assert read_graph([sorted(edge, key=colour.get) for edge in graph.edges] * 3).sides is None


def test_a_graph_with_nodes_of_its_own_is_coloured():
    assert sides(read_graph(nx.path_graph(4), bipartite=True)) == [["0", "2"], ["1", "3"]]
    with pytest.raises(N2BError, match="odd length"):
        read_graph(nx.cycle_graph(5), bipartite=True)
    with pytest.raises(N2BError, match="two sides"):
        read_graph(nx.Graph([(0, 1), (1, 2), (3, 4)]), bipartite=True)
