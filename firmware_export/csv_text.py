"""Keeping names as text in CSV: a spreadsheet would run `=cmd()` as a formula, quoted or not."""

import re

# Plain handles and numbers (@ann, -5, +4930) cannot call anything, so they stay as they are.
FORMULA = r"^'*(?:[=\t\r]|[+@-][^\x00]*[\x00-\x2d/:-@\[-^`{-\x7f])"


def guard(name: str) -> str:
    return f"'{name}" if re.match(FORMULA, name) else name


def unguard(name: str) -> str:
    return name[1:] if name.startswith("'") and re.match(FORMULA, name) else name
