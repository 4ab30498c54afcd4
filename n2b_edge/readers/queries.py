"""Files of names to ask a model about. They are streamed, with order and repeats kept.

`knows` says whether the model has a name. A mistyped name is passed on, for the model to report.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import counted, shown
from n2b_edge.readers.links.columns import node_columns, parse_columns
from n2b_edge.readers.links.names import check_names, spelling
from n2b_edge.readers.listing import Column
from n2b_edge.readers.tables import header, headings
from n2b_edge.readers.tables.arrow import as_text, from_strings, text_buffers
from n2b_edge.readers.tables.delimited import WHOLE_LINE
from n2b_edge.readers.tables.files import TABLES, format_of, open_table
from n2b_edge.readers.tables.stream import Input
from n2b_edge.readers.tables.table import NUMBER, Table, holds

Knows = Callable[[str], bool]  # whether a node has this name
LOOKED_AT = 50  # rows that are looked up to tell which columns have the names


def read_pairs(path: str | os.PathLike[str], *, knows: Knows, columns: str | None = None) -> Iterator[list[pa.Array]]:
    def is_header(first: list[str], body: list[list[str]]) -> bool:
        """Two unknown names may be intruders, which `check` must see, even above numbered nodes."""
        if _user_and_item(first):
            return not all(map(knows, first))
        if any(map(knows, first[:64])) or header.has_siblings(first, body):
            return False
        return headings.are_usual(first) or (len(first) > 2 and header.is_header(first, body))

    table = _open(Input(path, live=True), is_header, asked := parse_columns(columns))
    table.require_pairs(None)
    if table.header and not header.names_columns(table.header, asked):
        print(f"note: took {shown(','.join(table.header))} in {table.name} for a header", file=sys.stderr)
        asked = asked or _user_and_item(table.header)
    if table.width > 1:
        rest, table.rest = table.rest, ()  # the columns are chosen without waiting for more rows
        known = [any(map(knows, table.values(index)[:LOOKED_AT])) for index in range(2, min(table.width, 64))]
        ends = node_columns(table, asked) if asked or table.header or any(known) else (0, 1)
        yield from _names(chain([table], rest), ends, knows)


def read_nodes(path: str | os.PathLike[str], *, knows: Knows, column: str | None = None) -> Iterator[pa.Array]:
    def is_header(first: list[str], body: list[list[str]]) -> bool:
        usual = headings.is_usual(first[0]) or header.is_header(first, body)
        return first == ["", "0"] or (usual and not any(map(knows, first[:64])))  # the first as pandas saves a Series

    source = Input(path, live=True)
    separator = None if column or _has_columns(source, knows) else WHOLE_LINE
    if not (table := _open(source, is_header, [column] if column else [], separator)).width:
        return
    index = table.find(column) if column else name_column(table, knows)
    alone = table.height == 1 and not column and not table.header
    if alone and sum(knows(table.values(at)[0]) for at in range(table.width)) > 1:
        raise N2BError(f"{table.name} has several names on one line; put each on a line of its own")
    yield from (names for (names,) in _names(chain([table], table.rest), [index], knows))


def name_column(table: Table, knows: Knows) -> int:
    """The column that names the nodes: one that is headed so and has known names, or else the one with the most."""

    def merit(index: int) -> tuple[bool, int]:
        values = set(table.values(index)) - {""}
        known = sum(map(knows, values))
        subject = headings.subject(table.header[index]) if table.header else ""
        headed = subject in headings.NODES + headings.PEOPLE + headings.THINGS if table.header else index == 0
        # Row numbers, classes and counts are small numbers, which match numbered nodes by chance.
        once = subject and (index == 0 or len(values) == len(table.values(index)))
        by_chance = holds(table.values(index), NUMBER) and (subject in headings.CLASSES or not (headed or once))
        return headed and not by_chance and known > len(values) / 2, 0 if by_chance else known

    if table.width == 1:
        return 0
    if merit(best := max(range(min(table.width, 64)), key=merit))[1]:
        return best
    if table.header and any(any(map(knows, table.values(index))) for index in range(1, min(table.width, 64))):
        raise table.doubt(f"cannot tell which column of {table.name} names the nodes; give it the heading `node`")
    return int(table.header[:1] == [""] and not any(map(knows, table.values(0))))


def _open(source: Input, is_header: header.HeaderRule, named: Sequence[Column], separator: str | None = None) -> Table:
    format = format_of(source, is_table=True)
    if format not in TABLES and format != "konect":
        raise N2BError(f"{source.name} is a graph in the format {format}; give a table of names")
    text = open_table(source, format, separator=separator)
    table = text if isinstance(text, Table) else text.table(is_header, named)
    if titles := table.skipped["title row"]:
        print(f"note: skipped {counted(titles, 'title row')} in {table.name}", file=sys.stderr)
    return table


def _has_columns(source: Input, knows: Knows) -> bool:
    """A list of one name to a line has no need to quote the spaces and commas in them."""
    lines = [line.strip() for line in source.head[: 1 << 16].decode(errors="replace").splitlines()[:LOOKED_AT]]
    if any(knows(_known_spelling(line.strip('"'), knows)) for line in lines if line):
        return False
    return any(re.search(r"[,;\t|]", line) or any(map(knows, line.split()[:64])) for line in lines)


def _user_and_item(header: list[str]) -> list[Column]:
    """The Pi command takes these two wherever they stand, and the host must answer as it does."""
    lower = [heading.lower() for heading in header]
    return [lower.index("user") + 1, lower.index("item") + 1] if {"user", "item"} <= {*lower} else []


def _names(parts: Iterable[Table], wanted: Sequence[int], knows: Knows) -> Iterator[list[pa.Array]]:
    for part in parts:
        if part.height:
            columns = [as_text(part.column(index)).combine_chunks() for index in wanted]
            for names in columns:  # one spare byte is for the apostrophe that guards a name in CSV output
                check_names(names, part.where, spare=1)
            yield [_respelled(names, knows) for names in columns]


def _known_spelling(name: str, knows: Knows) -> str:
    return next(filter(knows, (name, spelling(name), unicodedata.normalize("NFD", name))), name)


def _respelled(names: pa.Array, knows: Knows) -> pa.Array:
    data = text_buffers(names)[1]
    if data.max() < 128 or spelling(text := data.tobytes().decode()) == text:
        return names
    encoded = names.dictionary_encode()
    return from_strings([_known_spelling(name, knows) for name in encoded.dictionary.to_pylist()]).take(encoded.indices)
