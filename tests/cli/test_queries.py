import csv
import io
import json
import os
import pty
import subprocess
import sys

import pytest

from firmware_export.csv_text import guard, unguard
from firmware_export.model import budget
from firmware_export.model.encode import encode
from n2b_edge import Model
from tests.support import ROOT, cli, linked_model, random_model

ODD = [
    "007",
    "7",
    "NA",
    'say "hi", ann',
    "=1+1",
    "'=2",
    "@ann",
    "-5",
    "+cmd|x",
    "名前",
    "two words",
    " padded ",
    "\x1b[2J",
]
NAMES = [*ODD, *(f"n{number}" for number in range(60))]
MODEL = Model(encode(random_model(len(NAMES), classes=3, names=NAMES)))


@pytest.fixture
def run(tmp_path):
    MODEL.save(tmp_path / "model.n2b")
    return lambda *words, **options: cli(*words, cwd=tmp_path, **options)


def table(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("name", ["=1+1", "\tx", "+cmd|x", "-2+3", "@SUM(A1)", "'=2", "''=2"])
def test_what_a_spreadsheet_would_run_is_guarded(name):
    assert guard(name) == f"'{name}"
    assert unguard(guard(name)) == name


@pytest.mark.parametrize("name", ["ann", "@ann_b", "-5", "-1.5", "+4930", "'tis", "a=b", "-", "@名前"])
def test_other_names_are_left_alone(name):
    assert guard(name) == unguard(name) == name


def test_pairs_are_answered_in_order_exactly_and_as_single_pairs_are(run):
    pairs = [*zip(ODD, reversed(ODD), strict=True), ("7", "007"), ("7", "007")]
    done = run("score", "--pairs", "-", stdin=as_csv([("source", "target"), *pairs]))
    assert [(unguard(row["source"]), unguard(row["target"])) for row in table(done)] == pairs
    assert [float(row["logit"]) for row in table(done)] == [MODEL.logits(*map(MODEL.index, pair)) for pair in pairs]
    assert table(done)[4]["source"] == "'=1+1"
    assert table(run("score", "--", *pairs[3])) == table(done)[3:4]
    assert run("score", "--pairs", "-", stdin=done.stdout).stdout == done.stdout


def test_every_way_to_ask_for_recommendations_agrees(run):
    everyone = table(run("recommend", "--all", "-k", 3))
    assert [unguard(row["target"]) for row in everyone] == [n for name in NAMES for n, _ in MODEL.recommend(name, 3)]
    assert table(run("recommend", "=1+1", "-k", 3)) == everyone[12:15]
    assert table(run("recommend", "--nodes", "-", "-k", 3, stdin="007\n7\nNA\n")) == everyone[:9]


def test_a_huge_k_gives_a_shorter_list(run):
    for words in (["007"], ["--nodes", "-"]):
        assert (
            len(table(run("recommend", *words, "-k", 10**12, stdin="007\n")))
            == len(MODEL.recommend("007", 99))
            < len(NAMES) - 1
        )


def test_filters_and_new_nodes(run):
    rows = table(
        run("recommend", "--neighbours", 'n1, "say ""hi"", ann"', "--among", "n1,n2,n3,n4,x", "--exclude", "n3")
    )
    assert sorted(row["target"] for row in rows) == ["n2", "n4"]
    assert table(run("recommend", "--neighbours", ""))[0]["target"] == guard(MODEL.recommend(neighbours=[])[0][0])


def test_an_unknown_name_stops_scoring_unless_it_is_to_be_skipped(run):
    assert "unknown node 'zed'" in run("score", "n1", "zed", ok=False).stderr
    assert "skipped 1 unknown of 2" in run("recommend", "--neighbours", "n1,zed").stderr
    assert "unknown node 'zed'" in run("recommend", "--neighbours", "zed", ok=False).stderr
    pairs = "n1,n2\nn1,zed\nn3,n4\n"
    assert "unknown node 'zed'" in run("score", "--pairs", "-", stdin=pairs, ok=False).stderr
    done = run("score", "--pairs", "-", "--skip-unknown", stdin=pairs)
    assert [row["target"] for row in table(done)] == ["n2", "n4"]
    assert "skipped 1 pair" in done.stderr


def test_check_tells_an_unknown_node_from_an_unusual_link(run):
    rows = table(run("check", "--pairs", "-", stdin="n1,n4\nn1,zed\nn1,n59\n"))
    assert [row["verdict"] for row in rows] == ["known", "unknown", MODEL.check("n1", "n59")]
    assert table(run("check", "n1", "zed")) == rows[1:2]


def test_classify_lists_the_likeliest_classes(run):
    rows = table(run("classify", "--all", "-k", 2))
    assert [row["class"] for row in rows] == [label for name in NAMES for label, _ in MODEL.classify(name, 2)]
    assert table(run("classify", "007", "-k", 2)) == rows[:2]


def test_a_model_without_names_goes_by_index(run, tmp_path):
    (tmp_path / "bare.n2b").write_bytes(budget.fit(MODEL.file, None, names="none").raw)
    rows = table(run("recommend", "-m", "bare.n2b", "--nodes", "-", stdin="@3\n"))
    assert [row["target"] for row in rows] == [f"@{node}" for node in MODEL.top_k([3])[0][0]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["score", "n1"], "two nodes or --pairs"),
        (["recommend", "--all", "--why"], "no paths to show"),
        (["score", "n1", "n2", "--journal", "typo"], "no journal typo"),
        (["learn", "n1", "n2", "--journal", "model.n2b"], "would replace an input"),
        (["recommend"], "one of NODE"),
        (["recommend", "n1", "--all"], "one of NODE"),
        (["score", "-m", "absent.n2b", "a", "b"], "absent.n2b: No such file"),
        (["score", "-m", __file__, "a", "b"], "not an n2b model"),
        (["check", "n1", "n2", "--false-alarms", "5"], "one of 0.001"),
        (["diff", "model.n2b", "model.n2b", "-o", "model.n2b"], "would replace an input"),
        (["patch", "model.n2b", "-o", "new.n2b"], "not an n2b patch"),
    ],
)
def test_a_mistake_names_its_cause(run, words, message):
    done = run(*words, ok=False)
    assert message in done.stderr
    assert not done.stdout


def test_diff_then_patch_gives_the_new_model(run, tmp_path):
    new = encode(random_model(len(NAMES) + 8, names=[*NAMES, *"abcdefgh"]))
    (tmp_path / "new.n2b").write_bytes(new)
    run("diff", "model.n2b", "new.n2b")
    run("patch", "update.n2p", "-o", "second.n2b")
    assert (tmp_path / "second.n2b").read_bytes() == new


def test_diff_says_when_the_whole_model_is_smaller(run, tmp_path):
    (tmp_path / "new.n2b").write_bytes(encode(random_model(20, bits=32, seed=5)))
    assert "whole model is smaller" not in run("diff", "model.n2b", "model.n2b").stderr
    assert "whole model is smaller" in run("diff", "new.n2b", "model.n2b").stderr


def test_a_format_1_model_gives_its_old_answers_but_takes_no_patch(run):
    path = ROOT / "tests/model/released/v1-indexed.n2b"
    logit = json.loads(path.with_suffix(".json").read_text())["score"] / 2 ** Model(path).shift
    for words in (["n1", "n60"], ["--pairs", "-"]):
        assert float(table(run("score", "-m", path, *words, stdin="n1,n60\n"))[0]["logit"]) == logit
    assert "format 1" in run("diff", path, "model.n2b", ok=False).stderr
    assert "older format" in run("patch", "model.n2b", "-m", path, "-o", "new.n2b", ok=False).stderr


@pytest.mark.parametrize("options", [[], ["--codes-only"]])
def test_all_agrees_with_one_at_a_time_and_never_lists_a_removed_node(run, tmp_path, options):
    data = linked_model(120, directed=True, removed=0.1)
    data.names[1:5] = 'say "a|b"', "=1+1", "a,b", "-5"
    Model(encode(data)).save(tmp_path / "model.n2b")
    everyone = run("recommend", "--all", "--why", *options)
    assert everyone.stdout == run("recommend", "--all", "--why", "--exclude", "nobody", *options).stdout
    live = {guard(name) for name, gone in zip(data.names, data.removed, strict=True) if not gone}
    assert {row["target"] for row in table(everyone)} <= {row["source"] for row in table(everyone)} == live
    assert any('""a|b' in row["via"] for row in table(everyone))
    for command in ("score", "check"):
        scored = table(run(command, "--pairs", "-", *options, stdin=everyone.stdout))
        assert [row["logit"] for row in scored] == [row["logit"] for row in table(everyone)]


def test_a_terminal_gets_a_table_without_control_codes(run, tmp_path):
    reader, terminal = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "n2b_edge", "score", "n1", ODD[-1]], cwd=tmp_path, stdout=terminal, check=True
    )
    header, row = os.read(reader, 1000).decode().splitlines()
    os.close(reader)
    os.close(terminal)
    assert header.split() == ["source", "target", "logit", "probability"]
    assert row.split()[:2] == ["n1", r"\x1b[2J"]
    assert len(header) == len(row)


def test_help_and_single_queries_import_nothing_heavy(run, tmp_path):
    for words in (["--help"], ["score", "n1", "n2"], ["recommend", "n1"]):
        command = [sys.executable, "-X", "importtime", "-m", "n2b_edge", *words]
        assert " numpy" not in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
