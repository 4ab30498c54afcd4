"""What a source says about each link: its weight, its time, and whether it is a link at all."""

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
    ratings: Sequence[int]
    others: Sequence[int]  # all but those of the nodes
    min_weight: float | None

    @classmethod
    def choose(cls, table: Table, options: ReadOptions, ends: Sequence[int] | None = None) -> "Measures":
        """`ends` are the columns of nodes, in a table that has them."""
        weight, time = (None if name is None else table.find(name) for name in (options.weight, options.time))
        others = [index for index in range(table.width) if index not in (ends or ())]
        ratings = _ratings(table, [index for index in others if index != time], ends) if weight is None else [weight]
        if options.min_weight is not None and len(ratings) != 1:
            fault = f"cannot tell which column of {table.name} --min-weight is about; name it with --weight"
            raise N2BError(f"{fault}\n{table.overview()}")
        return cls(table, weight, time, ratings, others, options.min_weight)

    @property
    def wanted(self) -> list[int]:
        return [*self.ratings, *([] if self.time is None else [self.time])]

    def apply(self, listing: Listing, columns: Mapping[int, pa.Array], where: Callable[[int], str]) -> Listing:
        """The listing with its weights and times, and without the rows that are below `min_weight`."""

        def check(good: NDArray[np.bool_], index: int, what: str, fault: str) -> None:
            if not good.all():
                row = int(good.argmin())
                raise N2BError(f"{where(row)}: the {what} {shown(str(columns[index][row].as_py()))} {fault}")

        used = (self.weight, self.time, *(self.ratings if self.min_weight is not None else ()))
        ignored = [index for index in self.others if index not in used and any(self.table.values(index))]
        listing = replace(listing, ignored=[self.table.title(index) for index in ignored])
        if self.time is not None:
            times, *rivals = time_readings(columns[self.time])
            check(np.isfinite(times), self.time, "time", "is not a number or a date like the rest; write 2024-01-31")
            for rival in rivals:
                check(rival == times, self.time, "time", "may have the day or the month first; write 2024-01-31")
            listing = replace(listing, times=times)
        keep = None
        for index in self.ratings:
            values, title = read_numbers(columns[index]), printable(self.table.title(index))
            if index in used:
                check(np.abs(values) <= MAX_WEIGHT, index, "weight", "is not a number like 1234.5; correct it")
            if self.min_weight is not None:
                keep = values >= self.min_weight
            elif (least := np.fmin.reduce(values, initial=1)) < 0 or (least == 0 and self._is_label(index, values)):
                kept = f"--min-weight {values[values > 0].min():g}" if (values > 0).any() else "--min-weight X"
                everything = f", or --min-weight={least:.17g} to keep every row" * (self.weight is None)
                fault = f"in column {title} may mean that this is no link\npass {kept} to keep the rows above zero"
                denied = (values < 0 if least else values == 0) & (listing.edges[:, 0] != listing.edges[:, 1])
                check(~denied, index, "value", fault + everything)
            if index == self.weight:
                check((values >= 0) | (keep is not None and ~keep), index, "weight", "is below 0; raise --min-weight")
                listing = replace(listing, weights=values)
        return listing if keep is None else replace(listing.rows(keep), too_light=int(np.count_nonzero(~keep)))

    def _is_label(self, index: int, values: NDArray[np.float64]) -> bool:
        """0 and 1 mark non-links and links. Among other values, 0 is only the least."""
        flags = np.fmax.reduce(values) <= 1 and not ((values > 0) & (values < 1)).any()
        headed = headings.ends_in(self.table.title(index), ["label"])
        return self.weight is None and (headed or bool(flags and (values == 1).any()))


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
