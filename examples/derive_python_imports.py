"""Derive python-imports.csv and python-packages.csv from the standard library of the Python that runs this.

A link joins a module to each one that it imports. The committed tables come from CPython 3.11.
"""

import ast
import csv
import sys
import sysconfig
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

# Tests, and the hundreds of look-alike codecs and fixers, would drown the rest.
LEFT_OUT = {"test", "tests", "idle_test", "encodings", "fixes"}
SMALLEST_CLASS = 15


def source_files():
    root = Path(sysconfig.get_path("stdlib"))
    for path in sorted(root.rglob("*.py")):
        parts = path.relative_to(root).with_suffix("").parts
        if parts[0] in sys.stdlib_module_names and not LEFT_OUT.intersection(parts):
            yield ".".join(parts).removesuffix(".__init__"), path


def imports(module, path, known):
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{base}.{alias.name}") in known else base for alias in node.names)


def write(name, header, rows):
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *sorted(rows)])


files = dict(source_files())
known = (files.keys() | sys.stdlib_module_names) - LEFT_OUT
links = {(module, other) for module, path in files.items() for other in imports(module, path, known)}
links = {(module, other) for module, other in links if other in known and other != module}
write("python-imports.csv", ["source", "target"], links)

packages = {module: module.partition(".")[0] for link in links for module in link}
sizes = Counter(packages.values())
write("python-packages.csv", ["node", "package"], [row for row in packages.items() if sizes[row[1]] >= SMALLEST_CLASS])
