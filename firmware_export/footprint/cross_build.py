"""The runtime compiled for one core, and the memory that it takes there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from firmware_export.footprint.runtime_cost import measure_object
from firmware_export.runtime.sources import runtime_files
from firmware_export.toolchains import compilers
from firmware_export.toolchains.cores import Core

TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class RuntimeBytes:
    code: int
    state: int  # an n2b_model and ten hits
    stack: int  # 0 under Linux, where it is lost in the process's own


@dataclass(frozen=True)
class CrossBuild:
    core: Core
    folder: Path  # scratch, holding n2b.h
    runtime: Path  # an object file

    def measure(self) -> RuntimeBytes:
        if self.core.memory:
            cost = measure_object(self.core, self.runtime)
            return RuntimeBytes(cost.flash, cost.static_ram, cost.stack)
        sizes = compilers.run_compiler([compilers.binutil(self.core, "size"), self.runtime])
        text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
        return RuntimeBytes(text + data, data + bss, 0)


@contextmanager
def cross_build(core: Core) -> Iterator[CrossBuild]:
    """Raises MissingToolError without the cross-compiler."""
    command = [*compilers.compiler(core), *compilers.compile_flags(core)]
    with tempfile.TemporaryDirectory() as scratch:
        build = CrossBuild(core, Path(scratch), Path(scratch, "runtime.o"))
        for name, text in runtime_files().items():
            (build.folder / name).write_text(text, encoding="utf-8")
        compilers.run_compiler([*command, "-I.", "-c", TEMPLATES / "firmware.c", "-o", build.runtime], build.folder)
        yield build
