"""Exporting a whole model, or one side of it. The side is made here because it is fitted, which exporters never do."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from firmware_export.errors import N2BError
from firmware_export.exporters import export as exporters
from firmware_export.exporters.folder import check_folder
from firmware_export.exporters.manifest import MANIFEST, read_manifest
from firmware_export.exporters.names_table import names_beside
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import find_target
from n2b_edge.model import Model


def export(
    model: Model | ModelFile | str | os.PathLike[str],
    target: str,
    folder: str | os.PathLike[str] | None = None,
    *,
    side: str | None = None,
    **options: Any,
) -> exporters.Export:
    """Write everything that `target` needs into `folder`, by default ./n2b-TARGET.

    side: "left" or "right" writes that side of a bipartite model, and nothing of the other.
    The other options are those of `firmware_export.exporters.export.export`.
    """
    model = model.file if isinstance(model, Model) else model
    if side is None:
        return exporters.export(model, target, folder, **options)
    from n2b_edge.kiosk.side import one_side  # numba and scipy are slow to import

    find_target(target)
    place = Path(f"n2b-{target}" if folder is None else folder)
    check_folder(place)
    file, source = (model, None) if isinstance(model, ModelFile) else (ModelFile.open(model), Path(model))
    if leftover := _leftover(place, source, side):
        raise N2BError(f"{leftover} may hold the other side, and would stay in the folder; choose a new one with -o")
    alone, notes = one_side(file, side, file.names or (names_beside(source, file.nodes) if source else None))
    done = exporters.export(alone, target, place, **options)
    return replace(done, notes=notes + done.notes)


def _leftover(folder: Path, source: Path | None, side: str) -> Path | None:
    """The model itself, or anything that was built, changed or added since another model was exported there."""
    if source and folder.resolve() in source.resolve().parents:
        return source
    earlier = read_manifest(folder)
    if earlier is None or _side_held(folder) == side:
        return None
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if not path.is_dir()}
    replaced = {MANIFEST, *(name for name in files if earlier.owns(name) and earlier.is_intact(folder, name))}
    return next((path for name, path in files.items() if name not in replaced), None)


def _side_held(folder: Path) -> str | None:
    try:
        return ModelFile((folder / exporters.MODEL).read_bytes()).notes.get("side")
    except (OSError, N2BError):
        return None
