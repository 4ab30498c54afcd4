"""Lines as fields, and what kind of value a field holds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache

BLANKS = " \t\xa0"
SPACES = " "  # as a delimiter: any run of spaces and tabs

Row = tuple[int, list[str]]  # a line's number and its fields


class Kind(Enum):
    EMPTY = ""
    INTEGER = r"[-+]?\d+"
    DECIMAL = r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?"
    DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d.*)?"
    TEXT = r"(?s:.*)"


_KINDS = re.compile("|".join(f"(?P<{kind.name}>{kind.value})" for kind in Kind), re.ASCII)


def kind_of(field: str) -> Kind:
    match = _KINDS.fullmatch(field)
    assert match and match.lastgroup
    return Kind[match.lastgroup]


def column_kind(fields: Iterable[str]) -> Kind:
    """The kind of nine in ten of the filled fields; whole numbers among decimals count as decimals."""
    counts = Counter(kind_of(field) for field in fields if field)
    if counts[Kind.DECIMAL]:
        counts[Kind.DECIMAL] += counts.pop(Kind.INTEGER, 0)
    if not counts:
        return Kind.EMPTY
    kind, count = counts.most_common(1)[0]
    return kind if count >= 0.9 * counts.total() else Kind.TEXT


def column(rows: Iterable[Sequence[str]], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def shown(text: str) -> str:
    """Someone's text, short and safe to print."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def split_rows(text: str, delimiter: str, line: int = 1) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line number, first line and fields, for text that ends in a line feed.

    Blanks around a field go, unless they are inside its quotes. A quote that does not enclose a whole field is
    part of it. Neither pyarrow nor the csv module tells a quoted field from a bare one, which both rules need.
    """
    position = 0
    while position < len(text):
        end = text.index("\n", position)
        raw, breaks = text[position:end], 0
        if '"' in raw:
            fields, end = _split_quoted(text, position, delimiter)
            breaks = text.count("\n", position, end)
        elif delimiter == SPACES:
            fields = [field for field in raw.replace("\t", " ").replace("\xa0", " ").split(" ") if field]
        else:
            fields = [field.strip(BLANKS) for field in raw.split(delimiter)]
        if delimiter == SPACES and " # " in raw and "#" in fields[1:]:  # a comment after the fields
            del fields[fields.index("#", 1) :]
        yield line, raw, fields
        position, line = end + 1, line + breaks + 1


def _split_quoted(text: str, position: int, delimiter: str) -> tuple[list[str], int]:
    fields = []
    while match := _field_pattern(delimiter).match(text, position):
        quoted, bare, ending = match.groups()
        fields.append(bare.strip(BLANKS) if quoted is None else quoted.replace('""', '"'))
        position = match.end()
        if ending.endswith("\n"):
            break
    return fields, position - 1


@cache
def _field_pattern(delimiter: str) -> re.Pattern[str]:
    quoted = r'"((?:[^"]++|"")*+)"'
    if delimiter == SPACES:
        return re.compile(rf"[{BLANKS}]*+(?:{quoted}|([^{BLANKS}\n]*))([{BLANKS}]*\n|[{BLANKS}]+)")
    mark, blanks = re.escape(delimiter), BLANKS.replace(delimiter, "")
    return re.compile(rf"(?:[{blanks}]*+{quoted}[{blanks}]*+|([^\n]*?))({mark}|\n)")
