"""The runtime as users get it: one header, one source file and one Python module."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent


def runtime_files() -> dict[str, str]:
    def read(name: str) -> str:
        return (FOLDER / name).read_text(encoding="utf-8")

    source = re.sub(r'#include "(parts/\w+\.h)"\n', lambda include: read(include[1]) + "\n", read("n2b.c"))
    return {"n2b.h": read("n2b.h"), "n2b.c": source, "n2b.py": read("n2b.py")}
