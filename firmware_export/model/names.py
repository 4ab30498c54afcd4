"""A model's names: as text or, if all are whole numbers, as numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model import name_table, records
from firmware_export.model.fields import pack_fields, unpack_fields
from firmware_export.model.records import Bytes, Offsets
from firmware_export.runtime import n2b

_MAX_DIGITS = 19  # every such number fits 64 bits
_POWERS = 10 ** np.arange(_MAX_DIGITS, dtype=np.uint64)


def pack_names(
    names: Sequence[str], sides: NDArray[np.uint8] | None, live: NDArray[np.bool_], earlier_slots: int
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The header's fields and the sections. Only the `live` nodes' names are kept."""
    if not live.all():
        names = [name if is_live else "" for name, is_live in zip(names, live.tolist(), strict=True)]
    text, offsets = records.join_text(names, blanks=len(live) - int(live.sum()))
    hashes, slots = name_table.hash_names(text, offsets, seed=0), name_table.slot_count(len(live), earlier_slots)
    header = {"name_slots": slots, "parts": n2b.SIDES_SHARE_NAMES * _sides_share_names(names, hashes, sides, live)}
    sections = {"name_table": name_table.pack_table(hashes, slots, live)}
    if (numbers := _as_numbers(text, offsets)) is None:
        return header, sections | {"names": records.pack_records(text, offsets)}
    header["number_bits"] = max(1, int(numbers.max()).bit_length())
    return header, sections | {"names": pack_fields(numbers, header["number_bits"])}


def unpack_names(section: Bytes, number_bits: int, live: NDArray[np.bool_]) -> tuple[Bytes, Offsets]:
    """All names' UTF-8 end to end, and where each starts. A removed node's is empty."""
    if not number_bits:
        return records.unpack_records(section, len(live))
    numbers = unpack_fields(section, number_bits)[: len(live)]
    offsets = records.offsets_of((np.searchsorted(_POWERS[1:], numbers, "right") + 1) * live)
    text, numbers, at = np.empty(offsets[-1], np.uint8), numbers[live], offsets[1:][live] - 1
    while len(at):
        numbers, digits = np.divmod(numbers, np.uint64(10))
        text[at] = digits + ord("0")
        numbers, at = numbers[numbers > 0], at[numbers > 0] - 1
    return text, offsets


def _as_numbers(text: Bytes, offsets: Offsets) -> NDArray[np.uint64] | None:
    """None unless each name is exactly the digits of its number, so 007 stays text."""
    lengths = np.diff(offsets)
    if text.min() < ord("0") or text.max() > ord("9") or lengths.max() > _MAX_DIGITS:
        return None
    if (text[offsets[:-1][lengths > 1]] == ord("0")).any():
        return None
    numbers = np.zeros(len(lengths), np.uint64)
    for place in range(lengths.max()):
        has_digit = lengths > place
        numbers[has_digit] += _POWERS[place] * (text[offsets[1:][has_digit] - 1 - place] - ord("0"))
    return numbers


def _sides_share_names(
    names: Sequence[str], hashes: NDArray[np.uint32], sides: NDArray[np.uint8] | None, live: NDArray[np.bool_]
) -> bool:
    """Also refuses a name that occurs twice on one side. Only names with equal hashes need comparing."""
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]) & live).tolist()
    if len({(names[node], 0 if sides is None else sides[node]) for node in suspects}) < len(suspects):
        raise N2BError("two nodes have the same name")
    return len({names[node] for node in suspects}) < len(suspects)
