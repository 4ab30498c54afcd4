"""Which two columns of a table hold the nodes. They are taken only when no other reading is plausible."""

import csv
import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.arrow import as_text, from_numpy
from n2b_edge.readers.faults import shown
from n2b_edge.readers.listing import Column
from n2b_edge.readers.measures import read_numbers
from n2b_edge.readers.table import DATE, EPOCH, NUMBER, WHOLE, Table, holds

# Shares of two columns' distinct values that both have. Weights and times meet a few ids by chance.
CHANCE_OVERLAP = 0.05
RIVAL_OVERLAP = 0.25
RIVAL_LEAD = 1.25  # over the first two columns, in both values and range; weights may cover ids as well as ids do
CLEAR_LEAD = 4  # in values alone; weights with the range of a tree's ids lead by up to 3
COMPARED_ROWS = 20_000  # of names; enough for a sorted list to show many sources
MOST_RATINGS = 11  # distinct values on a scale from 0 to 10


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
            raise table.doubt("the options name one column twice")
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
    names = [header[index] for index in free] if header else []
    others = {*map(headings.subject, names[2:])} & {*headings.PEOPLE, *headings.THINGS}
    if (order := headings.named_pair(names[:2])) and not others and not headings.find_pair(names[2:], headings.ROLES):
        return free[order[0]], free[order[1]]
    if len(free) == 2 or (len(free) > 2 and _first_two_stand_out(table, free)):
        return free[0], free[1]
    raise unclear(table)


def unclear(table: Table) -> N2BError:
    matrix = " (or --format matrix if it is one)" * holds(table.values(table.width - 1), NUMBER)
    remedy = f"name them with --columns A,B, by heading or number{matrix}"
    return table.doubt(f"cannot tell which two columns of {table.name} hold the nodes; {remedy}")


def _may_hold_nodes(table: Table, index: int) -> bool:
    values, header = table.values(index), table.header
    if header and headings.ends_in(header[index], headings.MEASURES):
        return False
    if table.width == 2:
        return True
    if header and re.fullmatch(r"|index|Unnamed: 0.*", header[index]) and any(header[index + 1 :]):
        return not holds(values, WHOLE) and any(values)  # row numbers, as R and pandas write them
    if header and header[index].lower() == "id":  # the link's own, beside two names or a headed pair
        beside_names = sum(not holds(table.values(other), NUMBER) for other in range(table.width)) == 2
        return not (beside_names and holds(values, WHOLE)) and not headings.named_pair(header[index + 1 : index + 3])
    # An empty column, an arrow between the nodes, networkx's attributes, or dates.
    nothing = all(re.fullmatch(r"[-<>=→]*|\{.*\}", value) for value in values) and (index > 0 or not header)
    return not nothing and not holds(values, DATE)


def _first_two_stand_out(table: Table, free: list[int]) -> bool:
    """Whether the values fit `u v`, then weights, times or remarks, and no other pair of columns."""
    worded = [index for index in free if not holds(table.values(index), NUMBER)]
    if (free[0] in worded) != (free[1] in worded):
        return False
    if remarks := [index for index in worded if index > free[1]]:  # or nodes, as in `a likes b` and `time a b role`
        first, second, *others = (as_text(table.column(index)[:COMPARED_ROWS]) for index in (*free[:2], *remarks))
        rivals = [_overlap(end, other) for end in (first, second) for other in others]
        if _overlap(first, second) < max(CHANCE_OVERLAP, *rivals):
            return False
    if free[0] in worded:
        return True
    if len(free) > 4 or not all(holds(table.values(index), WHOLE) for index in free[:2]):
        return False
    if table.height > MOST_RATINGS and all(len(set(table.values(index))) <= 2 for index in free[:2]):  # flags
        return False
    if holds(table.values(free[0]), EPOCH) and not holds(table.values(free[1]), EPOCH):
        return False
    later = [index for index in free[2:] if holds(table.values(index), WHOLE) and not holds(table.values(index), EPOCH)]
    if later:  # a sorted list starts with few sources
        table.load(range(table.width))
    return not any(_is_rival(table, [*free[:2], index]) for index in later)


def _is_rival(table: Table, columns: list[int]) -> bool:
    """Whether three columns of whole numbers have another reading than `u v weight` or `u v time`."""
    first, second, third = (read_numbers(table.column(index)) for index in columns)
    rises = [bool((values[1:] >= values[:-1]).all()) for values in (first, third)]
    clock = rises == [True, False] and len(set(table.values(columns[2]))) > MOST_RATINGS
    apart = max(_span(first, third), _span(second, third)) < CHANCE_OVERLAP
    if (apart and not clock) or rises == [False, True] or (third == first).all():
        return False  # most files end here, and are spared the counting
    one, two, three = (pc.unique(from_numpy(values)) for values in (first, second, third))
    own, meets = _overlap(one, two), bool((third == second).any())

    def pairs_better(values: np.ndarray, distinct: pa.Array) -> bool:
        lead = RIVAL_LEAD if _span(values, third) > RIVAL_LEAD * _span(first, second) else CLEAR_LEAD
        return _overlap(distinct, three) > max(RIVAL_OVERLAP, lead * own)

    # A weight meets an id by chance, which the two ends of a link do not.
    loops = (third == second).all() or (own > RIVAL_OVERLAP and meets and not (first == second).any())
    time_a_b = pairs_better(second, two) and not loops
    time_user_item = clock and own < CHANCE_OVERLAP and len(one) >= max(len(two), len(three))
    a_relation_b = 4 * len(two) <= len(three) and pairs_better(first, one)
    many = table.height > MOST_RATINGS and _overlap(one, three) > 0.5
    ratings = many and bool(table.header) and max(len(one), len(two), len(three)) <= MOST_RATINGS
    rows_of_nodes = many and len(one) == len(first) and np.isin([second, third], first).all()
    neighbours = rows_of_nodes and not meets and not (third == first).any()
    return bool(time_a_b or time_user_item or a_relation_b or ratings or neighbours)


def _overlap(one: pa.Array, other: pa.Array) -> float:
    one, other = pc.unique(one), pc.unique(other)
    shared = pc.is_in(one, value_set=other).true_count
    return shared / (len(one) + len(other) - shared)


def _span(one: np.ndarray, other: np.ndarray) -> float:
    """The share of the range of two columns that both cover."""
    lows, highs = (np.nanmin(one), np.nanmin(other)), (np.nanmax(one), np.nanmax(other))
    return max(0, min(highs) - max(lows) + 1) / (max(highs) - min(lows) + 1)
