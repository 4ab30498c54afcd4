import numpy as np
import pytest

from n2b_edge.graph.graph import IN, OUT, Graph
from n2b_edge.graph.renumber import reordered, with_nodes
from n2b_edge.graph.split import link_ends, linked, random_split, time_split

NAMES = [f"n{node}" for node in range(60)]
ROWS = (59 * np.random.default_rng(0).random((900, 2)) ** [3, 1]).astype(int)
TIMES = np.random.default_rng(1).integers(0, 300, len(ROWS)).astype(float)
WEIGHTS = 1.0 + ROWS[:, 0]


def pair_set(pairs):
    return set(map(tuple, pairs.tolist()))


def named(graph):
    return {(graph.names[source], graph.names[target]) for source, target in graph.links()}


def log(graph):
    history = graph.history
    return [(graph.names[a], graph.names[b], time) for (a, b), time in zip(history.pairs, history.times, strict=True)]


@pytest.mark.parametrize("times", [None, np.arange(5.0)])
def test_arcs_say_which_way_each_edge_runs(times):
    graph = Graph.from_edges("abc", np.array([(0, 1), (1, 0), (2, 1), (2, 1), (2, 2)]), times=times, directed=True)
    assert graph.arcs.tolist() == [OUT | IN, OUT | IN, IN, OUT]
    assert (graph.edge_count, graph.link_count) == (2, 3)
    assert (graph.out_degrees.tolist(), graph.in_degrees.tolist()) == ([1, 1, 1], [1, 2, 0])
    assert linked(graph, np.array([(2, 1), (1, 2), (0, 2)])).tolist() == [True, False, False]
    assert graph.with_edges(np.array([False, True])).links().tolist() == [[2, 1]]


def test_direction_and_history_survive_renumbering():
    graph = Graph.from_edges(NAMES, ROWS, WEIGHTS, TIMES, directed=True)
    for moved in reordered(graph, np.random.default_rng(2).permutation(60)), with_nodes(graph, graph.degrees > 0):
        assert named(moved) == named(graph)
        assert log(moved) == log(graph)
        assert np.array_equal(moved.before(np.inf).weights, moved.weights)


@pytest.mark.parametrize("times", [None, TIMES])
def test_a_directed_split_hides_arcs_with_their_weights(times):
    graph = Graph.from_edges(NAMES, ROWS, WEIGHTS, times, directed=True)
    split = random_split(graph, 200, seed=0)
    assert pair_set(split.known.links()) == pair_set(graph.links()) - pair_set(split.positives)
    assert linked(split.known, split.positives[:, ::-1]).any()
    assert set(split.queries) == set(split.positives[:, 0])
    for pairs in split.uniform, split.hard:
        assert not linked(graph, pairs).any()
        assert linked(graph, pairs[:, ::-1]).any()
    assert graph.out_degrees[split.hard[:, 0]].mean() > graph.out_degrees[split.hard[:, 1]].mean()
    assert [sorted(ends) for ends in link_ends(graph)] == [sorted(ends) for ends in graph.links().T]
    kept = linked(split.known, ROWS)
    assert split.known.weights == pytest.approx(Graph.from_edges(NAMES, ROWS[kept], WEIGHTS[kept]).weights)


@pytest.mark.parametrize("directed", [False, True])
def test_a_time_split_knows_nothing_from_the_cut_on(directed):
    graph = Graph.from_edges(NAMES, ROWS, WEIGHTS, TIMES, directed=directed)
    split = time_split(graph, 100, seed=0)
    cut = TIMES[linked(split.hidden, ROWS)].min()
    assert 90 <= split.hidden.link_count <= 100
    assert log(split.known) == [row for row in log(graph) if row[2] < cut]
    assert np.array_equal(split.known.weights, Graph.from_edges(NAMES, ROWS[cut > TIMES], WEIGHTS[cut > TIMES]).weights)
