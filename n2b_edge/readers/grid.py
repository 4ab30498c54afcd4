"""Adjacency matrices saved as delimited text, which must not pass for lists of links."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers.fields import Kind, column, kind_of
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.matrices import looks_square, read_matrix
from n2b_edge.readers.names import checked_names
from n2b_edge.readers.text_table import TextTable

FORMAT = "matrix in text"
Rows = Sequence[Sequence[str]]


def read_grid(table: TextTable, request: Request) -> Listing | None:
    """The matrix that a table holds, with or without names along its edges; None if it holds none."""
    top, *body = [table.header, *table.sample] if table.header else table.sample
    if table.width < 3 or not body or not _are_numbers([row[1:] for row in body[:10]]):
        return None
    # Only 0 and 1 in many columns: a matrix, even if it is not square.
    flags = table.width > 4 and {value for row in body for value in row[1:]} <= {"0", "1", "0.0", "1.0", ""}
    if len(body) > table.width and not flags:
        return None
    rows = [fields for _, fields in table.all_rows()]
    body = rows if table.header else rows[1:]
    down = column(body, 0)
    has_corner = _is_word_or_empty(top[0]) and top[0] not in down
    if has_corner and (sorted(down) == sorted(top[1:]) or (flags and not set(down) <= {"0", "1"})):
        return _named(table.name, _values(table, [row[1:] for row in body]), down, top[1:], request)
    if not _are_numbers(rows) or not (flags or len(rows) == table.width):
        return None
    values = _values(table, rows)
    if not table.header:
        return read_matrix(table.name, values, request, FORMAT) if flags or looks_square(values) else None
    is_matrix = len(rows) == table.width and (flags or ((values == values.T).all() and looks_square(values)))
    return _named(table.name, values, top, top, request) if is_matrix else None


def _is_word_or_empty(field: str) -> bool:
    return kind_of(field) in (Kind.TEXT, Kind.EMPTY)


def _are_numbers(rows: Rows) -> bool:
    return all(kind_of(field) not in (Kind.TEXT, Kind.DATE) for field in {field for row in rows for field in row})


def _values(table: TextTable, rows: Rows) -> NDArray[np.float64]:
    try:
        return np.array([[float(field.replace(",", ".") or 0) for field in row] for row in rows])
    except ValueError:
        raise N2BError(f"{table.name} seems to be a matrix, but not all its rows are numbers of one length") from None


def _named(
    source: str, values: NDArray[np.float64], down: Sequence[str], across: Sequence[str], request: Request
) -> Listing:
    down, across = checked_names(source, down), checked_names(source, across)
    if values.shape[1] != len(across):
        raise N2BError(f"{source} seems to be a matrix, but has {len(across)} names for {values.shape[1]} columns")
    apart = set(down) != set(across)
    if not apart:
        position = {name: index for index, name in enumerate(across)}
        values, across = values[:, [position[name] for name in down]], down
    listing = read_matrix(source, values, request, FORMAT, apart=apart)
    return replace(listing, names=down if listing.sides is None else [*down, *across], notes=[])
