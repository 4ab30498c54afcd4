"""The fixed structures of an .n2b file, as docs/format.md specifies them."""

import numpy as np

MAGIC = b"\x89N2B"
PATCH_MAGIC = b"\x89N2P"
VERSION = 2
ALIGNMENT = 16
CHECKED_FROM = 16
MAX_SIZE = 2**32 - ALIGNMENT
REACH_WEIGHT = 127
NO_THRESHOLD = -(2**31)
NO_QUALITY = 0xFFFF

SECTIONS = (
    "codes",
    "biases",
    "block_codes",
    "block_reaches",
    "source_biases",
    "heads",
    "link_heads",
    "newcomers",
    "sides",
    "removed",
    "name_table",
    "names",
    "name_hashes",
    "traits",
    "degrees",
    "link_widths",
    "link_index",
    "links",
    "class_heads",
    "class_names",
    "notes",
)

HEADER = np.dtype(
    [
        ("magic", "S4"),
        ("version", "<u4"),
        ("size", "<u4"),
        ("checksum", "<u4"),
        ("nodes", "<u4"),
        ("bits", "<u4"),
        ("classes", "<u4"),
        ("parts", "<u4"),
        ("name_seed", "<u4"),
        ("name_slots", "<u4"),
        ("most_links", "<u2"),
        ("number_bits", "u1"),
        ("traits", "u1"),
        ("reserved", "u1", 12),
        ("offsets", "<u4", len(SECTIONS) + 1),
    ]
)

HEAD = np.dtype(
    [
        ("bits", "<u2"),
        ("shift", "u1"),
        ("weight", "u1"),
        ("bias_weight", "u1"),
        ("unused", "u1", 3),
        ("intercept", "<i4"),
        ("thresholds", "<i4", 6),
        ("quality", "<u2", 3),
        ("reserved", "u1", 6),
    ]
)

LINK_HEAD = np.dtype(
    [
        ("shortlist", "<u2"),
        ("nominees", "<u2"),
        ("nominee_links", "<u2"),
        ("adding", "u1"),
        ("subtracting", "u1"),
        ("thresholds", "<i4", 6),
        ("quality", "<u2", 3),
        ("reserved", "u1", 2),
    ]
)

LINK_SECTIONS = ("degrees", "link_widths", "link_index", "links")


def class_head_type(bits: int) -> np.dtype:
    return np.dtype([("step", "<i4"), ("intercept", "<i4"), ("planes", "u1", (4, bits // 8))])


def aligned(size: int) -> int:
    return size + -size % ALIGNMENT
