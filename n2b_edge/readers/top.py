"""Where the data of a text table starts: below any title, and below the header if there is one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from n2b_edge.readers import vocabulary
from n2b_edge.readers.fields import Kind, Row, column, column_kind, kind_of
from n2b_edge.readers.header import is_header

MAX_TITLE_ROWS = 30
Fields = list[str]


@dataclass(frozen=True)
class Top:
    """The first rows of a table, and the evidence about them."""

    rows: Sequence[Row]
    width: int
    named: frozenset[str]  # the columns that the user asked for by name, case-folded
    knows: Callable[[str], bool] | None
    occurs_later: Callable[[str, Row], bool]  # anywhere in the file below that row

    def title_rows(self) -> int:
        return next((index for index in range(1, min(len(self.rows), MAX_TITLE_ROWS)) if self._starts_at(index)), 0)

    def is_header(self, index: int) -> bool | None:
        first, body = self.rows[index][1], self._below(index)
        if self.is_named(first) or self.heads_numbered_rows(index):
            return True
        if len(first) == 1 < self.width:
            return False
        others = [row for row in body if row != first]
        if self.knows:
            unknown = not any(map(self.knows, first)) and all(kind_of(cell) is Kind.TEXT for cell in first if cell)
            return (unknown and any(map(vocabulary.is_known, first))) or is_header(first, others, self.knows)
        names = {cell for row in others for cell in row}
        sure = vocabulary.find_ends(first, vocabulary.SURE_ENDS)  # not worth holding the whole file for

        def occurs(name: str) -> bool:
            return name in names or (not sure and self.occurs_later(name, self.rows[index]))

        verdict = is_header(first, others, occurs)
        return False if verdict is None and len(others) < len(body) else verdict  # a link that is listed twice

    def is_named(self, row: Fields) -> bool:
        return bool(self.named) and self.named <= {cell.lstrip("#% ").casefold() for cell in row}

    def heads_numbered_rows(self, index: int) -> bool:
        """R's write.table numbers the rows, and gives that column no heading at all."""
        first, numbers = self.rows[index][1], column(self._below(index), 0)
        short = len(first) == self.width - 1 > 1 and all(kind_of(cell) is Kind.TEXT for cell in first)
        return short and all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers) and "1" in numbers

    def _below(self, index: int) -> list[Fields]:
        return [fields for _, fields in self.rows[index + 1 :]]

    def _is_full(self, row: Fields) -> bool:
        return len(row) == self.width and sum(map(bool, row)) >= min(2, self.width)

    def _starts_at(self, index: int) -> bool:
        """Whether the rows above are a title: they name no node, and are above a header or unlike the table."""
        above, first = [fields for _, fields in self.rows[:index]], self.rows[index][1]
        headed = (
            self.is_named(first)
            or vocabulary.find_ends(first, vocabulary.SURE_ENDS) is not None
            or vocabulary.find_twins(first) is not None
            or sum(map(vocabulary.is_known, first)) >= (1 if self.knows else 2)
        )
        unlike = not any(map(self._is_full, above))
        if first in above or not (headed or (unlike and self._is_full(first))) or self.heads_numbered_rows(index - 1):
            return False
        if len(above[-1]) == self.width and not above[-1][0] and all(above[-1][1:]):  # a header over row names
            return False
        table = [first, *self._below(index)]
        names = {cell for row in table for cell in row if cell}
        for row in above:
            if row[0] in names or (self.knows and self.knows(row[0])):
                return False
            if kind_of(row[0]) is Kind.INTEGER and not (headed and unlike):
                return False
        if not unlike:
            return self._tops_a_header(index, above)
        apart = self.rows[index][0] > self.rows[index - 1][0] + 1 or column_kind(column(table, 0)) is Kind.INTEGER
        return bool(self.is_header(index)) or (apart and not any(map(_is_weighted_link, above)))

    def _tops_a_header(self, index: int, above: list[Fields]) -> bool:
        """Rows as wide as the table might be links, or the real header, unless a sure header follows."""
        first = self.rows[index][1]
        if self.is_named(above[0]) or vocabulary.find_ends(above[0], vocabulary.SURE_ENDS):
            return False
        sure = self.is_named(first) or vocabulary.find_ends(first, vocabulary.SURE_ENDS)
        apart = self.rows[index][0] > self.rows[index - 1][0] + 1
        grouped = len(above) == 1 and len(set(above[0]) - {""}) < self.width  # one heading over several columns
        return bool((sure or apart or grouped) and self.is_header(index))


def _is_weighted_link(row: Fields) -> bool:
    return len(row) > 2 and bool(row[1]) and all(kind_of(cell) is not Kind.TEXT for cell in row[2:])
