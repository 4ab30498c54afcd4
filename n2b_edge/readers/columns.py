"""Which two columns of a table hold the nodes."""

import csv
import re
import shlex
from collections.abc import Collection, Sequence
from itertools import combinations, pairwise

from firmware_export.errors import N2BError
from n2b_edge.readers import vocabulary
from n2b_edge.readers.fields import Kind, shown
from n2b_edge.readers.table import Column, Table


def parse_columns(columns: str | Sequence[Column] | None) -> list[Column]:
    if columns is None:
        return []
    parts = [*next(csv.reader([columns], skipinitialspace=True))] if isinstance(columns, str) else [*columns]
    if len(parts) != 2:
        raise N2BError(f"--columns takes two names or numbers, as in source,target or 1,3, not {shown(str(columns))}")
    return list(parts)


def node_columns(table: Table, asked: Sequence[Column], taken: Collection[int] = ()) -> tuple[int, int]:
    """`taken` are the columns that hold something else."""
    if asked:
        first, second = map(table.find, asked)
        if first == second:
            raise N2BError(f"--columns names the same column twice\n{table.overview()}")
        return first, second
    header = table.header or []
    ends = vocabulary.find_ends(header, vocabulary.SURE_ENDS)
    if ends and not _is_period(table, ends[0]):
        return ends
    free = [index for index in range(table.width) if index not in taken]
    likely = [index for index in free if not _holds_no_nodes(table, index)]
    for named in (
        vocabulary.find_ends(header, vocabulary.OTHER_ENDS),
        vocabulary.find_twins(header),
        vocabulary.find_two_kinds(header),
    ):
        # Further along, such a pair may only describe the link, as `start` and `end` do.
        if (
            named
            and not _is_period(table, named[0])
            and (set(named) == set(likely[:2]) or not _are_related(table, *likely[:2]))
        ):
            return named
    if len(likely) < 2 and table.width == 2 == len(free) and not any(_is_measure(name) for name in header):
        return 0, 1
    if len(likely) < 2:
        raise N2BError(f"{table.name} does not seem to have two columns of nodes; if it has, {_ask(table, free)}")
    if not _first_is_in_doubt(table, likely) and (len(likely) == 2 or _first_two_will_do(table, likely)):
        return likely[0], likely[1]
    raise N2BError(f"cannot tell which two columns of {table.name} hold the nodes; {_ask(table, likely)}")


def _first_is_in_doubt(table: Table, likely: Sequence[int]) -> bool:
    """Whether a first column that was passed over may hold nodes after all, as in `id,parent,team`."""
    if not table.header or 0 in likely or _is_measure(table.header[0]) or table.kinds[0] is Kind.EMPTY:
        return False
    has_role = vocabulary.subject(table.header[likely[0]]) in vocabulary.ROLES
    return has_role or (table.kinds[0] is Kind.TEXT and table.kinds[likely[0]] is not Kind.TEXT)


def _is_row_number(table: Table, index: int) -> bool:
    values = table.values(index)
    if table.kinds[index] is not Kind.INTEGER or not all(value.isdecimal() and len(value) < 19 for value in values):
        return False
    return all(int(after) == int(before) + 1 for before, after in pairwise(values))


def _is_period(table: Table, index: int) -> bool:
    """`from` and `to` may be dates."""
    return table.width > 3 and table.kinds[index] is Kind.DATE


def _is_measure(name: str) -> bool:
    return bool(vocabulary.MEASURES.intersection(vocabulary.words(name)[-1:]))


def _holds_no_nodes(table: Table, index: int) -> bool:
    if table.width == 2:
        return bool(table.header and _is_measure(table.header[index]))
    values = set(table.values(index))
    if table.kinds[index] is Kind.EMPTY and index != 0:
        return True
    if len(values) == 1 and re.fullmatch(r"[-<>=→]*", min(values)):  # ann -> bob
        return True
    if not table.header or not any(table.header[:2]):
        return False
    name = table.header[index]
    numbering = set(vocabulary.words(name)) - {"0"} <= vocabulary.ROW_NUMBERS and len(values) == len(table.sample)
    if _is_measure(name) or _is_period(table, index):
        return True
    return (index == 0 and not name) or (numbering and not _are_related(table, index, index + 1))


def _overlap(table: Table, first: int, second: int) -> float:
    one, other = set(table.values(first)) - {""}, set(table.values(second)) - {""}
    return len(one & other) / max(1, len(one | other))


def _are_related(table: Table, *pair: int) -> bool:
    """Whether two columns of text draw on the same names."""
    return len(pair) == 2 and table.kinds[pair[0]] is Kind.TEXT and _overlap(table, *pair) > 0.05


def _first_two_will_do(table: Table, likely: Sequence[int]) -> bool:
    first, second, third = likely[:3]
    if table.kinds[first] is not table.kinds[second]:
        return _overlap(table, first, second) > 0.05 and _overlap(table, first, second) >= _overlap(table, first, third)
    if not table.header and table.kinds[first] is not Kind.TEXT:
        # By convention `u v weight time`, unless a row number or a time comes first.
        numbered = len(table.sample) > 9 and _is_row_number(table, first)
        apart = len(set(table.values(first))) > 2 and not _overlap(table, first, second)
        return not ((numbered or apart) and _overlap(table, second, third) > 0.3 and not _is_row_number(table, third))
    best = max(_overlap(table, *pair) for pair in _comparable(table, likely) or [(first, second)])
    return _overlap(table, first, second) >= best / 4


def _comparable(table: Table, columns: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs of columns of one kind, apart from those with a few values, such as flags."""
    varied = [index for index in columns[:20] if len(set(table.values(index))) > min(2, len(table.sample) // 2)]
    pairs = [(a, b) for a, b in combinations(varied, 2) if table.kinds[a] is table.kinds[b]]
    wordy = table.kinds[columns[0]] is Kind.TEXT
    return [pair for pair in pairs if table.kinds[pair[0]] is Kind.TEXT or not wordy]


def _ask(table: Table, columns: Sequence[int]) -> str:
    pairs = [pair for pair in (_comparable(table, columns) if columns else []) if _overlap(table, *pair)]
    best = max(pairs, key=lambda pair: _overlap(table, *pair), default=(0, 1))
    names = [table.title(index) if table.width > 1 else str(index + 1) for index in best]
    if not all(name.isprintable() and "," not in name for name in names):
        names = [str(index + 1) for index in best]
    return f"name them, as in --columns {shlex.quote(','.join(names))}\n{table.overview()}"
