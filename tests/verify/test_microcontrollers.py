import re
import sys

import pytest

from firmware_export.exporters.export import export
from firmware_export.footprint.runtime_cost import measure_object, measure_runtime
from firmware_export.toolchains import compilers, emulate
from tests.exporters.support import model_file, need_core, run
from tests.support import ROOT

CORTEX_M = ["cortex-m0", "cortex-m4", "cortex-m33"]
KIB = 1024
SCORING = ["open", "score"]
SEARCHING = [*SCORING, "find", "name", "search_begin", "search_step"]
QUERIES = [
    *(*SEARCHING, "open_reader", "min_buffer", "status_text", "kernel_name", "use_kernel", "side_of", "probability"),
    *("score_pairs", "score_codes", "check_link", "classify", "class_name", "derive", "score_newcomer", "explain"),
    *("explain_newcomer", "search_begin_newcomer", "search_begin_similar"),
]
# The table in docs/microcontrollers.md: the calls that a program makes, and the most flash and stack that they take.
LIMITS = {
    "by the codes": (["open", "score_codes"], 3 * KIB, 160),
    "with the links": (SCORING, 6 * KIB, 512),
    "every query": (QUERIES, 16 * KIB, 512),
    "everything": ([], 20 * KIB, 768),
}


@pytest.mark.parametrize("cpu", CORTEX_M)
def test_a_program_pays_only_for_the_calls_that_it_makes_and_no_more_than_the_manual_says(cpu):
    flash_so_far = 0
    for use, (calls, flash, stack) in LIMITS.items():
        cost = measure_runtime(need_core(cpu), [f"n2b_{call}" for call in calls])
        assert flash_so_far < cost.flash <= flash and cost.stack <= stack and cost.static_ram == 0, (use, cost)
        assert f"| {flash // KIB} KiB | {stack} |" in (ROOT / "docs/microcontrollers.md").read_text()
        flash_so_far = cost.flash


@pytest.mark.parametrize("cpu", ["cortex-m0", "cortex-m4", "rv32imc", "lx106"])
def test_the_measured_stack_is_the_sum_of_gccs_own_frames(tmp_path, cpu):
    core = need_core(cpu)
    (tmp_path / "chain.c").write_text("""
        #define FRAME(name, bytes, rest) __attribute__((noinline)) int name(int at) \\
            { volatile char room[bytes]; room[at] = 1; return rest + room[0]; }
        int counter;
        FRAME(leaf, 200, counter) FRAME(wide, 220, 0) FRAME(middle, 60, leaf(at)) FRAME(top, 8, wide(at) + middle(at))
    """)
    run(*compilers.compiler(core), *compilers.compile_flags(core), "-fstack-usage", "-c", "chain.c", cwd=tmp_path)
    cost = measure_object(core, tmp_path / "chain.o")
    frames = dict(re.findall(r":(\w+)\t(\d+)", (tmp_path / "chain.su").read_text()))
    assert (cost.deepest_chain, cost.static_ram) == (("top", "middle", "leaf"), 4)
    assert cost.stack == sum(int(frames[name]) for name in cost.deepest_chain)


@pytest.mark.parametrize(("cpu", "foreign"), [("rv32imc", ".insn r AMO, 2, 0, a0, sp, a0"), ("lx106", "ill")])
def test_an_instruction_that_the_core_lacks_ends_the_run(tmp_path, cpu, foreign):
    core = need_core(cpu)
    (tmp_path / "main.c").write_text(f'int main(void) {{ __asm__ volatile("{foreign}"); return 0; }}')
    done = emulate.run(core, compilers.build(core, [tmp_path / "main.c"], tmp_path / "main.elf"), timeout=20)
    assert (done.stdout, done.returncode) == ("hard fault\n", 70)


def test_a_model_at_an_odd_address_is_refused_in_place_and_works_through_a_reader(tmp_path):
    core = need_core("cortex-m0")
    export(model_file(), "c", tmp_path)
    (tmp_path / "main.c").write_text("""
        #include "board.h"
        #include "n2b_golden.h"
        static uint32_t room[N2B_MODEL_SIZE / 4 + 2], buffer[300];
        int main(void) {
            for (volatile int offset = 1; offset < 4; offset++) {
                n2b_model model; int32_t score; char *odd = (char *)buffer + offset;
                size_t words = sizeof n2b_golden_words / 4;
                n2b_selftest_storage storage = {(uint8_t *)room + offset, N2B_MODEL_SIZE};
                for (uint32_t i = 0; i < N2B_MODEL_SIZE; i++) ((uint8_t *)room)[offset + i] = n2b_model_bytes[i];
                if (n2b_open(&model, storage.bytes, storage.size) != N2B_MISALIGNED) return 1;
                if (n2b_score(&model, 0, 1, &score) == N2B_OK) return 2;
                if (n2b_open_reader(&model, n2b_selftest_read, &storage, odd, 1100) == N2B_OK) return 3;
                if (n2b_open_reader(&model, n2b_selftest_read, &storage, buffer, sizeof buffer) != N2B_OK) return 4;
                if (!n2b_selftest_model(&model, "odd", n2b_golden_words, words, board_print)) return 5;
            }
            board_print("now a real fault: ");
            uint32_t *volatile odd = (uint32_t *)((char *)room + 1);
            return (int)*odd;
        }""")
    done = emulate.run(core, compilers.build(core, list(tmp_path.glob("*.c")), tmp_path / "main.elf"))
    assert done.stdout == "portable kernel, odd: ok\n" * 3 + "now a real fault: hard fault\n", done.returncode


def test_the_link_alarms_example_raises_its_alarms_and_learns():
    need_core("cortex-m4")
    lines = run(sys.executable, ROOT / "examples/link_alarms/run.py").stdout.splitlines()
    verdicts = [line.split(": ", 1)[1] for line in lines if ": " in line]
    unchanged = ["known", "plausible", "ALARM: unusual", "ALARM: unknown"]
    assert verdicts == [
        *unchanged,
        "ALARM: unknown",
        *unchanged,
        "known",
    ]  # the last link is learned, and outlasts a cut
