"""What every method of the two papers must do."""

import os
import re
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pytest

import n2b_edge
from n2b_edge.embed.embedding import EmbedOptions
from n2b_edge.embed.methods import METHODS, load_method
from n2b_edge.embed.settings import Node2BinarySettings, SkipGramSettings
from tests.embed.paper_graphs import DEGENERATE, graph_of, planted, separation, weighted_clique
from tests.support import ROOT, cli

NAMES = [name for name in METHODS if name != "refined"]


def embed(method, graph, bits=128, progress=lambda _: None, **settings):
    return load_method(method)(graph, EmbedOptions(bits, 0, settings), progress)


@pytest.mark.parametrize("method", NAMES)
def test_every_method_ends_in_a_model_that_recommends_within_groups(method):
    model = n2b_edge.train(planted(6, 30), method=method)
    floor = 0.33 if method == "node2binary" else 0.7  # chance is 1/6; its codes tell only small communities
    groups = np.array([int(name[1:]) // 30 for name in model.names])
    assert (groups[model.top_k(np.arange(180), k=3)[0]] == groups[:, None]).mean() > floor


def test_the_command_passes_settings_on_and_saves_floats(tmp_path):
    np.savetxt(tmp_path / "edges.txt", planted().edges(), "%d")
    options = ["--method", "hybrid-line", "--dimensions", 64, "--save-floats", "rows.npz"]
    cli("train", "edges.txt", *options, cwd=tmp_path)
    assert np.load(tmp_path / "rows.npz")["floats"].shape == (120, 64)
    assert len(n2b_edge.load(tmp_path / "model.n2b").recommend("7", k=3)) == 3


@pytest.mark.parametrize("method", NAMES)
@pytest.mark.parametrize("shape", DEGENERATE)
def test_degenerate_graphs_give_finite_results(method, shape):
    graph, reports = DEGENERATE[shape], []
    embedding = embed(method, graph, 96, reports.append)
    assert embedding.codes.shape == (graph.node_count, 12)
    assert embedding.floats is None or np.isfinite(embedding.floats).all()
    assert all(len(curve) and np.isfinite(curve).all() for curve in embedding.losses.values())
    assert (np.diff(reports) > -1e-9).all()
    assert reports[-1] == pytest.approx(1)


@pytest.mark.parametrize("method", NAMES)
def test_weights_alone_can_separate_groups(method):
    assert separation(embed(method, weighted_clique()).codes, np.arange(60) // 5) > 0.15


@pytest.mark.parametrize("method", NAMES)
def test_users_come_close_to_the_items_of_their_group(method):
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(80), 8)
    edges = np.column_stack([users, 80 + users // 20 * 20 + rng.integers(20, size=len(users))])
    codes = embed(method, graph_of(edges, 160, sides=(np.arange(160) >= 80).astype(np.uint8))).codes
    distances = np.bitwise_count(codes[:80, None] ^ codes[80:]).sum(axis=2)
    assert (distances.argmin(axis=1) // 20 == np.arange(80) // 20).mean() > 0.9


@pytest.mark.parametrize(("method", "settings"), [("node2binary", {"depth": 2}), ("hybrid-deepwalk", {})])
@pytest.mark.parametrize("bits", [32, 8192])
def test_the_first_and_last_words_of_any_width_separate_groups(method, settings, bits):
    codes = embed(method, planted(), bits, **settings).codes
    assert codes.shape == (120, bits // 8)
    assert min(separation(word, np.arange(120) // 30) for word in (codes[:, :4], codes[:, -4:])) > 0.2


def test_a_seed_gives_the_same_bytes_on_any_number_of_threads():
    script = """if True:
        import hashlib
        from tests.embed.paper_graphs import planted
        from n2b_edge.embed import hierarchical, node2binary
        from n2b_edge.embed.embedding import EmbedOptions
        for method, settings in (
            (node2binary.embed, {"iterations": 10, "depth": 2}),
            (hierarchical.hybrid_deepwalk, {"walks": 1, "walk_length": 10}),
            (hierarchical.line, {"edge_samples": 5}),
        ):
            result = method(planted(90, 100, 4), EmbedOptions(64, 3, settings), lambda _: None)
            print(hashlib.sha256(result.codes).hexdigest(), result.losses)
    """

    def run(threads):
        environment = os.environ | dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        return subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment)

    assert run(1) == run(3)


@pytest.mark.parametrize("settings", [Node2BinarySettings, SkipGramSettings])
def test_the_manual_gives_every_setting_its_default(settings):
    manual = (ROOT / "docs/papers.md").read_text()
    listed = {(name, float(value)) for name, value in re.findall(r"^\| `--([a-z-]+)` \| ([\d.]+) \|", manual, re.M)}
    assert {(field.name.replace("_", "-"), field.default) for field in fields(settings)} <= listed
