"""The one form of a table, whether it came from text, a workbook, a DataFrame, an array or a graph's attributes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import as_arrow, as_text, chunks, compact, from_strings, name_of, to_numpy
from n2b_edge.readers.faults import printable, shown
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Column

SAMPLE_ROWS = 1000
WHOLE = re.compile(r"[-+]?\d+(\.0+)?|-?\d\.\d*0{6}e\+\d\d")  # the last as numpy's savetxt writes them
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3})[-/. ]\d{4})([ T]\d.*)?")
EPOCH = re.compile(r"1\d{9}(\d{3})?")  # seconds or milliseconds, from 2001 to 2033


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
        self.name, self.width, self._labels = name, len(columns), list(labels)
        numbered = self._labels == list(range(len(labels)))
        self.header = None if numbered else [name_of(label).strip() for label in labels]
        self.rest: Iterable[Table] = ()
        self.skipped = Counter[str]()
        self.columns, self._samples = list(columns), dict[int, list[str]]()
        self.height = len(columns[0]) if self.width else 0
        self.is_text = lines is not None
        self.lines = [lines if self.is_text else range(self.height)]  # of each row, block by block
        check_size(name, edges=self.height)

    def values(self, index: int) -> list[str]:
        """The first cells of a column, which the rules go by."""
        if index not in self._samples:
            self._samples[index] = as_text(as_arrow(self.columns[index][:SAMPLE_ROWS])).to_pylist()
        return self._samples[index]

    def column(self, index: int) -> pa.Array:
        self.columns[index] = as_arrow(self.columns[index])
        return self.columns[index]

    def load(self, wanted: Iterable[int]) -> None:
        """Read these columns to their end, and only these."""
        parts = {index: [*map(compact, chunks(self.column(index)))] for index in wanted}
        for part in self.rest:
            for index, found in parts.items():
                found += [compact(part.column(index))] * bool(part.height)
            self.lines += part.lines
            self.skipped += part.skipped
            self.height += part.height
            check_size(self.name, edges=self.height)
        for index, found in parts.items():
            self.columns[index] = _chained(found)

    def skip(self, cells: Mapping[int, str], kind: str) -> list[int]:
        """Count and remove the rows that have these cells in these columns, and give their lines."""
        found = None
        for index, cell in cells.items():
            if self.column(index).type != pa.string():
                return []
            same = pc.equal(self.column(index), from_strings([cell])[0])
            found = same if found is None else pc.and_(found, same)
            if not pc.any(found).as_py():
                return []
        if found is None:
            return []
        gone, kept = to_numpy(found.cast(pa.uint8()), bool), pc.invert(found)
        lines = np.fromiter(chain(*self.lines), int)
        for index in (index for index, values in enumerate(self.columns) if len(values) == self.height):
            self.columns[index] = self.column(index).filter(kept)
        self._samples.clear()
        self.lines, self.height = [lines[~gone]], self.height - int(gone.sum())
        self.skipped[kind] += int(gone.sum())
        return lines[gone].tolist()

    def require_pairs(self, if_empty: str | None) -> None:
        if self.height and self.width == 1:
            remedy = "put a comma, a tab or a space between two"
            raise N2BError(f"{self.where(0)}: only one field in {shown(self.values(0)[0])}; {remedy}")
        if not self.height and if_empty:
            raise N2BError(f"{self.name} {if_empty}")

    def where(self, row: int) -> str:
        place = next(islice(chain(*self.lines), row, None))
        return f"{self.name}, line {place}" if self.is_text else f"{self.name}, row {place} (counting from 0)"

    def title(self, index: int) -> str:
        return (self.header and self.header[index]) or str(index + 1)

    def find(self, wanted: Column) -> int:
        """A column by its heading, in any case and without a `#` or a `:type`, or else by its number."""
        if self._labels.count(wanted) == 1:
            return self._labels.index(wanted)
        text = str(wanted).strip()
        found = [index for index, name in enumerate(self.header or []) if plain(name) == plain(text)]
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


def _chained(parts: list[pa.Array]) -> pa.ChunkedArray:
    if len(kinds := {part.type for part in parts}) > 1:
        parts = [part.cast(pa.string() if pa.string() in kinds else pa.int64()) for part in parts]
    return pa.chunked_array(parts)


def frame_table(frame: Any, name: str = "the DataFrame") -> Table:
    """Of a pandas DataFrame, or of anything that Arrow can take, such as one from polars.

    An index that is more than row numbers comes first, as it would in a file.
    """
    if not hasattr(frame, "iloc"):
        table = frame if isinstance(frame, pa.Table) else pa.table(frame)
        return Table(name, table.columns, table.column_names)
    columns, header, index = [values.array for _, values in frame.items()], list(frame.columns), frame.index
    labelled_square = len(index) == len(header) and set(index) == set(header) and header != [*range(len(header))]
    if any(index.names) or index.dtype.kind not in "iu" or labelled_square:
        columns = [index.get_level_values(level).array for level in range(index.nlevels)] + columns
        header = [label or "" for label in index.names] + header
    return Table(name, columns, header)
