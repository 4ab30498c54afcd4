import os
import pty
import shlex
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pytest

import n2b_edge
from n2b_edge.embed.methods import METHODS
from tests.support import cli
from tests.training.graphs import planted, write_edges


@pytest.fixture
def edges(tmp_path):
    return write_edges(tmp_path / "edges.txt", planted())


def test_it_writes_what_python_would_and_ends_with_quality_bytes_and_the_next_command(edges):
    said = cli("train", edges, "--save-floats", "rows.npz", cwd=edges.parent).stderr
    model = n2b_edge.load(edges.parent / "model.n2b")
    assert model.file.raw == n2b_edge.train(edges).file.raw
    assert (
        f"{model.file.head.default_quality.auc:.1f}" in said and "mutual friends" in said and "bytes per node" in said
    )
    assert said.endswith("next: n2b-edge export --target rpi\n")
    assert "%" not in said
    saved = np.load(edges.parent / "rows.npz")
    assert saved["names"].tolist() == model.names
    assert (np.packbits(saved["floats"] > 0, axis=1, bitorder="little") == model.codes).all()


def test_a_terminal_gets_a_progress_bar(edges):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "n2b_edge", "train", edges]
    subprocess.run(
        command, cwd=edges.parent, stderr=terminal, check=True, env=os.environ | {"TQDM_NCOLS": "60", "TQDM_NROWS": "9"}
    )
    assert b"% |" in os.read(screen, 4096)
    os.close(screen), os.close(terminal)


def test_a_budget_is_kept_and_the_cut_is_told(edges):
    said = cli("train", edges, "--budget", "7k", "--names", "none", "--no-links", cwd=edges.parent).stderr
    assert (edges.parent / "model.n2b").stat().st_size <= 7000
    assert "cut from 128 to 64 bits" in said


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "edges.txt"], "would replace an input"),
        (["--from", "model.n2b"], "would replace an input"),
        (["--window", "3"], "refined has no setting window"),
        (["--method", "node2binary", "--save-floats", "rows.npz"], "no floats"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(edges, words, cause):
    (edges.parent / "model.n2b").write_bytes(b"earlier")
    before = {path: path.read_bytes() for path in edges.parent.iterdir()}
    assert cause in cli("train", edges.name, *words, cwd=edges.parent, ok=False).stderr
    assert {path: path.read_bytes() for path in edges.parent.iterdir()} == before


def test_an_update_tells_what_became_of_the_nodes_and_names_a_command_that_works(edges):
    n2b_edge.train(edges).save(edges.parent / "old model.n2b")
    kept = [line for line in edges.read_text().splitlines() if "n599" not in line]
    edges.write_text("\n".join([*kept, "n1 late", "n2 late"]))
    said = cli("train", edges, "--from", "old model.n2b", "--save-floats", "rows.npz", cwd=edges.parent).stderr
    assert "nodes: 599 kept, 1 added, 1 removed; links: 2 added" in said
    saved = np.load(edges.parent / "rows.npz")
    assert saved["names"][~saved["floats"].any(axis=1)].tolist() == [""]
    cli(*shlex.split(said.split("next: n2b-edge ")[1]), cwd=edges.parent)


def test_help_gives_every_setting_of_every_method_without_loading_the_trainer():
    command = [sys.executable, "-X", "importtime", "-m", "n2b_edge", "train", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    for method in METHODS.values():
        assert all(f"--{field.name.replace('_', '-')} " in done.stdout for field in fields(method.settings))
    assert "numpy" not in done.stderr


@pytest.mark.parametrize("words", [["train", "-", "-o"], ["evaluate", "-", "--html"]])
def test_the_file_behind_standard_input_is_not_replaced(edges, words):
    before = edges.read_bytes()
    with edges.open() as file:
        command = [sys.executable, "-m", "n2b_edge", *words, edges]
        done = subprocess.run(command, stdin=file, capture_output=True, text=True, check=False)
    assert done.returncode and "would replace an input" in done.stderr
    assert edges.read_bytes() == before


def test_a_piped_graph_replaces_a_model_but_no_other_file(tmp_path):
    rows = "1,2\n2,3\n3,1\n3,4\n"
    (tmp_path / "g.csv").write_text(rows)
    assert "may be the input" in cli("train", "-", "-o", "g.csv", cwd=tmp_path, stdin=rows, ok=False).stderr
    assert (tmp_path / "g.csv").read_text() == rows
    for _ in range(2):
        cli("train", "-", cwd=tmp_path, stdin=rows)
