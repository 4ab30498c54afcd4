"""Files that released versions wrote must open, whole, for ever. Never regenerate what is in released/."""

import json
from pathlib import Path

import pytest

import n2b_edge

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
        "classes": model.best_classes(model.index("n1"), 2),
        "check": model.check("n1", "n60", 0.05),
    }


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.n2b")), ids=lambda path: path.stem)
def test_a_released_file_gives_the_answers_that_it_gave(path):
    assert json.loads(json.dumps(answers(n2b_edge.load(path)))) == json.loads(path.with_suffix(".json").read_text())
