"""The model as a const C array, beside the runtime."""

import re

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.exporters.bundle import Bundle
from firmware_export.exporters.rendering import copy_folder
from firmware_export.runtime.sources import runtime_files

DEFAULT_PREFIX = "n2b"
# Any compiler takes a list of numbers, but gcc needs over a second and 150 MB for each MiB of one. A string
# literal costs a twentieth of that.
LARGEST_NUMBER_LIST = 512 * 1024
_NUMBERS_PER_LINE = 16
_ESCAPES_PER_LINE = 1000  # within C99's 4095 characters to a line


def check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", prefix) or len(prefix) > 40:
        raise N2BError(
            f"the prefix {prefix!r} cannot start C names; use a letter, then up to 39 letters, digits and "
            "single inner underscores, as in fleet_2"
        )


def c_files(bundle: Bundle) -> dict[str, bytes]:
    return {
        **library_sources(bundle),
        "examples/recommend.c": bundle.render("arrays/recommend.c.j2"),
        "examples/selftest.c": bundle.render("arrays/selftest.c.j2"),
    }


def library_sources(bundle: Bundle) -> dict[str, bytes]:
    """Everything that a program compiles or includes. None of it has a `main`."""
    raw, runtime = bundle.file.raw, runtime_files()
    as_string = len(raw) > LARGEST_NUMBER_LIST
    rows = _string_rows(raw) if as_string else _number_rows([f"0x{byte:02x}," for byte in raw], _NUMBERS_PER_LINE)
    words = [f"0x{word:08x}u," for word in np.frombuffer(bundle.golden, "<u4").tolist()]
    return {
        "n2b.h": runtime["n2b.h"].encode(),
        "n2b.c": runtime["n2b.c"].encode(),
        f"{bundle.prefix}_model.h": bundle.render("arrays/model.h.j2", as_string=as_string),
        f"{bundle.prefix}_model.c": bundle.render("arrays/model.c.j2", as_string=as_string, rows=rows),
        f"{bundle.prefix}_golden.h": bundle.render("arrays/golden.h.j2", rows=_number_rows(words, 8)),
        **copy_folder("checks"),
    }


def _number_rows(numbers: list[str], per_line: int) -> str:
    return "\n".join("    " + " ".join(numbers[at : at + per_line]) for at in range(0, len(numbers), per_line))


def _string_rows(raw: bytes) -> str:
    escapes = np.array([f"\\{byte:03o}" for byte in range(256)], "S4")[np.frombuffer(raw, np.uint8)].tobytes().decode()
    width = 4 * _ESCAPES_PER_LINE
    return "\n".join(f'"{escapes[at : at + width]}"' for at in range(0, len(escapes), width))
