"""The one form of a table, whether it came from text, a workbook, a DataFrame, an array or a graph's attributes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import printable, shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Column
from n2b_edge.readers.tables.arrow import as_column, as_text, compact, from_numpy, from_strings, name_of, to_numpy

SAMPLE_ROWS = 1000
WHOLE = re.compile(r"[-+]?\d+(\.0+)?|-?\d\.\d*0{6}e\+\d\d")  # the last as numpy's savetxt writes them
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3})[-/. ]\d{4})([ T]\d.*)?")
EPOCH = re.compile(r"1\d{9}(\d{3})?")  # seconds or milliseconds, from 2001 to 2033
FAILED_CELL = r"#N/[ABD]|#[A-Z¡¿/0]{3,9}[!?]|Err:5\d\d"  # what a spreadsheet's formula may give, in several languages


def is_word(cell: str) -> bool:
    return bool(cell) and not NUMBER.fullmatch(cell) and not DATE.fullmatch(cell)


def holds(values: Sequence[str], kind: re.Pattern[str]) -> bool:
    """Whether a column is of this kind, but for a stray cell such as `n/a`."""
    filled = [value for value in values[:200] if value]
    return sum(bool(kind.fullmatch(value)) for value in filled) > len(filled) * 0.6


def plain(heading: str) -> str:
    return re.sub(r"^[#%]\s*|(?<=.):\w+$", "", heading).lower()


class Table:
    """Columns, with a header if there is one. Of a long text these are the first rows, and `rest` has the others."""

    def __init__(self, name: str, columns: Sequence[Any], labels: Sequence[Any] = (), lines: Any = None) -> None:
        self.name, self.columns, self.width, self._labels = name, list(columns), len(columns), list(labels)
        self.header = [] if self._labels == list(range(len(labels))) else [name_of(each).strip() for each in labels]
        check_size(name, edges=(height := len(columns[0]) if self.width else 0))
        self.lines = np.arange(height, dtype=np.uint32) if lines is None else lines
        self.place: Callable[[int], str] = ("row {} (counting from 0)" if lines is None else "line {}").format
        self.rest: Iterable[Table] = ()
        self.skipped, self._samples = Counter[str](), dict[int, list[str]]()

    @property
    def height(self) -> int:
        return len(self.lines)

    def values(self, index: int) -> list[str]:
        """The first cells of a column, which the rules go by."""
        if index not in self._samples:
            self._samples[index] = as_text(as_column(self.columns[index][:SAMPLE_ROWS])).to_pylist()
        return self._samples[index]

    def column(self, index: int) -> pa.ChunkedArray:
        self.columns[index] = as_column(self.columns[index])
        return self.columns[index]

    def load(self, wanted: Iterable[int]) -> None:
        """Read these columns to their end, and only these."""
        parts, lines = {index: [*map(compact, self.column(index).chunks)] for index in wanted}, [self.lines]
        for part in self.rest:
            for index, found in parts.items():
                found += map(compact, part.column(index).chunks)
            lines.append(part.lines)
            self.skipped += part.skipped
            check_size(self.name, edges=sum(map(len, lines)))
        self.lines = np.concatenate(lines)
        for index, found in parts.items():
            kinds = {part.type for part in found if len(part)}
            kind = kinds.pop() if len(kinds) == 1 else pa.int64() if kinds == {pa.int32(), pa.int64()} else pa.string()
            self.columns[index] = pa.chunked_array([part.cast(kind) for part in found], kind)

    def skip(self, cells: Mapping[int, str], kind: str) -> None:
        """Count and remove the rows that have these cells in these columns."""
        gone = np.full(self.height, bool(cells))
        for index, cell in cells.items():
            if self.column(index).type != pa.string() or not gone.any():
                return
            gone &= to_numpy(pc.equal(self.column(index), from_strings([cell])[0]).cast(pa.uint8()), bool)
        if gone.any():
            kept = from_numpy(np.flatnonzero(~gone))
            for index in (index for index, values in enumerate(self.columns) if len(values) == self.height):
                self.columns[index] = self.column(index).take(kept)
            self.lines = self.lines[~gone]
            self.skipped[kind] += int(gone.sum())
            self._samples.clear()

    def require_pairs(self, if_empty: str | None) -> None:
        if self.height and self.width == 1:
            remedy = "put a comma, a tab or a space between two"
            raise N2BError(f"{self.where(0)}: only one field in {shown(self.values(0)[0])}; {remedy}")
        if not self.height and if_empty:
            raise N2BError(f"{self.name} {if_empty}")

    def where(self, row: int) -> str:
        return f"{self.name}, {self.place(self.lines[row])}"

    def refuse(self, bad: np.ndarray, index: int, fault: str) -> None:
        """Stop at the first bad row, with its cell of this column in place of `{}`."""
        if bad.any():
            cell = name_of(self.column(index)[row := int(bad.argmax())].as_py())
            raise N2BError(f"{self.where(row)}: {fault.replace('{}', shown(cell), 1)}")

    def title(self, index: int) -> str:
        return (self.header and self.header[index]) or str(index + 1)

    def find(self, wanted: Column) -> int:
        """A column by its heading, in any case and without a `#` or a `:type`, or else by its number."""
        if self._labels.count(wanted) == 1:
            return self._labels.index(wanted)
        text = str(wanted).strip()
        found = [index for index, name in enumerate(self.header) if plain(name) == plain(text)]
        if len(found) == 1 and isinstance(wanted, str):
            return found[0]
        if text.isdecimal() and len(text) < 10 and 1 <= int(text) <= self.width:
            return int(text) - 1
        raise self.doubt(f"{self.name} has {'more than one' if found else 'no'} column {shown(text)}")

    def doubt(self, message: str) -> N2BError:
        """An error that shows the columns."""
        rows = min(self.height, SAMPLE_ROWS)
        lines = [message, f"column, heading, distinct values in the first {rows:,} rows, and the first of them:"]
        for index in range(min(self.width, 20)):
            values, heading = self.values(index), printable((self.header and self.header[index][:24]) or "-")
            lines.append(f"{index + 1:>4}  {heading:<16} {len(set(values)):>5}  {', '.join(map(shown, values[:3]))}")
        return N2BError("\n".join(lines + [f"      and {self.width - 20:,} more columns"] * (self.width > 20)))
