"""The fast path for delimited text: blocks in which every line is a row of the same width."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from n2b_edge.readers.arrow import text_buffers
from n2b_edge.readers.dialect import WHOLE_LINE, Dialect
from n2b_edge.readers.fields import BLANKS, SPACES

_UNIT_SEPARATOR = "\x1f"  # stands in for the delimiters that pyarrow cannot take


def parse_regular(
    data: bytes, dialect: Dialect, width: int, wanted: Sequence[int], header: Sequence[str] | None
) -> list[pa.StringArray] | None:
    """The wanted columns, just as `Dialect.rows` would give them, or None if the block needs that closer look."""
    delimiter, quoted = dialect.delimiter, b'"' in data
    if _has_comment(data, dialect) or max(wanted) >= width:
        return None
    if delimiter in (WHOLE_LINE, "::"):
        if quoted or _UNIT_SEPARATOR.encode() in data:
            return None
        data, delimiter = data.replace(delimiter.encode(), _UNIT_SEPARATOR.encode()), _UNIT_SEPARATOR
    if quoted and not _is_well_quoted(data, delimiter):
        return None
    if delimiter == SPACES and not quoted:
        data = _single_spaced(data)
    names = [str(index) for index in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            # One block, so that each column is one array and no row is longer than a block.
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter),
            # Typed as strings, 007 stays 007; and by default no string, not even NA, becomes a null.
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[index] for index in set(wanted)],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if not table.num_rows:
        return None
    columns = [table[names[index]].chunk(0) for index in wanted]
    if not quoted and delimiter != SPACES and any(c.encode()[-1:] in data for c in BLANKS if c != delimiter):
        columns = [pc.utf8_trim(values, BLANKS) for values in columns]
    if any(not np.diff(text_buffers(values)[0]).all() for values in columns):
        return None
    if header and wanted[0] < len(header) and _repeats(header[wanted[0]], data, columns[0]):
        return None
    return columns


def _has_comment(data: bytes, dialect: Dialect) -> bool:
    if not any(mark in data for mark in (b"#", b"%", b"/", b"`", b"=")):
        return False
    marked = r"[#%]+\s" if dialect.hashtags else "[#%]"
    trailing = "| # " if dialect.delimiter == SPACES else ""
    return _search(data, rf"(^|\n)[ \t]*({marked}|// |```|sep=){trailing}")


def _is_well_quoted(data: bytes, delimiter: str) -> bool:
    """pyarrow drops a stray quote, or lets it swallow rows, without a word."""
    mark = rf"\x{ord(delimiter):02x}"
    edge = rf'[^"\n{mark} \t\x{{a0}}]'
    inner = r'[^"\n \t\x{a0}]' if delimiter == SPACES else rf"[^\n{mark}]"
    field = rf'("([^"\n]|"")*"|{edge}({inner}*{edge})?){"" if delimiter == SPACES else "?"}'
    return _search(data, rf"^(({field}({mark}{field})*)?\n)*$")


def _search(data: bytes, pattern: str) -> bool:
    """Arrow's regular expressions take linear time, and run many times faster than Python's."""
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    return pc.match_substring_regex(pa.StringArray.from_buffers(1, offsets, pa.py_buffer(data)), pattern).true_count > 0


def _single_spaced(data: bytes) -> bytes:
    """pyarrow takes two spaces for an empty field between them."""
    data = data.replace(b"\t", b" ")
    if not data.isascii():
        data = data.replace("\xa0".encode(), b" ")
    blank = np.frombuffer(data, np.uint8) <= ord(" ")
    if blank[:1].any() or (blank[1:] & blank[:-1]).any():
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")
    return data


def _repeats(heading: str, data: bytes, values: pa.StringArray) -> bool:
    return heading.encode() in data and pc.starts_with(values, heading).true_count > 0
