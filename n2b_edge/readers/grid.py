"""A table that is a matrix: it is one if the user says so, or if its rows and columns have the same names."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.columns import unclear
from n2b_edge.readers.listing import Listing
from n2b_edge.readers.matrices import looks_like_adjacency, read_matrix
from n2b_edge.readers.names import checked_names, name_of
from n2b_edge.readers.options import ReadOptions
from n2b_edge.readers.table import NUMBER, Table, holds
from n2b_edge.readers.values import read_numbers


def is_grid(table: Table, options: ReadOptions) -> bool:
    if "matrix" in (options.format or "").split(","):
        return True
    if options.columns is not None or table.width < 3:
        return False
    names = table.values(0)
    if table.header and len(set(names)) == len(names) > 1 and set(names) <= set(table.header[1:]):
        return all(holds(cells, NUMBER) or not any(cells) for cells in map(table.values, (1, 2)))
    cells = [cell.replace(",", ".") for row in table.sample[:4] for cell in row]
    small_square = len(table.sample) == table.width <= 4 and all(map(NUMBER.fullmatch, cells))
    if small_square and looks_like_adjacency(np.array(cells, float).reshape(table.width, -1)):
        raise unclear(table, " (or --format matrix if it is one)")
    return False


def read_grid(table: Table, options: ReadOptions) -> Listing:
    """The first column names the rows if it has words, or if the header has an empty corner or names those rows."""
    header, first = table.header or [], table.values(0)
    named = not holds(first, NUMBER) and any(first)
    named |= bool(header) and (not header[0] or table.width != len(first))
    rows: list[str] = []
    blocks = []
    for batch in table.batches(range(table.width)):
        rows += map(name_of, batch.columns[0].to_pylist())
        blocks.append(np.column_stack([_entries(values) for values in batch.columns[named:]]))
    matrix, columns = np.concatenate(blocks), header[named:]
    rows = rows if named else columns if len(columns) == len(rows) else [str(row) for row in range(len(rows))]
    columns = columns or (rows if len(rows) == matrix.shape[1] else [str(at) for at in range(matrix.shape[1])])
    rows, columns = checked_names(table.name, rows), checked_names(table.name, columns)
    apart = set(rows) != set(columns)
    if apart and "matrix" not in (options.format or ""):
        raise N2BError(f"{table.name} is a matrix with more columns than rows; for two kinds of node, --format matrix")
    if not apart:
        place = {name: at for at, name in enumerate(columns)}
        matrix, columns = matrix[:, [place[name] for name in rows]], rows
    listing = read_matrix(table.name, matrix, options, "adjacency matrix", apart=apart)
    return replace(listing, names=rows if listing.sides is None else rows + columns, notes=[])


def _entries(values: pa.Array) -> np.ndarray:
    """An empty cell is no link."""
    numbers = read_numbers(values)
    if np.isnan(numbers).any():
        return np.where([not name_of(value) for value in values.to_pylist()], 0, numbers)
    return numbers
