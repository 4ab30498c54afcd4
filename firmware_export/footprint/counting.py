"""Exact counts of instructions and flash-cache misses: a program is run under qemu, with a plugin that counts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.footprint.cross_build import TEMPLATES, CrossBuild
from firmware_export.model.file import ModelFile
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.boards import FlashCache
from firmware_export.toolchains.cores import CONSTANTS_SIZE, EMULATED_RAM, HOST, KIB, MIB, Core


class CannotCountError(N2BError):
    """The tools are installed, but cannot count this model's instructions."""


@dataclass(frozen=True)
class Work:
    instructions: float
    misses: float = 0  # of the flash cache


def count_stretches(
    build: CrossBuild, source: Path, file: ModelFile, macros: Mapping[str, object], cache: FlashCache | None = None
) -> list[Work]:
    """The work from each call of `count_mark` to the next, in a program that includes counted.h.

    Raises MissingToolError without qemu, or without the host's compiler, which builds the plugin.
    """
    core, folder = build.core, build.folder
    _check_size(core, file)
    qemu = emulate.emulator(core)[0]
    (folder / "counted-model.bin").write_bytes(file.raw)
    flags = _defines({"MODEL_SIZE": file.size, "NODES": file.nodes, "BITS": file.bits, **macros})
    program = compilers.build(core, [source, build.runtime], folder / "counted", [f"-I{TEMPLATES}", *flags])
    _build_plugin(core, program, cache)
    done = emulate.run(core, program, qemu_arguments=["-plugin", "./count.so"], cwd=folder)
    counts = re.findall(r"^counted (\d+) (\d+)$", done.stderr, re.MULTILINE)
    if not counts:
        cause = done.stderr.strip().partition("\n")[0] or "it counted nothing"
        raise CannotCountError(f"this {qemu} does not take the counting plugin ({cause})")
    if done.returncode:
        raise CannotCountError(f"the counted program ended with status {done.returncode} under {qemu}")
    return [Work(int(instructions), int(misses)) for instructions, misses in counts[1:]]


def _defines(macros: Mapping[str, object]) -> list[str]:
    return [f"-D{name}={value}" for name, value in macros.items()]


def _check_size(core: Core, file: ModelFile) -> None:
    limit = CONSTANTS_SIZE - 4 * KIB if core.memory else 256 * MIB
    if file.size > limit:
        raise CannotCountError(f"a model over {limit / MIB:.0f} MiB is not emulated as {core.name}")


def _build_plugin(core: Core, program: Path, cache: FlashCache | None) -> None:
    macros = {"PLUGIN_VERSION": _plugin_version(core), "MARK": _address_of("count_mark", program, core)}
    if cache and core.memory:
        macros |= {"CACHE_SIZE": cache.size, "CACHE_WAYS": cache.ways, "CACHE_LINE": cache.line}
        macros |= {"RAM_START": core.memory.ram, "RAM_SIZE": EMULATED_RAM}
    flags = ["-O2", "-shared", "-fPIC", *_defines(macros), "-o", "count.so"]
    try:
        compilers.run_compiler([*compilers.compiler(HOST), TEMPLATES / "count_plugin.c", *flags], program.parent)
    except compilers.BuildError:  # Windows and macOS want qemu's own symbols at link time
        raise CannotCountError("this machine's C compiler cannot build the plugin that counts under qemu") from None


def _plugin_version(core: Core) -> int:
    """qemu 9 stopped loading plugins of version 1. The calls that ours makes are the same in both."""
    major = re.search(r"version (\d+)", compilers.run_compiler([emulate.emulator(core)[0], "--version"]))
    return 2 if major and int(major[1]) >= 9 else 1


def _address_of(function: str, program: Path, core: Core) -> int:
    symbols = (line.split() for line in compilers.run_compiler([compilers.binutil(core, "nm"), program]).splitlines())
    return next(int(fields[0], 16) for fields in symbols if fields[-1] == function) & ~1  # bit 0 marks Thumb code
