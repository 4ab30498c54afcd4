"""Turning a model's arrays into the bytes of an .n2b file."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model import layout, records, work
from firmware_export.model.blocks import block_index
from firmware_export.model.data import MAX_CLASSES, MAX_NODES, NEWCOMER_STEPS, ModelData, check_bits, input_count
from firmware_export.model.heads import pack_heads
from firmware_export.model.links import pack_links
from firmware_export.model.names import pack_names
from firmware_export.runtime import n2b

Sections = dict[str, bytes]
_PARTS = {
    "names": n2b.HAS_NAMES,
    "name_hashes": n2b.HAS_NAME_HASHES,
    "degrees": n2b.HAS_LINKS,
    "sides": n2b.IS_BIPARTITE,
    "link_heads": n2b.HAS_LINK_HEAD,
    "source_biases": n2b.IS_DIRECTED,
    "removed": n2b.HAS_REMOVED,
}


def encode(data: ModelData) -> bytes:
    return assemble(*parts_of(data))


def parts_of(data: ModelData) -> tuple[dict[str, Any], Sections]:
    """The header's fields and the sections."""
    nodes, bits = len(data.codes), 8 * data.codes.shape[1]
    traits = 0 if data.traits is None else data.traits.shape[1]
    _check(data, nodes, bits, traits)
    live = np.ones(nodes, bool) if data.removed is None else ~data.removed

    def kept(rows: NDArray[np.uint8] | None) -> NDArray[np.uint8]:
        """Nothing of a removed node stays."""
        return np.empty(0, np.uint8) if rows is None else rows if live.all() else (rows.T * live).T

    header: dict[str, Any] = {"nodes": nodes, "bits": bits, "classes": len(data.class_names), "traits": traits}
    header["most_links"] = work.MOST_LINKS
    codes, biases = np.ascontiguousarray(kept(data.codes)), kept(data.biases)
    newcomers = np.zeros((NEWCOMER_STEPS, 2 + traits), np.uint8) if data.newcomers is None else data.newcomers
    sections = pack_heads(data.heads) | {
        "codes": codes.tobytes(),
        "biases": biases.tobytes(),
        "source_biases": kept(data.source_biases).tobytes(),
        "traits": kept(data.traits).tobytes(),
        "newcomers": newcomers.astype(np.uint8).reshape(NEWCOMER_STEPS, 2 + traits).tobytes(),
    }
    sections["block_codes"], sections["block_reaches"] = block_index(
        codes, biases, data.heads[-1], data.packing.block_codes, data.removed
    )
    if not live.all():
        sections["removed"] = np.packbits(~live, bitorder="little").tobytes()
    if data.sides is not None:
        changes = np.flatnonzero(np.diff(data.sides, prepend=0))
        sections["sides"] = np.pad(changes, (0, 4 - len(changes) % 4), constant_values=nodes).astype("<u4").tobytes()
    if data.names is not None:
        name_fields, name_sections = pack_names(data.names, data.sides, live, data.packing.name_slots)
        header, sections = header | name_fields, sections | name_sections
    if data.links is not None:
        sections |= pack_links(data.links, data.packing.link_widths)
        header["most_links"] = work.hub_limit(data.links)
    if data.is_one_side:
        header["parts"] = header.get("parts", 0) | n2b.IS_ONE_SIDE
    if data.class_names:
        sections["class_names"] = records.pack_records(*records.join_text(data.class_names))
    if data.notes:
        sections["notes"] = json.dumps(data.notes, separators=(",", ":"), allow_nan=False).encode()
    return header, sections


def _check(data: ModelData, nodes: int, bits: int, traits: int) -> None:
    check_bits(bits)
    if not 1 <= nodes <= MAX_NODES:
        raise N2BError(f"a model holds 1 to {MAX_NODES:,} nodes, not {nodes:,}")
    if len(data.class_names) > MAX_CLASSES:
        raise N2BError(f"a model holds at most {MAX_CLASSES:,} classes, not {len(data.class_names):,}")
    is_directed = data.source_biases is not None
    inputs = {head.link and head.link.weights.shape[1] for head in data.heads}
    if inputs != {None} and (inputs != {input_count(is_directed, traits)} or data.links is None):
        raise N2BError("the model's link heads do not fit its links and traits")
    if data.links is not None and (data.links.arcs is not None) != is_directed:
        raise N2BError("of the model's links and biases, only one is directed")
    if data.links is not None and data.removed is not None and np.diff(data.links.indptr)[data.removed].any():
        raise N2BError("a removed node has links")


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
    header["parts"] &= n2b.SIDES_SHARE_NAMES | n2b.IS_ONE_SIDE
    header["parts"] |= sum(bit for name, bit in _PARTS.items() if sections.get(name))
    header["parts"] |= n2b.HAS_NUMBER_NAMES * bool(header["number_bits"])
    header["checksum"] = n2b.library().n2b_checksum(file.ctypes.data, len(file))
    return file.tobytes()
