from dataclasses import astuple, replace
from itertools import product

import numpy as np
import pytest

import n2b_edge
from firmware_export.model.data import ALARM_RATES
from n2b_edge.embed import refined
from n2b_edge.embed.embedding import EmbedOptions
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import linked, random_split, time_split
from n2b_edge.head import link_head
from n2b_edge.head.fit import fit_heads
from n2b_edge.head.probe import probe_model
from n2b_edge.metrics.links import measure
from n2b_edge.training.assemble import ByGraphIndex
from n2b_edge.training.fresh import held_out
from n2b_edge.training.train import fit
from tests.head.logs import KINDS, TALKS, office, passing_crowd
from tests.support import shared
from tests.training.graphs import planted, ratings


def flagged(trained, pairs, codes_only=False):
    """The share that is unusual at the 5% setting."""
    head = trained.model.file.head
    threshold = (head if codes_only else head.link).thresholds[ALARM_RATES.index(0.05)]
    return np.mean(ByGraphIndex(trained, codes_only=codes_only).logits(*pairs.T) * 2**head.shift < threshold)


def closed_triangles(nodes=1500, seed=0):
    """Each node joins a small clique, as authors of a paper do."""
    rng = np.random.default_rng(seed)
    teams = (rng.integers(nodes, size=(nodes // 2, 1)) + rng.integers(60, size=(nodes // 2, 5))) % nodes
    edges = np.concatenate([teams[:, [first, second]] for first in range(5) for second in range(first)])
    return Graph.from_edges([*map(str, range(nodes))], edges)


def test_the_links_find_more_than_the_codes_alone():
    split = random_split(closed_triangles(), 700, seed=1)
    trained = fit(split.known)
    both, codes = (measure(ByGraphIndex(trained, codes_only=only), split) for only in (False, True))
    assert both.recall10 > codes.recall10 + 3
    assert both.auc_hard >= codes.auc_hard


@pytest.mark.parametrize("make", [planted, ratings, lambda: passing_crowd("directed")])
def test_stored_quality_is_what_the_runtime_gives_at_every_width(make, monkeypatch):
    monkeypatch.setattr(link_head, "_TOO_MANY_TO_FLATTER", 0)
    split = held_out(make(), 0)
    _, nodes, fitted = fit_heads(refined.embed(split.known, EmbedOptions(), lambda done: None), split, 0)
    assert [head.bits for head in fitted.heads] == [32, 64, 96, 128]
    for head in fitted.heads:
        for stored, used in ((head.link.quality, head), (head.quality, replace(head, link=None))):
            measured = measure(probe_model(nodes, used, split.known), fitted.shown)
            assert astuple(stored)[:2] == pytest.approx(astuple(measured)[:2], abs=0.05)
            assert stored.recall10 == pytest.approx(measured.recall10, abs=1)  # ties fall otherwise


@pytest.mark.parametrize("seed", range(3))
def test_alarms_flag_kinds_that_never_talk_without_being_told_the_kinds(seed):
    graph, kinds = office(seed)
    split = random_split(graph, graph.link_count // 10, seed)
    trained = fit(split.known, seed=seed)
    silent = [
        np.array([*product(np.flatnonzero(kinds == first), np.flatnonzero(kinds == second))], np.int32)
        for first, second in sorted(set(product(KINDS, repeat=2)) - set(TALKS))
    ]
    shares = [flagged(trained, pairs[pairs[:, 0] != pairs[:, 1]]) for pairs in silent]
    assert np.average(shares, weights=[len(pairs) for pairs in silent]) > 0.98
    assert np.mean(shares) > 0.9  # the rare kinds too, such as a server calling a printer
    assert flagged(trained, split.positives) < 0.12


def test_a_model_without_links_still_knows_who_calls():
    graph, _ = office()
    model = n2b_edge.train(graph, links=False)
    calls = np.array([[model.index(graph.names[node]) for node in link] for link in graph.links()])
    assert np.mean(model.logits(*calls.T) > model.logits(*calls[:, ::-1].T)) > 0.95


def test_a_hub_that_contacts_strangers_is_flagged():
    rng = np.random.default_rng(0)
    served = np.column_stack([np.zeros(400, int), rng.choice(np.arange(1, 600), 400, replace=False)])
    graph = Graph.from_edges(planted(3000).names, np.vstack([planted(3000).edges(), served]))
    strangers = np.column_stack([np.zeros(2000, np.int32), np.arange(1000, 3000, dtype=np.int32)])
    assert flagged(fit(graph), strangers[~linked(graph, strangers)]) > 0.3


@pytest.mark.parametrize("kind", ["directed", "undirected", "bipartite"])
def test_times_help_to_predict_the_future_with_few_false_alarms(kind):
    graph = passing_crowd(kind)
    split = time_split(graph, graph.link_count // 5, seed=0)
    timed, untimed = fit(split.known), fit(replace(split.known, times=None, history=None))
    assert measure(ByGraphIndex(timed), split).recall10 > measure(ByGraphIndex(untimed), split).recall10 + 2
    assert flagged(timed, split.positives) < 0.075


@pytest.mark.parametrize("name", ["collegemsg", "bitcoin-otc"])
def test_false_alarms_on_the_future_of_a_real_log_are_near_their_rate(name):
    graph = n2b_edge.read_graph(shared(f"graphs/{name}.edges.gz"), columns="1,2", directed=True, time="3")
    split = time_split(graph, graph.link_count // 5, seed=0)
    assert 0.025 < flagged(fit(split.known), split.positives) < 0.075


def test_a_new_node_with_one_link_is_no_likely_friend_of_strangers():
    model = n2b_edge.train(planted())
    assert np.mean([model.score_new(["n5"], f"n{node}") for node in range(100, 600)]) < 0.35
