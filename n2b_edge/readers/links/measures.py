"""What a source says about each link: its weight, its time, and whether it is a link at all."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from n2b_edge.readers.faults import printable, shown
from n2b_edge.readers.listing import Attributes, Listing, ReadOptions
from n2b_edge.readers.tables import headings
from n2b_edge.readers.tables.numbers import FLAGS, SIGNS, read_numbers, read_times
from n2b_edge.readers.tables.table import EPOCH, NUMBER, Table, holds

MAX_WEIGHT = 1e28  # so that any number of repeats adds up within float32


def links_table(source: str, listing: Listing, attributes: Attributes) -> Table:
    """For a source that has no rows to point to."""
    table = Table(source, list(attributes.values()), list(attributes), np.arange(len(listing.edges)))
    table.place = lambda row: "link " + " - ".join(shown(listing.names[node]) for node in listing.edges[row])
    return table


def with_entries(source: str, listing: Listing, entries: Any, options: ReadOptions) -> Listing:
    """For a source with one number for each link, which --weight takes by any name."""
    options = replace(options, weight=None if options.weight is None else "value")
    return measured(listing, links_table(source, listing, {"value": entries}), options)


def asked_columns(table: Table, options: ReadOptions) -> list[int]:
    return [table.find(name) for name in (options.weight, options.time) if name is not None]


def rating_columns(table: Table, options: ReadOptions, ends: Sequence[int] = ()) -> list[int]:
    """--weight, and the numbers that are headed as ratings; or else those where a weight stands, after the nodes."""
    asked = [] if options.weight is None else [table.find(options.weight)]
    if options.min_weight == -np.inf:
        return asked
    taken, headed, later = [*ends, *asked_columns(table, options)], [], []
    for index in range(min(table.width, 64)):
        values, title = table.values(index), table.title(index)
        if index in taken or not (
            holds(values, NUMBER) or "".join(values[:1]).lower() in (*FLAGS, *SIGNS) or not any(values)
        ):
            continue
        if headings.ends_in(title, headings.VERDICTS):
            headed.append(index)
        elif ends and index > max(ends) and any(values) and not holds(values, EPOCH):
            later += [] if headings.ends_in(title, headings.TIMES) else [index]
    return asked + headed or ([] if table.header and len(later) > 1 else later[:1])


def measured(listing: Listing, table: Table, options: ReadOptions, ends: Sequence[int] = ()) -> Listing:
    """With weights and times if they are asked for, and without the rows that are below --min-weight."""
    if options.time is not None:
        times, *rivals = read_times(table.column(index := table.find(options.time)))
        table.refuse(
            ~np.isfinite(times), index, "the time {} is not a number or a date like the rest; write 2024-01-31"
        )
        for rival in rivals:
            table.refuse(rival != times, index, "the time {} may have the day or the month first; write 2024-01-31")
        listing = replace(listing, times=times)
    ratings, keep = rating_columns(table, options, ends), np.ones(table.height, bool)
    least = -np.inf if options.min_weight is None else options.min_weight
    if least > -np.inf and options.weight is None and len(ratings) != 1:
        raise table.doubt(f"cannot tell which column of {table.name} --min-weight is about; name it with --weight")
    used = ratings[:1] if options.weight is not None or least > -np.inf else []
    for index in ratings:
        values = read_numbers(table.column(index))
        if index in used:
            table.refuse(~(abs(values) <= MAX_WEIGHT), index, "the weight {} is not a number like 1234.5; correct it")
            keep = values >= least
        if index in used and options.weight is not None:
            table.refuse(keep & (values < 0), index, "the weight {} is below 0; pass --min-weight 0 to drop such rows")
            listing = replace(listing, weights=values.astype(np.float64, copy=False))
        elif index not in used and (values <= 0).any():
            proper = keep & (listing.edges[:, 0] != listing.edges[:, 1])
            _refuse_denials(table, index, np.where(proper, values, np.nan), must_be_named=len(ratings) > 1)
    unused = sorted({*range(table.width)} - {*ends, *used, *asked_columns(table, options)})
    listing = replace(listing, ignored=[table.title(index) for index in unused if any(table.values(index))])
    return listing.rows(keep, "row| below --min-weight")


def _refuse_denials(table: Table, index: int, values: NDArray[np.float64], must_be_named: bool) -> None:
    """Values below zero, and the 0 of a label or a flag. Among other values, 0 is only the least."""
    title, above = printable(table.title(index)), values[values > 0]
    is_label = headings.ends_in(title, ["label"]) or (len(above) > 0 and (above == 1).all())
    option = f"--weight {shlex.quote(title)} " if must_be_named else ""
    option += f"--min-weight {np.format_float_positional(above.min() if len(above) else 1, trim='-')}"
    remedy = f"pass {option} to keep the rows above zero, or --min-weight=-inf to keep every row"
    fault = f"the value {{}} in column {title} may mean that this is no link\n{remedy}"
    table.refuse(values <= 0 if is_label else values < 0, index, fault)
