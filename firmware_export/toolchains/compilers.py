"""Building C programs for any core in the board table."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.toolchains.cores import CONSTANTS_SIZE, EMULATED_RAM, Core

BARE_METAL = Path(__file__).parent / "templates"
# 32-bit ARM linkers assume 4 KiB pages, and a Pi 5's kernel, with 16 KiB ones, cannot load what they make.
ANY_PAGE_SIZE = "-Wl,-z,max-page-size=65536"


class MissingToolError(N2BError):
    """A compiler or emulator is not installed. The message says how to get it."""


class BuildError(N2BError):
    """The compiler refused the sources."""


def host_architecture() -> str:
    """As the board table names it, on an ARM Linux machine; otherwise "host"."""
    machine = platform.machine() if sys.platform == "linux" else ""
    if machine == "aarch64" and sys.maxsize > 2**32:
        return "aarch64"
    # A 32-bit Pi OS may run on a 64-bit kernel.
    return {"aarch64": "armv7", "armv8l": "armv7", "armv7l": "armv7", "armv6l": "armv6"}.get(machine, "host")


def find_program(name: str) -> str | None:
    """Look on PATH, then among the programs that pip installed beside this Python."""
    return shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))


def compiler(core: Core) -> list[str]:
    """The command that compiles for `core`."""
    for candidate in core.compilers:
        if program := find_program(candidate.command[0]):
            return [program, *candidate.command[1:]]
    remedies = ", or ".join(dict.fromkeys(f"`{candidate.install}`" for candidate in core.compilers))
    raise MissingToolError(f"building for {core.name} needs {core.compilers[0].command[0]}: run {remedies}")


def can_build(core: Core) -> bool:
    return any(find_program(candidate.command[0]) for candidate in core.compilers)


def binutil(core: Core, name: str) -> str:
    """The `nm`, `size` or `objdump` that came with the core's compiler."""
    gcc = Path(compiler(core)[0])
    return find_program(str(gcc.with_name(gcc.name.replace("gcc", name))) if "-gcc" in gcc.name else name) or name


def compile_flags(core: Core) -> list[str]:
    """As a board's own SDK compiles a release."""
    if core.memory is None:
        return ["-std=c99", "-O2"]
    return ["-std=c99", "-Os", "-ffreestanding", "-ffunction-sections", "-fdata-sections"]


def build(core: Core, sources: Sequence[Path], output: Path, flags: Iterable[str] = ()) -> Path:
    """Compile and link a program that `emulate.run` can run. Each source's folder is searched for headers.

    On every core the program has `int main(void)` and may print with `board_print` from "board.h".
    """
    folders = dict.fromkeys([*(source.absolute().parent for source in sources), BARE_METAL])
    command = [*compiler(core), *compile_flags(core), *(f"-I{folder}" for folder in folders), *flags]
    run_compiler([*command, *(source.absolute() for source in sources), *link_arguments(core), "-o", output])
    return output


def run_compiler(command: Sequence[str | os.PathLike[str]], cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        lines = done.stderr.splitlines()
        telling = [line for line in lines if "error" in line or "undefined" in line or "overflow" in line] or lines
        raise BuildError("the build failed:\n" + "\n".join(line[:300] for line in telling[:5]))
    return done.stdout


def bare_link_arguments(core: Core) -> list[str]:
    """No C library, so that a call to one fails, and no unused function."""
    return [*([str(BARE_METAL / core.rom)] if core.rom else []), "-nostdlib", "-Wl,--gc-sections", "-lgcc"]


def link_arguments(core: Core) -> list[str]:
    if core.memory is None:
        return ["-static", ANY_PAGE_SIZE] if core.emulator else []
    addresses = {
        "code_origin": core.memory.code,
        "constants_origin": core.memory.constants,
        "constants_size": CONSTANTS_SIZE,
        "ram_origin": core.memory.ram,
        "ram_size": EMULATED_RAM,
    }
    return [
        str(BARE_METAL / "startup.c"),
        *(f"-Wl,--defsym={name}={address:#x}" for name, address in addresses.items()),
        *("-T", str(BARE_METAL / "bare_metal.ld"), *bare_link_arguments(core)),
    ]
