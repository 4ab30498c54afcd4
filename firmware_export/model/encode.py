"""Turning a model's arrays into the bytes of an .n2b file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model import layout, name_table, records
from firmware_export.model.blocks import block_index
from firmware_export.model.data import MAX_CLASSES, MAX_NODES, Head, ModelData, check_bits
from firmware_export.runtime import n2b

Sections = dict[str, bytes]
_PARTS = {"names": n2b.HAS_NAMES, "name_hashes": n2b.HAS_NAME_HASHES, "links": n2b.HAS_LINKS, "sides": n2b.IS_BIPARTITE}


def encode(data: ModelData) -> bytes:
    nodes, bits = len(data.codes), 8 * data.codes.shape[1]
    check_bits(bits)
    if not 1 <= nodes <= MAX_NODES:
        raise N2BError(f"a model holds 1 to {MAX_NODES:,} nodes, not {nodes:,}")
    if len(data.class_names) > MAX_CLASSES:
        raise N2BError(f"a model holds at most {MAX_CLASSES:,} classes, not {len(data.class_names):,}")
    header: dict[str, Any] = {"nodes": nodes, "bits": bits, "classes": len(data.class_names)}
    header["newcomer_biases"] = data.newcomer_biases
    sections = head_sections(data.heads) | {"codes": data.codes.tobytes(), "biases": data.biases.tobytes()}
    sections["block_codes"], sections["block_reaches"] = block_index(
        data.codes, data.biases, data.heads[-1], data.block_codes
    )
    if data.sides is not None:
        changes = np.flatnonzero(np.diff(data.sides, prepend=0))
        sections["sides"] = np.pad(changes, (0, 4 - len(changes) % 4), constant_values=nodes).astype("<u4").tobytes()
    if data.names is not None:
        text, offsets = records.join_text(data.names)
        hashes = name_table.hash_names(text, offsets, seed=0)
        header["parts"] = n2b.SIDES_SHARE_NAMES * _sides_share_names(data.names, hashes, data.sides)
        header["name_slots"] = name_table.slot_count(nodes, data.name_slots)
        sections["name_table"] = name_table.pack_table(hashes, header["name_slots"])
        sections["names"] = records.pack_records(text, offsets)
    if data.links is not None:
        sections["links"] = records.pack_links(data.links)
    if data.class_names:
        sections["class_names"] = records.pack_records(*records.join_text(data.class_names))
    if data.notes:
        sections["notes"] = json.dumps(data.notes, separators=(",", ":"), allow_nan=False).encode()
    return assemble(header, sections)


def _sides_share_names(names: Sequence[str], hashes: NDArray[np.uint32], sides: NDArray[np.uint8] | None) -> bool:
    """Also refuses a name that occurs twice on one side. Only names with equal hashes need comparing."""
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])).tolist()
    if len({(names[node], 0 if sides is None else sides[node]) for node in suspects}) < len(suspects):
        raise N2BError("two nodes have the same name")
    return len({names[node] for node in suspects}) < len(suspects)


def head_sections(heads: Sequence[Head]) -> Sections:
    """Widest first, so that the runtime finds the ones that it uses at the start."""
    table, class_heads = np.zeros(len(heads), layout.HEAD), []
    for row, head in zip(table, reversed(heads), strict=True):
        for name in ("bits", "shift", "weight", "bias_weight", "intercept"):
            row[name] = getattr(head, name)
        row["thresholds"] = [layout.NO_THRESHOLD if value is None else value for value in head.thresholds]
        row["quality"] = [round(100 * value) for value in astuple(head.quality)] if head.quality else layout.NO_QUALITY
        if head.classes is not None:
            classes = np.zeros(len(head.classes.steps), layout.class_head_type(head.bits))
            classes["step"], classes["intercept"] = head.classes.steps, head.classes.intercepts
            classes["planes"] = head.classes.planes
            class_heads.append(classes.tobytes())
    return {"heads": table.tobytes(), "class_heads": b"".join(class_heads)}


def assemble(fields: Mapping[str, Any], sections: Sections) -> bytes:
    """A whole file from its header's fields and its sections, of which any may be missing."""
    parts = [sections.get(name, b"") for name in layout.SECTIONS]
    offsets = np.cumsum([layout.HEADER.itemsize, *(layout.aligned(len(part)) for part in parts)])
    if offsets[-1] > layout.MAX_SIZE:
        raise N2BError(f"the model would take {offsets[-1]:,} bytes, and the format ends at 4 GiB; use fewer bits")
    file = np.zeros(offsets[-1], np.uint8)
    for offset, part in zip(offsets, parts, strict=False):
        file[offset : offset + len(part)] = np.frombuffer(part, np.uint8)
    header = file[: layout.HEADER.itemsize].view(layout.HEADER)[0]
    for name, value in {**fields, "magic": layout.MAGIC, "version": layout.VERSION, "size": len(file)}.items():
        header[name] = value
    header["offsets"] = offsets
    header["parts"] &= n2b.SIDES_SHARE_NAMES
    header["parts"] |= sum(bit for name, bit in _PARTS.items() if sections.get(name))
    header["checksum"] = n2b.library().n2b_checksum(file.ctypes.data, len(file))
    return file.tobytes()
