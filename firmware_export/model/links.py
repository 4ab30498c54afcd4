"""A model's known links: choosing the widths of their gaps, and indexing the lists that the runtime packs."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from firmware_export.model import layout
from firmware_export.model.data import LINKS_IN, LINKS_OUT, Links
from firmware_export.model.records import GROUP, Bytes, Offsets, offsets_of
from firmware_export.runtime import n2b

WIDTH_CLASSES = 16
FIRST_IS_RELATIVE = 128
INDEX_ENTRY = np.dtype([("offset", "<u4"), ("lengths", "u1", GROUP - 1), ("unit_shift", "u1")])
_LENGTHS = 29  # a gap has 0 to 28 bits
_TOP_LEVEL = 127


def pack_links(links: Links, earlier_widths: NDArray[np.uint8] | None = None) -> dict[str, bytes]:
    """The sections of layout.LINK_SECTIONS."""
    degrees, widths = np.diff(links.indptr), _choose_widths(links, earlier_widths)
    sizes = np.zeros(-(-len(degrees) // GROUP) * GROUP, np.int64)
    pack = _packer(links, widths)
    pack(sizes, None)
    index, places = _index(sizes.reshape(-1, GROUP))
    lists = np.zeros(places[-1], np.uint8)
    pack(places, lists)
    parts = degree_levels(degrees), widths, index, lists
    return {name: part.tobytes() for name, part in zip(layout.LINK_SECTIONS, parts, strict=True)}


def packed_size(links: Links) -> int:
    return sum(layout.aligned(len(section)) for section in pack_links(links).values())


def unpack_links(model: n2b.Model) -> Links:
    """As the model now has them, with what a journal has taught."""
    starts = np.empty(model.nodes + 1, np.int64)
    model.call(model.c.n2b_unpack_links, model.handle, starts.ctypes.data, None)
    words = np.empty(starts[-1], np.uint32)
    model.call(model.c.n2b_unpack_links, model.handle, starts.ctypes.data, words.ctypes.data)
    arcs = (words & 3).astype(np.uint8) if model.parts & n2b.IS_DIRECTED else None
    return Links(starts, (words >> 2).view(np.int32), arcs)


def link_words(links: Links) -> NDArray[np.uint32]:
    """As the runtime writes a link: its neighbour << 2, plus its directions."""
    return (links.indices << 2 | (LINKS_OUT | LINKS_IN if links.arcs is None else links.arcs)).astype(np.uint32)


def list_bounds(links: Links, widths: Bytes, index: Bytes) -> tuple[Offsets, Offsets]:
    """Where each node's list starts and ends in its section."""
    nodes = len(links.indptr) - 1
    entries = index[: -(-nodes // GROUP) * INDEX_ENTRY.itemsize].view(INDEX_ENTRY)
    before = np.pad(entries["lengths"], ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int64)
    starts = (entries["offset"][:, None] + (before << entries["unit_shift"][:, None])).ravel()[:nodes]
    sizes = np.empty(nodes, np.int64)
    _packer(links, widths)(sizes, None)
    return starts, starts + sizes


def degree_levels(degrees: NDArray[np.integer]) -> Bytes:
    """Exact below 16, then the four leading bits and how many were dropped."""
    dropped = np.maximum(_bit_lengths(degrees), 4) - 4
    return np.minimum(8 * dropped + (degrees >> dropped), _TOP_LEVEL).astype(np.uint8)


def _packer(links: Links, widths: Bytes) -> Callable[[Offsets, Bytes | None], None]:
    """n2b_pack_links: with no `out` it sets each list's size in `places`, and else writes each list there."""
    starts, words = np.ascontiguousarray(links.indptr, np.uint64), link_words(links)

    def pack(places: Offsets, out: Bytes | None) -> None:
        lists = starts.ctypes.data, words.ctypes.data, len(starts) - 1, widths.ctypes.data, links.arcs is not None
        n2b.library().n2b_pack_links(*lists, places.ctypes.data, None if out is None else out.ctypes.data)

    return pack


def _bit_lengths(values: NDArray[np.integer]) -> NDArray[np.int32]:
    return np.frexp(values)[1]


def _index(sizes: NDArray[np.int64]) -> tuple[NDArray[np.void], Offsets]:
    """For rows of GROUP lists: each row's entry, and where each list starts, then where the last ends."""
    index = np.zeros(len(sizes), INDEX_ENTRY)
    shifts = _bit_lengths(np.maximum(sizes[:, :-1].max(axis=1) - 1, 0) // 255)[:, None]
    lengths = -(-sizes[:, :-1] >> shifts)
    places = offsets_of(np.column_stack([lengths << shifts, sizes[:, -1]]).ravel())
    index["offset"], index["lengths"], index["unit_shift"] = places[:-1:GROUP], lengths, shifts[:, 0]
    return index, places


def _choose_widths(links: Links, earlier: NDArray[np.uint8] | None) -> NDArray[np.uint8]:
    """For each class of degree, the four widths that store its gaps in the fewest bits."""
    degrees = np.diff(links.indptr)
    owners = np.flatnonzero(degrees)
    firsts, classes = links.indptr[owners], np.minimum(_bit_lengths(degrees[owners]), WIDTH_CLASSES) - 1
    gaps = np.diff(links.indices, prepend=np.int32(-1)) - 1
    gaps[firsts] = links.indices[firsts]

    def histogram(rows: NDArray[np.int32], values: NDArray[np.integer]) -> NDArray[np.int64]:
        counts = np.bincount(rows * _LENGTHS + _bit_lengths(values), minlength=WIDTH_CLASSES * _LENGTHS)
        return counts.reshape(WIDTH_CLASSES, _LENGTHS)

    distances = links.indices[firsts] - owners
    absolute = histogram(np.repeat(classes, degrees[owners]), gaps)
    relative = absolute - histogram(classes, gaps[firsts]) + histogram(classes, distances << 1 ^ distances >> 63)
    widths = np.zeros((WIDTH_CLASSES, 4), np.uint8) if earlier is None else earlier.copy()
    for row, counts in zip(widths, zip(absolute, relative, strict=True), strict=True):
        if earlier is None or counts[int(row[0] >= FIRST_IS_RELATIVE)][row[3] + 1 :].any():
            (_, best), is_relative = min((_best_widths(count), way) for way, count in enumerate(counts))
            row[:] = best
            row[0] |= FIRST_IS_RELATIVE * is_relative
    return widths


def _best_widths(counts: NDArray[np.int64]) -> tuple[int, list[int]]:
    """From how many gaps have each length in bits: the least bits in all, and the widths that give them."""
    choices = _choices(max(3, len(np.trim_zeros(counts, "b")) - 1))
    costs = (np.diff(np.cumsum(counts)[choices], axis=1, prepend=0) * choices).sum(axis=1)
    return int(costs.min()), choices[costs.argmin()].tolist()


@cache
def _choices(widest: int) -> NDArray[np.int64]:
    return np.array([(*lower, widest) for lower in combinations(range(widest), 3)])
