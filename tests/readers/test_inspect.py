import json

from tests.support import cli

EDGES = "from,to,note\nann,bob,x\nbob,ann,x\nbob,cy,x\ndan,dan,x\n"


def test_json_from_standard_input(saved):
    facts = json.loads(cli("inspect", "-", "--json", "--labels", saved("ann,red\nzed,red\n"), stdin=EDGES).stdout)
    expected = {"nodes": 4, "edges": 2, "components": 2, "isolated_nodes": 1, "self_loops": 1, "repeats": 1}
    assert facts.items() >= expected.items()
    assert (facts["columns"], facts["ignored_columns"]) == (["from", "to"], ["note"])
    assert (facts["labels"]["class_sizes"], facts["labels"]["names_not_in_graph"]) == ({"red": 1}, 1)


def test_text_says_what_was_dropped_and_prints_no_control_codes(saved):
    text = cli("inspect", saved(EDGES.replace("ann", "\x1b[31mann"))).stdout
    assert "1 loop, 1 repeat" in text and "direction; column note" in text and "\x1b" not in text


def test_any_name_prints_in_an_ascii_locale(saved, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert "'Zoë'" in cli("inspect", saved("Zoë,bob\n")).stdout


def test_a_bad_row_stops_training_before_it_starts(saved, tmp_path):
    done = cli("train", saved("1 2\n3\n2 3\n"), cwd=tmp_path, ok=False)
    assert "line 2: only one field" in done.stderr and not (tmp_path / "model.n2b").exists()
