"""How a text file separates its fields and marks its comments."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from n2b_edge.readers.fields import SPACES, Kind, Row, column, column_kind, kind_of, split_rows

WHOLE_LINE = "\0"  # as a delimiter: none, since no text has a NUL
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", "::": "double colons", SPACES: "spaces"}
MARKS = ("#", "%")
# A mark with a word right after it may start a name, such as a hashtag; these cannot.
PLAIN_COMMENT = re.compile(r"[ \t]*(?:[#%]+(?:[ \t]|$)|// |```\w*$)|sep=.$")
ATTRIBUTES = re.compile(r"[ \t]\{(?:['\"].*)?\}$", re.MULTILINE)  # networkx ends each edge with a dict


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    width: int  # of most rows
    numbered: bool  # the first column holds numbers, so a line that starts with a mark is never a row
    hashtags: bool  # names start with a mark

    def rows(self, text: str, line: int = 1, knows: Callable[[str], bool] | None = None) -> Iterator[Row]:
        """The rows that are neither empty nor comments."""
        for number, raw, fields in split_rows(text, self.delimiter, line):
            if any(fields) and (not self._is_comment(raw, fields) or (knows and knows(fields[0]))):
                yield number, fields

    def _is_comment(self, raw: str, fields: list[str]) -> bool:
        if raw.lstrip().startswith(MARKS) and not self.hashtags and (self.numbered or len(fields) != self.width):
            return True
        return PLAIN_COMMENT.match(raw) is not None


def find_dialect(lines: Sequence[str], delimiter: str | None = None) -> Dialect:
    filled = [line for line in lines if line.strip() and not PLAIN_COMMENT.match(line)][:200]
    unmarked = [line for line in filled if not line.lstrip().startswith(MARKS)]
    mostly_marked = len(unmarked) < len(filled) / 2
    if lines and (told := re.fullmatch(r"sep=(.)", lines[0])):  # Excel's hint
        delimiter = told[1]
    delimiter = delimiter or _find_delimiter(filled if mostly_marked and len(unmarked) < 2 else unmarked)
    every, plain = _split(filled, delimiter), _split(unmarked, delimiter)
    width = _usual_width(plain or every)[0]
    tagged = any(re.match(r"[#%]\w", field) for row in every if len(row) == width for field in row[1:2])
    numbered = column_kind(column(plain[1:] or plain, 0)) is Kind.INTEGER
    return Dialect(delimiter, width, numbered, tagged or (mostly_marked and not numbered and len(plain) < 2))


def _split(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    return [fields for _, _, fields in split_rows("".join(f"{line}\n" for line in lines), delimiter)]


def _usual_width(rows: Sequence[list[str]]) -> tuple[int, float]:
    """The commonest width above one, and the share of rows that have it. Titles come first, so ties go to the last."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1).most_common(1)
    return (widths[0][0], widths[0][1] / len(rows)) if widths else (1, 0.0)


def _find_delimiter(lines: Sequence[str]) -> str:
    if lines and all(ATTRIBUTES.search(line) for line in lines):
        return "\t" if all("\t" in line for line in lines) else SPACES
    splits = {mark: _split(lines, mark) for mark in DELIMITERS if mark == SPACES or mark in "".join(lines)}
    shares = {mark: sum(len(row) > 1 for row in rows) / max(1, len(rows)) for mark, rows in splits.items()}
    marks = [mark for mark in splits if mark != SPACES and shares[mark] >= 0.5]
    if shares[SPACES] == 1 and "::" in marks:  # as in IPv6 addresses, or C++
        marks.remove("::")
    if not marks:
        return SPACES

    def merit(mark: str) -> tuple[float, bool, float, bool, int]:
        """The regular one. Among equals: a tab, then one that makes names recur, and not a comma as in `Lee, Ann`."""
        width, regular = _usual_width(splits[mark])
        return regular, mark == "\t", _recurrence(splits[mark]), f"{mark} " not in lines[-1], width

    best = max(marks, key=merit)
    words = splits[SPACES]
    width, regular = _usual_width(words)
    if best == "\t":  # spaces and tabs mixed: among numbers, or with some rows parted by spaces alone
        numbers = all(kind_of(word) is not Kind.TEXT for row in words[1:] or words for word in row)
        uneven = regular > _usual_width(splits[best])[1] or width > _usual_width(splits[best])[0]
        return SPACES if regular == 1 and uneven and (numbers or shares[best] < 1) else best
    if best == "," and width > 2 and regular == 1:  # decimal commas in a later column
        commas = [(index, word) for row in words for index, word in enumerate(row) if "," in word]
        if all(index > 1 and kind_of(word) is Kind.DECIMAL for index, word in commas):
            return SPACES
    likelier = shares[best] < 1 or _recurrence(words) > _recurrence(splits[best]) + 0.1
    return SPACES if likelier and regular == 1 and width <= 3 and _inside_words(words, best) else best


def _recurrence(rows: Sequence[list[str]]) -> float:
    """How far the first two columns draw on the same names."""
    first, second = set(column(rows, 0)), set(column(rows, 1))
    return len(first & second) / len(first | second)


def _inside_words(rows: Sequence[list[str]], mark: str) -> bool:
    return not any(word.startswith(mark) or word.endswith(mark) for row in rows for word in row)
