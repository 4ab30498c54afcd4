"""Delimited text as cells: by Arrow where every line is a row of one width, and by Python's csv where it is not."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firmware_export.errors import N2BError
from n2b_edge.readers.limits import MAX_LINE_BYTES
from n2b_edge.readers.tables.arrow import from_strings
from n2b_edge.readers.tables.table import FAILED_CELL

BLANKS = " "
WHOLE_LINE = "\x1f"  # a separator that no text has
SEPARATORS = {"tabs": "\t", "semicolons": ";", "commas": ",", "bars": "|", "colons": "::", "blanks": BLANKS}
MARKS = {"::": WHOLE_LINE}  # what stands in for a separator once it is unpadded, since the parsers take one character


def separator_of(source: str, lines: Sequence[str]) -> str:
    """The mark that most lines have outside quotes, if half have it; else blanks. A tie is the user's to settle."""
    lines = [re.sub(r'"[^"]*"| \{.*\}$', "", line).strip() for line in lines]
    counts = {name: sum(mark in line for line in lines) for name, mark in SEPARATORS.items() if mark != BLANKS}
    most = max(counts.values())
    if not most or most < len(lines) / 2:
        return BLANKS
    first, *rivals = (name for name, count in counts.items() if count == most)
    widths = {len(line.split()) for line in lines}
    if first not in ("commas", "semicolons") and most < len(lines) and len(widths) == 1 < min(widths):
        return BLANKS  # they split every line alike, and the mark is missing from some
    # These are no rivals: `fe80::1`, `Lee, Ann` and `0,5`. But blanks are, in `gi|7 gi|8` and `ann bob 0,5`.
    innocent = ["colons"] if re.search(r",[^ \d]", "\n".join(lines)) else ["colons", "commas"]
    rivals = [name for name in rivals if name not in innocent]
    spaced = r"[^\s,]+ +[^\s,]+( +-?\d+(,\d+)?)+" if first == "commas" else r".*[^\s|:] +[^\s|:].*"
    if first != "semicolons" and all(re.fullmatch(spaced, line) for line in lines):
        rivals.append("blanks")
    if rivals and first != "tabs":
        remedy = f"add a header row or, for a graph, pass --format {first} or --format {rivals[0]}"
        raise N2BError(f"cannot tell whether {first} or {rivals[0]} separate the columns of {source}\n{remedy}")
    return SEPARATORS[first]


def unpadded(text: str, separator: str) -> str:
    """Without the blanks around each field, which the parsers would keep."""
    mark = MARKS.get(separator, separator)
    text = _plain_blanks(text) if mark == BLANKS else text.replace(separator, mark)
    blanks = BLANKS if mark == BLANKS else " \t\xa0".replace(mark, "")
    if not _may_be_padded(text, mark, blanks):
        return text
    if '"' not in text:  # the usual padding goes several times faster in one of these two ways
        if mark == BLANKS:
            lines = pc.split_pattern(from_strings([text]), "\n")
            rows = pc.binary_join(pc.ascii_split_whitespace(pc.ascii_trim(lines.values, mark)), from_strings([mark])[0])
            return pc.binary_join(pa.ListArray.from_arrays(lines.offsets, rows), from_strings(["\n"])[0])[0].as_py()
        if not _may_be_padded(text := text.replace(f"{mark} ", mark), mark, blanks):
            return text
    quoted, blank, inside = r'"(?:[^"]|"")*"', f"[{blanks}]", rf"[^\n{mark}]"
    bare = rf'[^"\n{mark}{blanks}](?:{inside}*[^\n{mark}{blanks}])?'
    tight = f"(?:{quoted}|{bare})" if mark == BLANKS else f"(?:{quoted}|{bare}|)"
    if has_match(text, rf"^(?:(?:{tight}(?:[{mark}]{tight})*)?\n)*$"):  # the blanks are all between quotes
        return text
    field = rf"{blank}*({quoted}|{inside}*?)(?:{blank}*(\n)|{blank}*([{mark}]))"
    return pc.replace_substring_regex(from_strings([text]), field, r"\1\2\3")[0].as_py()


def _plain_blanks(text: str) -> str:
    """A row may end in a remark, or in networkx's dictionary of attributes, which is one field."""
    text = text.replace("\t", " ").replace("\xa0", " ")
    if "}" in text and has_match(text := text.replace("': ", "':").replace(", '", ",'"), r"\{.* "):
        text = re.sub(r"\{.*\}\n", lambda found: found[0].replace(" ", ""), text)
    return re.sub(r' # [^"\n]*\n', "\n", text) if "#" in text else text


def _may_be_padded(text: str, mark: str, blanks: str) -> bool:
    if not any(blank in text for blank in blanks):
        return False
    codes = np.frombuffer(text.encode(), np.uint8)
    blank = (codes == ord(" ")) | (codes == ord("\t")) if "\t" in blanks else codes == ord(" ")
    gap = blank | (codes == ord(mark)) | (codes == ord("\n"))
    return bool(blank[0] or (blank[1:] & gap[:-1]).any() or (gap[1:] & blank[:-1]).any()) or "\xa0" in text


def has_match(text: str, pattern: str) -> bool:
    """Arrow's regular expressions run many times faster than Python's."""
    return pc.match_substring_regex(from_strings([text]), pattern).true_count > 0


def columns_of(text: str, mark: str, width: int) -> list[pa.ChunkedArray] | None:
    """None unless each line is blank or a row of this width. As strings, 007 stays 007 and NA is no null."""
    data, names = text.encode(), [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=mark, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns if '"' not in text or len(table) == text.count("\n") else None


def rows_of(source: str, text: str, start: int, mark: str, comment: str) -> Iterator[tuple[int, list[str] | str]]:
    """The line of each row, from `start`, and its cells or, for a comment, its text."""
    is_comment, comments, line = re.compile(f"(?!{FAILED_CELL})(?:{comment})").match, dict[int, str](), start

    def uncommented() -> Iterator[str]:
        for number, each in enumerate(io.StringIO(text), start):
            if number == line and is_comment(each):  # not a further line of a quoted cell
                comments[number], each = each[:-1], "\n"
            yield each

    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    try:
        for cells in (reader := csv.reader(uncommented(), delimiter=mark, strict=True)):
            following = start + reader.line_num
            if following > line + 1 and mark != "," and any("\n" in cell and mark in cell for cell in cells):
                raise csv.Error("it would take in the next row")  # only between commas does every writer quote
            yield line, comments.get(line, cells)
            line = following
    except csv.Error as error:
        fault = f'a quote is not closed at the end of its field ({error}); write a quote as "" inside quotes'
        raise N2BError(f"{source}, line {line}: {fault}") from None
