"""Seeded tables in the layouts that people save. Each gives the links that were written, or stops."""

import csv
import io
import random

import networkx as nx
import pytest

from firmware_export.errors import N2BError
from n2b_edge.readers.tables.delimited import MARKS, columns_of, rows_of, unpadded
from tests.readers.named import linked, links

NAMES = ["{}", "n{}", "Ann {}", "Lee{}, Ann", "u{}@x.org", "10.0.0.{}", "fe80::{:x}", "{:05d}", "#tag{}"]
HEADERS = [None, None, ("source", "target"), ("From", "To"), ("Absender", "Empfänger"), ("page", "link"), ("x", "y")]
EXTRAS = {
    "weight": lambda rng, row: rng.randint(1, 9),
    "w": lambda rng, row: round(rng.uniform(0.1, 5), 2),
    "ts": lambda rng, row: 1_700_000_000 + 60 * row,
    "when": lambda rng, row: f"2024-01-{rng.randint(1, 28):02d} 10:00",
    "kind": lambda rng, row: rng.choice(["call", "sms", "mail"]),
    "nr": lambda rng, row: row + 1,
}


def written(rng):
    """The text, its links, and whether it is headed so plainly that it must need no option."""
    name, header, separator = rng.choice(NAMES), rng.choice(HEADERS), rng.choice(",,;\t |")
    pairs = [[name.format(node) for node in rng.sample(range(40), 2)] for _ in range(120)]
    columns = [0, 1, *rng.sample(list(EXTRAS), rng.randrange(4))]
    if len(columns) > 2 and rng.random() < 0.4:
        columns.insert(rng.randrange(2), columns.pop())
    rows = [[pair[at] if at in (0, 1) else EXTRAS[at](rng, row) for at in columns] for row, pair in enumerate(pairs)]
    text = io.StringIO()
    if header:
        rows.insert(0, [header[at] if at in (0, 1) else at for at in columns])
        text.write(rng.choice(["", "", "Calls of May\n\n", "Calls of May, by line\n\n", "# by a tool, v2\n"]))
    csv.writer(text, delimiter=separator, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerows(rows)
    return text.getvalue(), linked(*pairs), header in HEADERS[2:4] and separator in ",;\t"


@pytest.mark.parametrize("seed", range(8))
def test_no_layout_is_misread(load, seed):
    rng = random.Random(seed)
    for _ in range(40):
        text, expected, is_plain = written(rng)
        try:
            assert links(load(text)) == expected, text[:200]
        except N2BError:
            assert not is_plain, text[:200]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ("{a} {b} {rating}", None),
        ("{a} {b} {count}", None),
        ("{a} {b} {step}", None),
        ("{a} {b} {rating} {epoch}", None),
        ("{step} {a} {b}", "2,3"),
        ("{epoch} {a} {b}", "2,3"),
        ("{number} {a} {b}", "2,3"),
        ("{rating} {a} {b}", "2,3"),
        ("{a} {rating} {b}", "1,3"),
    ],
)
def test_columns_of_whole_numbers_need_an_option_unless_the_nodes_come_first(load, row, columns, seed):
    rng = random.Random(seed)
    pairs = list(nx.barabasi_albert_graph(rng.choice([30, 300]), 2, seed=seed).edges)
    if seed % 2:
        rng.shuffle(pairs)
    measures = [{"rating": rng.randint(1, 5), "count": int(rng.paretovariate(1))} for _ in pairs]
    text = "\n".join(
        row.format(a=a, b=b, number=at, step=3 * at, epoch=1_700_000_000 + at, **measures[at])
        for at, (a, b) in enumerate(pairs)
    )
    if columns:
        with pytest.raises(N2BError, match="--columns A,B"):
            load(text)
    assert links(load(text, columns=columns)) == linked(*pairs)


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|", "::"])
def test_both_parsers_drop_the_blanks_around_a_field_and_keep_those_inside(separator):
    rng, mark = random.Random(0), MARKS.get(separator, separator)
    bare = ["x", "é", '12"', *(["", "p q", "p  q"] if separator != " " else [])]
    fields = {name: name for name in bare} | {'" a"': " a", '"b "': "b ", '"c  d"': "c  d", '"e""f"': 'e"f', '""': ""}
    pads = ["", "", "", " ", "  ", "\xa0", "" if separator == "\t" else "\t"]
    for _ in range(200):
        rows = [rng.choices(list(fields), k=3) for _ in range(rng.randint(1, 3))]
        lines = (separator.join(rng.choice(pads) + field + rng.choice(pads) for field in row) for row in rows)
        text = unpadded("".join(f"{line}\n" for line in lines), separator)
        expected = [[fields[field] for field in row] for row in rows]
        assert [cells for _, cells in rows_of("text", text, 1, mark, "# ")] == expected
        assert [column.to_pylist() for column in columns_of(text, mark, 3)] == [*map(list, zip(*expected, strict=True))]
