import numpy as np
import pytest

from n2b_edge.embed import descent, refined
from n2b_edge.embed.embedding import EmbedOptions
from n2b_edge.embed.refiner import Refiner
from tests.training.graphs import graph_of, planted, ratings


def visits(graph, node, onward, count=64, rounds=400):
    walks, visited = Refiner(graph, 0).walks, np.empty((rounds, count), np.int32)
    for state, row in enumerate(visited):
        descent._walk(walks, node, onward, np.uint64(state * 7919), row, count)
    return np.bincount(visited.ravel(), minlength=graph.node_count) / visited.size


def test_first_steps_follow_the_weights():
    star = graph_of([(0, 1), (0, 2), (0, 3)], weights=np.array([1.0, 3, 6]))
    assert visits(star, 0, onward=0.0) == pytest.approx([0, 0.1, 0.3, 0.6], abs=0.01)


@pytest.mark.parametrize("count", [32, descent.MAX_POSITIVES])
@pytest.mark.parametrize("onward", [0.0, 0.5, 0.97, 0.999])
def test_walks_of_any_length_stay_in_their_component(onward, count):
    shares = visits(graph_of([(0, 1), (1, 2), (2, 0), (3, 4)]), 0, onward, count)
    assert shares[:3].sum() == pytest.approx(1)


def test_walks_end_where_the_transition_matrix_says():
    graph = planted(60, size=10, degree=4)
    step = np.zeros((60, 60))
    step[graph.rows, graph.indices] = 1 / graph.degrees[graph.rows]
    expected = sum(0.5**length * np.linalg.matrix_power(step, length)[7] for length in range(1, 30))
    assert np.abs(visits(graph, 7, onward=0.5, count=320) - expected).sum() < 0.04


def test_bipartite_positives_are_on_the_other_side():
    assert visits(ratings(), 0, onward=0.8)[:400].sum() == 0


def test_one_step_follows_the_gradient_of_the_nested_logistic_loss():
    rng = np.random.default_rng(0)
    walks = Refiner(graph_of([(0, 1)]), 0).walks
    words, biases = rng.integers(2**32, size=(3, 2), dtype=np.uint32), np.array([0.2, -0.5, 0.4], np.float32)
    pool = descent.Samples(np.repeat(words[2][:, None], 512, axis=1), np.full(512, biases[2]))
    step = descent.Step(0, 0, 0.1, 0.0, 3.0, 2, 5.0, np.array([0.5, 1], np.float32))
    rows, new = np.zeros((3, 64), np.float32), descent.Nodes(words.copy(), biases.copy())
    old = descent.Nodes(words, biases)
    descent.descend(np.zeros(1, np.int32), walks, old, pool, step, rows, new, descent.scratch_for(64))

    signs = 2.0 * np.unpackbits(words.view(np.uint8), axis=1, bitorder="little") - 1
    pull = np.zeros(64)
    for other, label, weight in ((1, 1, 1), (2, 0, 5)):
        for bits, share in ((32, 0.5), (64, 1)):
            logit = 3 * np.mean(signs[0, :bits] * signs[other, :bits]) + biases[0] + biases[other]
            pull[:bits] += share * weight * (label - 1 / (1 + np.exp(-logit))) * signs[other, :bits]
    pull = pull.reshape(2, 32)
    assert rows[0] == pytest.approx((0.1 * pull / np.sqrt((pull**2).mean(axis=1, keepdims=True))).ravel(), abs=0.002)
    assert (new.words[0] == np.packbits(rows[0] > 0, bitorder="little").view(np.uint32)).all()


@pytest.mark.parametrize(
    "settings", [{}, {"start": "node2binary"}, {"negatives": 16, "walk_length": 8, "hub_discount": 1}]
)
def test_codes_of_a_community_agree(settings):
    embedding = refined.embed(planted(), EmbedOptions(settings=settings), lambda done: None)
    bits = np.unpackbits(embedding.codes, axis=1).reshape(20, 30, -1)
    assert np.mean(bits[:, :15] == bits[:, 15:]) > 0.8 > 0.55 > np.mean(bits[:10] == bits[10:])
