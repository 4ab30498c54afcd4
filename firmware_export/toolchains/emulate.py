"""Running a built program as its core: under qemu, or directly for the host."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.toolchains.compilers import MissingToolError, find_program
from firmware_export.toolchains.cores import Core

_NO_DEVICES = ("-display", "none", "-serial", "none", "-monitor", "none", "-nic", "none")


def can_run(core: Core) -> bool:
    return core.emulator is None or find_program(core.emulator.command[0]) is not None


def emulator(core: Core) -> list[str]:
    """The command that emulates `core`; empty for the host."""
    if core.emulator is None:
        return []
    if not can_run(core):
        raise MissingToolError(
            f"running as {core.name} needs {core.emulator.command[0]}: run `{core.emulator.install}`"
        )
    return list(core.emulator.command)


def run(
    core: Core,
    program: Path,
    arguments: Sequence[str] = (),
    *,
    qemu_arguments: Sequence[str] = (),
    cwd: Path | None = None,
    timeout: float = 300,
) -> subprocess.CompletedProcess[str]:
    """Run a program from `compilers.build`. Its output and main's result come back alike on every core."""
    with tempfile.TemporaryDirectory() as scratch:
        console = Path(scratch, "console")
        console.touch()
        loading = [*_NO_DEVICES, *_semihosting(console), "-kernel"] if core.memory else []
        command = [*emulator(core), *qemu_arguments, *loading, str(program.absolute()), *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise N2BError(f"{program.name} did not finish in {timeout:.0f} s as {core.name}") from None
        done.stdout += console.read_text(encoding="utf-8", errors="replace")
        return done


def _semihosting(console: Path) -> list[str]:
    """A bare-metal program prints and exits through qemu."""
    path = str(console).replace(",", ",,")
    return ["-chardev", f"file,id=out,path={path}", "-semihosting-config", "enable=on,target=native,chardev=out"]
