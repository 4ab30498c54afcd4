import csv
import os
import re
import shutil
import sys
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from firmware_export.errors import N2BError
from firmware_export.exporters.export import export
from firmware_export.exporters.names_table import read_names
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.toolchains import compilers
from firmware_export.toolchains.boards import TARGETS
from firmware_export.toolchains.cores import CORES
from tests.exporters.support import (
    AWKWARD_NAMES,
    contents,
    linked_file,
    model_file,
    need_core,
    rows,
    run,
    save,
    two_cliques,
)
from tests.support import ROOT, cli, linked_model, need_tools


def test_a_bare_export_reads_model_n2b_and_writes_a_folder_named_for_the_target(tmp_path):
    file = model_file()
    save(tmp_path / "model.n2b", file)
    assert "n2b-edge verify n2b-rpi" in cli("export", "--target", "rpi", cwd=tmp_path).stderr
    written = contents(tmp_path / "n2b-rpi")
    assert {"README.md", "Makefile", "n2b.py", "model.onnx", "names.csv", "footprint.txt"} < written.keys()
    assert written["model.n2b"] == file.raw


@pytest.mark.parametrize("target", TARGETS)
def test_every_folder_holds_its_model_after_the_budget_and_is_reproducible(tmp_path, target):
    file = model_file(1000)
    for folder in "ab":
        done = export(file, target, tmp_path / folder, budget=file.size - 3000, prebuilt=False)
    assert ModelFile.open(tmp_path / "a/model.n2b").bits == done.file.bits == 96
    assert {"README.md", "golden.bin"} < contents(tmp_path / "a").keys()
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_says_what_a_budget_cost_and_what_was_left_out(tmp_path):
    save(tmp_path / "model.n2b", model_file(1000))
    notes = cli("export", "--target", "c", "--budget", "12k", "--names", "none", "--no-links", cwd=tmp_path).stderr
    assert all(words in notes for words in ("to 64 bits", "quality", "names are left out", "links are left out"))
    assert (tmp_path / "n2b-c/model.n2b").stat().st_size <= 12_000


def test_a_boards_flash_is_its_default_budget(tmp_path):
    file, room = model_file(16_000), TARGETS["cortex-m4"].default_budget
    done = export(file, "cortex-m4", tmp_path)
    assert done.file.size <= room < file.size
    assert any("STM32F411" in note for note in done.notes)
    assert "more than" in export(file, "cortex-m4", tmp_path, budget="1MiB").notes[0]
    with pytest.raises(N2BError, match=r"(?s)over the budget.*--names.*STM32F411"):
        export(model_file(30_000), "cortex-m4", tmp_path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--target", "pdp11"], "choose from rpi,"),
        (["--target", "c", "--budget", "big"], "as a size"),
        (["--target", "c", "--budget", "0"], "over the budget"),
        (["--target", "pico", "--names", "short"], "full, hashed or none"),
        (["--target", "c", "-o", "model.n2b"], "not a folder"),
        (["--target", "c", "-o", "model.n2b/inside"], "not a folder"),
        (["--target", "c", "-m", "absent.n2b"], "absent.n2b"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, words, message):
    save(tmp_path / "model.n2b", model_file())
    assert message in cli("export", *words, cwd=tmp_path, ok=False).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model.n2b"]


def test_the_help_names_every_target_and_cpu():
    for command, names in (("export", TARGETS), ("verify", CORES)):
        text = "".join(cli(command, "--help").stdout.split())
        assert [name for name in names if name not in text] == []


@pytest.mark.parametrize("names", ["hashed", "none"])
def test_names_left_out_of_the_model_go_beside_it_and_follow_it(tmp_path, names):
    awkward = [*AWKWARD_NAMES, "carriage\rreturn"]
    export(model_file(len(awkward), names=awkward), "c", tmp_path / "first", names=names)
    export(tmp_path / "first/model.n2b", "c", tmp_path / "first")
    export(tmp_path / "first/model.n2b", "onnx", tmp_path / "second")
    assert read_names(tmp_path / "first", len(awkward)) == read_names(tmp_path / "second", len(awkward)) == awkward
    with (tmp_path / "first/names.csv").open(encoding="utf-8", newline="") as table:
        assert not [row for row in csv.reader(table) if row[1].startswith("=")]


@pytest.mark.parametrize("target", ["onnx", "npz", "rpi"])
def test_what_scores_by_the_codes_alone_says_so(tmp_path, target):
    (note,) = export(linked_file(), target, tmp_path, prebuilt=False).notes
    assert "by the codes alone" in note and "recall10 46.0, where the C runtime with the links has 58.0" in note
    assert "by the codes alone" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("names", ["full", "none"])
def test_no_file_of_an_export_names_a_removed_node(tmp_path, target, names):
    data = linked_model(40, removed=0.3)
    labels = [f"{'gone' if removed else 'here'}{node}" for node, removed in enumerate(data.removed)]
    export(ModelFile(encode(replace(data, names=labels))), target, tmp_path, names=names, prebuilt=False)
    removed = "|".join(label for label in labels if label.startswith("gone"))
    for name, content in contents(tmp_path).items():
        assert not re.search(removed.encode(), content.replace(b"\0", b"")), name
    if (tmp_path / "names.csv").exists():
        assert [int(row["index"]) for row in rows((tmp_path / "names.csv").read_text())] == np.flatnonzero(
            ~data.removed
        ).tolist()
        assert read_names(tmp_path, 40) == [label * label.startswith("here") for label in labels]


def test_a_model_of_format_1_is_exported_in_the_current_format(tmp_path):
    old = shutil.copy(ROOT / "tests/model/released/v1-indexed.n2b", tmp_path)
    assert "format 1" in cli("export", "-m", old, "--target", "c", cwd=tmp_path).stderr
    exported = ModelFile.open(tmp_path / "n2b-c/model.n2b")
    assert not exported.migrated and exported.raw == ModelFile.open(old).raw


def test_two_cliques_answer_by_name_in_onnx(tmp_path):
    export(two_cliques(), "onnx", tmp_path)
    index = read_names(tmp_path, 6).index
    pairs = {"source": [index("1"), index("2"), index("1")], "target": [index("100"), index("200"), index("200")]}
    (logits,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(["logit"], pairs)
    assert logits.tolist() == [4, 4, -4]


def test_two_cliques_answer_by_name_in_npz(tmp_path):
    export(two_cliques(), "npz", tmp_path)
    arrays = np.load(tmp_path / "model.npz")
    code = dict(zip(arrays["names"].tolist(), map(bytes, arrays["codes"]), strict=True))
    assert code["1"] == code["10"] == code["100"] != code["2"] == code["20"] == code["200"]


def test_the_ready_program_is_for_arm_and_make_still_builds_for_this_machine(tmp_path):
    core = need_core("cortex-a53")
    need_tools("make")
    export(model_file(), "rpi", tmp_path)
    assert "neon kernel" in run(*core.emulator.command, "./n2b-prebuilt", "selftest", cwd=tmp_path).stdout
    run("make", "n2b", "CFLAGS=", f"CC={compilers.compiler(core)[0]}", cwd=tmp_path)
    assert "selftest passed" in run("make", "test", "CFLAGS=", cwd=tmp_path).stdout


def test_without_a_cross_compiler_export_says_so_and_goes_on(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    (note,) = export(model_file(), "rpi", tmp_path).notes
    assert "gcc-aarch64-linux-gnu" in note
    assert (tmp_path / "Makefile").exists() and not (tmp_path / "n2b-prebuilt").exists()


@pytest.mark.parametrize("names", ["full", "none"])
def test_the_readmes_commands_and_python_run_as_printed(tmp_path, pi_folder, names):
    export(pi_folder / "model.n2b", "rpi", tmp_path, names=names, prebuilt=False)
    for built in ("n2b", "libn2b.so"):
        (tmp_path / built).symlink_to(pi_folder / built)
    readme = (tmp_path / "README.md").read_text()
    commands, script = (readme.split(f"```{kind}\n")[1].split("```")[0] for kind in ("sh", "python"))
    assert "source,target" in run("sh", "-ec", commands.removeprefix("make\n"), cwd=tmp_path).stdout
    assert 0 < float(run(sys.executable, "-S", "-c", script, cwd=tmp_path).stdout.splitlines()[-1]) < 1


@pytest.mark.parametrize("target", ["onnx", "npz"])
def test_the_readmes_python_prints_the_hosts_logit(tmp_path, target):
    model = export(linked_file(directed=True, removed=0.3), target, tmp_path).file.runtime
    script = (tmp_path / "README.md").read_text().split("```python\n")[1].split("```")[0]
    printed = re.search(r"-?\d+\.\d*", run(sys.executable, "-c", script, cwd=tmp_path).stdout)[0]
    pair = map(int, re.search(r'(?:u, v = |"source": \[)(\d+)\D+(\d+)', script).groups())
    assert float(printed) == pytest.approx(model.logit(model.raw_score(*pair, codes_only=True)))


def test_an_export_counts_no_removed_node(tmp_path):
    data = linked_model(40, removed=0.3)
    (tmp_path / "model.n2b").write_bytes(encode(data))
    count = f"{40 - data.removed.sum()} nodes"
    assert count in cli("export", "--target", "c", cwd=tmp_path).stderr
    assert count in (tmp_path / "n2b-c/README.md").read_text()
