import numpy as np
import pytest

import n2b_edge
from firmware_export.model.budget import Cut, apply
from firmware_export.model.patch import diff
from n2b_edge import N2BError
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.graph.renumber import with_nodes
from n2b_edge.graph.split import random_split
from n2b_edge.metrics.links import calibration_error, measure, score_pairs
from n2b_edge.training.assemble import ByGraphIndex
from n2b_edge.training.changes import known_graph, with_changes
from n2b_edge.training.train import fit
from tests.support import ROOT
from tests.training.graphs import graph_of, planted, ratings


def named_links(graph):
    return {frozenset(graph.names[node] for node in link) for link in graph.links().tolist()}


@pytest.fixture(scope="module")
def small():
    return n2b_edge.train(planted())


def test_five_percent_more_edges_make_a_small_patch_and_cost_little_quality():
    graph = planted(3000, degree=12)
    split = random_split(graph, graph.edge_count // 4, seed=1, max_queries=3000)
    old = n2b_edge.train(random_split(split.known, split.known.edge_count // 21, seed=2).known)
    updated = fit(split.known, previous=old)
    assert updated.model.names == old.names
    assert len(diff(old.file, updated.model.file)) < 0.15 * old.size
    assert updated.model.file.notes["held_out"] != old.file.notes["held_out"]
    ours, fresh = (measure(ByGraphIndex(run), split) for run in (updated, fit(split.known)))
    assert ours.auc > fresh.auc - 1
    assert ours.recall10 > fresh.recall10 - 2


def test_too_few_new_links_keep_the_answers_and_show_no_figure(small):
    said = []
    model = n2b_edge.train(planted(), previous=small, tell=said.append)
    assert (model.top_k(np.arange(600))[1] == small.top_k(np.arange(600))[1]).all()
    assert model.file.head.default_thresholds == small.file.head.default_thresholds
    assert model.file.head.quality is model.file.head.default_quality is None
    assert "rivals" not in model.file.notes and "quality is not measured" in said[-1]


@pytest.mark.parametrize("nodes", [600, 2400], ids=["too few to measure", "measured"])
def test_probabilities_do_not_drift_as_a_graph_grows(nodes):
    split = random_split(planted(nodes, degree=16), 1000, seed=1)
    ranks, trained = np.random.default_rng(0).random(split.known.link_count), None
    for step in range(8, -1, -1):
        trained = fit(split.known.with_links(ranks < 1.08**-step), bits=32, previous=trained and trained.model)
    for codes_only in (False, True):
        scorer = ByGraphIndex(trained, codes_only=codes_only)
        assert calibration_error(score_pairs(scorer, split.positives), score_pairs(scorer, split.uniform)) < 0.06


def test_new_nodes_are_appended_and_placed_among_their_neighbours(small):
    joined = [(600, friend) for friend in (0, 5, 9)] + [(601, 600), (602, 603)]
    model = n2b_edge.train(graph_of([*planted().edges().tolist(), *joined]), previous=small)
    assert model.names == [*small.names, "n600", "n601", "n602", "n603"]
    for newcomer in ("n600", "n601"):
        assert all(int(name[1:]) < 30 for name, _ in model.recommend(newcomer, 5))
    assert model.score("n602", "n603") > 0.5 > model.score("n602", "n0")


def test_a_removed_node_is_unknown_never_offered_and_nameless_and_can_come_back(small):
    graph, stays = planted(), np.arange(600) % 10 > 0
    model = n2b_edge.train(with_nodes(graph.with_links(stays[graph.links()].all(axis=1)), stays), previous=small)
    gone = [small.index(name) for name in graph.names[::10]]
    assert not np.isin(model.top_k(np.flatnonzero(model.file.live), 30)[0], gone).any()
    assert model.check("n590", "n591") == "unknown" and b"n590" not in model.file.raw
    assert model.index("n591") == small.index("n591")
    again = n2b_edge.train([("n590", f"n{node}") for node in (571, 572, 591)], previous=model, add=True)
    assert (again.index("n590"), again.nodes, again.find("n580")) == (600, 601, None)
    assert all(int(name[1:]) >= 570 for name, _ in again.recommend("n590", 5))


def test_a_model_of_format_1_gains_a_link_head_and_keeps_its_indices():
    old = n2b_edge.load(ROOT / "tests/model/released/v1-indexed.n2b")
    model = n2b_edge.train([(old.names[0], "late")], previous=old, add=True)
    assert model.names == [*old.names, "late"]
    assert model.file.head.link is not None and not model.file.migrated


def arcs_in_time(count):
    """Rows of source, target and time. Only even nodes call, and only odd ones of their group answer."""
    rng = np.random.default_rng(0)
    groups = rng.integers(10, size=(6000, 1)) * 60
    return np.column_stack([groups + 2 * rng.integers(30, size=(6000, 2)) + [0, 1], np.arange(6000)])[:count]


@pytest.mark.parametrize("add", [False, True])
def test_a_directed_log_is_measured_on_its_latest_links(add):
    old, rows = n2b_edge.train(arcs_in_time(5000), directed=True, time=3), arcs_in_time(6000)
    with pytest.raises(N2BError, match="--time"):
        n2b_edge.train(rows[:, :2], previous=old)
    model = n2b_edge.train(rows[5000 * add :], previous=old, time=3, add=add)
    assert model.file.notes["held_out"] == len(np.unique(rows[:, :2], axis=0)) - len(np.unique(rows[:5000, :2], axis=0))
    source, target = rows[-1, :2].tolist()
    assert (model.check(source, target), model.check(target, source, 0.05)) == ("known", "unusual")


def test_a_user_and_an_item_of_one_name_stay_apart():
    old = n2b_edge.train(ratings())
    model = n2b_edge.train(ratings(users=410, items=208), previous=old, allow_removals=True)
    assert model.names[:600] == old.names
    assert (model.sides[:600] == old.sides).all()
    assert model.sides[600:].tolist() == [1] * 8 + [0] * 10


def test_classes_are_kept():
    labels = Labels(["even", "odd"], np.arange(600, dtype=np.int32), np.eye(2, dtype=bool)[np.arange(600) // 30 % 2])
    old = n2b_edge.train(planted(), labels=labels, walk_length=2)
    model = n2b_edge.train(graph_of([*planted().edges().tolist(), (600, 31), (600, 32)]), previous=old)
    assert model.classes[model.class_logits([model.index("n600")]).argmax()] == "odd"


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (planted(), {"bits": 64}, "keeps the earlier model's 128 bits"),
        (planted(), {"method": "line"}, "leave out --method"),
        ([("a", "b")], {}, "shares no node"),
        (ratings(), {}, "only one is bipartite"),
    ],
)
def test_what_cannot_continue_is_refused(small, graph, options, cause):
    with pytest.raises(N2BError, match=cause):
        n2b_edge.train(graph, previous=small, **options)


def test_a_model_without_names_cannot_be_continued():
    with pytest.raises(N2BError, match="names and known links"):
        n2b_edge.train(planted(), previous=n2b_edge.train(planted(), names="hashed"))


def test_only_the_latest_rows_are_refused_unless_they_are_added_or_the_removal_is_meant(small):
    latest = [("n0", "n29"), ("n0", "late"), ("n1", "late")]
    with pytest.raises(N2BError, match=r"lacks .* --add.* --allow-removals"):
        n2b_edge.train(latest, previous=small)
    added = known_graph(n2b_edge.train(latest, previous=small, add=True).file.data())
    assert named_links(added) == named_links(planted()) | set(map(frozenset, latest))
    stripped = known_graph(n2b_edge.train(latest, previous=small, allow_removals=True).file.data())
    assert named_links(stripped) == set(map(frozenset, latest))


def test_changes_are_matched_by_name_and_keep_their_direction():
    def arcs(names, *pairs, **columns):
        return Graph.from_edges(list(names), np.array(pairs), directed=True, **columns)

    known = arcs("abc", (0, 1), (1, 0), (1, 2))
    after = with_changes(known, arcs("dc", (0, 1), weights=np.array([5.0])), dropped=arcs("ba", (0, 1)))
    assert [after.names[source] + after.names[target] for source, target in after.links()] == ["ab", "bc", "dc"]
    assert set(after.weights) == {5}


def test_an_update_lists_the_new_links_that_the_old_model_called_unusual():
    edges = planted().edges()
    old = n2b_edge.train(graph_of(edges[edges[:, 0] // 30 == edges[:, 1] // 30]))
    rows = [(f"n{node}", f"n{other}") for node in range(20) for other in (node + 1, node + 300)]
    said = []
    n2b_edge.train(rows, previous=old, add=True, tell=said.append)
    listed = {frozenset(line.split()) for line in said[-1].partition("least likely first:\n")[2].splitlines()}
    assert listed == {frozenset(row) for row in rows if old.check(*row) == "unusual"}
    assert len(listed) >= 15


@pytest.mark.parametrize("graph", [None, planted()], ids=["alone", "with the graph"])
def test_a_journal_adds_its_links_and_nodes_and_makes_its_removals(small, graph, tmp_path):
    device = n2b_edge.Model(small.file.raw, journal=tmp_path / "learned.n2j")
    gone = [planted().names[node] for node in planted().edges()[0]]
    device.learn("n0", "late"), device.learn("n0", "n300"), device.learn(*gone, remove=True)
    model = n2b_edge.train(graph, previous=small, journal=tmp_path / "learned.n2j")
    expected = named_links(planted()) - {frozenset(gone)} | {frozenset(("n0", "late")), frozenset(("n0", "n300"))}
    assert named_links(known_graph(model.file.data())) == expected
    assert model.names == device.names
    assert (
        n2b_edge.train(planted(), previous=device).file.raw
        == n2b_edge.train(planted(), previous=small, journal=tmp_path / "learned.n2j").file.raw
    )


@pytest.mark.parametrize("cut", [Cut(32), Cut(64, "hashed"), Cut(32, links=False), Cut(96, "hashed", False)], ids=str)
def test_a_journal_that_was_kept_for_a_cut_goes_into_the_uncut_model(small, cut, tmp_path):
    path = tmp_path / "learned.n2j"
    known = [planted().names[node] for node in planted().edges()[0]]
    n2b_edge.Model(apply(small.file, cut).raw, journal=path).learn_pairs([known, ("n0", "late"), ("n0", "n300")])
    log = path.read_bytes()
    model = n2b_edge.train(previous=small, journal=path)
    expected = named_links(planted()) | {frozenset(("n0", "late")), frozenset(("n0", "n300"))}
    assert named_links(known_graph(model.file.data())) == expected
    assert model.bits == small.bits and path.read_bytes() == log
    with pytest.raises(N2BError, match="another model's journal"):
        n2b_edge.train(previous=model, journal=path)


def test_a_graph_that_has_changed_much_is_learned_afresh_with_its_indices_and_classes():
    labels = Labels(["even", "odd"], np.arange(600, dtype=np.int32), np.eye(2, dtype=bool)[np.arange(600) // 30 % 2])
    old = n2b_edge.train(planted(), labels=labels, walk_length=2)
    model = n2b_edge.train(planted(630, seed=1), previous=old, add=True)
    assert model.names[:600] == old.names and "changed" not in model.file.notes
    guessed = model.class_logits([model.index(name) for name in planted().names]).argmax(axis=1)
    assert np.mean(guessed == labels.membership.argmax(axis=1)) > 0.95
