"""Holds the measured, emulated and estimated figures to real cross-compiles."""

import itertools
import os
import shutil
import sys
from dataclasses import astuple

import pytest

from firmware_export.exporters.export import export
from firmware_export.footprint.costs import estimate_costs, measure_costs
from firmware_export.footprint.counting import count_stretches
from firmware_export.footprint.cross_build import cross_build
from firmware_export.footprint.report import make_report
from firmware_export.footprint.workload import Question, count_each, plan, summarise
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.boards import BOARDS, TARGETS, FlashCache
from tests.exporters.support import linked_file, model_file, need_core, run
from tests.support import ROOT

BOARD_OF_CORE = {board.core.name: board for board in BOARDS.values()}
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


# Three passes over the first SPAN bytes of the model.
PASSES = """
#include "counted.h"
int main(void) {
    for (volatile int pass = 0; pass < 3; pass++) {
        count_mark();
        for (uint32_t at = 0; at < SPAN; at++) (void)((const volatile uint8_t *)counted_model)[at];
    }
    count_mark();
    return 0;
}
"""


@pytest.mark.parametrize("cpu", ["cortex-a53", "cortex-m0"], ids=["linux", "bare-metal"])
def test_instructions_are_counted_exactly(cpu, file, tmp_path):
    (tmp_path / "loops.c").write_text(LOOPS)
    with cross_build(need_core(cpu)) as build:
        one, five, many = (work.instructions for work in count_stretches(build, tmp_path / "loops.c", file, {})[::2])
    assert (five - one, many - five) == (12, 3000)


@pytest.mark.parametrize(("cpu", "line"), [("cortex-m0", 8), ("rv32imc", 32), ("lx106", 32)])
def test_what_fits_the_flash_cache_misses_once_and_what_does_not_misses_every_time(cpu, line, file, tmp_path):
    (tmp_path / "passes.c").write_text(PASSES)
    cache = FlashCache(16384, 2, line, 400)
    with cross_build(need_core(cpu)) as build:
        for span, passes_that_miss in ((4096, [1, 0, 0]), (65536, [1, 1, 1])):
            passes = count_stretches(build, tmp_path / "passes.c", file, {"SPAN": span}, cache)
            expected = [missing * span / line for missing in passes_that_miss]
            assert [work.misses for work in passes] == pytest.approx(expected, abs=12)  # the code has lines too


def test_a_picos_latency_is_its_instructions_at_125_mhz_and_its_cache_misses(file):
    need_core("cortex-m0")
    device = make_report(file, "pico").device
    instructions, misses, seconds = (group.figures[0] for group in (device.instructions, device.misses, device.latency))
    assert (misses.basis, misses.value) == ("emulated", pytest.approx(file.size / 8, rel=0.05))  # opening reads it all
    assert seconds.value == pytest.approx(instructions.value * 1.5 / 125e6 + misses.value * 400e-9)


@pytest.mark.parametrize("cpu", BOARD_OF_CORE)
def test_the_fallback_table_is_near_the_real_cross_compile(cpu):
    need_core(cpu)
    file = model_file(3000, seed=5)  # too small for a block index, and not one calibrated on
    estimated, real = (costs(BOARD_OF_CORE[cpu], file) for costs in (estimate_costs, measure_costs))
    assert (real.is_counted, real.obstacle) == (True, "")
    assert astuple(estimated.bytes) == pytest.approx(astuple(real.bytes), rel=0.05, abs=24), STALE
    for operation, work in real.work.items():
        assert estimated.work[operation].instructions == pytest.approx(work.instructions, rel=0.2), (operation, STALE)
        assert estimated.work[operation].misses == pytest.approx(work.misses, rel=0.3, abs=4), operation


@pytest.mark.parametrize("cpu", ["cortex-a53", "cortex-m4"])
def test_a_link_heads_estimated_means_are_within_half_of_the_counts(cpu):
    need_core(cpu)
    file = linked_file(3000, seed=5, degree=9, shortlist=40)
    estimated, real = (costs(BOARD_OF_CORE[cpu], file).work for costs in (estimate_costs, measure_costs))
    for operation in ("pair", "top10"):
        assert estimated[operation].instructions == pytest.approx(real[operation].instructions, rel=0.5), STALE


def test_no_search_and_no_pair_takes_much_more_than_the_reported_worst():
    file = linked_file(80, seed=3, degree=10)
    everything = {
        "top10": [Question(True, False, node) for node in range(80)],
        "pair": [Question(False, False, *pair) for pair in itertools.combinations(range(80), 2)],
    }
    with cross_build(need_core("cortex-m4")) as build:
        reported = summarise(count_each(build, file, plan(file, searches=4), None))
        counted = count_each(build, file, everything, None)
    for operation in everything:
        slowest = max(work.instructions for work in counted[operation])
        assert reported[f"{operation}_worst"].instructions == pytest.approx(slowest, rel=0.1)


@pytest.mark.parametrize("target", ["pico", "cortex-m4", "esp32-c3"])
def test_reported_flash_is_within_2_percent_of_the_exports_linked_image(target, tmp_path):
    core = need_core(TARGETS[target].cores[0].name)
    file = model_file(20, 32)  # so small that the runtime is most of the image
    sources = (export(file, target, tmp_path / "out").folder / "src").glob("*.c")
    linking = ["-nostdlib", "-Wl,--entry=0,--gc-sections,--gc-keep-exported", "-lgcc", "-o", "image.elf"]
    run(*compilers.compiler(core), *compilers.compile_flags(core), *sources, *linking, cwd=tmp_path)
    run(compilers.binutil(core, "objcopy"), "-O", "binary", "image.elf", "image.bin", cwd=tmp_path)
    flash = make_report(file, target).device.flash.total
    assert (flash.basis, flash.value) == ("measured", pytest.approx((tmp_path / "image.bin").stat().st_size, rel=0.02))


def test_all_that_a_stand_in_core_gives_is_labelled_estimated(file):
    need_core("lx106")
    report = make_report(file, "esp32")
    figures = [figure for group in report.device.groups for figure in group.figures]
    assert {figure.key for figure in figures if figure.basis != "estimated"} == {"model"}
    assert any("lx106" in note for note in report.notes) and not any("table" in note for note in report.notes)


def only_instructions_are_estimated(report):
    assert report.device.flash.total.basis == report.device.ram.total.basis == "measured"
    assert {figure.basis for figure in report.device.instructions.figures} == {"estimated"}
    return next(note for note in report.notes if note.startswith("instruction counts are estimated"))


def test_without_qemu_only_the_instructions_are_estimated(file, monkeypatch):
    need_core("cortex-m4")
    monkeypatch.setattr(emulate, "find_program", lambda name: None)
    assert "apt install qemu-system-arm" in only_instructions_are_estimated(make_report(file, "cortex-m4"))


@pytest.mark.parametrize(
    ("reaction", "cause"),
    [
        ("echo 'plugin interface not enabled' >&2; echo 'usage: ...' >&2; exit 1", "plugin interface not enabled"),
        ("exit 0", "it counted nothing"),
    ],
)
def test_with_a_qemu_that_refuses_the_plugin_the_report_estimates_and_says_why(
    file, tmp_path, monkeypatch, reaction, cause
):
    qemu = tmp_path / need_core("cortex-m4").emulator.command[0]
    qemu.write_text(f'#!/bin/sh\ncase "$*" in *-plugin*) {reaction};; esac\nexec {shutil.which(qemu.name)} "$@"\n')
    qemu.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    note = only_instructions_are_estimated(make_report(file, "cortex-m4"))
    assert f"does not take the counting plugin ({cause})" in note


@pytest.mark.parametrize(("cpu", "most"), [("cortex-a53", 6), ("cortex-m4", 45), ("cortex-m0", 60)])
def test_a_full_scan_keeps_to_its_instructions_a_node(tmp_path, cpu, most):
    """Counts are exact, so unlike a time they can be held. The model is large enough to hide a search's start."""
    need_core(cpu)
    (tmp_path / "model.n2b").write_bytes(model_file(30_000).raw)
    benchmark = ROOT / "benchmarks/arm_instructions.py", tmp_path / "model.n2b", "--cores", cpu, "--searches", 8
    _, full, skipping, plain, *_, verdict = run(sys.executable, *benchmark).stdout.splitlines()[-1].split()
    assert float(skipping) < float(full) < min(most, float(plain)) and verdict == "met"
