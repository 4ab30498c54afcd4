"""Delimited text as a table: which lines are its title, its header, its comments and its rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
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
from n2b_edge.readers.top import HeaderRule, find_top

MARKED = r"[ \t]*[#%]"
LINES_LOOKED_AT = 200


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
        self.separator = separator or separator_of(self.name, unmarked or lines)
        # Without a space after it, a mark starts a name, as in a hashtag, unless the nodes are numbers.
        numbered = holds([line.split(self.separator.strip(" ") or None)[0] for line in unmarked], NUMBER)
        self._comment = f"{COMMENT}|{MARKED}" if comments or numbered else COMMENT
        rows = self._first_rows(first)

        self.header, start = None, rows[0].line if rows else first.lines.stop
        if rows and is_header:
            self.header, start = find_top(self.name, rows, self.width, is_header, named)
        self._first = self._below(first, start, named)
        self.width = len(self.header) if self.header else self.width
        self._may_lack, self._may_add = uneven, uneven and not self.header
        body = [row.cells for row in rows if row.line >= start and row.cells != self.header]
        self.ragged = any(len(cells) != self.width for cells in body)
        self.sample = [[*cells, *[""] * self.width][: self.width] for cells in body]
        self._names = {cell for row in self.sample for cell in row[:2]}
        self._hashtags = any(re.match(MARKED, name) and name[1:] not in self._names for name in self._names)

    def _first_block(self) -> tuple[Block, list[str]]:
        """The first block with a row in it, and its first lines that are neither blank nor comments."""
        block = Block(range(1, 1), b"")
        for block in self._blocks:
            texts = (found[0].decode() for found in re.finditer(rb"[^\n]+", block.data))
            if lines := list(
                islice((text for text in texts if text.strip() and not re.match(COMMENT, text)), LINES_LOOKED_AT)
            ):
                return block, lines
            self._above["comment"] += len(block.lines)
        return Block(range(block.lines.stop, block.lines.stop), b""), []

    def _first_rows(self, block: Block) -> list[Row]:
        """They set the width: the most usual one. A marked line of another width is a comment."""
        rows = split_rows(self.name, block, self.separator, self._comment)
        top = list(islice((row for row in rows if any(row.cells)), SAMPLE_ROWS))
        widths = Counter(len(row.cells) for row in [row for row in top if not re.match(MARKED, row.text)] or top)
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        return [row for row in top if len(row.cells) == self.width or not re.match(MARKED, row.text)]

    def _below(self, block: Block, start: int, named: Sequence[Column]) -> Block:
        """The block from line `start` on. The lines above are counted, and the last may be a header as a comment."""
        *above, rest = block.data.split(b"\n", start - block.lines.start)
        if above and not self.header:
            uncommented = Block(range(1), above[-1].lstrip(b"#% \t").replace(b'"', b"") + b"\n")
            cells = next(split_rows(self.name, uncommented, self.separator)).cells
            self.header = cells if len(cells) == self.width and headings.names_columns(cells, named) else None
        for text in map(bytes.decode, above[: -1 if self.header else None]):
            kind = "comment" if re.match(f"{COMMENT}|{MARKED}", text) else "title row"
            self._above[kind if re.search(r"[^\s,;|]", text) else "blank row"] += 1
        return Block(range(start, block.lines.stop), rest)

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
