"""Files of names to ask a model about. They are streamed, with order and repeats kept.

`knows` says whether the model has a name. A mistyped name is passed on, for the model to report.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.arrow import from_strings, text_buffers
from n2b_edge.readers.columns import node_columns, parse_columns, unclear
from n2b_edge.readers.delimited import WHOLE_LINE
from n2b_edge.readers.faults import counted, shown
from n2b_edge.readers.files import TABLES, format_of, open_table
from n2b_edge.readers.names import check_names, name_of, spelling
from n2b_edge.readers.options import Column
from n2b_edge.readers.stream import Input
from n2b_edge.readers.table import NUMBER, Table, holds, is_word
from n2b_edge.readers.top import HeaderRule

Knows = Callable[[str], bool]
LOOKED_AT = 50  # rows that are looked up to tell which columns have the names


def read_pairs(
    path: str | os.PathLike[str], *, knows: Knows, columns: str | None = None
) -> Iterator[tuple[pa.StringArray, pa.StringArray]]:
    asked = parse_columns(columns)

    def is_header(first: list[str], body: list[list[str]]) -> bool:
        """Two unknown names may be intruders, which `check` is there to find, so only usual headings will do."""
        if _user_and_item(first):
            return not all(map(knows, first))
        if any(map(knows, first[:64])):
            return False
        usual = all(map(headings.is_usual, first[:2]))
        twins = headings.named_pair(first[:2]) and headings.words(first[0])[0] in headings.KNOWN
        has_measure = any(
            is_word(cell) and holds([row[at] for row in body if row[at:]], NUMBER)
            for at, cell in enumerate(first[2:64], 2)
        )
        return not headings.has_siblings(first, body) and bool(usual or twins or has_measure or not first[0])

    table = _open(Input(path, live=True), is_header, asked)
    header = table.header or []
    if header and not headings.names_columns(header, asked):
        print(f"note: took {shown(','.join(header))} in {table.name} for a header", file=sys.stderr)
        asked = asked or _user_and_item(header)
    if table.width == 1 and table.sample:
        raise N2BError(f"{table.where(next(table.batches([0])).places[0])}: only one field; a row names two nodes")
    if table.width > 1:
        ends = node_columns(table, asked) if asked or table.header else _first_two(table, knows)
        yield from ((names[0], names[1]) for names in _names(table, ends, knows))


def read_nodes(path: str | os.PathLike[str], *, knows: Knows, column: str | None = None) -> Iterator[pa.StringArray]:
    def is_header(first: list[str], body: list[list[str]]) -> bool:
        usual = headings.is_usual(first[0]) or headings.looks_like_header(first, body)
        return first == ["", "0"] or (usual and not any(map(knows, first[:64])))  # the first as pandas saves a Series

    source = Input(path, live=True)
    separator = None if column or _has_columns(source, knows) else WHOLE_LINE
    table = _open(source, is_header, [column] if column else [], separator)
    if not table.width:
        return
    index = table.find(column) if column else name_column(table, knows)
    if not column and not table.header and len(table.sample) == 1 and sum(map(knows, table.sample[0])) > 1:
        raise N2BError(f"{table.name} has several names on one line; put each on a line of its own")
    yield from (names for (names,) in _names(table, (index,), knows))


def name_column(table: Table, knows: Knows) -> int:
    """The column that names the nodes: one that is headed so and has known names, or else the one with the most."""

    def merit(index: int) -> tuple[bool, int]:
        values = set(table.values(index)) - {""}
        known = sum(map(knows, values))
        subject = headings.subject(table.header[index]) if table.header else None
        headed = subject in headings.NODES if table.header else index == 0
        # Row numbers, classes and counts are small numbers, which match numbered nodes by chance.
        by_chance = holds(table.values(index), NUMBER) and (subject in headings.CLASSES or not (headed or subject))
        return headed and known > len(values) / 2, 0 if by_chance else known

    best = max(range(min(table.width, 64)), key=merit) if table.width > 1 else 0
    return best if merit(best)[1] else int(table.width > 1 and table.header is not None and not table.header[0])


def known_spelling(name: str, knows: Knows) -> str:
    if name.isascii() or knows(name):
        return name
    return next(filter(knows, (spelling(name), unicodedata.normalize("NFD", name))), name)


def _open(source: Input, is_header: HeaderRule, named: Sequence[Column], separator: str | None = None) -> Table:
    format = format_of(source, is_table=True)
    if format not in TABLES and format != "konect":
        raise N2BError(f"{source.name} is a graph in the format {format}; give a table of names")
    return open_table(source, format, is_header, named, separator=separator)


def _has_columns(source: Input, knows: Knows) -> bool:
    """A list of one name to a line has no need to quote the spaces and commas in them."""
    lines = [line.strip() for line in source.head[: 1 << 16].decode(errors="replace").splitlines()[:LOOKED_AT]]
    if any(knows(known_spelling(line.strip('"'), knows)) for line in lines if line):
        return False
    return any(re.search(r"[,;\t|]", line) or any(map(knows, line.split()[:64])) for line in lines)


def _user_and_item(header: list[str]) -> list[Column]:
    """The Pi command takes these two wherever they stand, and the host must answer as it does."""
    lower = [heading.lower() for heading in header]
    return [lower.index("user") + 1, lower.index("item") + 1] if {"user", "item"} <= {*lower} else []


def _first_two(table: Table, knows: Knows) -> tuple[int, int]:
    """Unless a later column has more of the model's names, as it would after an id or a time."""
    if table.width > 2:
        known = [sum(map(knows, set(table.values(index)[:LOOKED_AT]))) for index in range(min(table.width, 8))]
        words = [count for index, count in enumerate(known) if index > 1 and not holds(table.values(index), NUMBER)]
        if min(known[:2]) < max(words, default=0) or min(known[:2]) == 0 < max(known[2:]):
            raise unclear(table)
        if len(table.sample) > 2 and all(holds(table.values(index), NUMBER) for index in range(3)):
            return node_columns(table, [])
    return 0, 1


def _names(table: Table, wanted: Sequence[int], knows: Knows) -> Iterator[list[pa.StringArray]]:
    for batch in table.batches(wanted):
        if titles := batch.skipped["title row"]:
            print(f"note: skipped {counted(titles, 'title row')} in {table.name}", file=sys.stderr)
        columns = [_as_text(values) for values in batch.columns]
        for names in columns:  # one spare byte is for the apostrophe that guards a name in CSV output
            check_names(names, lambda row: table.where(batch.places[row]), spare=1)  # noqa: B023
        if len(batch.places):
            yield [_respelled(names, knows) for names in columns]


def _as_text(values: pa.Array) -> pa.StringArray:
    if pa.types.is_floating(values.type):
        return from_strings([name_of(value) for value in values.to_pylist()])
    return values.cast(pa.string())


def _respelled(names: pa.StringArray, knows: Knows) -> pa.StringArray:
    data = text_buffers(names)[1]
    if data.max() < 128 or spelling(text := data.tobytes().decode()) == text:
        return names
    encoded = names.dictionary_encode()
    return from_strings([known_spelling(name, knows) for name in encoded.dictionary.to_pylist()]).take(encoded.indices)
