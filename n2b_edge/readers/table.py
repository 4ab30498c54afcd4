"""What every table offers, whether it is a text file or a DataFrame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.fields import Kind, column, column_kind, shown

Column = str | int  # a name, or a number from 1


@dataclass(frozen=True)
class Batch:
    columns: Sequence[pa.Array]
    where: Callable[[int], str]  # a row's place, for messages: "edges.csv, line 7"


class Table:
    name: str
    header: list[str] | None
    width: int
    sample: list[list[str]]  # the first rows below the header
    notes: list[str]  # what was left out, for `inspect`

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        raise NotImplementedError

    @cached_property
    def kinds(self) -> list[Kind]:
        return [column_kind(self.values(index)) for index in range(self.width)]

    def values(self, index: int) -> list[str]:
        return column(self.sample, index)

    def title(self, index: int) -> str:
        return self.header[index] if self.header and self.header[index] else str(index + 1)

    def find(self, wanted: Column) -> int:
        text = str(wanted).strip()
        for fold in str, str.casefold, lambda name: name.casefold().split(":")[0]:  # as in rating:float
            if found := [index for index, name in enumerate(self.header or []) if fold(name) == fold(text)]:
                return found[0]
        if text.isdecimal() and 1 <= int(text) <= self.width:
            return int(text) - 1
        raise N2BError(f"{self.name} has no column {shown(text)}; give a name or a number from 1\n{self.overview()}")

    def overview(self) -> str:
        """Each column with its first value."""
        names, first = self.header or [""] * self.width, (self.sample or [[]])[0]
        parts = [
            " ".join(filter(None, [f"{index + 1}", name and shown(name), f"({shown(column([first], index)[0])}...)"]))
            for index, name in enumerate(names[:20])
        ]
        return "columns: " + ", ".join(parts) + (f" and {self.width - 20} more" if self.width > 20 else "")
