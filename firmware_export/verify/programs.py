"""Building an export's own C sources, and running its self-test as a core."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from firmware_export.exporters.linux import READY_PROGRAM
from firmware_export.exporters.manifest import Manifest
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.boards import TARGETS
from firmware_export.toolchains.cores import Core
from firmware_export.verify.outcome import Passed, VerifyError

_SELFTEST_MAIN = Path(__file__).parent / "templates/selftest_main.c"


def verify_pi_folder(folder: Path, manifest: Manifest, core: Core, scratch: Path) -> Iterator[Passed]:
    """Runs the folder's Makefile, on a copy."""
    if not shutil.which("make"):
        raise compilers.MissingToolError("building the export needs make: run `sudo apt install make`")
    for name in ("Makefile", "n2b.c", "n2b.h"):
        shutil.copyfile(folder / name, scratch / name)
    shutil.copytree(folder / "cli", scratch / "cli")
    cross = ["CPU_FLAGS=", "LDFLAGS=-static"] if core.emulator else []
    compilers.run_compiler(["make", "n2b", f"CC={shlex.join(compilers.compiler(core))}", *cross], cwd=scratch)
    programs = ["n2b"]
    if READY_PROGRAM in manifest.files and _runs_ready_program(core, TARGETS[manifest.target].cores[0]):
        shutil.copyfile(folder / READY_PROGRAM, scratch / READY_PROGRAM)  # a card or a zip may have lost its mode
        (scratch / READY_PROGRAM).chmod(0o700)
        programs.append(READY_PROGRAM)
    for program in programs:
        yield _judge(program, core, emulate.run(core, scratch / program, ["selftest"], cwd=folder))


def verify_arrays(folder: Path, manifest: Manifest, core: Core, scratch: Path) -> Iterator[Passed]:
    prefix, sources = manifest.prefix, folder / "src" if TARGETS[manifest.target].kind == "microcontroller" else folder
    program = compilers.build(
        core,
        [sources / "n2b.c", sources / f"{prefix}_model.c", _SELFTEST_MAIN],
        scratch / "selftest",
        [f'-DGOLDEN_HEADER="{prefix}_golden.h"', f"-DSELFTEST={prefix}_model_selftest"],
    )
    yield _judge(f"{prefix}_model.c", core, emulate.run(core, program))


def _runs_ready_program(core: Core, built_for: Core) -> bool:
    return built_for.architecture == (core.architecture if core.emulator else compilers.host_architecture())


def _judge(part: str, core: Core, run: subprocess.CompletedProcess[str]) -> Passed:
    if run.returncode or not run.stdout.endswith("selftest passed\n"):
        last_words = (run.stdout.splitlines() or run.stderr.splitlines() or ["no output"])[-1]
        cause = last_words.replace("FAILED: ", "") + (f" (signal {-run.returncode})" if run.returncode < 0 else "")
        raise VerifyError(f"{part} fails on {core.name}: {cause}")
    kernels = tuple(dict.fromkeys(re.findall(r"^(\w+) kernel, .*: ok$", run.stdout, re.MULTILINE)))
    if core.kernel not in kernels:
        raise VerifyError(f"{part} does not use the {core.kernel} kernel on {core.name}")
    return Passed(part, core.name, "emulated" if core.emulator else "native", kernels)
