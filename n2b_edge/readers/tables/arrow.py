"""Columns as Arrow arrays, which are made and read by their buffers.

`pa.array`, `pa.scalar` and `to_numpy` import pandas wherever it is installed, which takes a third of a second.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from firmware_export.errors import N2BError


def from_strings(values: Sequence[str]) -> pa.StringArray:
    try:
        encoded = [value.encode() for value in values]
    except UnicodeEncodeError as error:
        raise N2BError(f"the name {error.object[:40]!a} is not valid Unicode; correct it") from None
    return from_buffers(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))


def from_buffers(text: bytes | NDArray[np.uint8], offsets: NDArray[np.integer]) -> pa.StringArray:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(text))


def from_numpy(values: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_numpy(values: pa.Array | pa.ChunkedArray, dtype: DTypeLike) -> NDArray[Any]:
    """Of values that have this type and no nulls."""
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    return np.frombuffer(values.buffers()[1] or b"", dtype)[values.offset : values.offset + len(values)]


def text_buffers(values: pa.StringArray) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each string starts, then where the last ends; and the bytes that those offsets point into."""
    _, offsets, data = values.buffers()
    bounds = np.frombuffer(offsets, np.int32)[values.offset : values.offset + len(values) + 1]
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def name_of(value: Any) -> str:
    """The name of a Python value. A whole number has one name whatever its type, and a missing value has none."""
    if type(value) is str:
        return value
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    return "" if value is None else value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def as_column(values: Any) -> pa.ChunkedArray:
    """Numbers as int32, int64 or float64, and everything else as text, with missing values empty."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf" and values.dtype.isnative:
        values = from_numpy(values)
    elif hasattr(values, "isna"):  # from pandas
        try:
            values = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # of several types
            values = np.where(values.isna(), None, values.astype(object))
    if isinstance(values, pa.Array | pa.ChunkedArray):
        kind = values.type
        wanted = "int64" if pa.types.is_integer(kind) else "float64" if pa.types.is_floating(kind) else "string"
        wanted = "int32" if kind == pa.int32() else wanted
        with suppress(pa.ArrowException):  # such as an integer of 64 bits, or a list
            if not values.null_count and not pa.types.is_boolean(kind):
                return pa.chunked_array([values.cast(wanted)] if isinstance(values, pa.Array) else values.cast(wanted))
        values = values.to_pylist()
    return pa.chunked_array([from_strings([name_of(value) for value in values])])


def as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return as_column(values.to_pylist()) if values.type == pa.float64() else values.cast(pa.string())


def compact(values: pa.Array) -> pa.Array:
    """Text as integers if each is written just as its integer prints, since those are smaller and index far faster."""
    if values.type != pa.string() or not len(values):
        return values
    offsets, data = text_buffers(values)
    lengths = np.diff(offsets)
    digits = lengths.all() and lengths.max() <= 18 and ord("0") <= data.min() and data.max() <= ord("9")
    if not digits or ((data[offsets[:-1]] == ord("0")) & (lengths > 1)).any():
        return values
    return values.cast(pa.int32() if lengths.max() < 10 else pa.int64())
