"""Wording for messages, and other libraries' complaints about a file as messages for its owner."""

import gc
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from firmware_export.errors import N2BError

# igraph also warns of drawing attributes that it leaves out, which we would not read.
_DATA_SKIPPED = r"(?is)(?!.*(composite|entit)).*(skip|ignor|unknown)"


def shown(text: str) -> str:
    """Quoted and short, with no control codes."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def counted(count: int, what: str) -> str:
    """The plural goes on the first noun: 2 `row| with no nodes` gives `2 rows with no nodes`."""
    noun, _, rest = what.partition("|")
    return f"{count:,} {noun}{'s' * (count != 1)}{rest}"


def losses(counts: Mapping[str, int], verb: str = "") -> str:
    parts = [counted(count, what) for what, count in sorted(counts.items()) if count]
    return verb + ", ".join(parts) if parts else ""


@contextmanager
def parsing(source: str, format: str) -> Iterator[None]:
    """The parsers document no set of exceptions for a bad file, and raise a dozen kinds, or only warn."""
    collecting = gc.isenabled()
    gc.disable()  # XML and JSON make millions of objects, and collecting among them doubles the time
    try:
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            yield
        for complaint in complaints:
            if complaint.category in (RuntimeWarning, UserWarning) and re.match(_DATA_SKIPPED, str(complaint.message)):
                raise ValueError(complaint.message)
    except N2BError:
        raise
    except Exception as error:
        cause = re.sub(r"^Error at \S+ | -- [A-Z][\w ]+\.?$| Location: \S+", "", " ".join(str(error).split()))
        cause = f"{cause} is missing" if isinstance(error, KeyError) else cause[:200].rstrip(".")
        raise N2BError(f"cannot read {source} as {format}: {printable(cause)}\ncorrect it, or export it anew") from None
    finally:
        if collecting:
            gc.enable()
