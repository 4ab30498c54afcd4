import csv
import io
import json
import os
import subprocess
import sys
from html.parser import HTMLParser

import networkx as nx
import pytest

from n2b_edge.cli.evaluate import _print_tables
from n2b_edge.evaluate.page import page
from n2b_edge.evaluate.run import evaluate
from tests.support import ROOT, cli

CLASSES = ["<script>alert(1)</script>", r"$\notmath$", "_\"&'", "图"]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    graph = nx.planted_partition_graph(4, 30, 0.4, 0.01, seed=0)
    files = {
        "edges.csv": [("source", "target"), *((f"<img>{a}", f"<img>{b}") for a, b in graph.edges)],
        "labels.csv": [("node", "class"), *((f"<img>{node}", CLASSES[node // 30]) for node in graph)],
    }
    for name, rows in files.items():
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return folder


@pytest.fixture(scope="module")
def printed(folder):
    words = "--labels labels.csv --method refined --method line --ratios 0.2,0.6 -k 5 --bits 64 --json --html page.html"
    return json.loads(cli("evaluate", "edges.csv", *words.split(), cwd=folder).stdout, parse_constant=pytest.fail)


def test_json_has_every_method_baseline_curve_and_map(printed):
    assert {"refined", "line", "popularity", "mutual friends", "top-5 table"} < {
        row["scorer"] for row in printed["links"]
    }
    assert [row["ratio"] for row in printed["classes"]] == [0.2, 0.6] * 4
    assert printed["losses"].keys() == printed["maps"].keys() == {"refined", "line"}
    accuracy = printed["maps"]["refined"]["knn_accuracy"]
    assert len(accuracy) == 50
    assert accuracy[4] > 90


def test_the_page_stands_alone_and_keeps_names_as_text(folder, printed):
    parsed = Page((folder / "page.html").read_text(encoding="utf-8"))
    assert not {"script", "img", "link"} & set(parsed.tags)
    assert not {"src", "href"} & parsed.attributes
    for text in [*CLASSES, printed["maps"]["line"]["names"][0], *printed["findings"], "Training loss", "k nearest"]:
        assert text in parsed.text
    assert parsed.tags.count("circle") >= 2 * 96


def test_a_pipe_gets_one_csv_table_with_the_same_figures(folder, printed):
    done = cli("evaluate", "edges.csv", "-k", 5, "--bits", 64, cwd=folder)
    rows = {(row["scorer"], row["measure"], row["at"]): row for row in csv.DictReader(io.StringIO(done.stdout))}
    assert float(rows["refined", "recall", "5"]["value"]) == pytest.approx(printed["links"][0]["recall"], abs=1e-3)
    assert "rival" in done.stderr


def test_a_terminal_gets_tables_and_a_page_needs_no_labels(folder, capsys, monkeypatch):
    result = evaluate(folder / "edges.csv", maps=True, settings={"epochs": 1})
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    _print_tables(result)
    assert capsys.readouterr().out.splitlines()[2].split()[:3] == [
        "refined",
        f"{result.links[0].bytes:,}",
        f"{result.links[0].auc:.1f}",
    ]
    assert "3-9 links" in Page(page(result, "title")).text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent.csv --html nowhere/page.html", "the folder nowhere does not exist"),
        ("edges.csv --labels labels.csv --html labels.csv", "would replace an input"),
        ("edges.csv --ratios half", "--ratios takes numbers"),
        ("edges.csv --set epochs", "NAME=VALUE"),
        ("edges.csv --set no-such=3", "no setting no-such"),
    ],
)
def test_a_mistake_is_named_before_the_work(folder, words, message):
    assert message in cli("evaluate", *words.split(), cwd=folder, ok=False).stderr


def test_the_networkx_example_draws_its_plot(tmp_path):
    command = [sys.executable, ROOT / "examples" / "networkx_to_plot.py", tmp_path / "plot.png"]
    output = subprocess.check_output(command, env=os.environ | {"MPLBACKEND": "agg"}, text=True)
    assert float(output.split()[2]) > 80
    assert "Cosette may meet" in output
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
