"""Tables that are already in memory: arrays, lists of rows and DataFrames."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_numpy, from_strings
from n2b_edge.readers.edge_list import read_table
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.matrices import looks_square, read_matrix
from n2b_edge.readers.names import checked_names, name_of
from n2b_edge.readers.stream import SAMPLE_LINES
from n2b_edge.readers.table import Batch, Column, Table

BATCH_ROWS = 1 << 20


class MemoryTable(Table):
    def __init__(self, name: str, columns: Sequence[Any], header: Sequence[Any] | None = None) -> None:
        self.name, self.notes, self.width, self._columns = name, [], len(columns), columns
        self._labels = list(header or [])
        self.header = [str(label) for label in self._labels] if self._labels != list(range(self.width)) else None
        self.header = self.header or None
        check_size(name, edges=len(columns[0]) if len(columns) else 0)
        heads = [map(name_of, _as_arrow(values[:SAMPLE_LINES]).to_pylist()) for values in columns]
        self.sample = [list(row) for row in zip(*heads, strict=True)]

    def find(self, wanted: Column) -> int:
        return self._labels.index(wanted) if wanted in self._labels else super().find(wanted)

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        for start in range(0, len(self._columns[0]), BATCH_ROWS):
            yield Batch(
                [_as_arrow(self._columns[index][start : start + BATCH_ROWS]) for index in wanted],
                lambda row, start=start: f"{self.name}, row {start + row} (counting from 0)",  # type: ignore[misc]
            )


def _as_arrow(values: Any) -> pa.Array:
    """Whole numbers as int64, and everything else as text, with missing values empty."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        if values.dtype.kind == "i" or ((values == np.round(values)) & (np.abs(values) < 2**53)).all():
            return from_numpy(values.astype(np.int64))
        values = values.tolist()
    if isinstance(values, pa.Array | pa.ChunkedArray):
        values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
        if not values.null_count and pa.types.is_signed_integer(values.type):
            return values.cast(pa.int64())
        if not values.null_count and values.type in (pa.string(), pa.large_string()):
            return values.cast(pa.string())
        values = values.to_pylist()
    return from_strings([name_of(value) for value in values])


def frame_table(frame: Any) -> MemoryTable:
    """Of a pandas DataFrame, or of anything that Arrow can take, such as one from polars."""
    if not hasattr(frame, "iloc"):
        table = pa.table(frame)
        return MemoryTable("the table", table.columns, table.column_names)
    columns = []
    for _, series in frame.items():
        try:
            columns.append(pa.array(series))
        except (pa.ArrowException, OverflowError):  # values of several types
            columns.append(series.astype(object).where(series.notna(), None).tolist())
    return MemoryTable("the DataFrame", columns, list(frame.columns))


def read_frame(frame: Any, request: Request) -> Listing:
    if hasattr(frame, "iloc") and len(frame) > 2 and list(frame.index) == list(frame.columns):
        values = frame.to_numpy()
        if values.dtype.kind in "biuf" and (frame.index.dtype.kind != "i" or looks_square(values)):
            listing = read_matrix("the DataFrame", values, request, "adjacency DataFrame")
            names = checked_names("the DataFrame", frame.index) * (1 if listing.sides is None else 2)
            return replace(listing, names=names, notes=[])
    return read_table(frame_table(frame), request, "DataFrame")


def read_array(source: str, array: Any, request: Request) -> Listing:
    """A link in each row; a link in each of two rows' columns, as PyTorch Geometric has them; or a square matrix."""
    if array.dtype.names:
        columns = [array[name] for name in array.dtype.names]
        return read_table(MemoryTable(source, columns, array.dtype.names), request, "array")
    if array.ndim != 2 or min(array.shape) < 1 or array.shape[1] < 2:
        raise N2BError(f"{source} has the shape {array.shape}; give a row of two nodes for each link")
    rows, width = array.shape
    if rows == width and array.dtype.kind in "biuf" and not request.columns and looks_square(array):
        return read_matrix(source, array, request, "adjacency matrix")
    if rows == 2 < width and not request.columns and request.weight is None and request.time is None:
        if width <= 4:
            raise N2BError(f"cannot tell whether the rows or the columns of {source} are links; pass columns='1,2'")
        array = array.T
    elif width > 4 and not request.columns:
        raise N2BError(f"{source} has {width} columns; pass columns='1,2', or a scipy sparse array if it is a matrix")
    return read_table(MemoryTable(source, list(array.T)), request, "array")


def read_rows(rows: Sequence[Any], request: Request) -> Listing:
    for index, row in enumerate(rows):
        if isinstance(row, str | bytes) or not hasattr(row, "__len__") or not 2 <= len(row) == len(rows[0]):
            raise N2BError(f"the list, row {index} (counting from 0): expected two nodes, and as many fields as row 0")
    return read_table(MemoryTable("the list", list(zip(*rows, strict=True))), request, "list")
