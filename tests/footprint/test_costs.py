"""Holds the measured, emulated and estimated figures to real cross-compiles."""

import subprocess
import sys
from dataclasses import astuple

import pytest

from firmware_export.exporters.export import export
from firmware_export.footprint import instructions
from firmware_export.footprint.costs import estimate_costs, measure_costs
from firmware_export.footprint.cross_build import cross_build
from firmware_export.footprint.report import make_report
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.boards import BOARDS, TARGETS
from firmware_export.toolchains.cores import A53, M0, M4
from tests.support import ROOT, missing, random_model

CORES = {board.core.name: board.core for board in BOARDS.values()}
STALE = "the runtime has changed: run `python -m benchmarks.calibrate_footprint`"

# Two stretches that differ by 1000 turns of a loop of three instructions, in every ARM instruction set.
LOOPS = r"""
#include "counted.h"
#ifdef __aarch64__
#define LOOP "1: nop\n subs %w0, %w0, #1\n b.ne 1b"
#else
#define LOOP ".syntax unified\n 1: nop\n subs %0, %0, #1\n bne 1b"
#endif
static volatile uint32_t turns[3] = {1, 5, 1005};
__attribute__((noinline)) static void spin(uint32_t left) {
    count_mark();
    __asm__ volatile(LOOP : "+r"(left) : : "cc");
    count_mark();
}
int main(void) {
    for (int at = 0; at < 3; at++) spin(turns[at]);
    return 0;
}
"""


def need(core):
    if not (compilers.can_build(core) and emulate.can_run(core)):
        missing(f"a compiler and qemu for {core.name}")


@pytest.mark.parametrize("core", [A53, M0], ids=["linux", "bare-metal"])
def test_instructions_are_counted_exactly(core, file, tmp_path):
    need(core)
    (tmp_path / "loops.c").write_text(LOOPS)
    with cross_build(core) as build:
        one, five, many = instructions.count_stretches(build, tmp_path / "loops.c", file, 1)[::2]
    assert (five - one, many - five) == (12, 3000)


@pytest.mark.parametrize("name", CORES)
def test_the_fallback_table_is_near_the_real_cross_compile(name):
    need(CORES[name])
    file = ModelFile(encode(random_model(3000, seed=5)))  # too small for a block index, and not one calibrated on
    estimated, real = estimate_costs(CORES[name], file), measure_costs(CORES[name], file)
    assert (real.bytes_basis, real.instructions_basis, real.obstacle) == ("measured", "emulated", "")
    assert astuple(estimated.bytes) == pytest.approx(astuple(real.bytes), rel=0.05, abs=24), STALE
    assert astuple(estimated.instructions) == pytest.approx(astuple(real.instructions), rel=0.2), STALE


@pytest.mark.parametrize("target", ["pico", "cortex-m4"])
def test_reported_flash_is_within_2_percent_of_the_exports_linked_image(target, tmp_path):
    core = TARGETS[target].cores[0]
    need(core)
    file = ModelFile(encode(random_model(20, 32)))  # so small that the runtime is most of the image
    sources = (export(file, target, tmp_path / "out").folder / "src").glob("*.c")
    link = [*compilers.compiler(core), "-Os", *sources, "-nostdlib", "-Wl,--entry=0", "-lgcc", "-o", "image.elf"]
    compilers.run_compiler(link, tmp_path)
    compilers.run_compiler(["arm-none-eabi-objcopy", "-O", "binary", "image.elf", "image.bin"], tmp_path)
    flash = make_report(file, target).device.flash.total
    assert (flash.basis, flash.value) == ("measured", pytest.approx((tmp_path / "image.bin").stat().st_size, rel=0.02))


def test_without_qemu_only_the_instructions_are_estimated(file, monkeypatch):
    need(M4)
    monkeypatch.setattr(emulate, "find_program", lambda name: None)
    report = make_report(file, "cortex-m4")
    assert report.device.flash.total.basis == report.device.ram.total.basis == "measured"
    assert {figure.basis for figure in report.device.instructions.figures} == {"estimated"}
    assert report.notes[0].startswith("instruction counts are estimated") and "qemu-system-arm" in report.notes[0]


def test_the_benchmark_shows_what_skipping_and_the_kernel_save(folder):
    need(A53)
    command = [sys.executable, ROOT / "benchmarks/arm_instructions.py", folder / "model.n2b", "--cores", A53.name]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    name, full, skipping, plain, _, target, verdict = done.stdout.splitlines()[-1].split()
    assert (name, target) == (A53.name, "6")
    assert full != skipping and float(full) < float(plain)
    assert (verdict, done.returncode) == (("met", 0) if float(full) <= 6 else ("MISSED", 1))
