"""The runtime as users get it: one header, one source file and one Python module."""

import hashlib
import re
from pathlib import Path

FOLDER = Path(__file__).parent
_NAMES_GO_HERE = "so that two versions never mix in one program. */\n"


def runtime_files() -> dict[str, str]:
    def read(name: str) -> str:
        return (FOLDER / name).read_text(encoding="utf-8")

    source = re.sub(r'#include "(parts/\w+\.h)"\n', lambda include: read(include[1]) + "\n", read("n2b.c"))
    return {"n2b.h": _versioned(read("n2b.h"), source), "n2b.c": source, "n2b.py": read("n2b.py")}


def _versioned(header: str, source: str) -> str:
    """The functions are weak symbols, of which a linker would silently keep one version for both."""
    version = hashlib.sha256((header + source).encode()).hexdigest()[:8]
    functions = re.findall(r"^PUBLIC [^(]*\bn2b_(\w+)\(", source, re.MULTILINE)
    lines = [
        f"#define N2B_RUNTIME_ID 0x{version}u",
        "#ifndef N2B_PLAIN_NAMES /* for a shared library that is loaded by name */",
        *(f"#define n2b_{name} n2b_{version}_{name}" for name in functions),
        "#endif\n",
    ]
    # Under a guard of its own, this header clashes with another version's in one file, whichever comes first.
    guard = [
        f"#ifndef N2B_H_{version}\n#define N2B_H_{version}",
        "#if defined(N2B_H) || defined(N2B_RUNTIME_ID)",
        '#error "these exports are from different versions of n2b-edge: export them all again with one"',
        "#endif",
    ]
    before, after = header.replace("#ifndef N2B_H\n#define N2B_H", "\n".join(guard)).split(_NAMES_GO_HERE)
    return before + _NAMES_GO_HERE + "\n".join(lines) + after
