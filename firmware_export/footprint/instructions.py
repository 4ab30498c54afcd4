"""Exact instruction counts: the runtime is cross-compiled and run under qemu, with a plugin that counts."""

import re
from dataclasses import dataclass
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.footprint.cross_build import TEMPLATES, CrossBuild
from firmware_export.model.file import ModelFile
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.cores import CONSTANTS_SIZE, HOST, KIB, MIB, Core

PAIRS = 256
_SEARCH_COUNTS = (4, 64)
_SEARCHED_BITS = 1 << 31  # a few seconds of emulation when no block is skipped


class CannotCountError(N2BError):
    """The tools are installed, but cannot count this model's instructions."""


@dataclass(frozen=True)
class Instructions:
    open: float
    pair: float
    top10: float


def count_instructions(build: CrossBuild, file: ModelFile, searches: int | None = None) -> Instructions:
    """Means over nodes spread across the model."""
    searches = searches or search_count(file)
    opening, pairs, top10 = count_stretches(build, TEMPLATES / "workload.c", file, searches)
    return Instructions(opening, pairs / PAIRS, top10 / searches)


def count_stretches(build: CrossBuild, source: Path, file: ModelFile, searches: int) -> list[int]:
    """The instructions from each call of `count_mark` to the next, in a program that includes counted.h.

    Raises MissingToolError without qemu, or without the host's compiler, which builds the plugin.
    """
    core, folder = build.core, build.folder
    _check_size(core, file)
    if not (folder / "count.so").exists():
        flags = ["-O2", "-shared", "-fPIC", f"-DPLUGIN_VERSION={_plugin_version(core)}", "-o", "count.so"]
        compilers.run_compiler([*compilers.compiler(HOST), TEMPLATES / "count_plugin.c", *flags], folder)
    (folder / "counted-model.bin").write_bytes(file.raw)
    macros = {"MODEL_SIZE": file.size, "NODES": file.nodes, "BITS": file.bits, "PAIRS": PAIRS, "SEARCHES": searches}
    flags = [f"-I{TEMPLATES}", *(f"-D{name}={value}u" for name, value in macros.items())]
    program = compilers.build(core, [source, build.runtime], folder / "counted", flags)
    plugin = f"./count.so,mark={_address_of('count_mark', program):x}"
    done = emulate.run(core, program, qemu_arguments=["-plugin", plugin], cwd=folder)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise CannotCountError(f"counting under qemu ended with status {done.returncode}: {cause}")
    return [int(count) for count in re.findall(r"^instructions (\d+)$", done.stderr, re.MULTILINE)[1:]]


def search_count(file: ModelFile) -> int:
    """Fewer for a larger model, so that counting stays quick."""
    return min(max(_SEARCHED_BITS // (file.nodes * file.bits), _SEARCH_COUNTS[0]), _SEARCH_COUNTS[1])


def _check_size(core: Core, file: ModelFile) -> None:
    limit = CONSTANTS_SIZE - 4 * KIB if core.memory else 256 * MIB
    if file.size > limit:
        raise CannotCountError(f"a model over {limit / MIB:.0f} MiB is not emulated as {core.name}")


def _plugin_version(core: Core) -> int:
    """qemu 9 stopped loading plugins of version 1. The four calls that ours makes are the same in both."""
    major = re.search(r"version (\d+)", compilers.run_compiler([emulate.emulator(core)[0], "--version"]))
    return 2 if major and int(major[1]) >= 9 else 1


def _address_of(function: str, program: Path) -> int:
    symbols = (line.split() for line in compilers.run_compiler(["nm", program]).splitlines())
    return next(int(fields[0], 16) for fields in symbols if fields[-1] == function) & ~1  # bit 0 marks Thumb code
