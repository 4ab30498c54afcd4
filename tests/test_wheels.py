"""The wheels that need no compiler: each holds its platform's runtime, and runs where we can run it."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.exporters.support import contents, downloaded, model_file, need_core, rows, run, save
from tests.support import ROOT, cli, need_tools

# How each library starts: its format's magic number and, at an offset, its CPU.
LIBRARIES = {
    "manylinux2014_x86_64": (".so", b"\x7fELF", 18, 0x3E),
    "manylinux2014_aarch64": (".so", b"\x7fELF", 18, 0xB7),
    "macosx_11_0_x86_64": (".dylib", b"\xcf\xfa\xed\xfe", 4, 7),
    "macosx_11_0_arm64": (".dylib", b"\xcf\xfa\xed\xfe", 4, 12),
}
ASK = """
import json, n2b
model = n2b.Model("model.n2b")
print(json.dumps([model.kernel, model.recommend("n1"), model.score("n1", "n2")]))
"""
# Windows 10 has this library and Wine 8 lacks it. Packages written in Rust ask it for random bytes.
BCRYPTPRIMITIVES = """
unsigned char SystemFunction036(void *bytes, unsigned long size);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }
"""


def install(platform, folder):
    wheel = run(sys.executable, ROOT / "scripts/build_wheels.py", "--output", folder, platform).stdout.strip()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.mark.parametrize("platform", LIBRARIES)
def test_a_wheel_holds_its_platforms_library_alone_and_a_linux_one_answers_as_this_build(tmp_path, platform):
    suffix, magic, cpu_offset, cpu = LIBRARIES[platform]
    runtime = install(platform, tmp_path) / "firmware_export/runtime"
    (library,) = runtime.glob("libn2b*")
    content = library.read_bytes()
    assert (library.suffix, content[:4], content[cpu_offset]) == (suffix, magic, cpu)
    if suffix == ".so":
        python, file = [sys.executable], model_file(3000)
        kernel = file.runtime.kernel
        if "aarch64" in platform:
            sysroot, kernel = downloaded("arm64") / "sysroot", "neon"
            python = [*need_core("cortex-a53").emulator.command, "-L", sysroot, sysroot / "usr/bin/python3"]
        save(runtime / "model.n2b", file)
        expected = [kernel, list(map(list, file.runtime.recommend("n1"))), file.runtime.score("n1", "n2")]
        assert json.loads(run(*python, "-S", "-c", ASK, cwd=runtime).stdout) == expected


def test_the_windows_wheel_runs_the_main_job_under_wine(tmp_path):
    need_tools("wine", "wineserver")
    windows, site, work = downloaded("windows"), install("win_amd64", tmp_path), tmp_path / "my modèle"
    work.mkdir()
    environment = os.environ | {
        "WINEPREFIX": str(windows / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",  # Python's own C library; no .NET or browser to fetch
        "WINEPATH": f"Z:{windows / 'python/Library/bin'}",
        "PYTHONPATH": f"Z:{site};Z:{windows / 'packages'}",
        "LC_ALL": "C.UTF-8",
    }
    # On a busy machine, a program that starts along with a new prefix can fail, so the prefix settles first.
    subprocess.run(["wine", "wineboot", "--init"], env=environment, capture_output=True, check=False)
    run("wineserver", "--wait", env=environment)
    run("wine", "winecfg", "-v", "win10", env=environment)
    library = windows / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
    if not library.exists():
        (tmp_path / "random.c").write_text(BCRYPTPRIMITIVES)
        zig = sys.executable, "-m", "ziglang", "cc", "-target", "x86_64-windows-gnu"
        run(*zig, "-O3", "-s", "-shared", "random.c", "-ladvapi32", "-o", library, cwd=tmp_path)

    def on_windows(*words, stdin="", ok=True):
        command = "wine", windows / "python/python.exe", "-m", "n2b_edge", *words
        done = run(*command, cwd=work, env=environment, input=stdin, errors="replace", ok=ok)
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout

    edges = (ROOT / "examples/python-imports.csv").read_text(encoding="utf-8")
    (work / "edges.csv").write_text(edges.replace("json", "jsön"), encoding="utf-8", newline="\r\n")
    on_windows("train", "edges.csv")
    for question in (["score", "jsön", "re"], ["recommend", "jsön"], ["recommend", "--all", "-k", "2"], ["report"]):
        assert on_windows(*question) == cli(*question, cwd=work).stdout
    pairs = "source,target\r\njsön,os\r\nre,sys\r\n"
    assert [row["source"] for row in rows(on_windows("score", "--pairs", "-", stdin=pairs))] == ["jsön", "re"]
    on_windows("score", "jsön", "nobody", ok=False)

    for target in ("rpi", "esp32-c3"):
        on_windows("export", "--target", target, "--no-links")
        on_windows("export", "--target", target)  # over the earlier one
        cli("export", "--target", target, "--no-prebuilt", "-o", tmp_path / target, cwd=work)
        assert contents(work / f"n2b-{target}") == contents(tmp_path / target)
    on_windows("export", "--target", "npz")
    assert rows(on_windows("verify", "n2b-npz"))[0]["result"] == "ok"
    assert json.loads(on_windows("report", "--target", "pico", "--json", "--html", "report.html"))["fits"]
