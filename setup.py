"""Builds the device runtime into the shared library that the Python binding loads with ctypes."""

from pathlib import Path

from setuptools import Extension, setup

RUNTIME = Path("firmware_export/runtime")

setup(
    ext_modules=[
        Extension(
            "firmware_export.runtime.libn2b",
            sources=[str(RUNTIME / "n2b.c")],
            depends=[str(header) for header in RUNTIME.rglob("*.h")],
            extra_compile_args=["-std=c99", "-O3", "-g0"],
            py_limited_api=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
