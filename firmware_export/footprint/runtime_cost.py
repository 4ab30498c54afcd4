"""The flash and stack that the runtime takes on a microcontroller, read off a real cross-compile."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from firmware_export.footprint.stack import deepest_chain
from firmware_export.runtime.sources import runtime_files
from firmware_export.toolchains.compilers import bare_link_arguments, binutil, compile_flags, compiler, run_compiler
from firmware_export.toolchains.cores import Core


@dataclass(frozen=True)
class RuntimeCost:
    flash: int  # code and tables, with the libgcc helpers that they call
    static_ram: int
    stack: int  # along the deepest call chain; the caller's own read or write callback comes on top
    deepest_chain: tuple[str, ...]


def measure_runtime(core: Core, calls: Sequence[str] = ()) -> RuntimeCost:
    """What a program pays that makes these calls, or with none named, every call."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, files = Path(scratch), runtime_files()
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        command = [*compiler(core), *compile_flags(core)]
        run_compiler([*command, "-c", "n2b.c"], folder)
        # The header may give a function another name in the object file.
        (folder / "calls.c").write_text('#include "n2b.h"\ncalls: ' + " ".join(calls), encoding="utf-8")
        symbols = run_compiler([*command, "-E", "-P", "calls.c"], folder).rpartition("calls:")[2].split()
        return measure_object(core, folder / "n2b.o", symbols)


def measure_object(core: Core, compiled: Path, symbols: Sequence[str] = ()) -> RuntimeCost:
    """Link what `symbols` need of an object file; by default, all that it offers."""
    symbols = symbols or run_compiler([binutil(core, "nm"), "-g", "--defined-only", compiled]).split()[2::3]
    image = compiled.with_suffix(".elf")
    kept = [f"-Wl,--require-defined={symbol}" for symbol in symbols]
    linking = [*kept, "-Wl,--entry=0", *bare_link_arguments(core)]
    run_compiler([*compiler(core), *compile_flags(core), compiled, *linking, "-o", image])
    sections = re.findall(r"^\.s?(\S+) +(\d+)", run_compiler([binutil(core, "size"), "-A", image]), re.MULTILINE)
    text, constants, data, bss = (
        sum(int(size) for name, size in sections if name == kind) for kind in ("text", "rodata", "data", "bss")
    )
    disassembly = run_compiler([binutil(core, "objdump"), "-d", "--no-show-raw-insn", image])
    return RuntimeCost(text + constants + data, data + bss, *deepest_chain(disassembly, core.architecture))
