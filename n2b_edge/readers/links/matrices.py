"""An adjacency matrix as links, whether it is an array or a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.links.columns import unclear
from n2b_edge.readers.links.measures import with_entries
from n2b_edge.readers.links.names import checked_names
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.tables.arrow import as_text
from n2b_edge.readers.tables.numbers import read_numbers
from n2b_edge.readers.tables.table import NUMBER, Table, holds


def read_matrix(
    source: str, matrix: Any, options: ReadOptions, format: str, first: int = 0, names: Any = None
) -> Listing:
    """Each entry other than zero is a link. `names` are those of the rows and the columns, or they count from `first`.

    The columns are other nodes if they have other names, or if it is bipartite and not symmetric.
    """
    from scipy import sparse

    options.refuse(source, "a matrix", "columns", "time")
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise N2BError(f"{source} is not a two-dimensional matrix of real numbers")
    rows, columns = matrix.shape
    check_size(source, rows if rows == columns else rows + columns, matrix.nnz if sparse.issparse(matrix) else 0)
    entries = sparse.coo_array(matrix.astype(np.float64, copy=False)).tocsr()
    entries.eliminate_zeros()
    if np.isnan(entries.data).any():
        raise N2BError(f"{source} has entries that are not numbers; write 0 where there is no link")
    notes = [] if names else [f"rows are named from {first}"]
    numbers = [] if names else [str(node + first) for node in range(max(rows, columns))]
    left, right = names or (numbers[:rows], numbers[:columns])
    symmetric = left == right and (entries != entries.T).nnz == 0
    entries = sparse.triu(entries, format="coo") if symmetric and not options.directed else entries.tocoo()
    edges, sides = np.column_stack([entries.row, entries.col]), None
    if left != right or (options.bipartite and not symmetric):
        if options.bipartite is False:
            raise N2BError(f"{source} has other nodes in its rows than in its columns; leave out --no-bipartite")
        left, sides = left + right, np.repeat(np.arange(2, dtype=np.uint8), matrix.shape)
        edges[:, 1] += rows
    listing = with_entries(source, Listing(format, left, edges, sides=sides, notes=notes), entries.data, options)
    return listing if (entries.data != 1).any() else replace(listing, ignored=[])


def looks_like_adjacency(values: Any) -> bool:
    """A square of just 0 and 1, or a symmetric one with an empty diagonal, would be senseless as rows of links."""
    if not 2 < len(values) == values.shape[1]:
        return False
    return bool(np.isin(values, (0, 1)).all() or ((values == values.T).all() and not np.diagonal(values).any()))


def is_grid(table: Table, options: ReadOptions) -> bool:
    """A table is a matrix if the user says so, or if its rows and columns have the same names."""
    if "matrix" in options.format_words:
        return True
    if options.columns is not None or table.width < 3:
        return False
    names = table.values(0)
    if table.header and len(set(names)) == len(names) > 1 and set(names) <= set(table.header[1:]):
        return all(holds(cells, NUMBER) or not any(cells) for cells in map(table.values, (1, 2)))
    if table.height <= table.width + 1 <= 5 and looks_like_adjacency(_entries(table, 0)[-table.width :]):
        raise unclear(table)
    return False


def read_grid(table: Table, options: ReadOptions) -> Listing:
    """The first column names the rows if it has words, or if the header has an empty corner or names those rows."""
    table.load(range(table.width))
    skipped = table.skipped
    if table.height == table.width + 1 and all(table.values(at)[0] == str(at) for at in range(table.width)):
        numbers = [*map(str, range(table.width))]  # pandas' header
        table = Table(table.name, [column[1:] for column in table.columns], numbers)
    header, first = table.header, as_text(table.column(0)).to_pylist()
    named = (not holds(first, NUMBER) and any(first)) or (bool(header) and (not header[0] or table.width != len(first)))
    matrix, across = _entries(table, named), header[named:]
    rows = checked_names(table.name, first if named else across if len(across) == len(first) else range(len(first)))
    columns = checked_names(table.name, across or (rows if len(rows) == matrix.shape[1] else range(matrix.shape[1])))
    if set(rows) == set(columns):
        place = {name: at for at, name in enumerate(columns)}
        matrix, columns = matrix[:, [place[name] for name in rows]], rows
    elif "matrix" not in options.format_words:
        raise N2BError(f"{table.name} is a matrix with more columns than rows; for two kinds of node, --format matrix")
    listing = read_matrix(table.name, matrix, options, "adjacency matrix", names=(rows, columns))
    return replace(listing, skipped=skipped)


def _entries(table: Table, first: int) -> np.ndarray:
    """An empty cell is no link."""
    return np.column_stack([read_numbers(table.column(index), empty=0) for index in range(first, table.width)])
