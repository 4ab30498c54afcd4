"""What a source says about each link: its weight, its time, and whether it is a link at all."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.faults import printable, shown
from n2b_edge.readers.listing import Listing
from n2b_edge.readers.options import ReadOptions
from n2b_edge.readers.table import NUMBER, Table, holds
from n2b_edge.readers.values import FLAGS, read_numbers, time_readings

MAX_WEIGHT = 1e28  # so that any number of repeats adds up within float32


@dataclass(frozen=True)
class Measures:
    """Columns of `table`. Weights and times are used only when asked for; ratings are always looked at."""

    table: Table
    weight: int | None
    time: int | None
    ratings: Sequence[int]  # --min-weight is about the first
    others: Sequence[int]  # all but those of the nodes
    min_weight: float | None

    @classmethod
    def choose(cls, table: Table, options: ReadOptions, ends: Sequence[int] | None = None) -> "Measures":
        """`ends` are the columns of nodes, in a table that has them."""
        weight, time = (None if name is None else table.find(name) for name in (options.weight, options.time))
        others = [index for index in range(table.width) if index not in (ends or ())]
        asked = [] if weight is None else [weight]
        if options.min_weight == -np.inf:
            return cls(table, weight, time, asked, others, None)
        found = _ratings(table, [index for index in others if index not in (weight, time)], None if asked else ends)
        if options.min_weight is not None and not asked and len(found) != 1:
            fault = f"cannot tell which column of {table.name} --min-weight is about; name it with --weight"
            raise N2BError(f"{fault}\n{table.overview()}")
        return cls(table, weight, time, asked + found, others, options.min_weight)

    @property
    def wanted(self) -> list[int]:
        return [*self.ratings, *([] if self.time is None else [self.time])]

    def apply(self, listing: Listing, columns: Mapping[int, pa.Array], where: Callable[[int], str]) -> Listing:
        """The listing with its weights and times, and without the rows that are below `min_weight`."""

        def refuse(bad: NDArray[np.bool_], index: int, what: str, fault: str) -> None:
            if bad.any():
                row = int(bad.argmax())
                raise N2BError(f"{where(row)}: the {what} {shown(str(columns[index][row].as_py()))} {fault}")

        if self.time is not None:
            times, *rivals = time_readings(columns[self.time])
            refuse(~np.isfinite(times), self.time, "time", "is not a number or a date like the rest; write 2024-01-31")
            for rival in rivals:
                refuse(rival != times, self.time, "time", "may have the day or the month first; write 2024-01-31")
            listing = replace(listing, times=times)
        sieve = None if self.min_weight is None else self.ratings[0]
        keep = np.ones(len(listing.edges), bool)
        for index in self.ratings:
            values = read_numbers(columns[index])
            if index in (self.weight, sieve):
                refuse(~(np.abs(values) <= MAX_WEIGHT), index, "weight", "is not a number like 1234.5; correct it")
            if index == sieve and self.min_weight is not None:
                keep = values >= self.min_weight
            elif (denied := self._denied(index, values)).any():
                denied &= keep & (listing.edges[:, 0] != listing.edges[:, 1])
                refuse(denied, index, "value", self._advice(index, values))
            if index == self.weight:
                refuse(keep & (values < 0), index, "weight", "is below 0; raise --min-weight")
                listing = replace(listing, weights=values)
        unused = [index for index in self.others if index not in (self.weight, self.time, sieve)]
        ignored = [self.table.title(index) for index in unused if any(self.table.values(index))]
        listing = replace(listing, ignored=ignored, too_light=int(np.count_nonzero(~keep)))
        return listing.rows(keep) if listing.too_light else listing

    def _denied(self, index: int, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Values below zero, and the 0 of a label or a flag. Among other values, 0 is only the least."""
        zeros = values == 0
        if index == self.weight or not zeros.any():  # a weight of 0 is dropped, and counted
            return values < 0
        is_flag = (values == 1).any() and not ((values > 0) & (values != 1)).any()
        return values <= 0 if is_flag or headings.ends_in(self.table.title(index), ["label"]) else values < 0

    def _advice(self, index: int, values: NDArray[np.float64]) -> str:
        title = printable(self.table.title(index))
        column = f"--weight {shlex.quote(title)} " * (len(self.ratings) > 1)
        least = np.format_float_positional(values[values > 0].min() if (values > 0).any() else 1, trim="-")
        remedy = f"pass {column}--min-weight {least} to keep the rows above zero"
        everything = ", or --min-weight=-inf to keep every row" * (index != self.weight)
        return f"in column {title} may mean that this is no link\n{remedy}{everything}"


def _ratings(table: Table, others: list[int], ends: Sequence[int] | None) -> list[int]:
    """The columns of numbers that are headed as ratings, or else the one that stands where a weight usually does."""

    def is_numeric(index: int) -> bool:
        values = table.values(index)
        return holds(values, NUMBER) or (values[0].lower() in FLAGS if values else False)

    others = [index for index in others[:64] if not headings.ends_in(table.title(index), headings.TIMES)]
    headed = [index for index in others if headings.ends_in(table.title(index), headings.RATINGS)]
    if headed or ends is None:
        return [index for index in headed if is_numeric(index) or not any(table.values(index))]
    later = [index for index in others if index > max(ends) and is_numeric(index)]
    return later[:1] if not table.header or len(later) == 1 else []
