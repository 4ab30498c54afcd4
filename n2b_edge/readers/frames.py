"""Tables that are already in memory: arrays, lists of rows and DataFrames."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_numpy, from_strings, joined
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.names import name_of
from n2b_edge.readers.options import Column
from n2b_edge.readers.table import SAMPLE_ROWS, Batch, Table

BATCH_ROWS = 1 << 20


class MemoryTable(Table):
    place = "row {} (counting from 0)"

    def __init__(self, name: str, columns: Sequence[Any], header: Sequence[Any] = ()) -> None:
        self.name, self.width, self._columns, self._labels = name, len(columns), columns, list(header)
        numbered = self._labels == list(range(len(self._labels)))
        self.header = None if numbered else [name_of(label).strip() for label in self._labels]
        check_size(name, edges=len(columns[0]) if self.width else 0)
        heads = [map(name_of, as_arrow(values[:SAMPLE_ROWS]).to_pylist()) for values in columns]
        self.sample = [list(row) for row in zip(*heads, strict=True)]

    def find(self, wanted: Column) -> int:
        return self._labels.index(wanted) if self._labels.count(wanted) == 1 else super().find(wanted)

    def column(self, index: int) -> pa.Array:
        return as_arrow(self._columns[index])

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        columns = [self.column(index) for index in wanted]
        for start in range(0, len(columns[0]), BATCH_ROWS):
            parts = [values[start : start + BATCH_ROWS] for values in columns]
            yield Batch(parts, range(start, start + len(parts[0])))


def as_arrow(values: Any) -> pa.Array:
    """Numbers as int64 or float64, and everything else as text, with missing values empty."""
    if isinstance(values, np.ndarray):
        values = from_numpy(values) if values.dtype.kind in "iuf" and values.dtype.isnative else values
    if isinstance(values, pa.Array | pa.ChunkedArray):
        values = joined(values)
        kind = values.type
        with suppress(pa.ArrowInvalid):  # over 63 bits
            if not values.null_count and (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
                return values.cast(pa.int64() if pa.types.is_integer(kind) else pa.float64())
        if not values.null_count and (kind in (pa.string(), pa.large_string()) or pa.types.is_temporal(kind)):
            return values.cast(pa.string())
        values = values.to_pylist()
    return from_strings([name_of(value) for value in values])


def frame_table(frame: Any, name: str = "the DataFrame") -> MemoryTable:
    """Of a pandas DataFrame, or of anything that Arrow can take, such as one from polars.

    An index that is more than row numbers comes first, as it would in a file.
    """
    if not hasattr(frame, "iloc"):
        table = frame if isinstance(frame, pa.Table) else pa.table(frame)
        return MemoryTable(name, table.columns, table.column_names)
    series, header, index = [values for _, values in frame.items()], list(frame.columns), frame.index
    labelled_square = len(index) == len(header) and set(index) == set(header) and header != [*range(len(header))]
    if any(index.names) or index.dtype.kind not in "iu" or labelled_square:
        series = [index.get_level_values(level).to_series() for level in range(index.nlevels)] + series
        header = [label or "" for label in index.names] + header
    columns = []
    for values in series:
        try:
            columns.append(pa.array(values))
        except (pa.ArrowException, OverflowError):  # values of several types
            columns.append(values.astype(object).where(values.notna(), None).tolist())
    return MemoryTable(name, columns, header)


def rows_table(rows: Sequence[Any]) -> MemoryTable:
    for index, row in enumerate(rows):
        if isinstance(row, str | bytes) or not hasattr(row, "__len__") or not 2 <= len(row) == len(rows[0]):
            raise N2BError(f"the list, row {index} (counting from 0): expected two nodes, and as many fields as row 0")
    return MemoryTable("the list", list(zip(*rows, strict=True)))
