"""What every kind of table offers: a header if it has one, its first rows, and its columns in batches."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import printable, shown
from n2b_edge.readers.options import Column

SAMPLE_ROWS = 1000
WHOLE = re.compile(r"[-+]?\d+(\.0+)?|-?\d\.\d*0{6}e\+\d\d")  # the last as numpy's savetxt writes them
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3})[-/. ]\d{4})([ T]\d.*)?")


def is_word(cell: str) -> bool:
    return bool(cell) and not NUMBER.fullmatch(cell) and not DATE.fullmatch(cell)


def holds(values: Sequence[str], kind: re.Pattern[str]) -> bool:
    """Whether a column is of this kind, but for a stray cell such as `n/a`."""
    filled = [value for value in values[:200] if value]
    return sum(bool(kind.fullmatch(value)) for value in filled) > len(filled) * 0.6


@dataclass(frozen=True)
class Batch:
    columns: list[pa.Array]  # text, int64 or float64, with no nulls
    places: Sequence[int]  # each row's line in a file, or its position
    skipped: Counter[str] = field(default_factory=Counter)


class Table:
    name: str
    width: int
    header: list[str] | None
    sample: list[list[str]]  # the first rows below the header, each of `width` cells
    place = "line {}"

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        """The first can be taken any number of times, and the others once."""
        raise NotImplementedError

    def where(self, place: int) -> str:
        return f"{self.name}, {self.place.format(place)}"

    def values(self, index: int) -> list[str]:
        return [row[index] for row in self.sample]

    def title(self, index: int) -> str:
        return (self.header and self.header[index]) or str(index + 1)

    def find(self, wanted: Column) -> int:
        """A column by its heading, in any case and without a `#` or a `:type`, or else by its number."""
        text, header = str(wanted).strip(), self.header or []
        found = [index for index, name in enumerate(header) if name == text]
        found = found or [index for index, name in enumerate(header) if plain(name) == plain(text)]
        if len(found) == 1 and isinstance(wanted, str):
            return found[0]
        if text.isdecimal() and len(text) < 10 and 1 <= int(text) <= self.width:
            return int(text) - 1
        raise N2BError(f"{self.name} has {'more than one' if found else 'no'} column {shown(text)}\n{self.overview()}")

    def overview(self) -> str:
        lines = [f"column, heading, distinct values in the first {len(self.sample):,} rows, and the first of them:"]
        for index in range(min(self.width, 20)):
            values, heading = self.values(index), printable((self.header and self.header[index][:24]) or "-")
            lines.append(f"{index + 1:>4}  {heading:<16} {len(set(values)):>5}  {', '.join(map(shown, values[:3]))}")
        return "\n".join(lines + [f"      and {self.width - 20:,} more columns"] * (self.width > 20))


def plain(heading: str) -> str:
    return re.sub(r"^[#%]\s*|(?<=.):\w+$", "", heading).lower()
