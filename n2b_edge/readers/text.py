"""Delimited text as a table: which lines are its title, its header, its comments and its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_numpy, from_strings
from n2b_edge.readers.delimited import BLANKS, WHOLE_LINE, parse, separator_of, split, tidy, unpadded
from n2b_edge.readers.faults import counted, shown
from n2b_edge.readers.headings import names_columns
from n2b_edge.readers.listing import Column
from n2b_edge.readers.stream import Block, Input
from n2b_edge.readers.table import NUMBER, SAMPLE_ROWS, Table, holds, is_word

HeaderRule = Callable[[list[str], list[list[str]]], bool]  # from a row and those below it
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
        self.separator = separator or separator_of(self.name, unmarked or lines)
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
            cells = self._cells(unpadded(above[-1].lstrip(b"#% \t").replace(b'"', b"") + b"\n", self.separator), start)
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
        data = tidy(self.name, block, self.separator, self._comment)
        columns, odd = parse(data, self._mark, self._width)
        lines: Sequence[int] = block.lines
        if len(columns[0]) + len(odd) < len(lines):  # a quoted cell has several
            lines = [line for line, _ in split(self.name, data, self._mark, block.lines.start)]
        if odd:
            fitted = zip(*(self._fitted(text, lines[at]) for at, text in odd.items()), strict=True)
            order = from_numpy(np.argsort(np.r_[np.delete(np.arange(len(lines)), [*odd]), [*odd]]))
            both = zip(columns, map(from_strings, fitted), strict=True)
            columns = [pa.concat_arrays(parts).take(order) for parts in both]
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
        cells, blank = self._cells(text.encode(), line), [""] * self._width
        lacks = len(cells) < self._width and (not self._header or any(self._header[len(cells) :]))
        adds = any(cells[self._width :])
        if not any(cells) or ((lacks or adds) and re.match(MARKED, text) and not (self._uneven and self._hashtags)):
            return blank
        excused = self._uneven and not (adds and self._header)  # below a header, a further field is a stray separator
        if len(cells) > 1 and (excused or not (lacks or adds)):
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

    def _cells(self, row: bytes, line: int) -> list[str]:
        return next(split(self.name, row, self._mark, line), (line, []))[1]

    def _filled_rows(self, block: Block) -> Iterator[tuple[int, list[str]]]:
        data = tidy(self.name, block, self.separator, self._comment)
        return (row for row in split(self.name, data, self._mark, block.lines.start) if any(row[1]))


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
