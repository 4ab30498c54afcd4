"""From a model to a folder for a target."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.exporters.bundle import Bundle
from firmware_export.exporters.c_arrays import DEFAULT_PREFIX, c_files, check_prefix
from firmware_export.exporters.folder import check_folder, write_folder
from firmware_export.exporters.golden import golden_bytes
from firmware_export.exporters.linux import READY_PROGRAM, linux_files, ready_program
from firmware_export.exporters.microcontroller import microcontroller_files
from firmware_export.exporters.names_table import NAMES_TABLE, names_beside, names_csv
from firmware_export.model import budget as budgets
from firmware_export.model.file import ModelFile
from firmware_export.runtime.n2b import parse_size
from firmware_export.toolchains.boards import Target, find_target
from firmware_export.toolchains.compilers import BuildError, MissingToolError

MODEL = "model.n2b"
GOLDEN = "golden.bin"
ONNX = "model.onnx"
CLASSIFY_ONNX = "classify.onnx"
NPZ = "model.npz"


@dataclass(frozen=True)
class Export:
    folder: Path
    file: ModelFile  # after any budget
    notes: list[str]  # what the user should know: what was cut, left out or set aside


def _onnx_files(bundle: Bundle) -> dict[str, bytes]:
    from firmware_export.exporters.onnx_graph import classify_onnx_bytes, onnx_bytes  # onnx is slow to import

    classifier = {CLASSIFY_ONNX: classify_onnx_bytes(bundle.file)} if bundle.file.class_names else {}
    return {ONNX: onnx_bytes(bundle.file), **classifier}


def _npz_files(bundle: Bundle) -> dict[str, bytes]:
    from firmware_export.exporters.npz import npz_bytes

    return {NPZ: npz_bytes(bundle.file)}


def _footprint_files(bundle: Bundle) -> dict[str, bytes]:
    from firmware_export.footprint.views import footprint_text

    return {"footprint.txt": footprint_text(bundle.file, bundle.target.name).encode()}


# What each kind of target gets, besides the model, its golden vectors and a README.
_EXPORTERS: dict[str, tuple[Callable[[Bundle], dict[str, bytes]], ...]] = {
    "linux": (linux_files, _onnx_files, _footprint_files),
    "microcontroller": (microcontroller_files, _footprint_files),
    "c": (c_files,),
    "onnx": (_onnx_files,),
    "npz": (_npz_files,),
}


def export(
    model: ModelFile | str | os.PathLike[str],
    target: str,
    folder: str | os.PathLike[str] | None = None,
    *,
    budget: int | str | None = None,
    names: str = "full",
    links: bool = True,
    prefix: str = DEFAULT_PREFIX,
    prebuilt: bool = True,
) -> Export:
    """Write everything that `target` needs into `folder`, by default ./n2b-TARGET.

    budget: the most bytes for the model, as a number or as "256KiB"; by default what a board's flash has room for.
    names: "full", "hashed" or "none". links: whether to keep the known links. prefix: starts the model's C names.
    prebuilt: for a Pi, whether to add a ready program where a cross-compiler is installed.
    """
    chosen, place = find_target(target), Path(f"n2b-{target}" if folder is None else folder)
    check_prefix(prefix)
    check_folder(place)
    limit = None if budget is None else parse_size(budget)
    source = None if isinstance(model, ModelFile) else Path(model)
    original = model if isinstance(model, ModelFile) else ModelFile.open(model)
    file = _fit(original, chosen, limit, names, links)
    notes = budgets.describe(original, file, limit or chosen.default_budget)
    notes += _flash_notes(original, file, chosen, limit) + _head_notes(file, chosen)
    notes += ["the model was of format 1, and is exported in the current format"] * original.migrated

    node_names = original.names or (names_beside(source, file.nodes) if source else None)
    bundle = Bundle(file, node_names, chosen, prefix, golden_bytes(file, node_names))
    files = {MODEL: file.raw, GOLDEN: bundle.golden}
    for exporter in _EXPORTERS[chosen.kind]:
        files |= exporter(bundle)
    if node_names and (ONNX in files or budgets.name_form(file) != "full"):
        files[NAMES_TABLE] = names_csv(file, node_names)
    if chosen.kind == "linux" and prebuilt:
        try:
            files[READY_PROGRAM] = ready_program(chosen.cores[0])
        except (MissingToolError, BuildError) as error:
            notes.append(f"run `make` on the Pi: there is no ready program, because {error}")
    files["README.md"] = bundle.render(f"readme/{chosen.kind}.md.j2", files=files)
    return Export(place, file, notes + write_folder(place, files, chosen.name, prefix, source))


def _fit(original: ModelFile, target: Target, budget: int | None, names: str, links: bool) -> ModelFile:
    try:
        return budgets.fit(original, target.default_budget if budget is None else budget, names, links)
    except N2BError as error:
        if budget is not None or target.default_budget is None or names not in budgets.NAME_FORMS:
            raise
        raise N2BError(f"{error}\n{_about_flash(target)}") from None


def _flash_notes(original: ModelFile, file: ModelFile, target: Target, budget: int | None) -> list[str]:
    room = target.default_budget
    if room is not None and file.size > room:
        return [f"the model is {file.size - room:,} bytes more than a {target.boards[0].title} has room for"]
    return [_about_flash(target)] if room is not None and budget is None and file.bits < original.bits else []


def _head_notes(file: ModelFile, target: Target) -> list[str]:
    exported = {"onnx": ONNX, "linux": ONNX, "npz": NPZ}.get(target.kind)
    if not (exported and file.head.link):
        return []
    note, alone, linked = (
        f"{exported} scores by the codes alone, like --codes-only",
        file.head.quality,
        file.head.link.quality,
    )
    if alone and linked:
        note += f": recall10 {alone.recall10:.1f}, where the C runtime with the links has {linked.recall10:.1f}"
    return [note]


def _about_flash(target: Target) -> str:
    board = target.boards[0].title
    return f"{board}: its flash leaves {target.default_budget:,} bytes for a model; give --budget for another board"
