"""What a source says about each link: its weight, its time, and whether it is a link at all."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.arrow import name_of, to_numpy
from n2b_edge.readers.faults import printable, shown
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.table import EPOCH, NUMBER, Table, holds

MAX_WEIGHT = 1e28  # so that any number of repeats adds up within float32
FLAGS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
DATE_ORDERS = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%b/%Y")
CLOCKS = ("", "/%H:%M", "/%H:%M:%S", "/%I:%M/%p", "/%I:%M:%S/%p")


class Measures:
    """The columns of a table beside the nodes at `ends`. Weights and times are used if asked for; ratings always."""

    def __init__(self, table: Table, options: ReadOptions, ends: Sequence[int] = ()) -> None:
        self.table, self.least = table, None if options.min_weight == -np.inf else options.min_weight
        self.weight, self.time = (None if name is None else table.find(name) for name in (options.weight, options.time))
        others = [index for index in range(table.width) if index not in (*ends, self.weight, self.time)]
        found = [] if options.min_weight == -np.inf else _ratings(table, others, ends if self.weight is None else ())
        if self.least is not None and self.weight is None and len(found) != 1:
            raise table.doubt(f"cannot tell which column of {table.name} --min-weight is about; name it with --weight")
        self.ratings = found if self.weight is None else [self.weight, *found]
        self.sieve = None if self.least is None else self.ratings[0]
        self.wanted = self.ratings if self.time is None else [*self.ratings, self.time]
        self.ignored = [table.title(index) for index in others if index != self.sieve and any(table.values(index))]

    def apply(self, listing: Listing, where: Callable[[int], str]) -> Listing:
        """The listing with its weights and times, and without the rows that are below --min-weight."""

        def refuse(bad: NDArray[np.bool_], index: int, what: str, fault: str) -> None:
            if bad.any():
                row = int(bad.argmax())
                raise N2BError(
                    f"{where(row)}: the {what} {shown(name_of(self.table.column(index)[row].as_py()))} {fault}"
                )

        if self.time is not None:
            times, *rivals = _time_readings(self.table.column(self.time))
            refuse(~np.isfinite(times), self.time, "time", "is not a number or a date like the rest; write 2024-01-31")
            for rival in rivals:
                refuse(rival != times, self.time, "time", "may have the day or the month first; write 2024-01-31")
            listing = replace(listing, times=times)
        keep = np.ones(len(listing.edges), bool)
        for index in self.ratings:
            values = read_numbers(self.table.column(index))
            if index in (self.weight, self.sieve):
                refuse(~(np.abs(values) <= MAX_WEIGHT), index, "weight", "is not a number like 1234.5; correct it")
            if index == self.sieve and self.least is not None:
                keep = values >= self.least
            elif (denied := self._denied(index, values)).any():
                denied &= keep & (listing.edges[:, 0] != listing.edges[:, 1])
                refuse(denied, index, "value", self._advice(index, values))
            if index == self.weight:
                refuse(keep & (values < 0), index, "weight", "is below 0; raise --min-weight")
                listing = replace(listing, weights=values)
        listing = replace(listing, ignored=self.ignored, too_light=int(np.count_nonzero(~keep)))
        return listing.rows(keep) if listing.too_light else listing

    def _denied(self, index: int, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Values below zero, and the 0 of a label or a flag. Among other values, 0 is only the least."""
        if index == self.weight or values.all():  # a weight of 0 is dropped, and counted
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


def with_entries(source: str, listing: Listing, entries: np.ndarray, options: ReadOptions) -> Listing:
    """For a source with one number for each link, which --weight takes by any name."""
    options = replace(options, weight=None if options.weight is None else "value")
    return Measures(Table(source, [entries], ["value"]), options).apply(listing, partial(listing.where, source))


def _ratings(table: Table, others: list[int], ends: Sequence[int]) -> list[int]:
    """The columns of numbers that are headed as ratings, or else the one that stands where a weight usually does."""

    def is_numeric(index: int) -> bool:
        values = table.values(index)
        return holds(values, NUMBER) or "".join(values[:1]).lower() in FLAGS

    others = [index for index in others[:64] if not headings.ends_in(table.title(index), headings.TIMES)]
    headed = [index for index in others if headings.ends_in(table.title(index), headings.RATINGS)]
    if headed or not ends:
        return [index for index in headed if is_numeric(index) or not any(table.values(index))]
    later = [index for index in others if index > max(ends) and is_numeric(index)]
    later = [index for index in later if not holds(table.values(index), EPOCH)]
    return later[:1] if not table.header or len(later) == 1 else []


def read_numbers(values: pa.Array, empty: float = np.nan) -> NDArray[np.float64]:
    """Whatever is no number becomes NaN."""
    with suppress(pa.ArrowInvalid):
        numbers = to_numpy(values.cast(pa.float64(), safe=False), np.float64)
        return numbers if np.isnan(empty) else np.where(np.isnan(numbers), empty, numbers)
    distinct = pc.unique(values)
    texts = [text.replace("\u2212", "-").lower() for text in distinct.to_pylist()]
    # 1,234 alone may be either; a column that also has 0,5 or 12,25 has decimal commas.
    commas = not any("." in text for text in texts) and any(
        re.fullmatch(r"-?\d+,\d+", text) and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) for text in texts
    )
    parsed = [_number(text.replace(",", ".") if commas else text) if text else empty for text in texts]
    return np.array(parsed, float)[to_numpy(pc.index_in(values, distinct), np.int32)]


def _time_readings(values: pa.Array) -> list[NDArray[np.float64]]:
    """Numbers as they are, or dates as seconds since 1970, in UTC if they have no zone.

    There are two readings where day and month could swap throughout. Where none fits, this gives the nearest.
    """
    with suppress(pa.ArrowInvalid):
        return [to_numpy(values.cast(pa.float64(), safe=False), np.float64)]
    for stamp in pa.timestamp("us"), pa.timestamp("us", "UTC"):
        with suppress(pa.ArrowInvalid):
            return [to_numpy(values.cast(stamp), np.int64) / 1e6]
    distinct = pc.unique(values)
    readings = [np.array([_iso_time(text) for text in distinct.to_pylist()])]
    if np.isnan(readings[0]).any():
        slashed = pc.replace_substring_regex(distinct, r"[-. ]+", "/")
        readings = [read_numbers(distinct), *readings, *(_dates(slashed, order) for order in DATE_ORDERS)]
    best = min(readings, key=lambda times: np.isnan(times).sum())
    others = [times for times in readings if np.isfinite(times).all() and (times != best).any()]
    return [times[to_numpy(pc.index_in(values, distinct), np.int32)] for times in (best, *others)]


def _dates(slashed: pa.Array, order: str) -> NDArray[np.float64]:
    stamps = pc.coalesce(*(pc.strptime(slashed, order + clock, "s", error_is_null=True) for clock in CLOCKS))
    return np.array(stamps.cast(pa.int64()).to_pylist(), np.float64)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return FLAGS.get(text, np.nan)


def _iso_time(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.replace("/", "-").removesuffix(" UTC"))
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
