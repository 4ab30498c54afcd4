"""A model's heads, to and from their sections. The widest is stored first, where the runtime looks."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from firmware_export.model import layout
from firmware_export.model.data import MAX_UNITS, ClassHead, Head, LinkHead, Quality, Thresholds
from firmware_export.model.records import Bytes

_FACTORS = ("bits", "weight", "bias_weight", "intercept", "shift")
_LENGTHS = ("adding", "shortlist", "nominees", "nominee_links")


def pack_heads(heads: Sequence[Head]) -> dict[str, bytes]:
    widest_first = heads[::-1]
    return {
        "heads": b"".join(_row(layout.HEAD, head, _FACTORS).tobytes() for head in widest_first),
        "link_heads": b"".join(_pack_link_head(head.link) for head in widest_first if head.link),
        "class_heads": b"".join(_pack_classes(head.classes, head.bits) for head in widest_first if head.classes),
    }


def unpack_heads(table: Bytes, link_bytes: Bytes, inputs: int, class_bytes: Bytes, classes: int) -> tuple[Head, ...]:
    """Narrowest first."""
    heads, has_links = [], len(link_bytes) > 0
    for row in table.view(layout.HEAD):
        link, class_head = None, None
        if has_links:
            link, link_bytes = _unpack_link_head(link_bytes, inputs)
        if classes:
            found = np.frombuffer(class_bytes, layout.class_head_type(int(row["bits"])), classes)
            class_head = ClassHead(found["planes"], found["step"], found["intercept"])
            class_bytes = class_bytes[found.nbytes :]
        factors = {name: int(row[name]) for name in _FACTORS}
        heads.append(Head(**factors, quality=_quality(row), thresholds=_thresholds(row), classes=class_head, link=link))
    return tuple(reversed(heads))


def _row(kind: np.dtype, head: Head | LinkHead, fields: Sequence[str]) -> np.void:
    row = np.zeros(1, kind)[0]
    for name in fields:
        row[name] = getattr(head, name)
    row["thresholds"] = [layout.NO_THRESHOLD if value is None else value for value in head.thresholds]
    row["quality"] = [round(100 * value) for value in astuple(head.quality)] if head.quality else layout.NO_QUALITY
    return row


def _quality(row: np.void) -> Quality | None:
    return None if row["quality"][0] == layout.NO_QUALITY else Quality(*(row["quality"] / 100).tolist())


def _thresholds(row: np.void) -> Thresholds:
    return tuple(None if value == layout.NO_THRESHOLD else value for value in row["thresholds"].tolist())


def _pack_classes(classes: ClassHead, bits: int) -> bytes:
    table = np.zeros(len(classes.steps), layout.class_head_type(bits))
    table["step"], table["intercept"], table["planes"] = classes.steps, classes.intercepts, classes.planes
    return table.tobytes()


def _pack_link_head(head: LinkHead) -> bytes:
    rows, inputs = head.weights.shape
    assert head.adding < rows <= MAX_UNITS + 1
    row = _row(layout.LINK_HEAD, head, _LENGTHS)
    row["subtracting"] = rows - 1 - head.adding
    columns = np.pad(head.weights, ((0, 0), (0, inputs % 2))).reshape(rows, -1, 2).swapaxes(0, 1)
    return row.tobytes() + head.intercepts.astype("<i4").tobytes() + columns.astype("<i2").tobytes()


def _unpack_link_head(section: Bytes, inputs: int) -> tuple[LinkHead, Bytes]:
    """The first one, and the bytes after it."""
    row, at = np.frombuffer(section, layout.LINK_HEAD, 1)[0], layout.LINK_HEAD.itemsize
    rows = 1 + int(row["adding"]) + int(row["subtracting"])
    if rows > MAX_UNITS + 1:
        raise ValueError("too many rows")
    intercepts = np.frombuffer(section, "<i4", rows, at)
    columns = np.frombuffer(section, "<i2", rows * (inputs + inputs % 2), at + intercepts.nbytes)
    weights = columns.reshape(-1, rows, 2).swapaxes(0, 1).reshape(rows, -1)[:, :inputs]
    adding, shortlist, nominees, nominee_links = (int(row[name]) for name in _LENGTHS)
    head = LinkHead(weights, intercepts, adding, shortlist, nominees, nominee_links, _quality(row), _thresholds(row))
    return head, section[at + intercepts.nbytes + columns.nbytes :]
