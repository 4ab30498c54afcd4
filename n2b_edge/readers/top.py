"""Where the rows of a text table start, below any title and header."""

from collections.abc import Callable, Sequence

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.delimited import Row
from n2b_edge.readers.options import Column
from n2b_edge.readers.table import is_word

HeaderRule = Callable[[list[str], list[list[str]]], bool]  # from a row and those below it
MAX_TITLE_ROWS = 12  # exports put a few lines of details above a table; more than that is data


def find_top(
    source: str, rows: list[Row], width: int, is_header: HeaderRule, named: Sequence[Column]
) -> tuple[list[str] | None, int]:
    """The header, and the line where the rows start.

    A title starts with words that are found nowhere below. It has empty cells, or a blank line sets it apart.
    """
    cells = [row.cells for row in rows]
    tops = range(min(len(rows), MAX_TITLE_ROWS))
    sure = next((at for at in tops if headings.names_columns(cells[at], named, cells[at + 1 :])), None)
    for at in tops if sure is None else [sure]:
        above, row, below = cells[:at], cells[at], cells[at + 1 :]
        titles = {title[0] for title in above if title[0]}
        if not all(map(is_word, titles)) or any(titles.intersection(later[:2]) for later in cells[at:]):
            break
        row = [""] * _has_row_names(row, below, width) + row
        apart = at > 0 and rows[at].line > rows[at - 1].line + 1
        gaps = [title.count("") if len(title) == width else width for title in above]
        if at == sure and not (apart or all(gaps)):
            remedy = "remove the rows above it or, if it is a link, pass --format headerless"
            raise N2BError(f"{source}, line {rows[at].line}: this seems to be the header; {remedy}")
        fits = len(row) == width and (all(row[1:2]) or not any("".join(later[1:2]) for later in below))
        if at == sure or (fits and (apart or all(gaps)) and is_header(row, below)):
            return row, rows[at].line + 1
        if fits and apart and min(gaps) >= max(1, width - 1):  # a title, but no header
            return None, rows[at].line
    return None, rows[0].line


def _has_row_names(header: list[str], below: list[list[str]], width: int) -> bool:
    """R's write.table numbers the rows, and gives that column no heading."""
    return len(header) == width - 1 and [row[0] for row in below[:9]] == [*"123456789"][: len(below)]
