"""Text as cells. Each block is tidied into plain CSV, line for line, and Arrow parses it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_buffers, from_strings
from n2b_edge.readers.stream import Block

BLANKS = " "
WHOLE_LINE = "\x1f"  # a separator that no text has; it also stands in for `::`
SEPARATORS = {"tabs": "\t", "semicolons": ";", "commas": ",", "bars": "|", "colons": "::", "blanks": BLANKS}


def separator_of(source: str, lines: Sequence[str]) -> str:
    """The mark that the most lines have outside quotes, if half have it; else blanks. A tie is the user's to settle."""
    lines = [re.sub(r'"[^"\n]*"| \{.*\}$', "", line).strip(" \t") for line in lines]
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


def parse(data: bytes, mark: str, width: int) -> tuple[list[pa.Array], dict[int, str]]:
    """The columns of tidy text, where an empty line is a row; and the rows of other widths, by their place."""
    names, odd = [str(index) for index in range(width)], dict[int, str]()

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    table = data and pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # One block, so that each column is one array. As strings, 007 stays 007 and NA is no null.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(delimiter=mark, ignore_empty_lines=False, invalid_row_handler=set_aside),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [table[name].chunk(0) if table else from_strings([]) for name in names], odd


def split(source: str, data: bytes, mark: str, start: int) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row of tidy text, for where no width is known."""
    reader, line = csv.reader(io.StringIO(data.decode()), delimiter=mark), start
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num
    except csv.Error as error:
        raise N2BError(f"{source}, line {line}: {error}; shorten it") from None


def tidy(source: str, block: Block, separator: str, comment: str) -> bytes:
    """Comments become empty lines, and blanks around fields go. Arrow would let a stray quote swallow rows."""
    data, mark = block.data, rf"\x{ord(separator.replace('::', WHOLE_LINE)):02x}"
    commented = any(sign in data for sign in b"#%/`=") and _has_match(data, comment)
    if not commented and b'"' not in data:
        return unpadded(data, separator)
    # Only between commas, where every writer quotes, may a cell have both line ends and separators.
    barred = "" if separator == "," else mark
    multiline = rf'"(?:[^"\n{barred}]|"")*\n(?:[^"{barred}]|"")*"'
    bare = rf'[^"\n \t\xa0{mark}](?:[^\n{mark}]*[^\n \t\xa0{mark}])?'
    field = rf'(?:"(?:[^"\n]|"")*"|{multiline}|{bare})' + "?" * (separator != BLANKS)
    rows = rf"^(?:(?:{field}(?:{mark}{field})*)?\n)*"
    if not commented and separator != "::" and b"{" not in data and _has_match(data, rows + "$"):
        return data
    fields: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        """A quoted field leaves a NUL, which no text has, and a comment nothing."""
        fields.extend(filter(None, [found[1]]))
        return "\0" if found[1] else ""

    text = re.sub(rf'{comment}|(?<![^\n \t\xa0{separator[0]}])("(?:[^"]++|"")*+")', set_aside, data.decode())
    between = unpadded(text.encode(), separator).decode().split("\0")
    text = "".join(chain.from_iterable(zip(between, [*fields, ""], strict=True)))
    if '"' in text and not _has_match(text.encode(), rows + "$"):
        line = block.lines.start + re.findall(rows, text)[0].count("\n")
        fault = 'a quote is not closed at the end of its field; write a quote as "" inside a quoted field'
        raise N2BError(f"{source}, line {line}: {fault}")
    return text.encode()


def unpadded(data: bytes, mark: str) -> bytes:
    """For text without quoted fields."""
    if mark == "::":
        data, mark = data.replace(b"::", WHOLE_LINE.encode()), WHOLE_LINE
    if mark == BLANKS:
        data = (data if data.isascii() else data.replace("\xa0".encode(), b" ")).replace(b"\t", b" ")
        if b"{" in data:  # networkx's dictionary of attributes is one field
            data = data.replace(b"': ", b"':").replace(b", '", b",'")
            if _has_match(data, r"\{.* "):
                data = re.sub(rb"\{.*\}(?=\n)", lambda found: found[0].replace(b" ", b""), data)
    if not _may_be_padded(data, mark):
        return data
    if mark == BLANKS:
        return b" ".join(filter(None, data.split(b" "))).replace(b" \n", b"\n").replace(b"\n ", b"\n")
    if not _may_be_padded(data := data.replace(f"{mark} ".encode(), mark.encode()), mark):  # the usual case, quickly
        return data
    padding = " \t\xa0".replace(mark, "")
    text = mark.join([cell.strip(padding) for cell in data.decode().split(mark)])
    return "\n".join([line.strip(padding) for line in text.split("\n")]).encode()


def _may_be_padded(data: bytes, mark: str) -> bool:
    if not any(blank in data for blank in b" \t\xa0" if chr(blank) != mark or mark == BLANKS):
        return False
    codes = np.frombuffer(data, np.uint8)
    gaps = codes <= ord(" ") if mark == BLANKS else (codes <= ord(" ")) | (codes == ord(mark))
    return bool(gaps[0] or (gaps[1:] & gaps[:-1]).any()) or (not data.isascii() and "\xa0".encode() in data)


def _has_match(data: bytes, pattern: str) -> bool:
    """Arrow's regular expressions take linear time, and run many times faster than Python's."""
    return pc.match_substring_regex(from_buffers(data, np.array([0, len(data)])), pattern).true_count > 0
