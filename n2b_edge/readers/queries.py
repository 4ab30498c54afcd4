"""Files of names to ask a model about. They are streamed, with order and repeats kept.

`knows` says whether the model has a name. A first row is a header only if it looks like one and is not known:
a mistyped name is passed on, for the model to report.
"""

import os
import unicodedata
from collections.abc import Callable, Iterator

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers import vocabulary
from n2b_edge.readers.arrow import from_strings, text_buffers
from n2b_edge.readers.columns import node_columns, parse_columns
from n2b_edge.readers.dialect import WHOLE_LINE, find_dialect
from n2b_edge.readers.fields import Kind
from n2b_edge.readers.foreign import refuse_foreign
from n2b_edge.readers.names import check_names, spelling
from n2b_edge.readers.stream import Input
from n2b_edge.readers.table import Table
from n2b_edge.readers.text_table import TextTable

Knows = Callable[[str], bool]


def read_pairs(
    path: str | os.PathLike[str], *, knows: Knows, columns: str | None = None
) -> Iterator[tuple[pa.StringArray, pa.StringArray]]:
    source, asked = Input(path, live=True), parse_columns(columns)
    refuse_foreign(source)
    table = TextTable(source, named=asked, knows=knows)
    if table.width == 1 and table.sample:
        raise N2BError(f"{table.name}, line {table.first_line}: only one field; each row should name two nodes")
    if table.width > 1:
        yield from ((names[0], names[1]) for names in _names(table, node_columns(table, asked), knows))


def read_nodes(path: str | os.PathLike[str], *, knows: Knows, column: str | None = None) -> Iterator[pa.StringArray]:
    source = Input(path, live=True)
    refuse_foreign(source)
    delimiter = None if column or _has_columns(source, knows) else WHOLE_LINE
    table = TextTable(source, named=[column] if column else [], knows=knows, delimiter=delimiter)
    index = table.find(column) if column else name_column(table, knows)
    if not column and not table.header and len(table.sample) == 1 and sum(map(knows, table.sample[0])) > 1:
        raise N2BError(f"{table.name} has several names on one line; put each on a line of its own")
    for (names,) in _names(table, (index,), knows):
        yield names


def name_column(table: Table, knows: Knows) -> int:
    """The column that names the nodes: one that is headed so and has known names, or else the one with the most."""

    def merit(index: int) -> tuple[bool, int]:
        values = set(table.values(index)) - {""}
        known = sum(map(knows, values))
        subject = vocabulary.subject(table.header[index]) if table.header else None
        headed = subject in vocabulary.NODES if table.header else index == 0
        # Row numbers, classes and counts are small numbers, which match numbered nodes by chance.
        by_chance = table.kinds[index] is Kind.INTEGER and (subject in vocabulary.CLASSES or not (headed or subject))
        return headed and known > len(values) / 2, 0 if by_chance else known

    best = max(range(min(table.width, 64)), key=merit)
    return best if merit(best)[1] else int(table.width > 1 and table.header is not None and not table.header[0])


def known_spelling(name: str, knows: Knows) -> str:
    if name.isascii() or knows(name):
        return name
    return next(filter(knows, (spelling(name), unicodedata.normalize("NFD", name))), name)


def _has_columns(source: Input, knows: Knows) -> bool:
    """A list of one name to a line has no need to quote the spaces and commas in them."""
    lines = source.sample[:200]
    text = "".join(f"{line}\n" for line in lines)
    whole = sum(knows(known_spelling(row[0], knows)) for _, row in find_dialect(lines, WHOLE_LINE).rows(text))
    dialect = find_dialect(lines)
    rows = [row for _, row in dialect.rows(text)]
    return sum(any(map(knows, row[:64])) for row in rows) > whole and (not whole or dialect.delimiter != " ")


def _names(table: Table, wanted: tuple[int, ...], knows: Knows) -> Iterator[list[pa.StringArray]]:
    for batch in table.batches(wanted):
        for names in batch.columns:
            check_names(names, batch.where, spare=1)  # the apostrophe that guards a name in CSV output
        yield [_respelled(names, knows) for names in batch.columns]


def _respelled(names: pa.StringArray, knows: Knows) -> pa.StringArray:
    data = text_buffers(names)[1]
    if data.max() < 128 or spelling(text := data.tobytes().decode()) == text:
        return names
    encoded = names.dictionary_encode()
    return from_strings([known_spelling(name, knows) for name in encoded.dictionary.to_pylist()]).take(encoded.indices)
