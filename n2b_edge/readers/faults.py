"""Other libraries' complaints about a file, as messages for its owner."""

import gc
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from firmware_export.errors import N2BError


@contextmanager
def parsing(source: str, format: str) -> Iterator[None]:
    """igraph, networkx and scipy document no set of exceptions for a bad file, and raise a dozen kinds."""
    collecting = gc.isenabled()
    gc.disable()  # networkx and json make millions of objects, and collecting among them doubles the time
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about drawing attributes and the like, which are not read
            yield
    except (N2BError, MemoryError):
        raise
    except Exception as error:
        cause = re.sub(r"^Error at \S+ | -- [A-Z][\w ]+\.?$", "", " ".join(str(error).split()))[:200].rstrip(".")
        cause = f"{cause} is missing" if isinstance(error, KeyError) else cause
        raise N2BError(f"cannot read {source} as {format}: {cause}\ncorrect it there, or export it again") from None
    finally:
        if collecting:
            gc.enable()
