"""Node names: checking them, and giving each an index."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model.data import MAX_NAME_BYTES
from n2b_edge.readers.arrow import from_numpy, from_strings, text_buffers, to_numpy
from n2b_edge.readers.faults import shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.table import Table


def name_of(value: Any) -> str:
    """The name of a Python value. A whole number has one name whatever its type, and a missing value has none."""
    if type(value) is str:
        return value
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    return "" if value is None else value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def spelling(name: str) -> str:
    """Equal for names that no reader can tell apart: é as one character or two, a space or a no-break space."""
    return name if name.isascii() else unicodedata.normalize("NFC", name).replace("\xa0", " ")


def check_names(names: pa.StringArray, where: Callable[[int], str], spare: int = 0) -> None:
    offsets, data = text_buffers(names)
    lengths = np.diff(offsets)
    if not lengths.all():
        raise N2BError(f"{where(int(lengths.argmin()))}: a node's name is empty; fill it in, or remove it")
    if lengths.max(initial=0) > MAX_NAME_BYTES + spare:
        row = int(np.argmax(lengths > MAX_NAME_BYTES + spare))
        fault = f"has {lengths[row]:,} bytes, and the limit is {MAX_NAME_BYTES:,}; shorten it"
        raise N2BError(f"{where(row)}: the name {shown(names[row].as_py())} {fault}")
    if data.min(initial=255) > ord("\n"):
        return
    if (broken := (data == 0) | (data == ord("\n"))).any():
        row = int(np.searchsorted(offsets, broken.argmax(), "right")) - 1
        raise N2BError(f"{where(row)}: the name {shown(names[row].as_py())} has a NUL or a line break; remove it")


def checked_names(source: str, values: Sequence[Any], sides: NDArray[np.uint8] | None = None) -> list[str]:
    """The names of the nodes of a graph that lists them."""
    names = [name_of(value) for value in values]
    check_names(from_strings(names), lambda node: f"{source}, node {node + 1}")
    if (twice := repeated(names, sides)) is not None:
        raise N2BError(f"{source} has two nodes with the name {shown(twice)}; rename one")
    return names


def repeated(names: Sequence[str], sides: NDArray[np.uint8] | None) -> str | None:
    """A name that two nodes of one side have."""
    counts = Counter(zip(names, [0] * len(names) if sides is None else sides.tolist(), strict=True))
    return next((name for (name, _), count in counts.items() if count > 1), None)


def compact(names: pa.Array, table: Table, places: Sequence[int]) -> pa.Array:
    """Checked names; as integers if each is written just as its integer prints, since those index far faster."""
    if pa.types.is_floating(names.type):
        names = _whole(names) or from_strings([name_of(value) for value in names.to_pylist()])
    if pa.types.is_integer(names.type):
        return names
    check_names(names, lambda row: table.where(places[row]))
    offsets, data = text_buffers(names)
    lengths = np.diff(offsets)
    if not len(names):
        return names.cast(pa.int32())
    if data.min() < ord("0") or data.max() > ord("9") or lengths.max() > 18:
        return names
    if ((data[offsets[:-1]] == ord("0")) & (lengths > 1)).any():
        return names
    return names.cast(pa.int32() if lengths.max() < 10 else pa.int64())


def without_points(parts: list[pa.Array]) -> list[pa.Array]:
    """A column in which every name is a whole number with a point, as numpy and pandas write floats, as integers."""
    pointed = r"^-?(0|[1-9]\d*)\.0+$|^-?\d\.\d+e\+\d+$"
    filled = [part for part in parts if len(part)]
    for part in filled[0][:1], *filled:
        if part.type != pa.string() or pc.match_substring_regex(part, pointed).false_count:
            return parts
    whole = [_whole(part.cast(pa.float64())) for part in filled]
    return parts if any(part is None for part in whole) else whole


def _whole(floats: pa.Array) -> pa.Array | None:
    values = to_numpy(floats, np.float64)
    exact = (values == np.round(values)) & (np.abs(values) < 2**53)
    return from_numpy(values.astype(np.int64)) if exact.all() else None


def index_names(source: str, parts: list[pa.Array]) -> tuple[list[str], NDArray[np.int32], list[str]]:
    """The distinct names, the index of every entry of `parts`, and notes on names that are spelt in two ways.

    Integers come in ascending order, and text in order of appearance. `parts` is emptied, to save memory.
    """
    if all(pa.types.is_integer(part.type) for part in parts):
        distinct, indices = _index_integers(parts)
        check_size(source, nodes=len(distinct))
        return from_numpy(distinct).cast(pa.large_string()).to_pylist(), indices, []
    text = pa.large_string() if sum(part.nbytes for part in parts) >= 1 << 31 else pa.string()
    encoded = pa.chunked_array([part.cast(text) for part in parts]).dictionary_encode()
    parts.clear()
    dictionary = encoded.chunks[-1].dictionary  # the chunks share it
    check_size(source, nodes=len(dictionary))
    indices = np.concatenate([to_numpy(chunk.indices, np.int32) for chunk in encoded.chunks])
    del encoded
    pa.default_memory_pool().release_unused()
    if len(rounded := dictionary.filter(pc.match_substring_regex(dictionary, r"^\d(\.\d+)?[eE]\+\d\d$"))):
        fault = f"has an id written as {rounded[0].as_py()}, as spreadsheets and R shorten numbers"
        raise N2BError(f"{source} {fault}; save it again with the ids in full, or as text")
    names, merged, folded = dictionary.to_pylist(), 0, dictionary
    if pc.string_is_ascii(dictionary).false_count:
        names, indices, merged = _merge_spellings(names, indices)
        folded = pc.utf8_normalize(dictionary, "NFKC")
    folded = pc.utf8_trim(pc.utf8_lower(folded), ". ")
    alike = 0 if folded.equals(dictionary) else len(names) - len(pc.unique(folded))
    notes = {
        "names merged with one that differs only in its Unicode form": merged,
        "names kept apart from one that differs only in case, width, blanks or a full stop": alike,
    }
    return names, indices, [f"{note}: {count:,}" for note, count in notes.items() if count]


def _index_integers(parts: list[pa.Array]) -> tuple[NDArray[np.integer], NDArray[np.int32]]:
    values = np.concatenate([to_numpy(part, f"int{part.type.bit_width}") for part in parts])
    parts.clear()
    pa.default_memory_pool().release_unused()
    if values.min() >= 0 and values.max() < 4 * len(values):
        present = np.zeros(int(values.max()) + 1, bool)
        present[values] = True
        return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[values]
    encoded = from_numpy(values).dictionary_encode()
    distinct = to_numpy(encoded.dictionary, values.dtype)
    order = np.argsort(distinct)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order), dtype=np.int32)
    return distinct[order], rank[to_numpy(encoded.indices, np.int32)]


def _merge_spellings(names: list[str], indices: NDArray[np.int32]) -> tuple[list[str], NDArray[np.int32], int]:
    """A name is changed only where the same list also spells it in the usual way."""
    unusual = {
        node: usual for node, name in enumerate(names) if not name.isascii() if (usual := spelling(name)) != name
    }
    if not unusual:
        return names, indices, 0
    present = set(names)
    kept: dict[str, int] = {}
    respelled = (unusual[node] if unusual.get(node) in present else name for node, name in enumerate(names))
    moved = np.array([kept.setdefault(name, len(kept)) for name in respelled], np.int32)
    return list(kept), moved[indices], len(names) - len(kept)
