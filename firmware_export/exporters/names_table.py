"""names.csv: the name of each node index, for exports that cannot tell it themselves."""

import csv
import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from firmware_export.csv_text import FORMULA, guard, unguard
from firmware_export.exporters.manifest import read_manifest
from firmware_export.model.file import ModelFile
from firmware_export.runtime.n2b import SIDES

NAMES_TABLE = "names.csv"


def names_csv(file: ModelFile, names: Sequence[str]) -> bytes:
    is_formula = re.compile(FORMULA).match  # several times quicker than guarding each of a million names
    cells = [guard(name) if is_formula(name) else name for name in names]
    columns: dict[str, Sequence[object]] = {"index": range(file.nodes), "name": cells}
    if file.sides is not None:
        columns["side"] = [SIDES[side] for side in file.sides.tolist()]
    text = io.StringIO()
    writer = csv.writer(text)  # its CRLF line ends make it quote a name that holds either character
    writer.writerow(columns)
    writer.writerows(itertools.compress(zip(*columns.values(), strict=True), file.live.tolist()))
    return text.getvalue().encode()


def read_names(folder: Path, nodes: int) -> list[str]:
    """By index. A removed node has no row, and gets an empty name."""
    names = [""] * nodes
    with (folder / NAMES_TABLE).open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            names[int(row["index"])] = unguard(row["name"])
    return names


def names_beside(model_path: Path, nodes: int) -> list[str] | None:
    """The names that an earlier export left out of this model and put beside it."""
    folder = model_path.parent
    manifest = read_manifest(folder)
    if manifest and manifest.is_intact(folder, model_path.name) and manifest.is_intact(folder, NAMES_TABLE):
        return read_names(folder, nodes)
    return None
