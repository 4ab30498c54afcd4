"""Delimited text as a Table.

pyarrow parses each block that is regular. A block with anything else in it is split row by row, which also
finds the line of a fault.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers import vocabulary
from n2b_edge.readers.arrow import from_strings
from n2b_edge.readers.dialect import ATTRIBUTES, MARKS, find_dialect
from n2b_edge.readers.fields import SPACES, Kind, Row, column, kind_of, shown, split_rows
from n2b_edge.readers.regular import parse_regular
from n2b_edge.readers.stream import Block, Input
from n2b_edge.readers.table import Batch, Column, Table
from n2b_edge.readers.top import Top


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
        self.dialect = find_dialect(source.sample, delimiter)
        self.width = self.dialect.width
        self._source, self._knows = source, knows
        self._header_row: list[str] | None = None
        self._keys: list[str] | None = None  # of the dicts that end networkx's rows
        lines = [line for line in source.sample if line.strip() and not line.startswith(MARKS)]
        if lines and self.dialect.delimiter in ("\t", SPACES) and all(map(ATTRIBUTES.search, lines)):
            self._keys = list(dict.fromkeys(key for line in lines for key in _attributes(line)))
            self.header, self.width = ["", "", *self._keys], 2 + len(self._keys)
        rows = list(self._split("".join(f"{line}\n" for line in source.sample), 1))
        start = 0
        if rows and not headerless and self._keys is None:
            names = frozenset(name for name in (str(name).strip().casefold() for name in named) if not name.isdecimal())
            start = self._read_top(Top(rows, self.width, names, knows, self._occurs_later), in_doubt)
        self.first_line = rows[start][0] if start < len(rows) else len(source.sample) + 1
        self.sample = [fields for _, fields in rows[start:] if fields != self._header_row]

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        for block in self._source.blocks():
            if block.line < self.first_line:
                block = Block(self.first_line, block.data.split(b"\n", self.first_line - block.line)[-1])
            columns = self._parse_regular(block.data, wanted)
            if columns is None:
                rows = [self._checked(line, fields, wanted, block) for line, fields in self._rows(block)]
                columns = [from_strings(column(rows, index)) for index in wanted]
            if len(columns[0]):
                yield Batch(columns, partial(self._where, block))

    def all_rows(self) -> Iterator[Row]:
        return (row for block in self._source.blocks(keep=True) for row in self._rows(block))

    def _read_top(self, top: Top, in_doubt: bool) -> int:
        """Set the header, and return the index of the first row of data."""
        start = top.title_rows()
        line, first = top.rows[start]
        if start:
            self.notes.append(f"lines above line {line} were taken as a title")
        verdict = top.is_header(start)
        self.doubt = verdict is None
        if not (in_doubt if verdict is None else verdict):
            self._read_commented_header(top, line)
            return start
        self._header_row = first
        names = [*[""] * top.heads_numbered_rows(start), first[0].lstrip("#% ") or first[0], *first[1:]]
        several_words = self.dialect.delimiter == SPACES and len(names) > self.width
        if not several_words and (len(names) > 1 or self.width == 1):
            self.header, self.width = names, len(names)
        return start + 1

    def _read_commented_header(self, top: Top, line: int) -> None:
        """SNAP, STRING and numpy put the names of the columns in the last comment above the rows."""
        above = [text for text in self._source.sample[: line - 1] if text.startswith(MARKS)]
        for _, _, names in split_rows(f"{above[-1].lstrip('#% ')}\n" if above else "", self.dialect.delimiter):
            plain = all(map(vocabulary.is_known, names[:2])) or vocabulary.find_twins(names) or top.is_named(names)
            if len(names) == self.width and (plain or vocabulary.find_ends(names, vocabulary.SURE_ENDS)):
                self.header = names

    def _occurs_later(self, name: str, row: Row) -> bool:
        line, first = row
        written = name.replace('"', '""').encode()
        word = re.compile(rb"%s(?!\w)" % re.escape(written))
        for block in self._source.blocks(keep=True):
            data = block.data if block.line > line else block.data.split(b"\n", line - block.line + 1)[-1]
            for match in word.finditer(data) if written in data else ():
                text = data[data.rfind(b"\n", 0, match.start()) + 1 : data.index(b"\n", match.end()) + 1]
                if any(name in fields and fields != first for _, fields in self._split(text.decode(), 1)):
                    return True
        return False

    def _parse_regular(self, data: bytes, wanted: Sequence[int]) -> list[pa.StringArray] | None:
        if self._keys is not None:
            return parse_regular(ATTRIBUTES.sub("", data.decode()).encode(), self.dialect, 2, wanted, None)
        return parse_regular(data, self.dialect, self.width, wanted, self._header_row)

    def _rows(self, block: Block) -> Iterator[Row]:
        for line, fields in self._split(block.data.decode(), block.line):
            if line >= self.first_line and fields != self._header_row:  # joined files repeat their header
                yield line, fields

    def _split(self, text: str, line: int) -> Iterator[Row]:
        if self._keys is None:
            yield from self.dialect.rows(text, line, self._knows)
            return
        lines = text.split("\n")
        for number, ends in self.dialect.rows(ATTRIBUTES.sub("", text), line):
            if len(ends) != 2:
                raise self._fault(number, "expected two names before the {...}; save names that have spaces as CSV")
            found = _attributes(lines[number - line])
            yield number, [*ends, *(found.get(key, "") for key in self._keys)]

    def _where(self, block: Block, row: int) -> str:
        return f"{self.name}, line {next(islice(self._rows(block), row, None))[0]}"

    def _fault(self, line: int, fault: str) -> N2BError:
        return N2BError(f"{self.name}, line {line}: {fault}")

    def _checked(self, line: int, fields: list[str], wanted: Sequence[int], block: Block) -> list[str]:
        joined = "".join(fields)
        if '"' in joined or "\n" in joined:
            self._check_quotes(line, fields, wanted, block)
        if joined.startswith(MARKS) and self._may_be_comment(fields) and not _is_quoted(fields[0], block):
            remedy = f"put a space after the {joined[0]} if it starts a comment, or quote the name"
            raise self._fault(line, f"cannot tell whether {shown(fields[0])} is a name; {remedy}")
        if len(fields) == self.width or self._fits(fields, wanted):
            return fields
        text = shown(self.dialect.delimiter.join(fields))
        if len(fields) == 1:
            raise self._fault(line, f"only one field in {text}; complete the row, or remove it")
        remedy = "quote any name that holds the delimiter"
        if not self.header and not self._knows:
            remedy += "; pass --columns 1,2 to ignore further fields, or --format adjlist if they are neighbours"
        raise self._fault(line, f"{len(fields)} fields in {text}, where other rows have {self.width}\n{remedy}")

    def _check_quotes(self, line: int, fields: list[str], wanted: Sequence[int], block: Block) -> None:
        """In CSV a quote that opens a field must close. Elsewhere it may be plain text, but must not swallow rows."""
        delimiter = self.dialect.delimiter
        for index, field in enumerate(fields):
            is_csv = delimiter in (",", ";")
            swallows = "\n" in field and delimiter in field and (index in wanted or not is_csv)
            unclosed = is_csv and index in wanted and field.startswith('"') and field.count('"') == 1
            if swallows or (unclosed and not _is_quoted(field, block)):
                raise self._fault(line, f"a quote is not closed in {shown(field)}; close it, or remove it")

    @cached_property
    def _names(self) -> set[str]:
        return {field for row in self.sample if not row[0].startswith(MARKS) for field in row}

    def _may_be_comment(self, fields: list[str]) -> bool:
        """`#ann,bob` may be a link that was commented out, and `#more friends` a remark."""
        if self.dialect.hashtags or not fields[0] or (self._knows and self._knows(fields[0])):
            return False
        return fields[0][1:] in self._names or (self.dialect.delimiter == SPACES and self._names.isdisjoint(fields))

    def _fits(self, fields: list[str], wanted: Sequence[int]) -> bool:
        """Whether a row of another width has only lost or gained fields at its end, so that none has shifted."""
        if len(fields) == 1 and len(wanted) > 1:
            return False
        if self.uneven or (len(fields) > self.width and not any(fields[self.width :])):
            return True
        last = min(len(fields), self.width) - 1
        if fields[last] and (kind_of(fields[last]) is Kind.TEXT) != (self.kinds[last] is Kind.TEXT):
            return False
        if len(fields) < self.width:
            headed = bool(self.header) and self.dialect.delimiter != SPACES
            return headed or self.kinds[last + 1] is not self.kinds[last]
        return not self.header and self.width == 2 and kind_of(fields[2]) not in (Kind.TEXT, self.kinds[last])


def _is_quoted(field: str, block: Block) -> bool:
    return b'"%s"' % field.replace('"', '""').encode() in block.data


def _attributes(line: str) -> dict[str, str]:
    return dict(re.findall(r"[{ ]'([^']+)': (?:np\.\w+\()?'?([^,}')]*)", line[line.find("{'") :]))
