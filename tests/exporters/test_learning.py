"""A journal's file, written and read by Python, the host's command and the Pi's."""

import os
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import n2b_edge
from firmware_export.errors import N2BError
from firmware_export.model.encode import encode
from firmware_export.runtime import n2b as binding
from tests.exporters.support import rows
from tests.support import cli, linked_model

PAIRS = [(f"n{node % 301}", f"new {node % 700}") for node in range(2000)]  # more than any first memory holds
PAIRS_FILE = "source,target\n" + "".join(f"{source},{target}\n" for source, target in PAIRS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.n2b").write_bytes(encode(linked_model()))
    return tmp_path


@pytest.fixture
def pi(n2b, folder):
    return lambda *words, stdin=None, **options: n2b(*words, input=stdin, cwd=folder, **options)


@pytest.mark.parametrize("ram", [None, "4KiB"])
def test_a_lesson_counts_at_once_and_after_opening_again(ram):
    model = binding.Model("model.n2b", ram, journal="log")
    best = model.recommend("n1")[0][0]
    model.learn("n1", best)
    model.learn("zoe", "n1")
    for opened in (model, n2b_edge.load(journal="log")):
        assert opened.check("n1", best) == opened.check("n1", "zoe", codes_only=True) == "known"
        assert best not in dict(opened.recommend("n1"))
        assert "zoe" in dict(opened.recommend(best, 400))
        assert opened.why("zoe", best) == (1, ["n1"])
    model.learn("n1", best, remove=True)
    assert model.check("n1", best) != "known"
    model.close()


def test_arrays_and_copies_follow_the_journal(folder):
    (folder / "model.n2b").write_bytes(encode(linked_model(left=100)))
    model = n2b_edge.load(journal="log")
    model.learn("film", "n1")  # in the wrong order, which the known end settles
    model.learn("zoe", "film")
    for opened in (model, pickle.loads(pickle.dumps(model))):
        assert (opened.names[-2:], opened.sides[-2:].tolist(), len(opened.removed)) == (["film", "zoe"], [1, 0], 303)
        assert opened.top_k([302])[0][0].tolist() == [node for node, _ in model.search("zoe")]
    assert model.file.raw == (folder / "model.n2b").read_bytes()
    assert rows(cli("recommend", "--all", "-k", 1, "--journal", "log").stdout)[-1]["source"] == "zoe"


def test_a_row_that_links_a_node_to_itself_is_skipped_and_counted(pi, folder):
    for name, command in (("host", cli), ("pi", pi)):
        said = command("learn", "--journal", name, "--pairs", "-", stdin="n1,n1\nkim,kim\nn1,zoe\n").stderr
        assert "to itself: 2" in said and "links changed: 1; new nodes: 1" in said
    assert (folder / "host").read_bytes() == (folder / "pi").read_bytes()


def test_every_interface_writes_the_same_journal_and_gives_the_same_answers(pi, folder):
    n2b_edge.load(journal="python").learn_pairs(PAIRS)
    for name, command in (("host", cli), ("pi", pi)):
        assert (
            "links changed: 2000; new nodes: 700"
            in command("learn", "--journal", name, "--pairs", "-", stdin=PAIRS_FILE).stderr
        )
        command("learn", "--journal", f"{name} merged", "--merge", "python")
        assert (
            (folder / name).read_bytes() == (folder / f"{name} merged").read_bytes() == (folder / "python").read_bytes()
        )
        command("learn", "--journal", name, "--remove", *PAIRS[0])
    for query in (["recommend", "new 5", "--why"], ["similar", "new 5"], ["check", *PAIRS[0]]):
        expected = cli(*query, "--journal", "pi").stdout
        assert (
            pi(*query, "--journal", "host").stdout
            == pi(*query, "--journal", "host", "--ram", "256KiB").stdout
            == expected
        )
    assert ",known," not in expected


def test_a_journal_that_outgrows_ram_says_so_and_loses_nothing(pi):
    done = pi("learn", "--journal", "log", "--pairs", "-", "--ram", "16KiB", stdin=PAIRS_FILE, ok=False)
    assert "is full" in done.stderr
    verdicts = [
        row["verdict"]
        for row in rows(pi("check", "--journal", "log", "--pairs", "-", "--ram", "16KiB", stdin=PAIRS_FILE).stdout)
    ]
    assert verdicts[:50] == ["known"] * 50 and verdicts[-1] != "known"


def test_learning_goes_on_after_a_cut_at_any_byte(pi, folder):
    n2b_edge.load(journal="whole").learn_pairs([("n1", "n200"), ("zoe", "n2")])
    whole = (folder / "whole").read_bytes()
    for size in range(len(whole)):
        for name in ("python", "pi"):
            (folder / name).write_bytes(whole[:size])
        n2b_edge.load(journal="python").learn("yan", "n3")
        pi("learn", "--journal", "pi", "yan", "n3")
        assert (folder / "pi").read_bytes() == (folder / "python").read_bytes()
        assert n2b_edge.load(journal="pi").check("yan", "n3") == "known"


def test_programs_and_threads_learn_into_one_file(pi):
    model = n2b_edge.load(journal="log")

    def learn(number):
        if number % 2:
            return pi("learn", "--journal", "log", *PAIRS[number])
        model.learn(*PAIRS[number])
        model.top_k(np.arange(20))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(learn, range(40)))
    model.refresh()
    assert {model.check(*pair) for pair in PAIRS[:40]} == {"known"}


def test_a_running_command_takes_in_what_another_learns(pi, pi_folder, folder):
    (folder / "log").touch()
    command, pipe = ["timeout", "20", pi_folder / "n2b", "check", "--pairs", "-", "--journal", "log"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        print("n1,zoe", file=process.stdin, flush=True)
        assert [process.stdout.readline() for _ in range(2)][1] == "n1,zoe,unknown,,\n"
        pi("learn", "--journal", "log", "n1", "zoe")
        assert process.communicate("n1,zoe\n")[0].startswith("n1,zoe,known,")


def test_what_a_full_disk_refuses_is_not_learned(monkeypatch):
    model = n2b_edge.load(journal="log")

    def refuse(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "write", refuse)
        model.learn("zoe", "n1")
    assert model.find("zoe") is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--journal", "log", "zoe", "zoe"], "to itself"),
        (["--journal", "log", "zoe", ""], "a name has 1 to 1024 bytes"),
        (["--journal", "log", "n1", "two\nlines"], "on one line"),
        (["--journal", "log", "n1", "zoe", "--remove"], "unknown node 'zoe'"),
        (["--journal", "notes", "n1", "zoe"], "not an n2b journal"),
        (["--journal", "foreign", "n1", "zoe"], "another model's"),
        (["--journal", "log", "--merge", "foreign"], "another model's"),
    ],
    ids=str,
)
def test_a_mistake_changes_no_file(pi, folder, words, message):
    n2b_edge.Model(encode(linked_model(seed=1)), journal="foreign").learn("n1", "zoe")
    n2b_edge.load(journal="log").learn("n1", "yan")
    (folder / "notes").write_text("milk, eggs\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for command in (cli, pi):
        assert message in command("learn", *words, ok=False).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_nothing_is_learned_without_a_journal():
    with pytest.raises(N2BError, match="with a journal"):
        n2b_edge.load().learn("n1", "zoe")
