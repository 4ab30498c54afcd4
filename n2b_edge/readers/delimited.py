"""Text as cells. Python's csv module defines the result; Arrow's reader gives the same, faster, on regular blocks."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_buffers, joined
from n2b_edge.readers.stream import Block

BLANKS = " "
WHOLE_LINE = "\x1f"  # a separator that no text has; it also stands in for `::`
SEPARATORS = {"tabs": "\t", "semicolons": ";", "commas": ",", "bars": "|", "colons": "::", "blanks": BLANKS}
COMMENT = r"[ \t]*(?:[#%]+(?:\s|$)|// |```|sep=.$)"
_QUOTED = r'"[^"\n]*"'
_PADDING = " \t\xa0"


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]  # none for a comment


def separator_of(source: str, lines: Sequence[str]) -> str:
    """The mark that the most lines have outside quotes, if half have it; else blanks. A tie is the user's to settle."""
    lines = [re.sub(_QUOTED + r"| \{.*\}$", "", line).strip(" \t") for line in lines]
    counts = {name: sum(mark in line for line in lines) for name, mark in SEPARATORS.items() if mark != BLANKS}
    most = max(counts.values())
    if not most or most < len(lines) / 2:
        return BLANKS
    if most == counts["tabs"] < len(lines) and len({len(line.split()) for line in lines}) == 1:
        return BLANKS  # tabs on some lines, and spaces on the others
    best = [name for name, count in counts.items() if count == most]
    best = [name for name in best if name != "colons"] or best  # as in fe80::1,fe80::2
    # Commas as in `Lee, Ann` or `0,5` may be no separator, and nor may the marks in `gi|7 fe80::1`.
    if best[0] == "tabs" or (best[:2] == ["semicolons", "commas"] and not re.search(r",[^ \d]", "\n".join(lines))):
        return SEPARATORS[best[0]]
    spaced = r"[^\s,]+ +[^\s,]+( +-?\d+(,\d+)?)+" if best == ["commas"] else r".*[^\s|:] +[^\s|:].*"
    if best != ["semicolons"] and all(re.fullmatch(spaced, line) for line in lines):
        best.append("blanks")
    if len(best) > 1:
        raise N2BError(
            f"cannot tell whether {' or '.join(best)} separate the columns of {source}\n"
            f"add a header row or, for a graph, pass --format {' or --format '.join(best)}"
        )
    return SEPARATORS[best[0]]


def split_rows(source: str, block: Block, separator: str, comment: str = COMMENT) -> Iterator[Row]:
    """Every row, whatever its width, without the blanks around its cells."""
    mark, pad = separator.replace("::", WHOLE_LINE), f"[{_PADDING.replace(separator, '')}]"
    untidy = {BLANKS: f"[{_PADDING}]{{2,}}|{pad}", "::": f"{pad}*::{pad}*"}.get(separator)
    between = re.compile(f"({_QUOTED})|" + (untidy or f"{pad}+[{mark}]{pad}*|[{mark}]{pad}+"))
    is_comment, outer = re.compile(comment).match, _PADDING.replace("\t", "") if mark == "\t" else _PADDING
    lines = zip(block.lines, block.data.decode().split("\n"), strict=False)
    for number, text in lines:
        if is_comment(text):
            yield Row(number, text, [])
            continue
        line = text.strip(outer)
        if mark == BLANKS and ("#" in line or "{" in line):
            # A remark may end the line, or networkx's dictionary of attributes, which is one cell
            line = re.sub(r'^([^"]*?) # .*', r"\1", line)
            line = re.sub(r" (\{.*\})$", lambda found: ' "' + found[1].replace('"', "'") + '"', line)
        line = between.sub(lambda found: found[1] or mark, line)
        rest = (more + "\n" for _, more in lines)  # taken only while a quote is open
        try:
            cells = next(csv.reader(chain([line + "\n"], rest), delimiter=mark, strict=True))
        except csv.Error:
            fault = 'a quote is not closed at the end of its field; write a quote as "" inside a quoted field'
            raise N2BError(f"{source}, line {number}: {fault}") from None
        yield Row(number, text, cells or [""])


def split_regular(data: bytes, separator: str, width: int, wanted: Sequence[int]) -> list[pa.StringArray] | None:
    """The wanted columns of the lines that are not empty, or None unless each has `width` plain cells."""
    quoted = b'"' in data
    if quoted and (separator == "::" or not _is_well_quoted(data, separator)):
        return None
    if separator == "::":
        data, separator = data.replace(b"::", WHOLE_LINE.encode()), WHOLE_LINE
    if separator == BLANKS and not quoted:
        data = _single_spaced(data.replace(b"': ", b"':").replace(b", '", b",'") if b"{" in data else data)
    names = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            # One block, so that each column is one array. As strings, 007 stays 007 and NA is no null.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[index] for index in set(wanted)],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    padded = not quoted and any(blank.encode()[-1:] in data for blank in _PADDING if blank != separator)
    columns = [joined(table[names[index]]) for index in wanted]
    return [pc.utf8_trim(values, _PADDING) for values in columns] if padded else columns


def has_match(data: bytes, pattern: str) -> bool:
    """Arrow's regular expressions take linear time, and run many times faster than Python's."""
    return pc.match_substring_regex(from_buffers(data, np.array([0, len(data)])), pattern).true_count > 0


def _is_well_quoted(data: bytes, separator: str) -> bool:
    """Arrow drops a stray quote, or lets it swallow rows, without a word."""
    mark = rf"\x{ord(separator):02x}"
    edge = rf'[^"\n{mark}{_PADDING}]'
    inner = edge if separator == BLANKS else rf"[^\n{mark}]"
    field = rf'("([^"\n]|"")*"|{edge}({inner}*{edge})?){"" if separator == BLANKS else "?"}'
    return has_match(data, rf"^(({field}({mark}{field})*)?\n)*$")


def _single_spaced(data: bytes) -> bytes:
    """Arrow takes two spaces for an empty field between them."""
    data = (data if data.isascii() else data.replace("\xa0".encode(), b" ")).replace(b"\t", b" ")
    blank = np.frombuffer(data, np.uint8) <= ord(" ")
    if blank[:1].any() or (blank[1:] & blank[:-1]).any():
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")
    return data
