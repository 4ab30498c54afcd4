"""Printing results: a table on a terminal, CSV otherwise."""

import re
import sys
from collections.abc import Iterable, Sequence

from firmware_export.csv_text import guard
from firmware_export.runtime import n2b

NEEDS_QUOTES = r'[",\r\n]|^[ \t]|[ \t]$'  # readers trim a bare cell
_NUMBER_COLUMNS = {"rank", "logit", "probability", "similarity", "shared"}


def score_cells(model: n2b.Model, score: int | None) -> tuple[str, str]:
    """The logit, exactly, and the probability."""
    if score is None:
        return "", ""
    logit = model.logit(score)
    return f"{logit:.3f}" if sys.stdout.isatty() else f"{logit:.17g}", f"{model.probability(score):.6f}"


def via_cell(names: Iterable[str]) -> str:
    """`ann|bob`. A name that holds a bar or a quote is quoted, as in CSV."""
    return "|".join(_quoted(name) if "|" in name or '"' in name else name for name in names)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def csv_cell(text: str) -> str:
    text = guard(text)
    return _quoted(text) if re.search(NEEDS_QUOTES, text) else text


class Output:
    """Takes rows in any number of batches. The header waits for the first, so a command that fails prints none."""

    def __init__(self, *columns: str) -> None:
        self.columns = columns
        self.is_terminal = sys.stdout.isatty()
        self._header: list[Sequence[str]] = [columns]
        self._widths = [0] * len(columns)

    def write(self, rows: Iterable[Sequence[str]] = ()) -> None:
        lines, self._header = [*self._header, *rows], []
        text = self._as_table(lines) if self.is_terminal else (",".join(map(csv_cell, row)) for row in lines)
        sys.stdout.buffer.write("".join(f"{line}\n" for line in text).encode())

    def write_csv(self, lines: memoryview) -> None:
        self.write()
        sys.stdout.buffer.write(lines)

    def _as_table(self, rows: Sequence[Sequence[str]]) -> Iterable[str]:
        # A name must not be able to send a terminal its control codes.
        rows = [[cell if cell.isprintable() else repr(cell)[1:-1] for cell in row] for row in rows]
        self._widths = [max([width, *(len(row[at]) for row in rows)]) for at, width in enumerate(self._widths)]
        pads = [str.rjust if column in _NUMBER_COLUMNS else str.ljust for column in self.columns]
        for row in rows:
            yield "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, self._widths, strict=True)).rstrip()
