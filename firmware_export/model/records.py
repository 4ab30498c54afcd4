"""Records of varying length (names): an offset for every 16, then each as a varint length and its bytes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model.data import MAX_NAME_BYTES

GROUP = 16
Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]


def offsets_of(lengths: NDArray[np.integer]) -> Offsets:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def table_size(count: int) -> int:
    return 4 * -(-count // GROUP)


def pack_varints(values: NDArray[np.integer]) -> tuple[Bytes, Offsets]:
    """LEB128 bytes, and where each value starts."""
    lengths = np.ones(len(values), np.uint8)
    for bits in (7, 14, 21, 28):
        lengths += values >= 1 << bits
    offsets = offsets_of(lengths)
    packed, at = np.empty(offsets[-1], np.uint8), offsets[:-1]
    while len(at):
        more = values > 127
        packed[at] = values.astype(np.uint8) | more.view(np.uint8) << 7
        at, values = at[more] + 1, values[more] >> 7
    return packed, offsets


def read_varints(packed: Bytes, starts: Offsets) -> tuple[Offsets, Offsets]:
    """The value at each start, and the offset after it."""
    values, ends = (packed[starts] & 127).astype(np.int64), starts + 1
    going = np.flatnonzero(packed[starts] > 127)
    for bits in (7, 14, 21, 28):
        byte = packed[ends[going]]
        values[going] |= (byte & 127).astype(np.int64) << bits
        ends[going] += 1
        going = going[byte > 127]
    return values, ends


def pack_records(payload: Bytes, offsets: Offsets) -> bytes:
    lengths, length_offsets = pack_varints(np.diff(offsets).astype(np.uint32))
    table = (offsets + length_offsets)[:-1:GROUP] + table_size(len(offsets) - 1)
    body = np.insert(payload, np.repeat(offsets[:-1], np.diff(length_offsets)), lengths)
    return table.astype("<u4").tobytes() + body.tobytes()


def locate_records(section: Bytes, count: int) -> tuple[Offsets, Offsets]:
    """Where each record's bytes start and end. Steps through all groups at once."""
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    at = section[: table_size(count)].view("<u4").astype(np.int64)
    for member in range(min(GROUP, count)):
        lengths, starts[member::GROUP] = read_varints(section, at[: len(starts[member::GROUP])])
        at = ends[member::GROUP] = starts[member::GROUP] + lengths
    if ends[-1] > len(section) or (ends[:-1] >= starts[1:]).any():
        raise IndexError("records overlap or leave their section")
    return starts, ends


def unpack_records(section: Bytes, count: int) -> tuple[Bytes, Offsets]:
    starts, ends = locate_records(section, count)
    runs = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0)
    return section[: ends[-1]][np.repeat(np.tile([False, True], count), runs)], offsets_of(ends - starts)


def join_text(names: Sequence[str], blanks: int = 0) -> tuple[Bytes, Offsets]:
    """The UTF-8 of all names, end to end, and where each starts. Exactly `blanks` of them must be empty."""
    text = np.frombuffer(("\0".join(names) + "\0").encode(), np.uint8)
    offsets = np.concatenate([[0], np.flatnonzero(text == 0) + 1])
    lengths = np.diff(offsets) - 1
    if len(lengths) != len(names) or np.count_nonzero(lengths == 0) != blanks or lengths.max() > MAX_NAME_BYTES:
        raise N2BError(f"a name must have 1 to {MAX_NAME_BYTES} bytes, none of them NUL")
    return text[text != 0], offsets_of(lengths)


def split_text(text: Bytes, offsets: Offsets) -> list[str]:
    if not text.all():
        raise ValueError("a name holds a NUL")
    return np.insert(text, offsets[1:-1], 0).tobytes().decode().split("\0")
