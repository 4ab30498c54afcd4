"""Arrow arrays to and from Python, by their buffers.

`pa.array`, `pa.scalar` and `to_numpy` import pandas wherever it is installed, which takes a third of a second.
"""

from collections.abc import Sequence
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


def joined(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def to_numpy(values: pa.Array, dtype: DTypeLike) -> NDArray[Any]:
    """A view of an array that has this type and no nulls."""
    values = joined(values)
    return np.frombuffer(values.buffers()[1] or b"", dtype)[values.offset : values.offset + len(values)]


def text_buffers(values: pa.StringArray) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each string starts, then where the last ends; and the bytes that those offsets point into."""
    _, offsets, data = values.buffers()
    bounds = np.frombuffer(offsets, np.int32)[values.offset : values.offset + len(values) + 1]
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
