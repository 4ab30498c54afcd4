"""Making the patch that turns one model file into another. The runtime applies it."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firmware_export.model import layout, records
from firmware_export.model.file import ModelFile

INCREMENT, REPLACE, SPLIT, EDIT = range(4)
_MAX_COPY = 2**30 - 1


class Change(NamedTuple):
    """The base's bytes from `at` up to `end` become `new`."""

    at: int
    end: int
    new: bytes
    split: bool = False  # they are one link gap, which becomes two; `new` is the first


def diff(old: ModelFile, new: ModelFile) -> bytes:
    patch = bytearray(layout.PATCH_MAGIC)
    patch += struct.pack("<5I", layout.VERSION, old.size, old.runtime.checksum, new.size, new.runtime.checksum)
    position = layout.CHECKED_FROM
    for change in _changes(old, new):
        patch += _operation(old.raw, change.at - position, change)
        position = change.end
    if position < old.size:  # the result is complete once the rest is copied, so this operation needs no operands
        patch += _operation(old.raw, old.size - position, Change(old.size, old.size, b""))[:-2]
    return bytes(patch)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _operation(base: bytes, copy: int, change: Change) -> bytes:
    if copy > _MAX_COPY:
        return _varint(_MAX_COPY << 2 | EDIT) + b"\0\0" + _operation(base, copy - _MAX_COPY, change)
    at, end, new, split = change
    if split:
        return _varint(copy << 2 | SPLIT) + new
    if end - at == len(new) == 1:
        return _varint(copy << 2 | INCREMENT) if base[at] + 1 == new[0] else _varint(copy << 2 | REPLACE) + new
    return _varint(copy << 2 | EDIT) + _varint(end - at) + _varint(len(new)) + new


def _changes(old: ModelFile, new: ModelFile) -> Iterator[Change]:
    header = slice(layout.CHECKED_FROM, layout.HEADER.itemsize)
    yield from _in_place(header.start, *(np.frombuffer(file.raw[header], np.uint8) for file in (old, new)))
    for name, at in zip(layout.SECTIONS, old.header["offsets"].tolist(), strict=False):
        before, after = old.section(name), new.section(name)
        if name in ("names", "links") and len(before) and len(after):  # more nodes lengthen the table of offsets
            old_table, new_table = records.table_size(old.nodes), records.table_size(new.nodes)
            yield from _in_place(at, before[:old_table], after[:new_table])
            if name == "links":
                yield from _in_links(at, old, new)
            else:
                yield from _in_place(at + old_table, before[old_table:], after[new_table:])
        else:
            yield from _in_place(at, before, after)


def _in_place(at: int, before: records.Bytes, after: records.Bytes) -> Iterator[Change]:
    """For data in which nothing moves: the bytes that differ, then what was added to or cut from the end."""
    common = min(len(before), len(after))
    differing = np.flatnonzero(before[:common] != after[:common])
    breaks = np.flatnonzero(np.diff(differing, prepend=-4, append=common + 4) > 3)
    for first, last in pairwise(breaks.tolist()):
        start, end = int(differing[first]), int(differing[last - 1]) + 1
        if 2 * (last - first) <= 3 + end - start:  # a lone byte costs two, and a run three more than its length
            yield from (Change(at + i, at + i + 1, after[i].tobytes()) for i in differing[first:last].tolist())
        else:
            yield Change(at + start, at + end, after[start:end].tobytes())
    if len(before) != len(after):
        yield Change(at + common, at + len(before), after[common:].tobytes())


def _in_links(at: int, old: ModelFile, new: ModelFile) -> Iterator[Change]:
    before, after = old.section("links").tobytes(), new.section("links").tobytes()
    old_starts, old_ends = records.locate_records(old.section("links"), old.nodes)
    new_starts, new_ends = records.locate_records(new.section("links"), new.nodes)
    old_at, new_at = records.table_size(old.nodes), records.table_size(new.nodes)
    bounds = zip(old_starts.tolist(), old_ends.tolist(), new_starts.tolist(), new_ends.tolist(), strict=False)
    assert old.links is not None and new.links is not None
    for node, (old_start, old_end, new_start, new_end) in enumerate(bounds):
        if before[old_at:old_end] != after[new_at:new_end]:
            if before[old_at:old_start] != after[new_at:new_start]:
                yield Change(at + old_at, at + old_start, after[new_at:new_start])
            lists = (
                links.indices[links.indptr[node] : links.indptr[node + 1]].tolist() for links in (old.links, new.links)
            )
            yield from _in_list(at + old_start, before[old_start:old_end], after[new_start:new_end], *lists)
        old_at, new_at = old_end, new_end
    yield Change(at + old_at, at + len(before), after[new_at:])


def _in_list(at: int, before: bytes, after: bytes, old_list: list[int], new_list: list[int]) -> Iterator[Change]:
    """Goes from each neighbour that both lists have to the next, and rewrites the gaps between where they differ."""
    old_bounds, new_bounds = ([0, *(i + 1 for i, byte in enumerate(gaps) if byte < 128)] for gaps in (before, after))
    new_places = {neighbour: place for place, neighbour in enumerate(new_list, 1)}
    shared = [(place, new_places[neighbour]) for place, neighbour in enumerate(old_list, 1) if neighbour in new_places]
    for (old_from, new_from), (old_to, new_to) in pairwise([(0, 0), *shared, (len(old_list), len(new_list))]):
        start, end = old_bounds[old_from], old_bounds[old_to]
        gaps = after[new_bounds[new_from] : new_bounds[new_to]]
        if before[start:end] == gaps:
            continue
        is_one_insertion = (old_to - old_from, new_to - new_from) == (1, 2)
        if is_one_insertion and old_from and old_list[old_to - 1] == new_list[new_to - 1]:
            yield Change(at + start, at + end, after[new_bounds[new_from] : new_bounds[new_from + 1]], split=True)
        else:
            yield Change(at + start, at + end, gaps)
