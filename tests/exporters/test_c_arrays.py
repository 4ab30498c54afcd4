import json
import os
import re
import shutil

import pytest

from firmware_export.errors import N2BError
from firmware_export.exporters import c_arrays
from firmware_export.exporters.export import export
from firmware_export.exporters.rendering import c_string
from firmware_export.runtime import sources
from firmware_export.toolchains import compilers, emulate
from tests.exporters.support import AWKWARD_NAMES, STRICT, linked_file, model_file, need_core, run, two_cliques
from tests.support import need_tools

COMPILERS = [["gcc", "-std=c99"], ["g++", "-x", "c++", "-std=c++11"], ["clang", "-std=c99"], ["clang++", "-x", "c++"]]


@pytest.fixture(params=["numbers", "string"])
def either_form(request, monkeypatch):
    if request.param == "string":
        monkeypatch.setattr(c_arrays, "LARGEST_NUMBER_LIST", 0)


@pytest.mark.parametrize("compiler", COMPILERS, ids=lambda words: words[0])
def test_compiles_without_a_warning_and_passes_its_selftest(tmp_path, compiler, either_form):
    need_tools(compiler[0])
    export(linked_file(directed=True, removed=0.1), "c", tmp_path)
    run(*compiler, *STRICT, "-I.", "examples/selftest.c", *tmp_path.glob("*.c"), "-o", "selftest", cwd=tmp_path)
    assert run(tmp_path / "selftest").stdout.endswith("selftest passed\n")


def test_the_array_is_the_models_bytes_aligned_and_read_only(tmp_path, either_form):
    need_tools("gcc", "objcopy", "objdump")
    file = export(model_file(301), "c", tmp_path).file
    run("gcc", "-c", "-fdata-sections", "n2b_model.c", cwd=tmp_path)
    sections = run("objdump", "-h", "n2b_model.o", cwd=tmp_path).stdout
    assert int(re.search(r"\.rodata\.n2b_model_bytes .* 2\*\*(\d+)", sections)[1]) >= 4
    run("objcopy", "-O", "binary", "-j", ".rodata.n2b_model_bytes", "n2b_model.o", "array", cwd=tmp_path)
    assert (tmp_path / "array").read_bytes() in (file.raw, file.raw + b"\0")


def test_a_16_mib_model_compiles_in_500_mb(tmp_path):
    need_tools("gcc", "time")
    assert export(model_file(16_400, bits=8192), "c", tmp_path).file.size > 16 << 20
    done = run("time", "-f", "%M", "gcc", "-std=c99", "-O2", *STRICT, "-c", "n2b_model.c", cwd=tmp_path)
    assert int(done.stderr) * 1024 < 500e6


def test_two_prefixes_link_into_one_program_and_cliques_answer_by_name(tmp_path):
    need_tools("gcc")
    export(two_cliques(), "c", tmp_path / "a", prefix="cliques")
    export(model_file(77, bits=64), "c", tmp_path / "b", prefix="int")
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "a/cliques_model.h"
        #include "b/int_model.h"
        int main(void) {
            n2b_model a, b; n2b_hit hit; uint32_t node, found; char name[8];
            if (cliques_model_open(&a) || int_model_open(&b)) return 1;
            for (const char *asked = "12"; *asked; asked++) {
                if (n2b_find(&a, asked, 1, N2B_LEFT, &node) || n2b_top_k(&a, node, &hit, 1, &found)) return 1;
                if (n2b_name(&a, hit.node, name, sizeof name)) return 1;
                printf("%s ", name);
            }
            printf("%d\\n", (int)b.nodes);
        }""")
    run("gcc", "-std=c99", *STRICT, "main.c", *tmp_path.glob("?/*.c"), "-o", "both", cwd=tmp_path)
    assert run(tmp_path / "both").stdout == "100 200 77\n"


@pytest.fixture(params=["another hash", "the first release"])
def two_versions(request, tmp_path, monkeypatch):
    """Exports `a` and `b`, of which `b` has another version of the runtime."""
    need_tools("gcc")
    export(model_file(), "c", tmp_path / "a", prefix="a")
    other = shutil.copytree(sources.FOLDER, tmp_path / "runtime")
    (other / "n2b.c").write_text((other / "n2b.c").read_text() + "/* changed */\n")
    monkeypatch.setattr(sources, "FOLDER", other)
    export(model_file(), "c", tmp_path / "b", prefix="b")
    if request.param == "the first release":  # whose header had no version in its guard or its names
        shutil.copy(other / "n2b.h", tmp_path / "b")
    return tmp_path


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_exports_of_two_versions_do_not_compile_in_one_file(two_versions, order):
    (two_versions / "main.c").write_text("".join(f'#include "{name}/{name}_model.h"\n' for name in order))
    errors = run("gcc", "-fsyntax-only", "main.c", cwd=two_versions, ok=False).stderr
    assert "redeclaration" in errors and (order == "ab" or "export them all again" in errors)


def test_a_model_does_not_link_with_another_versions_runtime(two_versions):
    (two_versions / "main.c").write_text(
        '#include "a/a_model.h"\nint main(void) { n2b_model m; return a_model_open(&m); }'
    )
    run("gcc", "-c", "main.c", "a/a_model.c", cwd=two_versions)
    assert "undefined reference" in run("gcc", "main.o", "a_model.o", "b/n2b.c", cwd=two_versions, ok=False).stderr
    run("gcc", "main.o", "a_model.o", "a/n2b.c", cwd=two_versions)


@pytest.mark.parametrize("prefix", ["2-int", "", "a b", "é", "_a", "a_", "a__b", "a\n", "../a", "x" * 41])
def test_a_prefix_that_is_no_c_name_is_refused(tmp_path, prefix):
    with pytest.raises(N2BError, match="prefix"):
        export(two_cliques(), "c", tmp_path / "out", prefix=prefix)
    assert not (tmp_path / "out").exists()


def test_any_name_stays_text_in_a_c_string(tmp_path):
    need_tools("gcc")
    prints = "".join(f"fputs({c_string(name)}, stdout); /* {c_string(name)} */\n" for name in AWKWARD_NAMES)
    (tmp_path / "main.c").write_text(f"#include <stdio.h>\nint main(void) {{ {prints} }}\n")
    run("gcc", "-std=c99", *STRICT, "main.c", "-o", "main", cwd=tmp_path)
    assert run(tmp_path / "main").stdout == "".join(AWKWARD_NAMES)


@pytest.mark.parametrize("names", ["full", "hashed", "none"])
def test_the_example_runs_whatever_the_names(tmp_path, names):
    need_tools("gcc")
    export(model_file(40, names=[f'*/"??/{node}\\' for node in range(40)]), "c", tmp_path, names=names)
    run("gcc", "-std=c99", *STRICT, "-I.", "examples/recommend.c", "n2b.c", "n2b_model.c", "-o", "main", cwd=tmp_path)
    node = r'\*/"\?\?/\d+\\' if names == "full" else r"@\d+"
    assert re.fullmatch(rf"({node} \d+%\n){{5}}", run(tmp_path / "main").stdout)


def test_the_readmes_c_gives_a_search_its_memory_and_finds_the_hosts_hits(tmp_path):
    need_tools("gcc")
    model = export(linked_file(), "c", tmp_path).file.runtime
    include, body = (tmp_path / "README.md").read_text().split("```c\n")[1].split("```")[0].split("\n", 1)
    prints = 'printf("%u", search.memory_size); for (int i = 0; i < 10; i++) printf(" %u", hits[i].node);'
    (tmp_path / "main.c").write_text(f"#include <stdio.h>\n{include}\nint main(void) {{ {body} {prints} }}\n")
    run("gcc", "-std=c99", *STRICT, *tmp_path.glob("*.c"), "-o", "main", cwd=tmp_path)
    hits = model.search(model.name(int(re.search(r"links of node (\d+)", body)[1])))
    assert list(map(int, run(tmp_path / "main").stdout.split())) == [4096, *(node for node, _ in hits)]


def test_cmake_builds_two_models_for_a_cortex_m0(tmp_path):
    core = need_core("cortex-m0")
    need_tools("cmake", "make")
    for prefix in ("one", "two"):
        export(model_file(), "pico", tmp_path / prefix, prefix=prefix)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(app C)\nadd_subdirectory(one)\nadd_subdirectory(two)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app one_model two_model -nostartfiles -Wl,-e,main)\n"
    )
    (tmp_path / "main.c").write_text(
        '#include "one_model.h"\n#include "two_model.h"\n'
        "int main(void) { n2b_model m; return one_model_open(&m) || two_model_open(&m); }\n"
    )
    gcc, *flags = compilers.compiler(core)
    cross = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]
    run("cmake", "-B", "build", *cross, cwd=tmp_path, env=os.environ | {"CC": gcc, "CFLAGS": " ".join(flags)})
    run("cmake", "--build", "build", cwd=tmp_path)
    assert (tmp_path / "build/app").read_bytes().count(model_file().raw) == 2


def test_under_esp_idf_the_folder_registers_sources_that_exist(tmp_path):
    need_tools("cmake")
    export(model_file(), "esp32-c3", tmp_path)
    (tmp_path / "idf.cmake").write_text(
        'set(ESP_PLATFORM 1)\nfunction(idf_component_register)\nmessage("${ARGV}")\nendfunction()\n'
        "function(target_compile_options)\nendfunction()\ninclude(CMakeLists.txt)\n"
    )
    registered = run("cmake", "-P", "idf.cmake", cwd=tmp_path).stderr.strip().split(";")
    c_files = sorted(f"src/{path.name}" for path in tmp_path.glob("src/*.c"))
    assert registered == ["SRCS", *c_files, "INCLUDE_DIRS", "src"]


@pytest.mark.parametrize(("target", "cpu"), [("esp32-c3", "rv32imc"), ("esp32", "lx106")])
def test_the_esp_idf_example_runs_on_its_core_against_a_mock_sdk(tmp_path, target, cpu):
    core = need_core(cpu)
    export(model_file(), target, tmp_path)
    (tmp_path / "mock").mkdir()
    (tmp_path / "mock/stdio.h").write_text('#include "board.h"\n#define printf(format, text) board_print(text)\n')
    (tmp_path / "mock/esp_timer.h").write_text(
        "static int64_t esp_timer_get_time(void) { static int64_t now; return now += 100000; }\n"
        "void app_main(void);\nint main(void) { app_main(); return 0; }\n"
    )
    c_files = [tmp_path / "examples/esp-idf/main/main.c", *tmp_path.glob("src/*.c")]
    done = emulate.run(core, compilers.build(core, c_files, tmp_path / "main.elf", [f"-I{tmp_path / 'mock'}"]))
    *_, verdict, timings = done.stdout.splitlines()
    assert verdict == "selftest passed"
    assert [json.loads(timings)[key] for key in ("machine", "open_ms", "top10_us")] == [target, 100, 75000]


@pytest.mark.parametrize(
    ("cpu", "macros", "section"),
    [("lx106", ["-DESP8266"], ".irom.text."), ("cortex-m4", ["-D__IMXRT1062__", "-DTEENSYDUINO=159"], ".progmem.")],
    ids=["esp8266", "teensy-4"],
)
def test_the_model_stays_in_flash_where_const_data_goes_to_ram(tmp_path, cpu, macros, section, either_form):
    core = need_core(cpu)
    file = export(model_file(), "c", tmp_path).file
    run(*compilers.compiler(core), *compilers.compile_flags(core), *STRICT, *macros, "-c", "n2b_model.c", cwd=tmp_path)
    sizes = run(compilers.binutil(core, "size"), "-A", "n2b_model.o", cwd=tmp_path).stdout
    (holder,) = (name for name, size in re.findall(r"^(\.\S+) +(\d+)", sizes, re.MULTILINE) if int(size) >= file.size)
    assert holder.startswith(section)


def test_an_esp8266_gets_the_hosts_answers_by_reading_whole_words(tmp_path):
    core = need_core("lx106")
    export(model_file(301, classes=3), "c", tmp_path)
    (tmp_path / "main.c").write_text(
        '#include "board.h"\n#include "n2b_golden.h"\nint main(void) { return !n2b_model_selftest(board_print); }'
    )
    program = compilers.build(core, list(tmp_path.glob("*.c")), tmp_path / "main.elf", ["-DESP8266"])
    assert emulate.run(core, program).stdout == "portable kernel, through a reader: ok\nselftest passed\n"
    code = run(compilers.binutil(core, "objdump"), "--disassemble=read_flash", program).stdout
    assert set(re.findall(r"\tl(8|16|32)", code)) == {"32"}


ARDUINO = """
#include <chrono>
#include <iostream>
struct { void begin(int) {} explicit operator bool() { return true; }
         template <class T> void print(T value) { std::cout << value; }
         template <class T> void println(T value) { std::cout << value << "\\n"; } } Serial;
void delay(int) {}
void yield() {}
unsigned long micros() { return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1); }
void setup();
int main() { setup(); }
"""


def test_the_arduino_sketches_run_against_a_mock_core(tmp_path):
    need_tools("gcc", "g++")
    export(linked_file(), "pico", tmp_path)
    assert json.loads((tmp_path / "library.json").read_text())["headers"] == "n2b_model.h"
    (tmp_path / "Arduino.h").write_text(ARDUINO)
    run("gcc", "-c", *tmp_path.glob("src/*.c"), cwd=tmp_path)

    def output(sketch):
        source = ["-x", "c++", f"examples/{sketch}/{sketch}.ino"]
        run("g++", *STRICT, "-Isrc", "-include", "Arduino.h", "n2b.o", "n2b_model.o", *source, cwd=tmp_path)
        return run(tmp_path / "a.out").stdout.splitlines()

    assert len(output("Recommend")) == 5
    *_, verdict, timings = output("SelfTest")
    timed = {key for key, time in json.loads(timings).items() if key.endswith(("_ns", "_us")) and time > 0}
    assert (verdict, json.loads(timings)["nodes"]) == ("selftest passed", 301)
    assert timed == {
        "pair_ns",
        "pair_codes_ns",
        "explain_ns",
        "similar_us",
        *(f"top10{how}_us" for how in ("", "_codes", "_no_memory")),
    }


def test_the_pico_example_runs_on_a_cortex_m0_against_a_mock_sdk(tmp_path):
    core = need_core("cortex-m0")
    export(model_file(), "pico", tmp_path)
    (tmp_path / "mock/pico").mkdir(parents=True)
    (tmp_path / "mock/stdio.h").write_text('#include "board.h"\n#define printf(format, text) board_print(text)\n')
    (tmp_path / "mock/pico/stdlib.h").write_text(
        "#define stdio_init_all()\n#define sleep_ms(time) ({ return 0; })\n"
        "static uint32_t time_us_32(void) { static uint32_t now = -250000; return now += 100000; }\n"
    )
    c_files = [tmp_path / "examples/pico-sdk/main.c", *tmp_path.glob("src/*.c")]
    done = emulate.run(core, compilers.build(core, c_files, tmp_path / "main.elf", [f"-I{tmp_path / 'mock'}"]))
    *_, verdict, timings = done.stdout.splitlines()
    assert verdict == "selftest passed"
    # The mock clock wraps, and gives batches of one, one and two searches 0.3 s.
    assert [json.loads(timings)[key] for key in ("open_ms", "top10_us")] == [100, 75000]
