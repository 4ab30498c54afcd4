"""The `n2b` command of a Pi export, built for this machine."""

import csv
import json
import subprocess

import pytest

from firmware_export.exporters.export import export
from firmware_export.model import budget
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.runtime.n2b import parse_size
from tests.exporters.support import AWKWARD_NAMES, model_file, rows, run, save, two_cliques
from tests.support import ROOT, cli, linked_model, need_tools


@pytest.mark.parametrize(
    "query",
    [
        ["score", "n40", "n41"],
        ["score", "=cmd()", "two\nlines"],
        ["recommend", "n40"],
        ["recommend", "a,b", "-k", "100000"],
        ["recommend", "n40", "--exclude", "n41, n44,nobody", "--among", 'n41,n42,n45,n45,"a,b",n200'],
        ["recommend", "n40", "--among", "nobody"],
        ["recommend", "--neighbours", "n50,n51,n50"],
        ["recommend", "--neighbours", ""],
        ["similar", "n40", "--exclude", "n41"],
        ["check", "n40", "n43"],
        ["check", "n40", "n290", "--false-alarms", "0.1"],
        ["check", "n40", "nobody"],
        ["classify", "日本語", "-k", "9"],
    ],
    ids=" ".join,
)
def test_prints_the_hosts_csv_with_or_without_a_ram_budget(n2b, pi_folder, query):
    expected = cli(*query, cwd=pi_folder).stdout
    assert n2b(*query).stdout == expected
    assert n2b(*query, "--ram", "4KiB").stdout == expected


@pytest.mark.parametrize(
    "query",
    [
        ["score", "n40", "n290"],
        ["score", "n290", "n40", "--codes-only"],
        ["check", "n40", "n290", "--codes-only"],
        ["recommend", "n40", "-k", "300", "--why"],
        ["recommend", "n40", "--why", "--codes-only"],
        ["recommend", "--neighbours", 'n250,nobody,"a|""b"', "--why"],
        ["similar", "n290", "--among", "n1,n280,n281"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("kind", [{"directed": True}, {"left": 100}], ids=["directed", "bipartite"])
def test_a_link_head_answers_as_on_the_host_in_any_memory(n2b, tmp_path, query, kind):
    data = linked_model(**kind)
    data.names[251] = 'a|"b'
    save(tmp_path / "model.n2b", ModelFile(encode(data)))
    expected = cli(*query, cwd=tmp_path)
    for ram in ([], ["--ram", "4KiB"], ["--ram", "456"]):
        done = n2b(*query, *ram, cwd=tmp_path)
        assert (done.stdout, done.stderr) == (expected.stdout, expected.stderr)


def test_awkward_names_in_a_file_of_pairs_come_back_as_on_the_host(n2b, pi_folder, tmp_path):
    names = [name for name in AWKWARD_NAMES if "\n" not in name]
    with (tmp_path / "pairs.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("n40", "n41"), *((name, "n40") for name in names)])
    answers = n2b("score", "--pairs", tmp_path / "pairs.csv").stdout
    assert len(rows(answers)) == 1 + len(names)
    assert answers == cli("score", "--pairs", tmp_path / "pairs.csv", cwd=pi_folder).stdout


def test_reads_its_own_output_as_pairs(n2b):
    ranked = n2b("recommend", "n40", "-k", "400", "--exclude", "two\nlines").stdout
    scored = rows(n2b("score", "--pairs", "-", input=ranked).stdout)
    found, expected = ([(row["target"], row["logit"]) for row in table] for table in (scored, rows(ranked)))
    # "=cmd()" is written as "'=cmd()", which is also a name here, and an exact name comes first.
    assert [target for target, _ in set(expected) - set(found)] == ["'=cmd()"]


def test_answers_each_pair_from_a_pipe_before_the_next_arrives(pi_folder):
    pipe = subprocess.PIPE
    command = ["timeout", "20", pi_folder / "n2b", "score", "--pairs", "-"]
    with subprocess.Popen(command, cwd=pi_folder, stdin=pipe, stdout=pipe, text=True) as process:
        print("n40,n41", file=process.stdin, flush=True)
        process.stdout.readline()
        assert process.stdout.readline().startswith("n40,n41,")


@pytest.mark.parametrize("ram", [[], ["--ram", "4KiB"]])
@pytest.mark.parametrize("change", ["overwritten", "cut", "renamed over"])
def test_a_model_changed_in_use_gives_the_old_answer_or_an_error(pi_folder, tmp_path, ram, change):
    path, other = save(tmp_path / "model.n2b", model_file(3000)), save(tmp_path / "other", model_file(3000, seed=1))
    pipe = subprocess.PIPE
    command = ["timeout", "20", pi_folder / "n2b", "score", "--pairs", "-", *ram]
    with subprocess.Popen(command, cwd=tmp_path, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        print("n40,n2900", file=process.stdin, flush=True)
        _, answer = process.stdout.readline(), process.stdout.readline()
        if change == "renamed over":
            other.replace(path)
        else:
            path.write_bytes(other.read_bytes() if change == "overwritten" else b"")
        output, errors = process.communicate("n40,n2900\n")
    if change == "renamed over":
        assert (process.returncode, output) == (0, answer)
    else:
        assert (process.returncode, output) == (1, "")
        assert "changed while in use" in errors


def test_nodes_of_one_side_get_no_score_and_are_no_candidates(n2b, tmp_path):
    path = save(tmp_path / "model.n2b", model_file(100, left=40))
    for run_query in (n2b, cli):
        assert run_query("check", "n1", "n2", "-m", path).stdout.endswith("\nn1,n2,unusual,,\n")
        for asker in (["n1"], ["--neighbours", "n50"]):
            assert "wrong side" in run_query("recommend", *asker, "--among", "n2,n3", "-m", path, ok=False).stderr
    assert cli("check", "--pairs", "-", "-m", path, stdin="n1,n2\n").stdout.endswith("\nn1,n2,unusual,,\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["score", "n40", "nobody"], "unknown node 'nobody'"),
        (["score", "n40"], "give two nodes"),
        (["score", "n40", "@41"], "unknown node '@41'"),
        (["score", "n40", "n41", "-k", "3"], "no option -k"),
        (["recommend", "n40", "-k", "0"], "-k must be"),
        (["recommend", "n40", "-k", "-1"], "-k must be"),
        (["recommend", "n40", "-k"], "needs a value"),
        (["recommend", "n40", "--ram", "100"], "needs at least"),
        (["recommend", "n40", "--ram", "lots"], "not a size"),
        (["recommend", "n40", "--side", "up"], "left or right"),
        (["recommend", "n40", "-m", "README.md"], "README.md"),
        (["recommend", "n40", "-m", "cli"], "not a file"),
        (["check", "n40", "n290", "--false-alarms", "3"], "must be one of"),
        (["check", "n40", "n290", "--false-alarms", "0.001"], "too few links"),
        (["recommend", "n40", "--why"], "no paths to show"),
        (["recommend", "--neighbours", "nobody"], "unknown node 'nobody'"),
        (["recommend", "n40", "-m", str(ROOT / "tests/model/released/v1-indexed.n2b")], "older format"),
        (["recommend", "n40", "--journal", "typo"], "no journal typo"),
        (["learn", "n40", "n41"], "give --journal"),
        (["frobnicate"], "no command"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_gets_one_line_and_no_rows(n2b, words, message):
    done = n2b(*words, ok=False)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert message in done.stderr


@pytest.mark.parametrize("size", ["0.7k", "0.8 KB", "0.7kib", "0.75KiB", "700", "1mib", "2GB"])
def test_sizes_mean_what_they_do_on_the_host(n2b, pi_folder, size):
    least = ModelFile.open(pi_folder / "model.n2b").runtime.c.n2b_min_buffer(128)
    n2b("score", "n40", "n41", "--ram", size, ok=parse_size(size) >= least)


def test_a_full_disk_is_an_error(pi_folder):
    done = run("sh", "-c", "./n2b recommend n40 > /dev/full", cwd=pi_folder, ok=False)
    assert "No space left" in done.stderr


def test_finds_its_model_from_another_folder(n2b, tmp_path):
    assert n2b("selftest", cwd=tmp_path).stdout.endswith("selftest passed\n")


def test_selftest_fails_for_another_model(n2b, pi_folder, tmp_path):
    save(tmp_path / "model.n2b", model_file(seed=1))
    (tmp_path / "golden.bin").write_bytes((pi_folder / "golden.bin").read_bytes())
    assert "another model" in n2b("selftest", cwd=tmp_path, ok=False).stdout


@pytest.mark.parametrize("names", ["hashed", "none"])
def test_a_model_without_name_text_answers_with_indices_as_the_host_does(n2b, tmp_path, names):
    path = save(tmp_path / "model.n2b", budget.fit(model_file(), None, names))
    node = "n5" if names == "hashed" else "@5"
    assert n2b("recommend", node, "-m", path).stdout == cli("recommend", node, "-m", path).stdout
    for unknown in ("5", "@101", "@-1", "@99999999999999999999"):
        assert "unknown node" in n2b("recommend", unknown, "-m", path, ok=False).stderr


@pytest.mark.parametrize("query", [["7"], ["7", "--side", "right"], ["--neighbours", "3,4", "--side", "right"]])
def test_user_7_is_not_item_7(n2b, tmp_path, query):
    path = save(tmp_path / "model.n2b", model_file(100, left=40, names=[*map(str, range(40)), *map(str, range(60))]))
    assert n2b("recommend", *query, "-m", path).stdout == cli("recommend", *query, "-m", path).stdout


def test_two_cliques_answer_by_name(n2b, tmp_path):
    path = save(tmp_path / "model.n2b", two_cliques())
    best = rows(n2b("recommend", "1", "2", "-k", "1", "-m", path).stdout)
    assert [(row["source"], row["target"]) for row in best] == [("1", "100"), ("2", "200")]


def test_patch_writes_the_new_model_or_nothing(n2b, tmp_path):
    old, new = save(tmp_path / "old.n2b", model_file()), save(tmp_path / "new.n2b", model_file(120))
    patch, result = tmp_path / "update", tmp_path / "result.n2b"
    cli("diff", old, new, "-o", patch)
    n2b("patch", patch, "-m", old, "-o", result, "--ram", "1KiB")
    assert "replace an input" in n2b("patch", patch, "-m", old, "-o", old, ok=False).stderr
    n2b("patch", patch, "-m", new, "-o", result, ok=False)
    patch.write_bytes(patch.read_bytes()[:-9])
    assert "cut short" in n2b("patch", patch, "-m", old, "-o", result, ok=False).stderr
    assert result.read_bytes() == new.read_bytes()
    assert len(list(tmp_path.iterdir())) == 4


def test_bench_prints_timings_for_this_model(n2b, pi_folder):
    timings, model = json.loads(n2b("bench").stdout), ModelFile.open(pi_folder / "model.n2b").runtime
    assert list(timings) == [
        "kernel",
        "machine",
        "nodes",
        "bits",
        "checksum",
        "open_ms",
        "pair_ns",
        "top10_us",
        "similar_us",
    ]
    assert [timings[key] for key in ("kernel", "nodes", "bits", "checksum")] == [model.kernel, 301, 128, model.checksum]
    assert 0 < timings["pair_ns"] < 1000 * timings["top10_us"]


def test_a_million_nodes_are_searched_in_4_kib_of_buffer_and_2_mib_of_rss(n2b, pi_folder, tmp_path):
    need_tools("time")
    path = save(tmp_path / "model.n2b", model_file(1_000_000))
    expected = n2b("recommend", "n777777", "-m", path).stdout
    for ram in ("4KiB", "1MiB"):
        done = run("time", "-f", "%M", pi_folder / "n2b", "recommend", "n777777", "-m", path, "--ram", ram)
        assert done.stdout == expected
        assert int(done.stderr) < 2048


@pytest.mark.parametrize(
    ("target", "compiler", "features", "neon"),
    [
        ("rpi32", "arm-linux-gnueabihf-gcc", "Features\t: half thumb vfp edsp neon vfpv3\n", True),
        ("rpi32", "arm-linux-gnueabihf-gcc", "Features\t: fp asimd evtstrm\n", True),
        ("rpi32", "arm-linux-gnueabihf-gcc", "Features\t: half thumb vfp edsp java tls\n", False),
        ("rpi32", "arm-linux-gnueabihf-gcc", "flags\t: sse2\n", True),
        ("rpi-zero", "arm-linux-gnueabihf-gcc", "flags\t: sse2\n", False),
        ("rpi", "aarch64-linux-gnu-gcc", "Features\t: fp asimd evtstrm\n", False),
    ],
)
def test_make_asks_for_neon_only_on_a_32_bit_pi_that_has_it(tmp_path, target, compiler, features, neon):
    need_tools("make", compiler)
    folder = export(two_cliques(), target, tmp_path, prebuilt=False).folder
    (folder / "cpuinfo").write_text(features)
    assert ("-mfpu=neon" in run("make", "-n", f"CC={compiler}", "CPUINFO=cpuinfo", cwd=folder).stdout) == neon
