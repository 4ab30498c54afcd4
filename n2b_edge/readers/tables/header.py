"""Which of a table's first rows are its title and its header."""

import re
from collections.abc import Callable, Sequence

from firmware_export.errors import N2BError
from n2b_edge.readers.listing import Column
from n2b_edge.readers.tables import headings
from n2b_edge.readers.tables.table import NUMBER, WHOLE, holds, is_word, plain

HeaderRule = Callable[[list[str], list[list[str]]], bool]  # from a row and those below it
MAX_TITLE_ROWS = 12  # exports put a few lines of details above a table; more than that is data
MISSING = ("na", "n/a", "nan", "null", "none", "\\n")


def find_header(
    source: str, top: dict[int, list[str]], width: int, is_header: HeaderRule, named: Sequence[Column]
) -> tuple[list[str], int]:
    """The header, and the line where the rows start.

    A title starts with words that are found nowhere below. It has empty cells, or a blank line sets it apart.
    """
    lines, cells = list(top), list(top.values())
    tops = range(min(len(top), MAX_TITLE_ROWS))
    sure = next((at for at in tops if names_columns(cells[at], named, cells[at + 1 :])), None)
    for at in reversed(tops) if sure is None else [sure]:  # from below, since a title can pass for a header
        above, row, below = cells[:at], cells[at], cells[at + 1 :]
        titles = {title[0] for title in above if title[0]}
        if not all(map(is_word, titles)) or any(titles.intersection(later[:2]) for later in cells[at:]):
            continue
        if len(row) == width - 1 and _has_row_numbers(below):
            row = ["", *row]  # R's write.table numbers the rows, and gives that column no heading
        apart = at > 0 and lines[at] > lines[at - 1] + 1
        gaps = [title.count("") if len(title) == width else width for title in above]
        if at == sure and not (apart or all(gaps)):
            remedy = "remove the rows above it or, if it is a link, pass --format headerless"
            raise N2BError(f"{source}, line {lines[at]}: this seems to be the header; {remedy}")
        fits = len(row) == width and (all(row[1:2]) or not any("".join(later[1:2]) for later in below))
        if at == sure or (fits and (apart or all(gaps)) and is_header(row, below)):
            return row, lines[at] + 1
        if fits and apart and min(gaps) >= max(1, width - 1):  # a title, but no header
            return [], lines[at]
    return [], lines[0]


def _has_row_numbers(rows: list[list[str]]) -> bool:
    """They count from 1 or, if the table was filtered or sorted, are distinct numbers before a name."""
    numbers = {row[0] for row in rows if row[0].isdecimal() and is_word("".join(row[1:2]))}
    return len(numbers) == len(rows) or [row[0] for row in rows[:9]] == [*"123456789"][: len(rows)]


def names_columns(row: Sequence[str], named: Sequence[Column], body: Sequence[list[str]] = ()) -> bool:
    """Whether a row is surely a header: it has the headings that were asked for, or `source` and `target`."""
    asked = {plain(name) for name in named if isinstance(name, str) and not name.strip().isdecimal()}
    if asked and asked <= set(map(plain, row)):
        return True
    return headings.find_pair(row, headings.SURE_ENDS) is not None and not has_siblings(row, body)


def is_header(first: list[str], body: list[list[str]]) -> bool:
    """Words above numbers are, and so are usual headings; not words that are merely found nowhere else."""
    columns = [[row[index] for row in body if index < len(row)] for index in range(min(len(first), 64))]
    if len(first) > 2 and not first[0] and all(first[1:]) and all(columns[0]):
        return True  # R and pandas leave the column of row names unnamed
    if first == [str(index) for index in range(len(first))]:  # pandas numbers unnamed columns
        unlike = [column for column in columns if column and not any(map(WHOLE.fullmatch, column))]
        return bool(unlike) and (len(body) > 9 or unlike[:2] == columns[:2])
    filled = [cell for cell in first[:64] if cell]
    if not all(is_word(cell) and cell.lower() not in MISSING for cell in filled):
        return False
    over_numbers = [cell for cell, column in zip(first, columns, strict=False) if cell and holds(column, NUMBER)]
    names = {name for column in columns if not holds(column, NUMBER) for name in column}
    recurs = names.intersection(filled).difference(over_numbers)
    if over_numbers:
        return not recurs or any(map(headings.is_usual, over_numbers))
    # `hero1,hero2` stands out above `ann,bob`, but not above `pc1,10.0.0.7`.
    twins = headings.find_pair(first, headings.NUMBERINGS, shared=1) and not re.search(r"\d", "".join(names))
    marked = first[0].startswith("#") and not any(name.startswith("#") for name in names)
    usual = twins or marked or headings.are_usual(first)
    return bool(usual and body and not recurs and not has_siblings(first, body))


def has_siblings(first: Sequence[str], body: Sequence[list[str]]) -> bool:
    """As `node1` has in `node7`, and `Team A` in `Team C`."""

    def family(name: str) -> str:
        return re.sub(r"\d+|(?<![^\W_])[A-Za-z]$|^[^@]+(?=@)", "*", name)

    families = {family(cell) for row in body[:200] for cell in row[:2] if is_word(cell)}
    return any("*" in family(cell) and family(cell) in families for cell in first[:2])
