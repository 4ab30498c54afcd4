"""Delimited text as a table: which lines are its title, its header, its comments and its rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import counted, shown
from n2b_edge.readers.listing import Column
from n2b_edge.readers.tables.arrow import from_strings
from n2b_edge.readers.tables.delimited import BLANKS, MARKS, columns_of, has_match, rows_of, separator_of, unpadded
from n2b_edge.readers.tables.header import HeaderRule, find_header, names_columns
from n2b_edge.readers.tables.table import NUMBER, Table, holds

COMMENT = r"[#%]+(?:[ \t]|$)|// |```|sep=.$"
MARKED = r"[#%]"
TOP_ROWS = 200  # that the separator, the title and the header are told from


class Text:
    """With `comments`, every line that starts with `#` or `%` is one. Take `rows` or `table`, once."""

    def __init__(self, name: str, blocks: Iterator[str], separator: str | None = None, comments: bool = False) -> None:
        self.name, self._comments, first, lines = name, comments, "", list[str]()
        while not lines and (block := next(blocks, "")):
            first += block
            filled = (found[0] for found in re.finditer(r"\S.*", block))
            lines = list(islice((line for line in filled if not re.match(COMMENT, line)), TOP_ROWS))
        unmarked = [line for line in lines if not re.match(MARKED, line)]
        self.separator = separator or separator_of(name, unmarked or lines)
        self._mark = MARKS.get(self.separator, self.separator)
        # Without a space after it, a mark starts a name, as in a hashtag, unless the nodes are numbers.
        self._numbered = holds([line.split(self.separator.strip(" ") or None)[0].strip() for line in unmarked], NUMBER)
        self._comment = f"{COMMENT}|{MARKED}" if comments or self._numbered else COMMENT
        self._first = unpadded(first, self.separator)
        self._blocks = (unpadded(block, self.separator) for block in blocks)
        self.top = dict(islice(self._filled_rows(self._first), TOP_ROWS))  # cells by line

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row, for a text that is no table since their widths differ."""
        return self._filled_rows("".join([self._first, *self._blocks]))

    def table(self, is_header: HeaderRule | None, named: Sequence[Column] = (), uneven: bool = False) -> Table:
        """`named` are the columns that the user asks for. With `uneven`, a row may lack or add cells at its end."""
        unmarked = [cells for cells in self.top.values() if not re.match(MARKED, cells[0])]
        widths = Counter(map(len, unmarked or self.top.values()))
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        top = {line: cells for line, cells in self.top.items() if len(cells) == width or not re.match(MARKED, cells[0])}
        if not top:
            return Table(self.name, [])
        header, start = find_header(self.name, top, width, is_header, named) if is_header else ([], min(top))
        *above, below = self._first.split("\n", start - 1)
        if above and not header:  # a comment may name the columns
            _, cells = next(self._filled_rows(above[-1].lstrip("#% \t").replace('"', "")), (0, []))
            header = cells if len(cells) == width and names_columns(cells, named) else []
        self._header, self._width, self._uneven, self._line = header, len(header) or width, uneven, start
        names = {cell for line, cells in top.items() if line >= start for cell in cells[:2]}
        self._hashtags = any(re.match(MARKED, name) and name[1:] not in names for name in names)
        if not self._hashtags:  # `#ann`, where ann is a node, may be commented out
            nodes = "|".join(re.escape(name) for name in names if len(name) < 100)  # a pattern's size is limited
            self._comment += f"|{MARKED}(?:{nodes}){re.escape(self._mark)}"
        table = self._part(below)
        for text in above[:-1] if header else above:
            kind = "comment" if re.match(f"{COMMENT}|{MARKED}", text) else "title row"
            table.skipped[kind if re.search(r"[^\s,;|]", text) else "blank row"] += 1
        table.rest = map(self._part, self._blocks)
        return table

    def _part(self, text: str) -> Table:
        start = self._line
        commented = any(sign in text for sign in "#%/`") and has_match(text, f"(?m)^(?:{self._comment})")
        if columns := not commented and columns_of(text, self._mark, self._width):
            self._line += len(columns[0])
            table = Table(self.name, columns, self._header, np.arange(start, self._line, dtype=np.uint32))
        else:
            self._line += text.count("\n")
            lines, cells, comments = list[int](), list[str](), 0
            for line, found in rows_of(self.name, text, start, self._mark, self._comment):
                if row := found if type(found) is list and len(found) == self._width else self._fitted(line, found):
                    lines.append(line)
                    cells += row
                else:
                    comments += 1
            columns = [from_strings(cells[index :: self._width]) for index in range(self._width)]
            table = Table(self.name, columns, self._header, np.array(lines, np.uint32))
            table.skipped["comment"] = comments
        table.skip(dict.fromkeys(range(self._width), ""), "blank row")
        table.skip(dict(enumerate(self._header)), "repeated header")
        return table

    def _fitted(self, line: int, cells: list[str] | str) -> list[str] | None:
        """An odd row at the table's width, filled or cut where that loses nothing; or None for a comment."""
        if isinstance(cells, str):
            fits = self.separator != BLANKS and cells.count(self._mark) + 1 == self._width > 1
            if fits and not self._comments and not self._numbered:
                remedy = "put a name in quotes; for comments in a graph, pass --format comments"
                raise N2BError(f"{self.name}, line {line}: {shown(cells)} may be a comment or a row\n{remedy}")
            return None
        if not any(cells):
            return [""] * self._width
        lacks = len(cells) < self._width and (not self._header or any(self._header[len(cells) :]))
        adds = any(cells[self._width :])
        if (lacks or adds) and re.match(MARKED, cells[0]) and not self._hashtags:
            return None
        excused = self._uneven and not (adds and self._header)  # below a header, a further field is a stray separator
        if len(cells) > 1 and (excused or not (lacks or adds)):
            return (cells + [""] * self._width)[: self._width]
        fault = f"{counted(len(cells), 'field')}, where the table has {self._width}" if cells[1:] else "only one field"
        remedy = "correct the row, and put quotes around a name with the separator in it"
        if cells[1:]:
            remedy += "\nfor a graph: --columns allows optional last fields, and --format adjlist or metis neighbours"
        raise N2BError(f"{self.name}, line {line}: {fault} in {shown(self.separator.join(cells))}; {remedy}")

    def _filled_rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        rows = rows_of(self.name, text, 1, self._mark, self._comment)
        return ((line, cells) for line, cells in rows if isinstance(cells, list) and any(cells))
