"""A folder for a Raspberry Pi: the sources of the `n2b` command, the Python module, and a ready program."""

import contextlib
import os
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from firmware_export.exporters.bundle import Bundle
from firmware_export.exporters.manifest import digest
from firmware_export.exporters.rendering import copy_folder
from firmware_export.files import write_file
from firmware_export.runtime.sources import runtime_files
from firmware_export.toolchains import compilers
from firmware_export.toolchains.cores import Core

# Not `n2b`, so that `make` never takes it for its own work.
READY_PROGRAM = "n2b-prebuilt"


def linux_files(bundle: Bundle) -> dict[str, bytes]:
    return {**_sources(), "Makefile": bundle.render("linux/Makefile.j2")}


def ready_program(core: Core) -> bytes:
    """The command, linked statically. It is the same for every model, so it is built once and cached."""
    core = replace(core, compilers=core.compilers[:1])  # not zig, whose first build takes minutes
    sources, command = _sources(), compilers.compiler(core)
    flags = [*compilers.compile_flags(core), *compilers.link_arguments(core)]
    recipe = repr((command, Path(command[0]).stat().st_mtime_ns, flags, sources))
    cached = _cache_folder() / f"{core.name}-{digest(recipe.encode())[:32]}"
    with contextlib.suppress(OSError):
        return cached.read_bytes()
    program = _build(core, sources)
    with contextlib.suppress(OSError):  # without a writable cache, export is only slower
        cached.parent.mkdir(parents=True, exist_ok=True)
        for outdated in cached.parent.glob(f"{core.name}-*"):
            outdated.unlink()
        write_file(cached, program)
    return program


def _sources() -> dict[str, bytes]:
    runtime = {name: text.encode() for name, text in runtime_files().items()}
    return runtime | copy_folder("linux/cli", to="cli/") | copy_folder("checks", to="cli/")


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "n2b-edge" / "programs"


def _build(core: Core, sources: Mapping[str, bytes]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in sources.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).write_bytes(content)
        c_files = [Path(scratch, name) for name in sources if name.endswith(".c")]
        return compilers.build(core, c_files, Path(scratch, READY_PROGRAM), ["-s"]).read_bytes()
