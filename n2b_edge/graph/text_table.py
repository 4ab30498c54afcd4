"""Delimited text: where its table starts, and its rows in batches.

pyarrow parses each block that is regular. A block with anything else in it is split row by row, which also
finds the line of a fault.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from firmware_export.errors import N2BError
from n2b_edge.graph import vocabulary
from n2b_edge.graph.arrow import from_strings
from n2b_edge.graph.dialect import ATTRIBUTES, MARKS, WHOLE_LINE, find_dialect
from n2b_edge.graph.fields import SPACES, Kind, Row, column, column_kind, kind_of, shown, split_rows
from n2b_edge.graph.header import is_header
from n2b_edge.graph.regular import parse_regular
from n2b_edge.graph.stream import Block, Input
from n2b_edge.graph.table import Batch, Column, Table

MAX_TITLE_ROWS = 30


class TextTable(Table):
    """`named` are the columns that the user asked for, and `knows` tells a node's name where the nodes are known.

    `doubt` is set if the first row may be a header or not; `in_doubt` says whether it is then taken as one.
    """

    def __init__(
        self,
        source: Input,
        *,
        named: Sequence[Column] = (),
        knows: Callable[[str], bool] | None = None,
        delimiter: str | None = None,
        headerless: bool = False,
        in_doubt: bool = False,
    ) -> None:
        self.name, self.notes, self.header, self.doubt = source.name, [], None, False
        self.uneven = False  # whether rows may have any number of fields beyond those that are wanted
        self._source, self._knows, self._in_doubt = source, knows, in_doubt
        self._named = {str(name).strip().casefold() for name in named if not str(name).strip().isdecimal()}
        self.dialect = find_dialect(source.sample, delimiter)
        self.width = self.dialect.width
        lines = [line for line in source.sample if line.strip() and not line.startswith(MARKS)]
        self._keys: list[str] | None = None  # of the dicts that end networkx's rows
        if lines and self.dialect.delimiter in "\t " and all(map(ATTRIBUTES.search, lines)):
            self._keys = list(dict.fromkeys(key for line in lines for key in _attributes(line)))
            self.width = 2 + len(self._keys)
        rows = list(self._split("".join(f"{line}\n" for line in source.sample), 1))
        start = 0 if headerless or self._keys is not None or not rows else self._find_start(rows)
        self.first_line = rows[start][0] if start < len(rows) else len(source.sample) + 1
        self.sample = [fields for _, fields in rows[start:] if fields != self.header]
        self._header_row = self.header
        if self._keys is not None:
            self.header = ["", "", *self._keys]
        elif self.header:
            self._name_columns(self.header)
        elif not headerless:
            self._find_commented_header()

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        for block in self._source.blocks():
            if block.line < self.first_line:
                block = Block(self.first_line, b"".join(block.data.split(b"\n", self.first_line - block.line)[-1:]))
            columns = self._parse_regular(block.data, wanted)
            if columns is None:
                rows = [self._checked(row, wanted) for row in self.rows(block)]
                columns = [from_strings(column(rows, index)) for index in wanted]
            if len(columns[0]):
                yield Batch(columns, partial(self._where, block))

    def rows(self, block: Block) -> Iterator[Row]:
        for line, fields in self._split(block.data.decode(), block.line):
            if line >= self.first_line and fields != self._header_row:  # joined files repeat their header
                yield line, fields

    def all_rows(self) -> Iterator[Row]:
        return (row for block in self._source.blocks(keep=True) for row in self.rows(block))

    def _parse_regular(self, data: bytes, wanted: Sequence[int]) -> list | None:
        width = self.width
        if self._keys is not None:
            if max(wanted) > 1:
                return None
            data, width = ATTRIBUTES.sub("", data.decode()).encode(), 2
        return parse_regular(data, self.dialect, width, wanted, self._header_row)

    def _split(self, text: str, line: int) -> Iterator[Row]:
        if self._keys is None:
            yield from self.dialect.rows(text, line, self._knows)
            return
        lines = text.split("\n")
        for number, fields in self.dialect.rows(ATTRIBUTES.sub(" {}", text), line):
            ends = [name for field in fields if (name := field.removesuffix("{}").strip())]
            if len(ends) != 2:
                raise self._fault(number, "expected two names before the {...}; save names that have spaces as CSV")
            found = _attributes(lines[number - line])
            yield number, [*ends, *(found.get(key, "") for key in self._keys)]

    def _where(self, block: Block, row: int) -> str:
        return f"{self.name}, line {next(islice(self.rows(block), row, None))[0]}"

    def _fault(self, line: int, fault: str) -> N2BError:
        return N2BError(f"{self.name}, line {line}: {fault}")

    def _find_start(self, rows: list[Row]) -> int:
        """The index of the first row of data, below any title and header."""
        cells = [fields for _, fields in rows]
        top = next((index for index in range(1, min(len(rows), MAX_TITLE_ROWS)) if self._starts_at(rows, index)), 0)
        if top:
            self.notes.append(f"lines above line {rows[top][0]} were taken as a title")
        verdict = self._is_header(cells[top], cells[top + 1 :], rows[top][0])
        self.doubt = verdict is None
        verdict = self._in_doubt if verdict is None else verdict
        self.header = cells[top] if verdict else None
        return top + bool(verdict)

    def _starts_at(self, rows: list[Row], index: int) -> bool:
        """Whether the rows above this one are a title: unlike the table, and set apart from it."""
        above, first = [fields for _, fields in rows[:index]], rows[index][1]
        if len(first) < self.width - 1 or sum(map(bool, first)) < min(2, self.width):
            return False
        headed = self._is_named(first) or vocabulary.find_ends(first, vocabulary.SURE_ENDS) is not None
        unlike = all(len(row) != self.width or sum(map(bool, row)) < min(2, self.width) for row in above)
        if not (headed or (unlike and len(first) == self.width)):
            return False
        body = [fields for _, fields in rows[index + 1 :]]
        if first in above or any(kind_of(row[0]) is Kind.INTEGER and not (headed and unlike) for row in above):
            return False
        names = {cell for row in [first, *body] for cell in row}
        if any(row[0] and (row[0] in names or (self._knows and self._knows(row[0]))) for row in above):
            return False
        if len(above[-1]) == self.width - 1 > 1 and self._is_header(["", *above[-1]], [first, *body], 0, True):
            return False
        apart = rows[index][0] > rows[index - 1][0] + 1 or column_kind(column([first, *body], 0)) is Kind.INTEGER
        return headed or bool(self._is_header(first, body, rows[index][0])) or (apart and not self._is_link(above))

    def _is_link(self, rows: list[list[str]]) -> bool:
        """Whether a row is like a link with a weight, or with a spare delimiter, more than like a title."""
        return any(len(row) > 2 and row[1] and all(kind_of(cell) is not Kind.TEXT for cell in row[2:]) for row in rows)

    def _is_named(self, row: list[str]) -> bool:
        return bool(self._named) and self._named <= {cell.lstrip("#% ").casefold() for cell in row}

    def _is_header(self, first: list[str], body: list[list[str]], line: int, short: bool = False) -> bool | None:
        if short:  # R's write.table gives the row names no heading at all
            return column(body, 0) == [str(number + 1) for number in range(len(body))]
        if self._is_named(first):
            return True
        if len(first) == self.width - 1 > 1 and body and self._is_header(first, body, line, True):
            return all(kind_of(cell) is Kind.TEXT for cell in first)
        others = [row for row in body if row != first]
        names = {cell for row in others for cell in row}

        def occurs(name: str) -> bool:
            return self._knows(name) if self._knows else name in names or self._occurs_later(name, first, line)

        verdict = is_header(first, others, occurs)
        return False if verdict is None and len(others) < len(body) and not self._knows else verdict

    def _occurs_later(self, name: str, first: list[str], line: int) -> bool:
        word = re.compile(rb"%s(?!\w)" % re.escape(name.replace('"', '""').encode()))
        for block in self._source.blocks(keep=True):
            data = block.data if block.line > line else block.data.split(b"\n", line - block.line + 1)[-1]
            for match in word.finditer(data):
                text = data[data.rfind(b"\n", 0, match.start()) + 1 : data.index(b"\n", match.end()) + 1]
                if any(name in fields and fields != first for _, fields in self._split(text.decode(), 1)):
                    return True
        return False

    def _name_columns(self, header: list[str]) -> None:
        names = [header[0].lstrip("#% ") or header[0], *header[1:]]
        if len(names) == self.width - 1 and self.sample and self._is_header(names, self.sample, 0, True):
            names.insert(0, "")
        elif any(names[self.width :]) and self.dialect.delimiter == SPACES:
            names = []  # headings of several words
        elif len(names) > 1 or self.width == 1:
            self.width = len(names)
        self.header = names if len(names) == self.width else None

    def _find_commented_header(self) -> None:
        """SNAP, STRING and numpy put the names of the columns in the last comment above the rows."""
        above = [line for line in self._source.sample[: self.first_line - 1] if line.startswith(MARKS)]
        for _, _, names in split_rows(f"{above[-1].lstrip('#% ')}\n" if above else "", self.dialect.delimiter):
            plain = any(map(vocabulary.is_known, names)) or vocabulary.find_twins(names) or self._is_named(names)
            if len(names) == self.width and plain:
                self.header = names

    def _checked(self, row: Row, wanted: Sequence[int]) -> list[str]:
        line, fields = row
        delimiter = self.dialect.delimiter
        for field in (fields[index] for index in wanted if index < len(fields)):
            unclosed = field.startswith('"') and field.count('"') == 1 and delimiter in ",;"
            if (unclosed and not self._is_quoted(field)) or ("\n" in field and delimiter in field.replace(" ", "")):
                raise self._fault(line, f"a quote is not closed in {shown(field)}; close it, or remove it")
        if len(fields) == self.width or self._fits(fields, wanted):
            return fields
        text = shown((delimiter if delimiter != WHOLE_LINE else " ").join(fields))
        if len(fields) == 1:
            raise self._fault(line, f"only one field in {text}; complete the row, or remove it")
        remedy = "quote any name that holds the delimiter"
        if not self.header and not self._knows:
            remedy += "; pass --columns 1,2 to ignore further fields, or --format adjlist if they are neighbours"
        raise self._fault(line, f"{len(fields)} fields in {text}, where other rows have {self.width}\n{remedy}")

    def _is_quoted(self, field: str) -> bool:
        escaped = b'"%s"' % field.replace('"', '""').encode()
        return any(escaped in block.data for block in self._source.blocks(keep=True))

    def _fits(self, fields: list[str], wanted: Sequence[int]) -> bool:
        """Whether a row of another width has only lost or gained fields at its end, so that none has shifted."""
        if len(fields) < 2 <= self.width and len(wanted) > 1:
            return False
        if self.uneven or (len(fields) > self.width and not any(fields[self.width :])):
            return True
        last = min(len(fields), self.width) - 1
        is_text = Counter(kind is Kind.TEXT for kind in (kind_of(fields[last]), self.kinds[last]))
        if len(is_text) > 1 and fields[last]:
            return False
        if len(fields) < self.width:
            return self.kinds[last + 1] is not self.kinds[last] or bool(self.header and self.dialect.delimiter != " ")
        extra = kind_of(fields[self.width])
        return not self.header and self.width == 2 and extra not in (Kind.TEXT, self.kinds[last])


def _attributes(line: str) -> dict[str, str]:
    found = re.findall(r"[{ ]'([^']+)': (?:np\.\w+\()?'?([^,}')]*)", line[line.find(" {") :])
    return dict(found)
