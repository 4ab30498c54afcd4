"""Files that released versions wrote must open, whole, for ever. Never regenerate what is in released/."""

import json
from pathlib import Path

import pytest

import n2b_edge
from firmware_export.model import blocks, work

RELEASED = Path(__file__).with_name("released")


def answers(model):
    file, links = model.file, model.file.links
    return {
        "nodes": model.nodes,
        "names": model.names[::97],
        "widths": [[head.bits, head.thresholds, vars(head.quality)] for head in file.heads],
        "links": links.indices[: links.indptr[3]].tolist(),
        "notes": file.notes,
        "score": model.raw_score(model.index("n1"), model.index("n60")),
        "search": model.search("n1", 5),
        "classes": model.classes and model.best_classes(model.index("n1"), 2),
        "check": model.check("n1", "n60", 0.05),
    }


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.n2b")), ids=lambda path: path.stem)
def test_a_released_file_gives_the_answers_that_it_gave(path):
    assert json.loads(json.dumps(answers(n2b_edge.load(path)))) == json.loads(path.with_suffix(".json").read_text())


def test_a_newcomer_keeps_all_its_neighbours_in_a_dense_model(monkeypatch):
    path, neighbours = RELEASED / "v1-indexed.n2b", [f"n{node}" for node in range(0, 3000, 7)]
    wanted = n2b_edge.load(path).search(neighbours=neighbours)
    monkeypatch.setattr(work, "hub_limit", lambda _links: 16)
    assert n2b_edge.load(path).search(neighbours=neighbours) == wanted


def test_a_file_without_a_block_index_does_not_grow_one(monkeypatch):
    monkeypatch.setattr(blocks, "MIN_NODES", 32)
    assert not len(n2b_edge.load(RELEASED / "v1-bipartite-hashed.n2b").file.section("block_codes"))
    assert len(n2b_edge.load(RELEASED / "v1-indexed.n2b").file.section("block_codes"))


def test_a_released_journal_is_replayed():
    model = n2b_edge.load(RELEASED / "v2-directed.n2b", journal=RELEASED / "v2-directed.n2j")
    assert (model.journal.entries, model.check("zoe", "n1"), model.check("n1", "n60")) == (3, "known", "known")


def test_released_number_names_are_found():
    model = n2b_edge.load(RELEASED / "v2-numbers.model")
    assert model.names == [str(7**3 * node) for node in range(40)]
    assert [model.index(name) for name in model.names] == list(range(40))
