"""Making the patch that turns one model file into another. The runtime applies it."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model import layout, records
from firmware_export.model.file import ModelFile
from firmware_export.model.links import WIDTH_CLASSES, link_words, list_bounds

INCREMENT, REPLACE, RELIST, EDIT = range(4)
_MAX_COPY = 2**30 - 1


class Change(NamedTuple):
    """The base's bytes from `at` up to `end` become `new`."""

    at: int
    end: int
    new: bytes
    relist: bool = False  # they are a list of links, and `new` says how to edit it


def diff(old: ModelFile, new: ModelFile) -> bytes:
    if old.migrated or new.migrated:
        raise N2BError(
            "a patch cannot lead from or to a model of format 1; "
            "put this version's runtime and a whole model from `n2b-edge export` on the device once"
        )
    patch = bytearray(layout.PATCH_MAGIC)
    patch += struct.pack("<5I", layout.VERSION, old.size, old.runtime.checksum, new.size, new.runtime.checksum)
    patch += new.section("link_widths").tobytes().ljust(4 * WIDTH_CLASSES, b"\0")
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
    at, end, new, relist = change
    if relist:
        return _varint(copy << 2 | RELIST) + new
    if end - at == len(new) == 1:
        return _varint(copy << 2 | INCREMENT) if base[at] + 1 == new[0] else _varint(copy << 2 | REPLACE) + new
    return _varint(copy << 2 | EDIT) + _varint(end - at) + _varint(len(new)) + new


def _changes(old: ModelFile, new: ModelFile) -> Iterator[Change]:
    header = slice(layout.CHECKED_FROM, layout.HEADER.itemsize)
    yield from _in_place(header.start, *(np.frombuffer(file.raw[header], np.uint8) for file in (old, new)))
    for name, at in zip(layout.SECTIONS, old.header["offsets"].tolist(), strict=False):
        before, after = old.section(name), new.section(name)
        if (
            name == "links"
            and len(before)
            and len(after)
            and (old.source_biases is None) == (new.source_biases is None)
        ):
            yield from _in_links(at, old, new)
        elif name == "names" and all(len(file.section(name)) and not file.header["number_bits"] for file in (old, new)):
            yield from _in_names(at, old, new)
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


def _in_names(at: int, old: ModelFile, new: ModelFile) -> Iterator[Change]:
    """More nodes lengthen the table of offsets, and a name that is removed moves all after it."""
    before, after = old.section("names"), new.section("names")
    old_at, new_at = records.table_size(old.nodes), records.table_size(new.nodes)
    yield from _in_place(at, before[:old_at], after[:new_at])
    common = min(old.nodes, new.nodes)
    old_ends, new_ends = (
        np.append(start, records.locate_records(file.section("names"), file.nodes)[1][:common])
        for start, file in ((old_at, old), (new_at, new))
    )
    for node in np.flatnonzero(np.diff(old_ends) != np.diff(new_ends)).tolist():
        yield from _in_place(at + old_at, before[old_at : old_ends[node]], after[new_at : new_ends[node]])
        old_at, new_at = int(old_ends[node + 1]), int(new_ends[node + 1])
        yield Change(at + int(old_ends[node]), at + old_at, after[new_ends[node] : new_at].tobytes())
    yield from _in_place(at + old_at, before[old_at:], after[new_at:])


def _in_links(at: int, old: ModelFile, new: ModelFile) -> Iterator[Change]:
    """Each list that differs is edited or written anew, whichever is shorter; then the zeros after it are mended."""
    assert old.links is not None and new.links is not None
    before, after = old.section("links").tobytes(), new.section("links").tobytes()
    (old_starts, old_ends), (new_starts, new_ends) = (
        (places.tolist() for places in list_bounds(links, file.section("link_widths"), file.section("link_index")))
        for file, links in ((old, old.links), (new, new.links))
    )
    old_words, new_words, last_node, old_at, new_at = link_words(old.links), link_words(new.links), 0, 0, 0
    for node, (old_start, old_end, new_start, new_end) in enumerate(
        zip(old_starts, old_ends, new_starts, new_ends, strict=False)
    ):
        if old_start - old_at != new_start - new_at:
            yield Change(at + old_at, at + old_start, after[new_at:new_start])
        old_at, new_at = old_end, new_end
        if before[old_start:old_end] == (whole := after[new_start:new_end]):
            continue
        old_list = old_words[old.links.indptr[node] : old.links.indptr[node + 1]].tolist()
        new_list = new_words[new.links.indptr[node] : new.links.indptr[node + 1]].tolist()
        edits = _varint(node - last_node) + _list_edits(old_list, new_list, old.links.arcs is not None)
        if old_list and len(edits) < len(whole) + 2:
            yield Change(at + old_start, at + old_end, edits, relist=True)
            last_node = node
        else:
            yield Change(at + old_start, at + old_end, whole)
    yield from _in_place(at + old_at, old.section("links")[old_at:], new.section("links")[new_at:])


def _list_edits(old: list[int], new: list[int], is_directed: bool) -> bytes:
    """A link whose directions change is dropped and added again."""
    added, dropped = set(new) - set(old), set(old) - set(new)
    edits = [_varint(2 * len(added) + bool(dropped)), _varint(len(dropped)) * bool(dropped)]
    kept, previous = 0, -1
    for link in sorted({*old, *new}):
        if link in dropped:
            edits.append(_varint(2 * kept + 1))
            kept = 0
            continue
        if link in added:
            gap = link - (previous + 1 << 2)
            edits += _varint(2 * kept), _varint(gap if is_directed else gap >> 2)
        kept, previous = 0 if link in added else kept + 1, link >> 2
    return b"".join(edits)
