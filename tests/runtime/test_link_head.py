import ctypes
from ctypes import byref
from dataclasses import replace

import numpy as np
import pytest

from firmware_export.errors import N2BError, UnknownNodeError
from firmware_export.model import work
from firmware_export.model.data import Links
from firmware_export.model.encode import encode
from firmware_export.runtime import n2b
from n2b_edge import Model
from n2b_edge.graph.graph import Graph
from tests import oracle
from tests.runtime.support import each_kernel, rows, sliced
from tests.support import linked_model

SHAPES = {
    "plain": {},
    "tiny": {"nodes": 9, "bits": 32, "degree": 3},
    "dense": {"nodes": 700, "bits": 96, "degree": 60, "nominee_links": 900},
    "directed": {"nodes": 500, "directed": True, "traits": 3, "degree": 24},
    "bipartite": {"nodes": 400, "left": 150, "traits": 2, "degree": 16, "shortlist": 90},
    "removed": {"nodes": 4500, "bits": 128, "removed": 0.1, "traits": 8},
}


@pytest.fixture(params=[*SHAPES, "hubs", "directed hubs"])
def case(request, monkeypatch):
    if "hubs" in request.param:
        monkeypatch.setattr(work, "SPREAD_CEILING", 2000)
    shape = SHAPES.get(request.param, {"nodes": 600, "degree": 30, "directed": "directed" in request.param})
    data = linked_model(seed=len(request.param), **shape)
    model = Model(encode(data))
    assert (model.file.header["most_links"] < np.diff(data.links.indptr).max()) == ("hubs" in request.param)
    live = np.flatnonzero(model.file.live)
    return model, oracle.LinkOracle(data), live, [*live[:2], *live[2 :: len(live) // 5].tolist()]


def test_every_kernel_scores_pairs_as_the_oracle_does(case):
    model, expected, live, sources = case
    targets = live[:: len(live) // 300 + 1]
    wanted = np.array([expected.scores(source, targets) for source in sources])
    assert len(np.unique(wanted)) > min(len(targets), 100) / 2
    for kernel in each_kernel(model):
        in_runs, one_by_one = model.scores(np.c_[sources], targets), model.scores(sources, np.c_[targets]).T
        assert in_runs.tolist() == one_by_one.tolist() == wanted.tolist(), kernel
        assert model.inputs(sources[0], targets).tolist() == expected.inputs(sources[0], targets).tolist()


def test_an_undirected_pair_scores_the_same_from_either_end(case):
    model, _, live, _ = case
    first, second = np.random.default_rng(0).choice(live, (2, 500))
    is_same = model.scores(first, second) == model.scores(second, first)
    assert is_same.mean() < 0.1 if model.parts & n2b.IS_DIRECTED else is_same.all()


@pytest.mark.parametrize("k", [1, 10, 37])
def test_a_search_orders_the_oracles_shortlist(case, k):
    model, expected, _, sources = case
    wanted = [expected.top_k(source, min(k, model.nodes - 1)) for source in sources]
    for kernel in each_kernel(model):
        assert rows(model, sources, k) == wanted, kernel
    assert rows(model, sources, k, codes_only=True) == [oracle.top_k(expected.data, source, k) for source in sources]


@pytest.mark.parametrize(
    ("memory", "nodes"), [(0, 10**6), (84, 500), (300, 1), (700, 10**6), (4096, 64), (4100, 10**6)]
)
def test_hits_never_depend_on_memory_or_slices(case, memory, nodes):
    model, expected, _, sources = case
    for source in sources[1::2]:
        assert sliced(model, source, memory=memory, nodes=nodes) == expected.top_k(source, 10)


@pytest.mark.parametrize("spare", [0, 9000])
def test_a_read_callback_gives_the_same_hits(case, spare):
    model, expected, _, sources = case
    streamed = n2b.Model(model.file.raw, ram=model.c.n2b_min_buffer(model.bits) + spare)
    assert streamed.search(model.name(sources[-1])) == expected.top_k(sources[-1], 10)


def test_filters_apply_to_every_list(case):
    model, expected, live, sources = case
    for source in sources[::2]:
        blocked = [node for node, _ in expected.top_k(source, 20)[::2]]
        among = np.random.default_rng(source).choice(live, 250).tolist()
        assert sliced(model, source, blocked=blocked) == expected.top_k(source, 10, blocked)
        for listed in (among, sorted(set(among))):
            assert sliced(model, source, blocked=blocked, among=listed) == expected.top_k(source, 10, blocked, among)


def test_a_newcomers_hits_have_their_pairs_scores(case):
    model, expected, _, sources = case
    for source in sources:
        side, picks = model.side_of(source), [model.name(n) for n in oracle.neighbours(expected.data, source)[:40]]
        found = model.recommend(neighbours=picks, side=side)
        assert not {name for name, _ in found} & set(picks)
        assert found == [(name, model.score_new(picks, name, side=side)) for name, _ in found]


def test_similar_nodes_are_of_one_side_and_go_by_agreement_alone(case):
    model, expected, live, sources = case
    for source in sources:
        nodes = live[(live != source) & (True if model.sides is None else model.sides[live] == model.sides[source])]
        found = sliced(model, source, begin="n2b_search_begin_similar")
        assert found == oracle.best(nodes, oracle.agreement(expected.data, source, nodes), 10)


def test_a_row_longer_than_the_memory_comes_in_pieces():
    data = linked_model(5000)
    model, nodes, logits = Model(encode(data)), np.empty(4990, np.int64), np.empty(4990, np.float32)
    for handle, wanted in zip(
        model.handles, (oracle.LinkOracle(data).top_k(7, 4990), oracle.top_k(data, 7, 4990)), strict=True
    ):
        arguments = (
            byref(ctypes.c_uint32(7)),
            ctypes.c_size_t(1),
            4990,
            *(ctypes.c_void_p(a.ctypes.data) for a in (nodes, logits)),
        )
        assert model.c.n2b_top_k_many(ctypes.c_void_p(handle), *arguments) == n2b.OK
        assert [hit for hit in zip(nodes.tolist(), logits * 2**model.shift, strict=True) if hit[0] >= 0] == wanted


def test_why_names_shared_neighbours_first_and_the_least_linked_of_them_first():
    named = ["u", "v", "hub", "quiet", "far", "bridge", "idle", "a", "b", "c", "d"]
    pairs = "u-hub v-hub u-quiet v-quiet u-far far-bridge bridge-v u-idle hub-a hub-b hub-c hub-d"
    graph = Graph.from_edges(named, np.array([[named.index(end) for end in pair.split("-")] for pair in pairs.split()]))
    model = Model(encode(replace(linked_model(len(named)), names=named, links=Links(graph.indptr, graph.indices))))
    assert model.why("u", "v") == (2, ["quiet", "hub", "far"])
    assert model.why("idle", "a") == (0, ["u"])
    assert model.why("bridge", "bridge")[0] == 2
    assert model.why("a", "far") == (0, ["hub"])


def test_a_link_known_only_in_reverse_is_a_candidate_and_not_known():
    data = linked_model(200, directed=True)
    model = Model(encode(data))
    callers = np.setdiff1d(oracle.neighbours(data, 0), oracle.neighbours(data, 0, 1))
    for codes_only in (False, True):
        assert set(callers) <= set(model.top_k([0], 199, codes_only=codes_only)[0][0])
        assert model.check(f"n{callers[0]}", "n0", codes_only=codes_only) == "known"
        assert model.check("n0", f"n{callers[0]}", codes_only=codes_only) != "known"


def test_a_removed_node_is_unknown_and_leaves_nothing_behind():
    data = linked_model(300, removed=0.2)
    data = replace(data, names=[f"{'gone' if gone else 'here'} {node}" for node, gone in enumerate(data.removed)])
    model, gone = Model(encode(data)), int(np.flatnonzero(data.removed)[0])
    assert b"gone" not in model.file.raw
    assert not model.codes[data.removed].any()
    assert model.check(data.names[gone], model.name(int(np.argmin(data.removed)))) == "unknown"
    for ask in (
        lambda: model.name(gone),
        lambda: model.top_k([gone]),
        lambda: model.logits([gone], [gone], codes_only=True),
    ):
        with pytest.raises(UnknownNodeError):
            ask()
    with pytest.raises(N2BError, match="has links"):
        encode(replace(data, removed=np.ones(300, bool)))


def test_no_node_passes_the_stated_worst_case(case):
    model, expected, _, _ = case
    own = np.minimum(expected.degrees, expected.most)
    spread = own + expected.ends @ (expected.degrees * ~expected.is_hub)
    assert spread.max() <= work.SPREAD_CEILING
    assert spread.mean() < model.file.work.mean_pair < model.file.work.worst_pair <= model.file.work.worst_query
    assert model.file.work.worst_pair >= spread.max() + own.max()
