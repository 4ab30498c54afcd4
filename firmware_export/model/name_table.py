"""The hash table that leads from a name to its node, and the hashes that can stand in for the names' text."""

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.fields import pack_fields, unpack_fields
from firmware_export.model.records import Bytes, Offsets
from firmware_export.runtime.n2b import library

LOAD, MAX_LOAD = 0.8, 0.9


def slot_count(nodes: int, earlier: int = 0) -> int:
    return earlier if nodes <= MAX_LOAD * earlier else int(nodes / LOAD) + 1


def hash_names(text: Bytes, offsets: Offsets, seed: int) -> NDArray[np.uint32]:
    starts, hashes = offsets.astype(np.uint32), np.empty(len(offsets) - 1, np.uint32)
    library().n2b_hash_names(text.ctypes.data, starts.ctypes.data, len(hashes), seed, hashes.ctypes.data)
    return hashes


def pack_table(hashes: NDArray[np.uint32], slots: int, live: NDArray[np.bool_]) -> bytes:
    """Linear probing without wrapping round. The lower index wins a slot, so appended nodes move few others."""
    nodes = len(hashes)
    table = np.zeros(slots + nodes, "<u4")
    waiting = np.flatnonzero(live)[::-1] + 1  # descending: of equal indices, the last assignment stays
    wanted = hashes[waiting - 1].astype(np.int64) * slots >> 32
    while len(waiting):
        free = table[wanted] == 0
        table[wanted[free]] = waiting[free]
        lost = table[wanted] != waiting
        waiting, wanted = waiting[lost], wanted[lost] + 1
    used = max(slots, int(np.flatnonzero(table)[-1]) + 1)
    return pack_fields(table[:used], nodes.bit_length())


def unpack_table(section: Bytes, nodes: int) -> NDArray[np.uint32]:
    """Each slot's node plus one, or 0 where it is empty."""
    return unpack_fields(section, nodes.bit_length()).astype(np.uint32)


def false_match_rate(table: NDArray[np.uint32], slots: int) -> float:
    """The chance that an unknown name passes for a node: the slots that it probes, each a 1 in 2^32 chance."""
    empty = np.append(np.flatnonzero(table == 0), len(table))
    homes = np.arange(slots)
    return float((empty[np.searchsorted(empty, homes)] - homes).mean() / 2**32)
