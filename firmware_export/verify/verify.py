"""Proving that an export folder answers as the host does."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.exporters.export import CLASSIFY_ONNX, GOLDEN, MODEL, NPZ, ONNX
from firmware_export.exporters.golden import is_golden_for
from firmware_export.exporters.linux import READY_PROGRAM
from firmware_export.exporters.manifest import MANIFEST, Manifest, read_manifest
from firmware_export.exporters.names_table import NAMES_TABLE
from firmware_export.model.file import ModelFile
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.boards import Target, find_target
from firmware_export.toolchains.cores import CORES, HOST, Core, find_core
from firmware_export.verify import arrays, programs
from firmware_export.verify.outcome import Passed, VerifyError

# Sources may be edited, and are judged by their answers. These may not.
_DATA_FILES = (MODEL, GOLDEN, ONNX, CLASSIFY_ONNX, NPZ, NAMES_TABLE, READY_PROGRAM)
_RUN_HERE = {ONNX: arrays.verify_onnx, CLASSIFY_ONNX: arrays.verify_classify_onnx, NPZ: arrays.verify_npz}


def verify(folder: str | os.PathLike[str], cpus: Sequence[str] = ()) -> list[Passed]:
    """Build the export, run it as each CPU ("all": every one of its target's), and raise VerifyError if it differs.

    With no CPU it runs natively on the target's own kind of board, and elsewhere as the target's first core.
    """
    place = Path(folder)
    manifest = read_manifest(place)
    if manifest is None:
        raise N2BError(f"{place} is not an export: it has no readable {MANIFEST}; make one with `n2b-edge export`")
    target = find_target(manifest.target)
    cores = _choose_cores(target, cpus)
    for core in cores:  # name a missing tool before any work
        compilers.compiler(core)
        emulate.emulator(core)
    try:
        return list(_verify(place, manifest, target, cores))
    except (VerifyError, compilers.BuildError) as error:
        raise VerifyError(f"{place}: {error}\nDo not deploy it; export it again.") from None


def _verify(folder: Path, manifest: Manifest, target: Target, cores: list[Core]) -> Iterator[Passed]:
    for name in manifest.files:
        if not (folder / name).is_file() and (name in _DATA_FILES or _is_built_from(name)):
            raise VerifyError(f"{name} is missing")
        if name in _DATA_FILES and not manifest.is_intact(folder, name):
            raise VerifyError(f"{name} is damaged, or is not the file that was exported")
    file = ModelFile.open(folder / MODEL)
    if not is_golden_for((folder / GOLDEN).read_bytes(), file):
        raise VerifyError(f"{GOLDEN} was made for another model")
    run_as = programs.verify_pi_folder if target.kind == "linux" else programs.verify_arrays
    for core in cores:
        with tempfile.TemporaryDirectory() as scratch:
            yield from run_as(folder, manifest, core, Path(scratch))
    yield from (check(folder / name, file) for name, check in _RUN_HERE.items() if name in manifest.files)


def _is_built_from(name: str) -> bool:
    return name.endswith((".c", ".h", ".py", "Makefile")) and not name.startswith("examples/")


def _choose_cores(target: Target, cpus: Sequence[str]) -> list[Core]:
    named = [core for cpu in cpus for core in (target.cores if cpu == "all" else (find_core(cpu),))]
    if target.kind in ("onnx", "npz"):
        if any(core != HOST for core in named):
            raise N2BError(f"the {target.name} target runs on this machine; leave out --cpu")
        return []
    if target.kind == "linux" and any(core.memory for core in named):
        able = ", ".join(core.name for core in CORES.values() if not core.memory)
        raise N2BError(f"the {target.name} target needs Linux; choose --cpu from {able}")
    is_its_board = target.cores[0].architecture == compilers.host_architecture()
    return list(dict.fromkeys(named)) or [HOST if is_its_board else target.cores[0]]
