"""DataFrames and lists as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.tables.arrow import name_of
from n2b_edge.readers.tables.header import names_columns
from n2b_edge.readers.tables.table import Table


def frame_table(frame: Any, name: str = "the DataFrame") -> Table:
    """Of a pandas DataFrame, or of anything that Arrow can take, such as one from polars.

    An index that is more than row numbers comes first, as it would in a file.
    """
    if not hasattr(frame, "iloc"):
        table = frame if isinstance(frame, pa.Table) else pa.table(frame)
        return Table(name, table.columns, table.column_names)
    columns, header, index = [values.array for _, values in frame.items()], list(frame.columns), frame.index
    labelled_square = len(index) == len(header) and set(index) == set(header) and header != [*range(len(header))]
    if any(index.names) or index.dtype.kind not in "iu" or labelled_square:
        columns = [index.get_level_values(level).array for level in range(index.nlevels)] + columns
        header = [label or "" for label in index.names] + header
    return Table(name, columns, header)


def rows_table(name: str, rows: Sequence[Any]) -> Table:
    """Of dictionaries, or of rows that are equally long. A first row of `source` and `target` is a header."""
    if rows and all(isinstance(row, Mapping) for row in rows):
        columns = by_attribute(rows)
        return Table(name, list(columns.values()), list(columns))
    for at, row in enumerate(rows):
        if isinstance(row, str | bytes) or not hasattr(row, "__len__") or not 2 <= len(row) == len(rows[0]):
            raise N2BError(f"{name}, row {at} (counting from 0): expected two nodes, and as many fields as row 0")
    first, *body = [[*map(name_of, row)] for row in rows[:200]] or [[]]
    header = first if body and names_columns(first, (), body) and not any({*first} & {*row} for row in body) else []
    return Table(name, list(zip(*rows[bool(header) :], strict=True)), header)


def by_attribute(records: Sequence[Mapping[Any, Any]]) -> dict[str, Sequence[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {str(key): [record.get(key) for record in records] for key in keys}
