"""Opening a file of format 1. It becomes a current model without a link head, which gives the same answers."""

import json

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model import layout, records
from firmware_export.model.data import BLOCK_NODES, Links, ModelData, Packing
from firmware_export.model.encode import assemble, parts_of
from firmware_export.model.fields import pack_fields
from firmware_export.model.heads import unpack_heads
from firmware_export.model.records import Bytes
from firmware_export.model.work import MOST_LINKS
from firmware_export.runtime import n2b

_SECTIONS = (
    *("codes", "biases", "block_codes", "block_reaches", "heads", "sides", "name_table", "names", "name_hashes"),
    *("links", "class_heads", "class_names", "notes"),
)
_HEADER = np.dtype(
    [
        *((name, "<u4") for name in ("magic", "version", "size", "checksum", "nodes", "bits", "classes", "parts")),
        *((name, "<u4") for name in ("name_seed", "name_slots")),
        ("newcomer_biases", "u1", 8),
        ("offsets", "<u4", len(_SECTIONS) + 1),
    ]
)


def is_older(raw: bytes) -> bool:
    return raw[:8] == layout.MAGIC + (1).to_bytes(4, "little")


def upgraded(raw: bytes, label: str = "the model") -> bytes:
    try:
        return _upgraded(raw)
    except (IndexError, ValueError, TypeError, ZeroDivisionError) as error:
        raise N2BError(f"{label} is damaged or cut short; copy or train it again") from error


def _upgraded(raw: bytes) -> bytes:
    old, whole = np.frombuffer(raw, _HEADER, 1)[0], np.frombuffer(raw, np.uint8)
    size, nodes, classes = int(old["size"]), int(old["nodes"]), int(old["classes"])
    if size > len(raw) or size % layout.ALIGNMENT or n2b.library().n2b_checksum(raw, size) != old["checksum"]:
        raise ValueError("the checksum is wrong")
    part = dict(zip(_SECTIONS, np.split(whole, old["offsets"])[1:], strict=False))
    codes = part["codes"][: nodes * int(old["bits"]) // 8].reshape(nodes, int(old["bits"]) // 8)
    changes, centres = (
        part["sides"].view("<u4"),
        part["block_codes"].reshape(-1, codes.shape[1])[: nodes // BLOCK_NODES],
    )
    data = ModelData(
        codes,
        part["biases"][:nodes],
        unpack_heads(part["heads"], whole[:0], 0, part["class_heads"], classes),
        _texts(part["names"], nodes) if len(part["names"]) else None,
        _links(part["links"], nodes) if len(part["links"]) else None,
        (np.searchsorted(changes, np.arange(nodes), "right") % 2).astype(np.uint8) if len(changes) else None,
        _texts(part["class_names"], classes) if classes else (),
        np.repeat(old["newcomer_biases"][:, None], 2, axis=1),
        dict(json.loads(part["notes"].tobytes().rstrip(b"\0") or b"{}")),
        packing=Packing(int(old["name_slots"]), centres if len(centres) else None),
    )
    header, sections = parts_of(data)
    header["most_links"] = MOST_LINKS  # no paths are counted, so a lower limit would only cut a newcomer's neighbours
    if not len(centres):  # a budget left the block index out
        del sections["block_codes"], sections["block_reaches"]
    if len(part["name_hashes"]):
        header |= {name: old[name] for name in ("parts", "name_seed", "name_slots")}
        sections |= {"name_table": _name_table(part["name_table"], nodes), "name_hashes": part["name_hashes"].tobytes()}
    return assemble(header, sections)


def _texts(section: Bytes, count: int) -> list[str]:
    return records.split_text(*records.unpack_records(section, count))


def _name_table(section: Bytes, nodes: int) -> bytes:
    """Its slots were whole bytes."""
    size = 2 + (nodes >= 1 << 16) + (nodes >= 1 << 24)
    slots = section[: len(section) // size * size].reshape(-1, size)
    return pack_fields(np.pad(slots, ((0, 0), (0, 4 - size))).view("<u4").ravel(), nodes.bit_length())


def _links(section: Bytes, count: int) -> Links:
    """A record of varints for each node: its first neighbour's zigzag distance from it, then the gaps."""
    packed, offsets = records.unpack_records(section, count)
    starts = np.concatenate([[0], np.flatnonzero(packed < 128) + 1])
    gaps, _ = records.read_varints(packed, starts[:-1])
    indptr = np.searchsorted(starts, offsets).astype(np.int64)
    nodes = np.flatnonzero(np.diff(indptr))
    firsts = indptr[nodes]
    gaps[firsts] = nodes + (gaps[firsts] >> 1 ^ -(gaps[firsts] & 1))
    sums = records.offsets_of(gaps)
    indices = sums[1:] - np.repeat(sums[indptr[:-1]], np.diff(indptr))
    if len(indices) and not 0 <= indices.min() <= indices.max() < count:
        raise IndexError("a link leads to no node")
    return Links(indptr, indices.astype(np.int32))
