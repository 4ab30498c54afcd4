"""Builds the device runtime into the shared library that the Python binding loads with ctypes.

The system's C compiler does it, unless N2B_ZIG_TARGET names a target for `zig cc`. On Windows zig always does.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

RUNTIME = Path("firmware_export/runtime")
FLAGS = ["-std=c99", "-O3", "-g0"]
SUFFIXES = {"linux": ".so", "windows": ".dll", "macos": ".dylib"}
WINDOWS_TARGET = "aarch64-windows-gnu" if "ARM64" in platform.python_compiler() else "x86_64-windows-gnu"
ZIG_TARGET = os.environ.get("N2B_ZIG_TARGET") or (WINDOWS_TARGET if sys.platform == "win32" else "")


class BuildWithZig(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        suffix = next(suffix for system, suffix in SUFFIXES.items() if system in ZIG_TARGET)
        return str(Path(*fullname.split(".")).with_suffix(suffix))

    def build_extension(self, extension: Extension) -> None:
        library = Path(self.get_ext_fullpath(extension.name))
        built = Path(self.build_temp, library.name)  # apart, since a DLL comes with other files
        for path in (library, built):
            path.parent.mkdir(parents=True, exist_ok=True)
        zig = [sys.executable, "-m", "ziglang", "cc", "-target", ZIG_TARGET]
        subprocess.run([*zig, *FLAGS, "-s", "-shared", *extension.sources, "-o", built], check=True)
        shutil.copy(built, library)


setup(
    ext_modules=[
        Extension(
            "firmware_export.runtime.libn2b",
            sources=[(RUNTIME / "n2b.c").as_posix()],
            depends=[header.as_posix() for header in RUNTIME.rglob("*.h")],
            extra_compile_args=FLAGS,
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildWithZig} if ZIG_TARGET else {},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
