"""Which two columns of a table hold the nodes. They are taken only when no other reading is plausible."""

import csv
import re
from collections.abc import Collection, Sequence

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import shown
from n2b_edge.readers.listing import Column
from n2b_edge.readers.tables import headings
from n2b_edge.readers.tables.numbers import read_numbers
from n2b_edge.readers.tables.table import DATE, EPOCH, NUMBER, WHOLE, Table, holds

MOST_RATINGS = 11  # distinct values on a scale from 0 to 10; no more rows than that show no pattern
SOME_RANGE = 0.25  # weights and times cover a little of the ids' range by chance
SAME_RANGE = 0.8  # the two ends of a link share about this much of it, or more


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
    header = table.header
    ends = headings.find_pair(header, headings.SURE_ENDS)
    if ends and not set(ends) & set(taken) and not (table.width > 3 and holds(table.values(ends[0]), DATE)):
        rest = [heading for index, heading in enumerate(header) if index not in ends]
        # As with src_ip,dst_ip beside src_mac,dst_mac.
        twice = " " in headings.subject(header[ends[0]]) and headings.find_pair(rest, headings.SURE_ENDS, shared=1)
        if twice or (min(ends) > 1 and headings.usual_pair(header, numbered=False)):  # `person,company,from,to`
            raise unclear(table)
        return ends
    free = [index for index in range(min(table.width, 64)) if index not in taken and _may_hold_nodes(table, index)]
    names = [header[index] for index in free] if header else []
    if len(names) > 2 and (headings.has_later_nodes(names) or names[0].lower() in headings.KEYS):
        raise unclear(table)
    if order := headings.usual_pair(names):
        return free[order[0]], free[order[1]]
    if len(free) == 2 or (len(free) > 2 and _first_two_stand_out(table, free)):
        return free[0], free[1]
    raise unclear(table)


def unclear(table: Table) -> N2BError:
    matrix = " (or --format matrix if it is one)" if holds(table.values(table.width - 1), NUMBER) else ""
    remedy = f"name them with --columns A,B, by heading or number{matrix}"
    return table.doubt(f"cannot tell which two columns of {table.name} hold the nodes; {remedy}")


def _may_hold_nodes(table: Table, index: int) -> bool:
    values, header = table.values(index), table.header
    if header and headings.ends_in(header[index], headings.MEASURES):
        return False
    if table.width == 2:
        return True
    if header and re.fullmatch(r"|index|Unnamed: 0.*", header[index]) and holds(values, WHOLE):
        return False  # row numbers, as R and pandas write them
    if header and header[index].lower() in headings.KEYS:  # the link's own, beside two names or a headed pair
        beside_names = sum(not holds(table.values(other), NUMBER) for other in range(table.width)) == 2
        pair = headings.usual_pair(header[index + 1 :]) or headings.two_id_spaces(header[index + 1 : index + 3])
        return not pair and not (beside_names and holds(values, WHOLE))
    # An empty column, an arrow between the nodes, networkx's attributes, or dates.
    nothing = all(re.fullmatch(r"[-<>=→]*|\{.*\}", value) for value in values) and (index > 0 or not header)
    return not nothing and not holds(values, DATE)


def _first_two_stand_out(table: Table, free: list[int]) -> bool:
    """Whether the values fit `u v`, then weights, times or remarks, and no other pair of columns."""
    first, second, *later = (table.values(index) for index in free)
    numbered = [index for index in free[:2] if holds(table.values(index), NUMBER)]
    for remarks in (values for values in later if not holds(values, NUMBER)):  # or nodes, as in `a likes b`
        others = {value for values in (first, second, *later) if values is not remarks for value in values if value}
        shared = len(others.intersection(remarks))
        if len(numbered) == 1 or (numbered and shared) or len(set(first) & set(second)) <= shared:
            return False
    if not numbered:
        return True
    is_time = sum(holds(values, EPOCH) for values in (first, second)) == 1
    if len(free) > 4 or is_time or not all(holds(table.values(index), WHOLE) for index in numbered):
        return False
    ids = [index for index in free[2:] if holds(table.values(index), WHOLE) and not holds(table.values(index), EPOCH)]
    if ids:  # a sorted list starts with few sources
        table.load(range(table.width))
    rule = _may_be_nodes if len(numbered) == 2 else _is_no_rating
    return not any(rule(*(read_numbers(table.column(at)) for at in (*numbered, index))) for index in ids)


def _is_no_rating(ids: np.ndarray, later: np.ndarray) -> bool:
    return np.ptp(later) >= MOST_RATINGS or _shared_range(ids, later) > SOME_RANGE


def _may_be_nodes(first: np.ndarray, second: np.ndarray, third: np.ndarray) -> bool:
    """Whether a third column of whole numbers has another reading than the weight or the time of `first second`."""
    own, rival = _shared_range(first, second), max(_shared_range(first, third), _shared_range(second, third))
    if len(first) <= MOST_RATINGS:
        is_star = np.ptp(first) == 0 and first[0] <= max(second.max(), third.max())
        return not is_star and own < SOME_RANGE < _shared_range(second, third)
    rising = [bool((values[1:] >= values[:-1]).all()) for values in (first, third)]
    if rising == [False, True] or np.ptp(third) < min(MOST_RATINGS, np.ptp(second) / 2):  # a log, or ratings
        return False
    if rising == [True, False] and (np.diff(first) == 1).all():  # row numbers
        return True
    if own > SOME_RANGE and ((first < second).all() or (first > second).all()):  # each link has its ends in order
        return False
    if rival > max(SOME_RANGE, SAME_RANGE * own):
        # `time a b` or `a relation b`. Where all three are alike, a list of links has no loop and repeats its nodes.
        return bool(SAME_RANGE * rival > own or (first == second).any() or len(np.unique(first)) == len(first))
    if rising != [True, False] or own > SAME_RANGE or np.ptp(third) < MOST_RATINGS:
        return False
    steps = np.diff(second)[np.diff(first) == 0]  # `time user item`, unless each source has its targets in order
    return len(steps) < len(first) / 2 or bool((steps < 0).any())


def _shared_range(one: np.ndarray, other: np.ndarray) -> float:
    """The share of the range of two columns that both cover."""
    lows, highs = ([float(limit(values)) for values in (one, other)] for limit in (np.nanmin, np.nanmax))
    return max(0, min(highs) - max(lows) + 1) / (max(highs) - min(lows) + 1)
