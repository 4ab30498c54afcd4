"""An adjacency matrix as links."""

from dataclasses import replace
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.frames import MemoryTable
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing
from n2b_edge.readers.measures import Measures
from n2b_edge.readers.options import ReadOptions


def read_matrix(
    source: str, matrix: Any, options: ReadOptions, format: str, first: int = 0, apart: bool = False
) -> Listing:
    """Each entry other than zero is a link, and nodes are named by their row, counting from `first`.

    The columns are other nodes if `apart`, if it is not square, or if it is bipartite and not symmetric.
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
    symmetric = not apart and rows == columns and (entries != entries.T).nnz == 0
    entries = sparse.triu(entries, format="coo") if symmetric else entries.tocoo()
    edges = np.column_stack([entries.row, entries.col])
    names, sides, ends = [str(node + first) for node in range(rows)], None, edges
    if apart or rows != columns or (options.bipartite and not symmetric):
        if options.bipartite is False:
            raise N2BError(f"{source} has other nodes in its rows than in its columns; leave out --no-bipartite")
        names += [str(node + first) for node in range(columns)]
        ends, sides = edges + np.array([0, rows]), (np.arange(rows + columns) >= rows).astype(np.uint8)
    two_way = np.ones(len(edges), bool) if symmetric else None
    listing = Listing(format, names, ends, sides=sides, two_way=two_way, notes=[f"rows are named from {first}"])
    table = MemoryTable(source, [entries.data], ["value"])
    measures = Measures.choose(table, replace(options, weight=None if options.weight is None else "value"))
    listing = measures.apply(
        listing, {0: table.column(0)}, lambda at: f"{source}, entry {(edges[at] + first).tolist()}"
    )
    return listing if (entries.data != 1).any() else replace(listing, ignored=[])


def looks_like_adjacency(values: Any) -> bool:
    """A square of just 0 and 1, or a symmetric one with an empty diagonal, would be senseless as rows of links."""
    if not 2 < len(values) == values.shape[1]:
        return False
    return bool(np.isin(values, (0, 1)).all() or ((values == values.T).all() and not np.diagonal(values).any()))
