import os
import re

import pytest

from firmware_export.errors import N2BError
from firmware_export.exporters.export import export
from firmware_export.footprint.counting import count_stretches
from firmware_export.footprint.cross_build import cross_build
from firmware_export.model.file import ModelFile
from firmware_export.toolchains import compilers
from firmware_export.toolchains.boards import TARGETS
from firmware_export.toolchains.cores import HOST
from firmware_export.verify import arrays
from firmware_export.verify.outcome import VerifyError
from firmware_export.verify.verify import verify
from tests.exporters.support import AWKWARD_NAMES, contents, linked_file, model_file, need_core, rows, run, two_cliques
from tests.support import ROOT, cli

BOARD_CORES = [(target.name, core.name) for target in TARGETS.values() if target.boards for core in target.cores]


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize(("target", "cpu"), BOARD_CORES)
def test_every_core_answers_as_the_host(tmp_path, target, cpu):
    core = need_core(cpu)
    export(linked_file(2077, 128, directed=True, traits=2, removed=0.05), target, tmp_path)
    before = contents(tmp_path)
    runs = [passed for passed in verify(tmp_path, [cpu]) if passed.cpu == cpu]
    assert [passed.part for passed in runs] == (["n2b_model.c"] if core.memory else ["n2b", "n2b-prebuilt"])
    assert all({*passed.kernels} == {core.kernel, "portable"} and passed.how == "emulated" for passed in runs)
    assert contents(tmp_path) == before


SHARED_NAMES = [*map(str, range(40)), *map(str, range(60))]
ODD_MODELS = {
    "two cliques": (two_cliques, {}),
    "two nodes": (lambda: model_file(2, bits=32), {}),
    "widest": (lambda: model_file(70, bits=8192, classes=2), {}),
    "awkward names": (lambda: model_file(28, bits=96, names=[*AWKWARD_NAMES, "x" * 1024]), {}),
    "awkward hashed names": (lambda: model_file(27, names=AWKWARD_NAMES), {"names": "hashed"}),
    "bipartite": (lambda: model_file(100, bits=256, left=40, names=SHARED_NAMES), {}),
    "bipartite and bare": (lambda: model_file(100, bits=64, left=40), {"names": "none", "links": False}),
    "classes": (lambda: model_file(2077, classes=5), {}),
    "link head": (lambda: linked_file(1000, 32, degree=20), {}),
    "bipartite link head": (lambda: linked_file(left=100, removed=0.1), {"names": "hashed"}),
    "directed without its links": (lambda: linked_file(directed=True, traits=2, removed=0.1), {"links": False}),
    "numbers for names": (lambda: model_file(300, names=[str(7 * node) for node in range(300)]), {}),
    "format 1": (lambda: ModelFile.open(ROOT / "tests/model/released/v1-bipartite-hashed.n2b"), {}),
    "a Pico's worth": (lambda: model_file(60_000), {}),
}


@pytest.mark.parametrize("case", ODD_MODELS)
def test_every_shape_of_model_passes_on_a_cortex_m0(tmp_path, case):
    need_core("cortex-m0")
    make, options = ODD_MODELS[case]
    export(make(), "pico", tmp_path, **options)
    assert [passed.cpu for passed in verify(tmp_path)] == ["cortex-m0"]


@pytest.mark.parametrize(
    ("target", "parts"), [("c", ["n2b_model.c"]), ("onnx", ["model.onnx", "classify.onnx"]), ("npz", ["model.npz"])]
)
def test_the_command_checks_the_targets_that_run_here(tmp_path, target, parts):
    export(model_file(classes=3), target, tmp_path / "a folder")
    table = rows(cli("verify", "a folder", cwd=tmp_path).stdout)
    assert [(row["part"], row["run"], row["result"]) for row in table] == [(part, "native", "ok") for part in parts]


def test_a_dense_graphs_selftest_keeps_to_two_minutes_of_a_picos_instructions(tmp_path):
    file = linked_file(1500, degree=150, shortlist=100)
    export(file, "c", tmp_path)
    (tmp_path / "main.c").write_text("""
        #include "counted.h"
        #include "n2b_golden.h"
        static void print(const char *text) { (void)text; }
        int main(void) {
            count_mark();
            int passed = n2b_selftest(counted_model, MODEL_SIZE, n2b_golden_words, sizeof n2b_golden_words / 4, print);
            count_mark();
            return !passed;
        }""")
    with cross_build(need_core("cortex-m0")) as build:
        (work,) = count_stretches(build, tmp_path / "main.c", file, {})
    assert work.instructions * 1.5 / 125e6 < 120


def test_on_its_own_board_an_export_runs_natively(tmp_path, monkeypatch):
    export(model_file(), "rpi", tmp_path, prebuilt=False)
    monkeypatch.setattr(compilers, "host_architecture", lambda: "aarch64")
    assert {(passed.cpu, passed.how) for passed in verify(tmp_path)} == {(HOST.name, "native")}


@pytest.mark.parametrize(
    ("target", "name"),
    [("c", "model.n2b"), ("c", "golden.bin"), ("onnx", "model.onnx"), ("onnx", "names.csv"), ("npz", "model.npz")],
)
def test_one_wrong_byte_in_a_data_file_fails(tmp_path, target, name):
    export(model_file(), target, tmp_path)
    content = bytearray((tmp_path / name).read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / name).write_bytes(content)
    assert f"{name} is damaged" in cli("verify", tmp_path, ok=False).stderr


def test_one_wrong_byte_in_the_c_array_fails(tmp_path):
    need_core("cortex-m4")
    source = export(model_file(), "cortex-m4", tmp_path).folder / "src/n2b_model.c"
    text = source.read_text()
    byte = list(re.finditer(r"0x(..),", text))[1000]
    source.write_text(f"{text[: byte.start(1)]}{int(byte[1], 16) ^ 1:02x}{text[byte.end(1) :]}")
    with pytest.raises(VerifyError, match="the model does not open"):
        verify(tmp_path)


@pytest.mark.parametrize(
    ("target", "cpu", "old", "new", "message"),
    [
        (
            "rpi",
            "cortex-a53",
            "#include <arm_neon.h>",
            "#include <arm_neon.h>\n#define vcntq_u8(bits) vcntq_u8(vorrq_u8(bits, vdupq_n_u8(1)))",
            "neon kernel, in place: the host has other answers",
        ),
        ("c", "cortex-a53", "0x55555555", "0x55555554", "portable kernel, in place: the host has other answers"),
        ("c", "cortex-a7", '#include "n2b.h"', '#define N2B_PORTABLE\n#include "n2b.h"', "does not use the neon"),
        ("c", "host", '#include "n2b.h"', "#error broken", "the build failed"),
    ],
    ids=["neon", "portable beside a sound neon", "neon left out", "no build"],
)
def test_one_wrong_kernel_fails(tmp_path, target, cpu, old, new, message):
    need_core(cpu)
    export(model_file(501), target, tmp_path, prebuilt=False)
    edit(tmp_path / "n2b.c", old, new)
    with pytest.raises(VerifyError, match=message):
        verify(tmp_path, [cpu])


# Each call answers rightly, and then spoils its answer where the condition holds.
@pytest.mark.parametrize(
    ("call", "spoiling", "questions"),
    [
        ("score(m, a, b, out)", "*out += !m->codes_only", "pair scores"),
        ("score(m, a, b, out)", "*out += m->codes_only", "pair scores"),
        ("score_codes(m, a, b, out)", "*out += 1", "pair scores"),
        ("search_step(s, n)", "s->found -= s->found && s->memory", "searches"),
        ("search_step(s, n)", "s->found -= s->found && !s->memory", "searches with no memory"),
        ("similar(m, a, hits, k, out)", "(hits)[0].score++", "similar nodes"),
        ("explain(m, a, b, out)", "(out)->shared++", "reasons"),
        ("add_link(j, a, b)", "n2b_remove_link(j, a, b)", "learned links"),
    ],
)
def test_the_selftest_notices_each_kind_of_wrong_answer(built_export, tmp_path, call, spoiling, questions):
    name = "n2b_" + call.partition("(")[0]
    spoiling = spoiling.replace("*out", "*(out)").replace("s->", "(s)->").replace("m->", "(m)->")
    body = f"n2b_status got = ({name})({call.partition('(')[2]}; {spoiling}; got;"
    (tmp_path / "spoil.h").write_text(f'#include "n2b.h"\n#define n2b_{call} ({{ {body} }})')
    inputs = [built_export / file for file in ("examples/selftest.c", "n2b.o", "n2b_model.o")]
    run("gcc", "-DN2B_PLAIN_NAMES", f"-I{built_export}", "-include", "spoil.h", *inputs, cwd=tmp_path)
    assert run(tmp_path / "a.out", ok=False).stdout.endswith(f"the host has other answers for {questions}\n")


@pytest.fixture(scope="module")
def built_export(tmp_path_factory):
    folder = export(linked_file(directed=True), "c", tmp_path_factory.mktemp("built")).folder
    run("gcc", "-DN2B_PLAIN_NAMES", "-c", "n2b.c", "n2b_model.c", cwd=folder)
    return folder


@pytest.mark.parametrize("target", ["onnx", "npz"])
@pytest.mark.parametrize("shape", [{"directed": True, "traits": 2}, {"left": 100}], ids=["directed", "bipartite"])
def test_onnx_and_npz_pass_for_a_model_with_a_link_head_and_removed_nodes(tmp_path, target, shape):
    export(linked_file(removed=0.1, **shape), target, tmp_path)
    assert [passed.part for passed in verify(tmp_path)] == [f"model.{target}"]


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("model.onnx", arrays.verify_onnx),
        ("classify.onnx", arrays.verify_classify_onnx),
        ("model.npz", arrays.verify_npz),
    ],
)
def test_onnx_and_npz_are_judged_by_their_answers(tmp_path, name, check):
    export(model_file(classes=2), name.split(".")[1], tmp_path)
    with pytest.raises(VerifyError, match="other scores"):
        check(tmp_path / name, model_file(seed=1, classes=2))


@pytest.mark.parametrize(("absent", "package"), [("gcc", "gcc-arm-none-eabi"), ("qemu", "qemu-system-arm")])
def test_a_missing_tool_is_named_with_its_package(tmp_path, monkeypatch, absent, package):
    core = need_core("cortex-m0")
    export(model_file(), "pico", tmp_path / "out")
    if absent == "qemu":
        (tmp_path / "arm-none-eabi-gcc").symlink_to(compilers.compiler(core)[0])
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    with pytest.raises(N2BError, match=f"apt install {package}"):
        verify(tmp_path / "out")


def test_refuses_what_it_cannot_verify(tmp_path):
    with pytest.raises(N2BError, match="not an export"):
        verify(tmp_path)
    export(model_file(), "rpi", tmp_path, prebuilt=False)
    (tmp_path / "n2b.h").unlink()
    for cpu, message in (("z80", "unknown CPU"), ("cortex-m0", "needs Linux"), ("host", "n2b.h is missing")):
        with pytest.raises(N2BError, match=message):
            verify(tmp_path, [cpu])
