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
from n2b_edge.readers.faults import shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.tables.arrow import as_column, as_text, from_numpy, from_strings, name_of, text_buffers, to_numpy
from n2b_edge.readers.tables.table import FAILED_CELL

Where = Callable[[int], str]  # the place of a row, for a message
SPOILED = {
    r"-?\d([.,]\d+)?[eE]\+\d\d": "an id that was rounded; save the ids in full, or as text",
    FAILED_CELL: "a spreadsheet's error, not a name; correct the formula, or remove the row",
}


def spelling(name: str) -> str:
    """Equal for names that no reader can tell apart: é as one character or two, a space or a no-break space."""
    return name if name.isascii() else unicodedata.normalize("NFC", name).replace("\xa0", " ")


def check_names(names: pa.StringArray, where: Where, spare: int = 0) -> None:
    offsets, data = text_buffers(names)
    lengths = np.diff(offsets)
    if not lengths.all():
        raise N2BError(f"{where(int(lengths.argmin()))}: a node's name is empty; fill it in, or remove it")
    if lengths.max(initial=0) > MAX_NAME_BYTES + spare:
        row = int(np.argmax(lengths > MAX_NAME_BYTES + spare))
        fault = f"has {lengths[row]:,} bytes, and the limit is {MAX_NAME_BYTES:,}; shorten it"
        raise N2BError(f"{where(row)}: the name {shown(names[row].as_py())} {fault}")
    if data.min(initial=255) <= ord("\n") and (broken := (data == 0) | (data == ord("\n"))).any():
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


def index_names(
    source: str, columns: list[pa.ChunkedArray], where: Where
) -> tuple[list[str], NDArray[np.int32], list[str]]:
    """The distinct names, the index of every cell, column after column, and notes on names spelt in two ways.

    Integers come in ascending order, and text in order of appearance.
    """
    columns = [_without_points(values) for values in columns]
    if all(pa.types.is_integer(values.type) for values in columns):
        distinct, indices = _index_integers(columns)
        check_size(source, nodes=len(distinct))
        return from_numpy(distinct).cast(pa.large_string()).to_pylist(), indices, []
    encoded = pa.chunked_array([chunk for values in columns for chunk in as_text(values).chunks]).dictionary_encode()
    dictionary = encoded.chunks[-1].dictionary  # the chunks share it
    check_size(source, nodes=len(dictionary))
    indices = np.concatenate([to_numpy(chunk.indices, np.int32) for chunk in encoded.chunks])
    del encoded

    def first_place(node: int) -> str:
        return where(int(np.argmax(indices == node)) % len(columns[0]))

    check_names(dictionary, first_place)
    text = str(text_buffers(dictionary)[1].data, "utf-8")  # a look at all the names at once spares most files the rest
    for pattern, remedy in SPOILED.items() if any(sign in text for sign in "+#:") else ():
        for node in pc.indices_nonzero(pc.match_substring_regex(dictionary, f"^(?:{pattern})$"))[:1].to_pylist():
            raise N2BError(f"{first_place(node)}: {shown(dictionary[node].as_py())} is {remedy}")
    is_normal = unicodedata.is_normalized("NFKC", text)
    folded = len(dictionary)
    if not is_normal or text != text.lower() or any(sign in text for sign in ". #%\u2019"):
        folded = _count_folded(dictionary if is_normal else pc.utf8_normalize(dictionary, "NFKC"))
    pa.default_memory_pool().release_unused()  # the hash tables make room for the names
    names = dictionary.to_pylist()
    if not is_normal:
        # A name is changed only where the list also has its usual spelling.
        present, kept = set(names), dict[str, int]()
        moved = [kept.setdefault(usual if (usual := spelling(name)) in present else name, len(kept)) for name in names]
        names, indices = list(kept), np.array(moved, np.int32)[indices]
    notes = {
        "names merged with one that differs only in its Unicode form": len(dictionary) - len(names),
        "names kept apart from one that differs only in case, width, blanks or punctuation": len(names) - folded,
    }
    return names, indices, [f"{note}: {count:,}" for note, count in notes.items() if count]


def _count_folded(names: pa.StringArray) -> int:
    """How many names there would be if case, the kind of apostrophe and the marks at their ends did not count."""
    return len(pc.unique(pc.utf8_trim(pc.utf8_lower(pc.replace_substring(names, "\u2019", "'")), ". #%")))


def _without_points(names: pa.Array) -> pa.Array:
    """A column in which every name is a whole float, as numpy and pandas hold and write them, as integers."""
    pointed = r"^-?(0|[1-9]\d*)\.0+$|^-?\d\.\d+e\+\d+$"
    if names.type != pa.float64():
        parts = (names[:1], names) if names.type == pa.string() else ()
        if not parts or not all(pc.all(pc.match_substring_regex(part, pointed)).as_py() for part in parts):
            return names
    values = to_numpy(names.cast(pa.float64()), np.float64)
    if (np.abs(values) >= 2**53).any():  # a float this large has lost its last digits
        return as_column([f"{value:e}" if abs(value) >= 2**53 else value for value in values.tolist()])
    return as_column(values.astype(np.int64)) if (values == np.round(values)).all() else names


def _index_integers(columns: list[pa.Array]) -> tuple[NDArray[np.integer], NDArray[np.int32]]:
    values = np.concatenate([to_numpy(part, f"int{part.type.bit_width}") for each in columns for part in each.chunks])
    if values.min() >= 0 and values.max() < 4 * len(values):
        present = np.zeros(int(values.max()) + 1, bool)
        present[values] = True
        return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[values]
    encoded = from_numpy(values).dictionary_encode()
    distinct, rank = np.unique(to_numpy(encoded.dictionary, values.dtype), return_inverse=True)
    return distinct, rank.astype(np.int32)[to_numpy(encoded.indices, np.int32)]
