"""The flash and stack that the runtime takes on a Cortex-M, read off a real cross-compile."""

import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from firmware_export.runtime.sources import runtime_files
from firmware_export.toolchains.compilers import compile_flags, compiler, run_compiler
from firmware_export.toolchains.cores import Core


@dataclass(frozen=True)
class RuntimeCost:
    flash: int  # every public function and table, with the libgcc helpers that they call
    static_ram: int
    stack: int  # along the deepest call chain; the caller's own read or write callback comes on top
    deepest_chain: tuple[str, ...]


@dataclass
class _Function:
    frame: int = 0
    calls: set[str] = field(default_factory=set)
    jumps: set[str] = field(default_factory=set)  # tail calls, made after the frame is given back


def measure_runtime(core: Core) -> RuntimeCost:
    """Raises MissingToolError without the cross-compiler."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in runtime_files().items():
            Path(scratch, name).write_text(text, encoding="utf-8")
        return measure_source(core, Path(scratch, "n2b.c"))


def measure_source(core: Core, source: Path) -> RuntimeCost:
    """Link one C file whole, with no C library, so that a call to one fails here."""
    gcc = compiler(core)
    binutils = gcc[0].removesuffix("gcc")
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch, "image.elf")
        run_compiler([*gcc, *compile_flags(core), source, "-nostdlib", "-Wl,--entry=0", "-lgcc", "-o", image])
        sections = dict(re.findall(r"^\.(\S+) +(\d+)", run_compiler([f"{binutils}size", "-A", image]), re.MULTILINE))
        functions = _read_functions(run_compiler([f"{binutils}objdump", "-d", "--no-show-raw-insn", image]))
    stack, chain = max(_deepest(functions, name, ()) for name in functions)
    text, constants, data, bss = (int(sections.get(name, 0)) for name in ("text", "rodata", "data", "bss"))
    return RuntimeCost(text + constants + data, data + bss, stack, chain)


def _read_functions(disassembly: str) -> dict[str, _Function]:
    functions = {}
    for name, body in re.findall(r"^[0-9a-f]+ <(\S+)>:\n((?:.+\n)+)", disassembly, re.MULTILINE):
        function = functions[name] = _Function()
        for operation, operands in re.findall(r"^\s*[0-9a-f]+:\t(\S+)\t(.*)", body, re.MULTILINE):
            function.frame += _stack_taken(operation, operands)
            callee = re.search(r"<([^+>]+)>", operands)
            if callee and operation == "bl":
                function.calls.add(callee[1])
            elif callee and callee[1] != name and operation.startswith("b"):
                function.jumps.add(callee[1])
    return functions


def _stack_taken(operation: str, operands: str) -> int:
    if operation.startswith("push") or (operation.startswith("stmdb") and operands.startswith("sp!")):
        return 4 * len(operands[operands.index("{") :].split(","))
    if lowered := re.match(r"sub\S* sp, (?:sp, )?#(\d+)|str\S* .*\[sp, #-(\d+)\]!", f"{operation} {operands}"):
        return int(lowered[1] or lowered[2])
    if operation.startswith(("add", "sub", "mov")) and re.match(r"sp, (sp, )?[a-z]\w+$", operands):
        raise RuntimeError("a stack frame is sized through a register: it is variable or over 500 bytes")
    return 0


def _deepest(functions: dict[str, _Function], name: str, callers: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
    if name in callers:
        raise RuntimeError(f"{name} is recursive, so its stack has no bound")
    function = functions[name]
    options: list[tuple[int, tuple[str, ...]]] = [(function.frame, ())]
    for callee in function.calls | function.jumps:
        depth, chain = _deepest(functions, callee, (*callers, name))
        options.append((depth + (function.frame if callee in function.calls else 0), chain))
    depth, chain = max(options)
    return depth, (name, *chain)
