import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from firmware_export.errors import N2BError
from n2b_edge.embed import hierarchical
from n2b_edge.embed.coarsening import coarsen, collapse, communities
from n2b_edge.embed.isomap import isomap
from n2b_edge.embed.quantising import learn_rotation, quantise
from n2b_edge.embed.settings import SkipGramSettings
from n2b_edge.embed.skipgram import Tables, new_table, train
from n2b_edge.embed.walk_pairs import Corpus, Episodes
from tests.embed.paper_graphs import graph_of, path, planted, star


def rng():
    return np.random.default_rng(0)


def all_pairs(graph, corpus):
    source = Episodes(graph, corpus, rng())
    return np.concatenate([source.episode(number).pairs for number in range(source.count)])


@pytest.mark.parametrize("graph", [path(2000), star(2000), planted(20, 100), graph_of(np.arange(2000))])
def test_every_level_is_a_quarter_smaller_down_to_the_threshold(graph):
    sizes = np.array([np.count_nonzero(level.degrees) for level in coarsen(graph, 50, rng()).graphs])
    assert sizes[-1] <= 50 < sizes[-2]
    assert (sizes[1:] <= 0.75 * sizes[:-1]).all()


def test_contraction_by_communities_merges_cliques():
    cliques = [(a, b) for a in range(30) for b in range(a // 5 * 5, a)]
    groups = communities(graph_of([*cliques, *((a, a + 1) for a in range(4, 29, 5))]), rng()).reshape(6, 5)
    assert (groups == groups[:, :1]).all()
    assert len(np.unique(groups)) == 6


def test_a_contraction_that_merges_nothing_stops():
    assert len(coarsen(path(100), 10, rng(), lambda graph, _: np.arange(graph.node_count)).graphs) == 1


def test_a_stars_leaves_merge_first_and_then_the_heaviest_edges():
    edges = [(0, 1), (0, 2), (0, 3), (3, 4), (4, 5), (5, 6), (6, 0)]
    groups = collapse(graph_of(edges, weights=[50, 50, 9, 1, 9, 1, 1]), rng())
    assert groups.tolist() == [0, 1, 1, 0, 4, 4, 6]


def test_isomap_lays_a_path_on_a_line():
    assert squareform(pdist(isomap(path(9), 32))) == pytest.approx(abs(np.arange(9)[:, None] - np.arange(9)), abs=1e-5)


def test_isomap_keeps_components_apart_and_finite():
    distances = squareform(pdist(isomap(graph_of([(0, 1), (1, 2), (3, 4), (4, 5)], 8), 32)))
    assert distances.shape == (6, 6)
    assert distances[:3, :3].max() < distances[:3, 3:].min() <= distances.max() < 4


def test_a_finer_level_starts_from_its_supernodes_and_the_coarsest_from_isomap():
    graph, settings = path(400), SkipGramSettings(rate=0, walks=1, threshold=50)
    rows = hierarchical.hybrid_deepwalk.learn(graph, settings, rng(), lambda _: None)[0].centres
    assert len(np.unique(rows, axis=0)) <= 50
    assert abs(np.corrcoef(rows[:, 0], np.arange(400))[0, 1]) > 0.97


def test_edges_are_sampled_by_weight():
    pairs = all_pairs(graph_of([(0, 1), (1, 2), (2, 3)], weights=[1, 3, 6]), Corpus(20_000, 2, 1, True, 1, 0.1))
    assert np.bincount(pairs.min(axis=1)) / len(pairs) == pytest.approx([0.1, 0.3, 0.6], abs=0.02)


def test_contexts_reach_as_far_as_the_window():
    pairs = all_pairs(path(50), Corpus(500, 10, 3, False, 1, 0.1))
    assert set(np.abs(pairs[:, 0] - pairs[:, 1]).tolist()) == {0, 1, 2, 3}


def test_blocks_that_run_together_share_no_row_and_negatives_come_from_the_contexts_side():
    edges = rng().integers(2500, size=(20_000, 2)) + np.array([0, 2500])
    sides = (np.arange(5000) >= 2500).astype(np.uint8)
    source = Episodes(graph_of(edges, 5000, sides=sides), Corpus(5000, 10, 2, False, 1, 0.1), rng())
    episode, groups = source.episode(0), np.full(5000, -1)
    assert source.parts == 4
    groups[episode.noise] = np.repeat(np.arange(8), np.diff(episode.noise_firsts))
    centres, contexts = episode.pairs.T
    assert np.array_equal(groups[episode.noise] % 2, sides[episode.noise])
    assert np.array_equal(
        groups[centres] // 2 * 8 + groups[contexts], np.repeat(np.arange(32), np.diff(episode.firsts))
    )


def test_a_step_follows_the_gradient():
    """One walk over one edge: each end is the other's context, and alone on its side, so there is no negative."""
    start = rng().normal(size=(2, 2, 64)).astype(np.float32) / 4
    tables = Tables(new_table(2, 64), new_table(2, 64))
    tables.centres[:], tables.contexts[:] = start
    graph = graph_of([(0, 1)], sides=np.array([0, 1], np.uint8))
    (loss,) = train(graph, tables, Corpus(1, 2, 1, True, 3, 0.2), rng(), lambda _: None)
    logits = (start[0] * start[1, ::-1]).sum(axis=1)
    steps = 0.1 / (1 + np.exp(logits))[:, None]  # the rate is half way down
    assert tables.centres == pytest.approx(start[0] + steps * start[1, ::-1], abs=1e-3)
    assert tables.contexts == pytest.approx(start[1] + (steps * start[0])[::-1], abs=1e-3)
    assert loss == pytest.approx(np.logaddexp(0, -logits).mean(), abs=0.01)


def test_the_learned_rotation_loses_less_to_signs_than_a_random_one():
    rows = (rng().normal(size=(12, 32))[rng().integers(12, size=500)] + rng().normal(size=(500, 32)) / 9).astype("f4")
    learned, random = (learn_rotation(rows, steps, rng()) for steps in (25, 0))
    assert learned @ learned.T == pytest.approx(np.eye(32), abs=1e-4)
    assert np.abs(rows @ learned).mean() > 1.1 * np.abs(rows @ random).mean()


@pytest.mark.parametrize("bits", [32, 96, 1056])
def test_every_word_of_a_code_keeps_the_angles(bits):
    rows = (rng().normal(size=(200, 64)) / np.arange(1, 65)).astype(np.float32)
    words = np.unpackbits(quantise(rows, path(200), bits, rng()), axis=1).reshape(200, -1, 32)
    for word in range(bits // 32):
        assert np.corrcoef(pdist(words[:, word], "hamming"), pdist(rows, "cosine"))[0, 1] > 0.85


def test_dimensions_must_fill_whole_vectors():
    with pytest.raises(N2BError, match="multiple of 32"):
        SkipGramSettings(dimensions=100)
