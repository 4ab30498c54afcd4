"""Whether a table's first row names its columns. Either mistake changes the graph, so doubt is an answer too."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from n2b_edge.readers import vocabulary
from n2b_edge.readers.fields import Kind, column, kind_of

Rows = Sequence[Sequence[str]]
MISSING = {"na", "n/a", "nan", "null", "none"}


def is_header(first: Sequence[str], body: Rows, occurs: Callable[[str], bool]) -> bool | None:
    """None if it cannot be told. `occurs` says whether a name is found outside the first row."""
    cells = [cell for cell in first if cell]
    if (len(first) > 2 or first[1:] == ["0"]) and not first[0] and all(first[1:]) and all(column(body, 0)):
        return True  # R and pandas leave the column of row names unnamed
    if cells == [str(index) for index in range(len(cells))]:  # pandas numbers the columns that have no name
        if len(body) > 9 and len(cells) > 2 and Kind.INTEGER not in map(kind_of, column(body, 2)):
            return True
        return bool(body) and all(_is_word(cell) for row in body for cell in row[:2]) and not any(map(occurs, cells))
    over_numbers = [cell for index, cell in enumerate(first) if _is_word(cell) and _is_numeric(body, index)]
    if ends := vocabulary.find_ends(first, vocabulary.SURE_ENDS):
        return True if over_numbers or not all(occurs(first[index]) for index in ends) else None
    if any(not _is_word(cell) or cell.lower() in MISSING for cell in cells):
        return False
    twins = vocabulary.find_twins(first)
    worded = all(map(vocabulary.is_known, cells))
    named = worded or vocabulary.find_ends(first, vocabulary.OTHER_ENDS) or vocabulary.find_two_kinds(first)
    if over_numbers and (named or twins or any(map(vocabulary.is_known, over_numbers))):
        return True
    if any(map(occurs, cells)):
        return None if named and not all(map(occurs, cells)) else False
    if over_numbers:
        return True
    if not body or _has_siblings(cells, body):
        return False
    return True if named else _by_shape(cells, body, twins is not None)


def _is_word(cell: str) -> bool:
    return kind_of(cell) is Kind.TEXT


def _is_numeric(body: Rows, index: int) -> bool:
    """Where there are only the two columns of nodes, a word among numbers is likelier to be one more name."""
    cells = column(body, index)
    return sum(map(_is_word, cells)) < sum(map(bool, cells)) / (2 if body and len(body[0]) > 2 else 20)


def _has_siblings(cells: Sequence[str], body: Rows) -> bool:
    """As `node1` has in `node7`, and `Team A` in `Team C`."""

    def family(name: str) -> str:
        return re.sub(r"\d+|(?<![A-Z])[A-Z]$|(?<![^\W_])[a-z]$", "*", name)

    families = {family(cell) for row in body for cell in row[:2]}
    lettered = all(len(cell) == 1 for row in body for cell in row[:2])
    return any("*" in family(cell) and family(cell) in families and (len(cell) > 1 or lettered) for cell in cells[:2])


def _shape(name: str) -> str:
    """`Ann Lee` gives `Aa Aa`, and `TP53` gives `A9`."""
    marks = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in name)
    return re.sub(r"(.)\1+", r"\1", "".join(marks))


def _by_shape(cells: Sequence[str], body: Rows, twins: bool) -> bool | None:
    """For a row of words that are found nowhere else: a header, or a link apart from all the others."""
    names = Counter(cell for row in body for cell in row[:2])
    shapes = {_shape(name) for name in names}
    alike = all(_shape(cell) in shapes for cell in cells[:2])
    if twins:
        stem = vocabulary.words(cells[0])[0]
        return True if stem in vocabulary.KNOWN or not alike else False if len(stem) < 3 else None
    if not all(re.fullmatch(r"#?[^\W\d][\w .:()/'-]*", cell) for cell in cells):
        return False
    if alike and all("9" in _shape(cell) for cell in cells[:2]):
        return False
    if [cell.lower() for cell in cells[:2]] in (["u", "v"], ["i", "j"]) or cells[0].startswith("#"):
        return True
    coded = all(re.search(r"[\d@]", name) for name in names) and not re.search(r"[\d@]", "".join(cells))
    if coded and len(body) >= 5:
        return True
    apart = sum(all(names[cell] == 1 for cell in row[:2]) for row in body)
    return False if apart >= len(body) / 2 else None
