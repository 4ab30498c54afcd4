"""Which two columns of a table hold the nodes. They are taken only when no other reading is plausible."""

import csv
import re
from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.faults import shown
from n2b_edge.readers.options import Column
from n2b_edge.readers.table import DATE, NUMBER, WHOLE, Table, holds

# Shares of two columns' distinct values that both have. Weights and times meet a few ids by chance.
CHANCE_OVERLAP = 0.05
RIVAL_OVERLAP = 0.25
RIVAL_LEAD = 1.25  # over the first two columns: in a small graph, weights may cover the ids as well as the ids do
MOST_RATINGS = 11  # distinct values on a scale from 0 to 10
COMPARED_ROWS = 20_000  # enough for a sorted list to show many sources
EPOCH = re.compile(r"1\d{9}(\d{3})?")  # seconds or milliseconds, from 2001 to 2033


def parse_columns(columns: str | Sequence[Column] | None) -> list[Column]:
    if columns is None:
        return []
    parts: list[Column] = [*(next(csv.reader(columns.splitlines()), []) if isinstance(columns, str) else columns)]
    if len(parts) != 2:
        raise N2BError(f"--columns takes two names or numbers, as in source,target or 1,3, not {shown(str(columns))}")
    return parts


def node_columns(table: Table, asked: Sequence[Column], taken: Collection[int] = ()) -> tuple[int, int]:
    """`taken` are the columns that hold something else."""
    if asked:
        first, second = map(table.find, asked)
        if first == second or first in taken or second in taken:
            raise N2BError(f"the options name one column twice\n{table.overview()}")
        return first, second
    header = table.header or []
    ends = headings.find_pair(header, headings.SURE_ENDS)
    if ends and not set(ends) & set(taken) and not (table.width > 3 and holds(table.values(ends[0]), DATE)):
        rest = [heading for index, heading in enumerate(header) if index not in ends]
        rival = headings.find_pair(rest, headings.SURE_ENDS)  # src_ip,dst_ip beside src_mac,dst_mac
        if rival and " " in headings.subject(header[ends[0]]) and " " in headings.subject(rest[rival[0]]):
            raise unclear(table)
        return ends
    free = [index for index in range(min(table.width, 64)) if index not in taken and _may_hold_nodes(table, index)]
    if len(free) > 1 and (ends := _headed_pair(table, free)):
        return ends
    if len(free) == 2 or (len(free) > 2 and _first_two_stand_out(table, free)):
        return free[0], free[1]
    raise unclear(table, " (or --format matrix if it is one)" * holds(table.values(table.width - 1), NUMBER))


def unclear(table: Table, alternative: str = "") -> N2BError:
    remedy = f"name them with --columns A,B, by heading or number{alternative}"
    return N2BError(f"cannot tell which two columns of {table.name} hold the nodes; {remedy}\n{table.overview()}")


def _may_hold_nodes(table: Table, index: int) -> bool:
    values = table.values(index)
    if table.header and headings.ends_in(table.header[index], headings.MEASURES):
        return False
    if table.width == 2:
        return True
    if table.header and re.fullmatch(r"|index|Unnamed: 0.*", table.header[index]) and any(table.header[index + 1 :]):
        return not holds(values, WHOLE) and any(values)  # row numbers, as R and pandas write them
    if table.header and table.header[index].lower() == "id" and holds(values, WHOLE):  # the link's, beside two names
        return sum(not holds(table.values(other), NUMBER) for other in range(table.width)) != 2
    # An empty column, an arrow between the nodes, networkx's attributes, or dates.
    nothing = all(re.fullmatch(r"[-<>=→]*|\{.*\}", value) for value in values) and (index > 0 or not table.header)
    return not nothing and not holds(values, DATE)


def _headed_pair(table: Table, free: list[int]) -> tuple[int, int] | None:
    """The first two, after any `id`, if they are headed as a pair and no other column is headed as nodes."""
    if not table.header:
        return None
    free = free[1:] if len(free) > 2 and table.header[free[0]].lower() == "id" else free
    names = [table.header[index] for index in free]
    order = headings.named_pair(names[:2])
    if not order or any(headings.subject(name) in headings.PEOPLE + headings.THINGS for name in names[2:]):
        return None
    return None if headings.find_pair(names[2:], headings.ROLES) else (free[order[0]], free[order[1]])


def _first_two_stand_out(table: Table, free: list[int]) -> bool:
    """Whether the values fit `u v`, then a weight, a time or a remark, and no other pair of columns."""
    numeric = [holds(table.values(index), NUMBER) for index in free]
    if numeric[0] != numeric[1] or (numeric[0] and not all(holds(table.values(index), WHOLE) for index in free[:2])):
        return False
    if not numeric[0] and all(numeric[2:]):
        return True
    if numeric[0] and len(free) > 4:
        return False
    columns = [values[:COMPARED_ROWS] for values in next(table.batches(free)).columns]
    distinct = [pc.unique(values.cast(pa.string())) for values in columns]
    sizes = [len(values) for values in distinct]

    def overlap(one: int, other: int) -> float:
        shared = pc.is_in(distinct[one], value_set=distinct[other]).true_count
        return shared / (sizes[one] + sizes[other] - shared)

    own = overlap(0, 1)
    for one, other in list(combinations(range(len(free)), 2))[1:]:
        if not numeric[other]:  # more names: `a likes b`, or `time a b role role`
            if own < CHANCE_OVERLAP or (one < 2 and overlap(one, other) > own):
                return False
            continue
        # `time a b`, or `a relation b` with few relations. A copy of a column is no partner for it.
        may_pair = numeric[0] and (one == 1 or (one == 0 and 4 * sizes[1] <= sizes[other]))
        if may_pair and overlap(one, other) > max(RIVAL_OVERLAP, RIVAL_LEAD * own) and columns[one] != columns[other]:
            return False
    if numeric[0] and len(table.sample) > MOST_RATINGS and overlap(0, 2) > 0.5 and columns[2] not in columns[:2]:
        is_pivot = table.header is not None and max(sizes) <= MOST_RATINGS
        if is_pivot or sizes[0] == len(columns[0]):  # or a row for each node, with its neighbours
            return False
    if max(sizes[:2]) <= 2 < len(table.sample) // 2:  # a table of flags
        return False
    return not (numeric[0] and own < CHANCE_OVERLAP and _starts_with_clock(table, free, sizes))


def _starts_with_clock(table: Table, free: list[int], sizes: list[int]) -> bool:
    """Whether the first column may be a time or a row number, before two kinds of node that share no id."""
    first, second, third = (table.values(index) for index in free[:3])

    def rises(values: list[str]) -> bool:
        return bool((np.diff([float(value) for value in values if WHOLE.fullmatch(value)]) >= 0).all())

    if holds(first, EPOCH):
        return not holds(second, EPOCH)
    varied = holds(third, WHOLE) and not holds(third, EPOCH) and MOST_RATINGS < sizes[2] <= sizes[0]
    return varied and sizes[0] >= sizes[1] and rises(first) and not rises(third)
