"""Delimited text as a table: which lines are its title, its header, its comments and its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow.compute as pc

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.arrow import from_strings, text_buffers
from n2b_edge.readers.delimited import BLANKS, COMMENT, Row, has_match, separator_of, split_regular, split_rows
from n2b_edge.readers.faults import counted, shown
from n2b_edge.readers.options import Column
from n2b_edge.readers.stream import Block, Input
from n2b_edge.readers.table import NUMBER, SAMPLE_ROWS, Batch, Table, holds, is_word

HeaderRule = Callable[[list[str], list[list[str]]], bool]  # from a row and those below it
MARKED = r"[ \t]*[#%]"
MAX_TITLE_ROWS = 12  # exports put a few lines of details above a table; more than that is data


class TextTable(Table):
    """`named` are the columns that the user asks for. With `uneven`, a row may lack or add cells at its end."""

    def __init__(
        self,
        source: Input,
        is_header: HeaderRule | None,
        named: Sequence[Column] = (),
        separator: str | None = None,
        comments: bool = False,
        uneven: bool = False,
    ) -> None:
        self.name, self._comments = source.name, comments
        self._blocks, self._above = source.blocks(), Counter[str]()
        first, lines = self._first_block()
        unmarked = [line for line in lines if not re.match(MARKED, line)]
        self.separator = separator or separator_of(self.name, unmarked[:200] or lines[:200])
        # Without a space after it, a mark starts a name, as in a hashtag, unless the nodes are numbers.
        numbered = holds([re.split(r"[\s,;|]", line.strip())[0] for line in unmarked[:200]], NUMBER)
        self._comment = f"{COMMENT}|{MARKED}" if comments or (numbered and self.separator == BLANKS) else COMMENT
        rows = split_rows(self.name, first, self.separator, self._comment)
        top = list(islice((row for row in rows if any(row.cells)), SAMPLE_ROWS))
        plain_rows = [row for row in top if not re.match(MARKED, row.text)] or top
        widths = Counter(len(row.cells) for row in plain_rows)
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self._comment += f"|{MARKED}" * numbered
        top = [row for row in top if len(row.cells) == self.width or not re.match(MARKED, row.text)]
        self.header, start = self._find_top(first, top, is_header, named) if top else (None, first.lines.stop)
        *above, rest = first.data.split(b"\n", start - first.lines.start)
        self._first = Block(range(start, first.lines.stop), rest)
        for text in map(bytes.decode, above[: -1 if self.header else None]):
            kind = "comment" if re.match(f"{COMMENT}|{MARKED}", text) else "title row"
            self._above[kind if re.search(r"[^\s,;|]", text) else "blank row"] += 1
        body = [row.cells for row in top if row.line >= start and not re.match(self._comment, row.text)]
        self._may_lack, self._may_add = uneven, uneven and not self.header
        self.ragged = len(widths) > 1
        self.sample = [[*cells, *[""] * self.width][: self.width] for cells in body if cells != self.header]
        self._names = {cell for row in self.sample for cell in row[:2]}
        self._hashtags = any(re.match(MARKED, name) and name[1:] not in self._names for name in self._names)

    def _first_block(self) -> tuple[Block, list[str]]:
        """The first block with a row in it, and its first lines that are neither blank nor comments."""
        block = Block(range(1, 1), b"")
        for block in self._blocks:
            texts = (found[0].decode() for found in re.finditer(rb"[^\n]+", block.data))
            if lines := list(islice((text for text in texts if text.strip() and not re.match(COMMENT, text)), 400)):
                return block, lines
            self._above["comment"] += len(block.lines)
        return Block(range(block.lines.stop, block.lines.stop), b""), []

    def _find_top(
        self, block: Block, rows: list[Row], is_header: HeaderRule | None, named: Sequence[Column]
    ) -> tuple[list[str] | None, int]:
        """The header, and the line where the rows start.

        Words that are found nowhere below are a title if they stand above a header, or apart and do not fit the table.
        """
        if is_header is None:
            return None, rows[0].line
        cells = [row.cells for row in rows]
        sure = next((at for at, row in enumerate(cells[:MAX_TITLE_ROWS]) if headings.names_columns(row, named)), None)
        for at in range(min(len(rows), MAX_TITLE_ROWS)) if sure is None else [sure]:
            above, row, below = cells[:at], cells[at], cells[at + 1 :]
            titles = {title[0] for title in above if title[0]}
            if not all(map(is_word, titles)) or any(titles.intersection(later[:2]) for later in cells[at:]):
                break
            row = [""] * self._has_row_names(row, below) + row
            apart = at > 0 and rows[at].line > rows[at - 1].line + 1
            gaps = [self.width - sum(map(bool, title)) if len(title) == self.width else self.width for title in above]
            fits = len(row) == self.width and (all(row[1:2]) or not any(later[1] for later in below if later[1:]))
            if at == sure or (fits and (apart or all(gaps)) and is_header(row, below)):
                self.width = len(row)
                return row, rows[at].line + 1
            if fits and apart and min(gaps) >= max(1, self.width - 1):
                return None, rows[at].line
        for comment in block.data.split(b"\n", rows[0].line - block.lines.start)[-2:-1]:  # a header as a comment
            text = comment.lstrip(b"#% \t").replace(b'"', b"") + b"\n"
            header = next(split_rows(self.name, Block(range(1), text), self.separator)).cells
            if len(header) == self.width and headings.names_columns(header, named):
                return header, rows[0].line
        return None, rows[0].line

    def _has_row_names(self, header: list[str], below: list[list[str]]) -> bool:
        """R's write.table numbers the rows, and gives that column no heading."""
        return len(header) == self.width - 1 and [row[0] for row in below[:9]] == [*"123456789"][: len(below)]

    def rows(self) -> Iterator[Row]:
        """Whatever their widths."""
        for block in chain([self._first], self._blocks):
            yield from (row for row in split_rows(self.name, block, self.separator, self._comment) if any(row.cells))

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        for block in chain([self._first], self._blocks):
            batch = self._regular(block, wanted) or self._row_by_row(block, wanted)
            if block is self._first:
                batch.skipped.update(self._above)
            yield batch

    def _regular(self, block: Block, wanted: Sequence[int]) -> Batch | None:
        data, comment = block.data, self._comment if self._hashtags else f"{COMMENT}|{MARKED}"
        if any(mark in data for mark in b"#%/`=") and has_match(data, rf"(?m)^(?:{comment})| # "):
            return None
        columns = split_regular(data, self.separator, self.width, wanted)
        if not columns or not len(columns[0]) or not np.diff(text_buffers(columns[0])[0]).all():
            return None
        heading = self.header and self.header[wanted[0]]
        if heading and heading.encode() in data and pc.starts_with(columns[0], heading).true_count:
            return None
        if len(columns[0]) == len(block.lines):
            return Batch(columns, block.lines)
        places = [line for line, text in zip(block.lines, data.split(b"\n"), strict=False) if text.strip()]
        return Batch(columns, places, Counter({"blank row": len(block.lines) - len(places)}))

    def _row_by_row(self, block: Block, wanted: Sequence[int]) -> Batch:
        rows, skipped = [], Counter[str]()
        for row in split_rows(self.name, block, self.separator, self._comment):
            if reason := self._reason_to_skip(row):
                skipped[reason] += 1
            else:
                rows.append(row)
        columns = [from_strings(["".join(row.cells[index : index + 1]) for row in rows]) for index in wanted]
        return Batch(columns, [row.line for row in rows], skipped)

    def _reason_to_skip(self, row: Row) -> str | None:
        """None for a row of the table. One that might mean something else stops the reading."""
        line, text, cells = row
        commented_out = cells and not self._hashtags and re.match(MARKED, text) and cells[0][1:] in self._names
        if not cells or commented_out:
            fits = len(cells) == self.width or (
                self.separator != BLANKS and text.count(self.separator) == self.width - 1
            )
            wordy = self.sample and is_word(self.sample[0][0])
            if fits and wordy and self.width > 1 and re.match(MARKED, text) and not self._comments:
                remedy = "put a name in quotes; for comments in a graph, pass --format comments"
                raise N2BError(f"{self.where(line)}: cannot tell whether {shown(text)} is a comment or a row\n{remedy}")
            return "comment"
        if not any(cells) or cells == self.header:
            return "repeated header" if any(cells) else "blank row"
        if self.separator != "," and any("\n" in cell and self.separator in cell for cell in cells):
            raise N2BError(f"{self.where(line)}: a quote is not closed on its line, and hides the next row; remove it")
        if len(cells) >= self.width and not any(cells[self.width :]):
            return None
        if re.match(MARKED, text) and not (self._may_lack and self._hashtags):
            return "comment"
        unheaded = self.header and not any(self.header[len(cells) :])
        if (self._may_add and len(cells) > 1) or (1 < len(cells) < self.width and (self._may_lack or unheaded)):
            return None
        fault = f"{counted(len(cells), 'field')}, where the table has {self.width}" if cells[1:] else "only one field"
        remedy = "correct the row, and put quotes around a name with the separator in it"
        if cells[1:]:
            remedy += "\nfor a graph: --columns allows optional last fields, and --format adjlist or metis neighbours"
        raise N2BError(f"{self.where(line)}: {fault} in {shown(text)}; {remedy}")
