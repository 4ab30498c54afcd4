"""Delimited text as a table. Each block is tidied into plain CSV, line for line, and Arrow parses it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_buffers, from_numpy, from_strings
from n2b_edge.readers.faults import counted, shown
from n2b_edge.readers.headings import names_columns
from n2b_edge.readers.listing import Column
from n2b_edge.readers.stream import Block, Input
from n2b_edge.readers.table import NUMBER, SAMPLE_ROWS, Table, holds, is_word

HeaderRule = Callable[[list[str], list[list[str]]], bool]  # from a row and those below it
BLANKS = " "
WHOLE_LINE = "\x1f"  # a separator that no text has; it also stands in for `::`
SEPARATORS = {"tabs": "\t", "semicolons": ";", "commas": ",", "bars": "|", "colons": "::", "blanks": BLANKS}
COMMENT = r"[ \t]*(?:[#%]+(?:[ \t]|$)|// |```|sep=.$)"
MARKED = r"[ \t]*[#%]"
MAX_TITLE_ROWS = 12  # exports put a few lines of details above a table; more than that is data


class Text:
    """With `comments`, every line that starts with `#` or `%` is one. Take `rows` or `table`, once."""

    def __init__(self, source: Input, separator: str | None = None, comments: bool = False) -> None:
        self.name, self._blocks, self._comments = source.name, source.blocks(), comments
        lines, self._first = list[str](), Block(range(1, 1), b"")
        while not lines and (block := next(self._blocks, None)):
            self._first = block
            texts = (found[0].decode() for found in re.finditer(rb"[^\n]+", block.data))
            lines = list(islice((text for text in texts if text.strip() and not re.match(COMMENT, text)), 200))
        unmarked = [line for line in lines if not re.match(MARKED, line)]
        self.separator = separator or _separator(self.name, unmarked or lines)
        self._mark = self.separator.replace("::", WHOLE_LINE)
        # Without a space after it, a mark starts a name, as in a hashtag, unless the nodes are numbers.
        numbered = holds([line.split(self.separator.strip(" ") or None)[0] for line in unmarked], NUMBER)
        marks = f"{COMMENT}|{MARKED}" if comments or numbered else COMMENT
        self._comment = f"(?m:^(?:{marks}).*)" + "| # .*" * (self.separator == BLANKS)
        # Comments make a block slow to tidy, and most files have them only at the top.
        above = re.findall(rb"\A(?:[#%] .*\n)*", self._first.data)[0]
        rows = self._filled_rows(Block(self._first.lines[above.count(b"\n") :], self._first.data[len(above) :]))
        self.top = dict(islice(rows, SAMPLE_ROWS))  # cells by line

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row, for a text that is no table since their widths differ."""
        return chain.from_iterable(map(self._filled_rows, chain([self._first], self._blocks)))

    def table(self, is_header: HeaderRule | None, named: Sequence[Column] = (), uneven: bool = False) -> Table:
        """`named` are the columns that the user asks for. With `uneven`, a row may lack or add cells at its end."""
        unmarked = [cells for cells in self.top.values() if not re.match(MARKED, cells[0])]
        widths = Counter(map(len, unmarked or self.top.values()))
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        top = {line: cells for line, cells in self.top.items() if len(cells) == width or not re.match(MARKED, cells[0])}
        if not top:
            return Table(self.name, [])
        header, start = _find_header(self.name, top, width, is_header, named) if is_header else ([], min(top))
        *above, below = self._first.data.split(b"\n", start - self._first.lines.start)
        if above and not header:  # a comment may name the columns
            cells = self._cells(self._unpadded(above[-1].lstrip(b"#% \t").replace(b'"', b"")).decode())
            header = cells if len(cells) == width and names_columns(cells, named) else []
        self._header, self._width, self._uneven = header, len(header) or width, uneven
        names = [cell for line, cells in top.items() if line >= start for cell in cells[:2]]
        self._names, self._wordy = set(names), any(map(is_word, names[:1]))
        self._hashtags = any(re.match(MARKED, name) and name[1:] not in self._names for name in self._names)
        table = self._parse(Block(range(start, self._first.lines.stop), below))
        table.skipped["comment"] += self._first.lines.start - 1
        for text in map(bytes.decode, above[: -1 if header else None]):
            kind = "comment" if re.match(f"{COMMENT}|{MARKED}", text) else "title row"
            table.skipped[kind if re.search(r"[^\s,;|]", text) else "blank row"] += 1
        table.rest = map(self._parse, self._blocks)
        return table

    def _parse(self, block: Block) -> Table:
        data, names, odd = self._tidy(block), [str(index) for index in range(self._width)], list[Any]()

        def set_aside(row: Any) -> str:
            odd.append(row)
            return "skip"

        columns = [from_strings([])] * self._width
        if data:
            parsed = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                # One block, so that each column is one array. As strings, 007 stays 007 and NA is no null.
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(delimiter=self._mark, ignore_empty_lines=False, invalid_row_handler=set_aside),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            columns = [values.chunk(0) for values in parsed.columns] if len(parsed) else columns
        lines: Sequence[int] = block.lines
        if len(columns[0]) + len(odd) < len(lines):  # a quoted cell has several
            lines = [line for line, _ in self._split(data, block.lines.start)]
        if odd:
            places = [row.number - 1 for row in odd]
            fitted = zip(*(self._fitted(row.text, lines[row.number - 1]) for row in odd), strict=True)
            order = from_numpy(np.argsort(np.r_[np.delete(np.arange(len(lines)), places), places]))
            columns = [pa.concat_arrays([columns.pop(0), from_strings(cells)]).take(order) for cells in fitted]
        table = Table(self.name, columns, self._header, lines)
        if blank := table.skip(dict.fromkeys(range(self._width), ""), "blank row"):
            texts = block.data.decode().split("\n")
            comments = sum(self._is_comment(texts[line - block.lines.start], line) for line in blank)
            table.skipped.update({"blank row": -comments, "comment": comments})
        if not self._hashtags and (b"#" in data or b"%" in data):  # `#ann`, where ann is a node, may be commented out
            for found in re.finditer(r"\n([#%].*)", text := "\n" + data.decode()):
                if len(cells := found[1][1:].split(self._mark)) == self._width and cells[0] in self._names:
                    raise self._comment_or_row(found[1], block.lines[text.count("\n", 0, found.start())])
        table.skip(dict(enumerate(self._header)), "repeated header")
        return table

    def _fitted(self, text: str, line: int) -> list[str]:
        """A row of another width, filled or cut where that loses nothing. A comment becomes blank."""
        cells, blank = self._cells(text), [""] * self._width
        lacks = len(cells) < self._width and (not self._header or any(self._header[len(cells) :]))
        adds = any(cells[self._width :])
        if not any(cells) or ((lacks or adds) and re.match(MARKED, text) and not (self._uneven and self._hashtags)):
            return blank
        if len(cells) > 1 and (not (adds and self._header) if self._uneven else not (lacks or adds)):
            return (cells + blank)[: self._width]
        fault = f"{counted(len(cells), 'field')}, where the table has {self._width}" if cells[1:] else "only one field"
        remedy = "correct the row, and put quotes around a name with the separator in it"
        if cells[1:]:
            remedy += "\nfor a graph: --columns allows optional last fields, and --format adjlist or metis neighbours"
        raise N2BError(f"{self.name}, line {line}: {fault} in {shown(text)}; {remedy}")

    def _is_comment(self, text: str, line: int) -> bool:
        """Of a line that gave no row. One that would fit a table of names stops the reading."""
        fits = self.separator != BLANKS and text.count(self.separator) + 1 == self._width > 1
        if fits and self._wordy and re.match(MARKED, text) and not self._comments:
            raise self._comment_or_row(text, line)
        return bool(re.match(f"{COMMENT}|{MARKED}", text))

    def _comment_or_row(self, text: str, line: int) -> N2BError:
        remedy = "put a name in quotes; for comments in a graph, pass --format comments"
        return N2BError(f"{self.name}, line {line}: cannot tell whether {shown(text)} is a comment or a row\n{remedy}")

    def _cells(self, text: str) -> list[str]:
        return next(self._split(text.encode(), 0), (0, []))[1]

    def _split(self, data: bytes, start: int) -> Iterator[tuple[int, list[str]]]:
        reader, line = csv.reader(io.StringIO(data.decode()), delimiter=self._mark), start
        try:
            for cells in reader:
                yield line, cells
                line = start + reader.line_num
        except csv.Error as error:
            raise N2BError(f"{self.name}, line {line}: {error}; shorten it") from None

    def _filled_rows(self, block: Block) -> Iterator[tuple[int, list[str]]]:
        return (row for row in self._split(self._tidy(block), block.lines.start) if any(row[1]))

    def _tidy(self, block: Block) -> bytes:
        """Comments become empty lines, and blanks around fields go. Arrow would let a stray quote swallow rows."""
        data, mark = block.data, rf"\x{ord(self._mark):02x}"
        commented = any(sign in data for sign in b"#%/`=") and _has_match(data, self._comment)
        if not commented and b'"' not in data:
            return self._unpadded(data)
        # Only between commas, where every writer quotes, may a cell have both line ends and separators.
        quoted = '"(?:[^"]|"")*"' if self._mark == "," else rf'"(?:[^"\n]|"")*"|"(?:[^"{mark}]|"")*"'
        field = rf'(?:{quoted}|[^"\n \t\xa0{mark}](?:[^\n{mark}]*[^\n \t\xa0{mark}])?)' + "?" * (self._mark != BLANKS)
        rows = rf"^(?:(?:{field}(?:{mark}{field})*)?\n)*"
        if not commented and self.separator != "::" and b"{" not in data and _has_match(data, rows + "$"):
            return data
        text, fields = data.decode(), list[str]()

        def set_aside(found: re.Match[str]) -> str:
            """A quoted field leaves a NUL, which no text has, and a comment nothing."""
            fields.extend(filter(None, [found[1]]))
            return "\0" if found[1] else ""

        text = re.sub(rf'{self._comment}|(?<![^\n \t\xa0{self.separator[0]}])("(?:[^"]++|"")*+")', set_aside, text)
        between = self._unpadded(text.encode()).decode().split("\0")
        text = "".join(chain.from_iterable(zip(between, [*fields, ""], strict=True)))
        if '"' in text and not _has_match(text.encode(), rows + "$"):
            line = block.lines.start + re.findall(rows, text)[0].count("\n")
            fault = 'a quote is not closed at the end of its field; write a quote as "" inside a quoted field'
            raise N2BError(f"{self.name}, line {line}: {fault}")
        return text.encode()

    def _unpadded(self, data: bytes) -> bytes:
        """For text without quoted fields."""
        mark, padding = self._mark, " \xa0" if self._mark == "\t" else " \t\xa0"
        if self.separator == "::":
            data = data.replace(b"::", mark.encode())
        if mark == BLANKS:
            data = (data if data.isascii() else data.replace("\xa0".encode(), b" ")).replace(b"\t", b" ")
            if b"{" in data:  # networkx's dictionary of attributes is one field
                data = data.replace(b"': ", b"':").replace(b", '", b",'")
                if _has_match(data, r"\{.* "):
                    data = re.sub(rb"\{.*\}(?=\n)", lambda found: found[0].replace(b" ", b""), data)
        if _may_be_padded(data, mark) and _may_be_padded(
            data := data.replace(f"{mark} ".encode(), mark.encode()), mark
        ):
            if mark == BLANKS:
                return b" ".join(filter(None, data.split(b" "))).replace(b" \n", b"\n").replace(b"\n ", b"\n")
            text = mark.join([cell.strip(padding) for cell in data.decode().split(mark)])
            return "\n".join([line.strip(padding) for line in text.split("\n")]).encode()
        return data


def _may_be_padded(data: bytes, mark: str) -> bool:
    if not any(blank in data for blank in b" \t\xa0" if chr(blank) != mark or mark == BLANKS):
        return False
    codes = np.frombuffer(data, np.uint8)
    gaps = codes <= ord(" ") if mark == BLANKS else (codes <= ord(" ")) | (codes == ord(mark))
    return bool(gaps[0] or (gaps[1:] & gaps[:-1]).any()) or (not data.isascii() and "\xa0".encode() in data)


def _has_match(data: bytes, pattern: str) -> bool:
    """Arrow's regular expressions take linear time, and run many times faster than Python's."""
    return pc.match_substring_regex(from_buffers(data, np.array([0, len(data)])), pattern).true_count > 0


def _separator(source: str, lines: Sequence[str]) -> str:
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


def _find_header(
    source: str, top: dict[int, list[str]], width: int, is_header: HeaderRule, named: Sequence[Column]
) -> tuple[list[str], int]:
    """The header, and the line where the rows start.

    A title starts with words that are found nowhere below. It has empty cells, or a blank line sets it apart.
    """
    lines, cells = list(top), list(top.values())
    tops = range(min(len(top), MAX_TITLE_ROWS))
    sure = next((at for at in tops if names_columns(cells[at], named, cells[at + 1 :])), None)
    for at in tops if sure is None else [sure]:
        above, row, below = cells[:at], cells[at], cells[at + 1 :]
        titles = {title[0] for title in above if title[0]}
        if not all(map(is_word, titles)) or any(titles.intersection(later[:2]) for later in cells[at:]):
            break
        if len(row) == width - 1 and [later[0] for later in below[:9]] == [*"123456789"][: len(below)]:
            row = ["", *row]  # R's write.table numbers the rows, and gives that column no heading
        apart = at > 0 and lines[at] > lines[at - 1] + 1
        gaps = [title.count("") if len(title) == width else width for title in above]
        if at == sure and not (apart or all(gaps)):
            remedy = "remove the rows above it or, if it is a link, pass --format headerless"
            raise N2BError(f"{source}, line {lines[at]}: this seems to be the header; {remedy}")
        fits = len(row) == width and (all(row[1:2]) or not any("".join(later[1:2]) for later in below))
        if at == sure or (fits and (apart or all(gaps)) and is_header(row, below)):
            return row, lines[at] + 1
        if fits and apart and min(gaps) >= max(1, width - 1):  # a title, but no header
            return [], lines[at]
    return [], lines[0]
