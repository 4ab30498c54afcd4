"""A Pi export where it will run: under an ARM Python, the oldest Python, 16 KiB pages, and on a whole emulated Pi 3."""

import itertools
import json
import re
import shutil
import subprocess

import pytest

from firmware_export.exporters.export import export
from firmware_export.toolchains import compilers
from tests.exporters.support import downloaded, model_file, need_core, rows, run
from tests.support import cli, need_tools

QUESTIONS = """
import json, platform, n2b
for ram in (None, "4KiB"):
    model = n2b.Model("model.n2b", ram=ram)
    answers = [[model.score("n1", name), model.recommend(name), model.check("n1", name), model.classify(name),
                model.recommend(neighbours=["n1", name])] for name in map(model.name, range(0, model.nodes, 97))]
    print(json.dumps([platform.machine(), model.kernel, answers]))
"""

INIT = """#!/busybox sh
/busybox --install -s /bin
mount -t proc proc /proc
echo 1 > /proc/sys/kernel/printk
cd /export
echo BEGIN
grep MemTotal /proc/meminfo
./n2b-prebuilt selftest
echo NEXT
./n2b-prebuilt recommend n77777
echo NEXT
ulimit -v 4096
./n2b-prebuilt recommend n77777 --ram 4KiB
echo END
sleep 1000
"""


def test_the_python_module_answers_alike_under_an_arm_python(tmp_path):
    core, sysroot = need_core("cortex-a53"), downloaded("arm64") / "sysroot"
    need_tools("make", "cc")
    export(model_file(1001, classes=3), "rpi", tmp_path, prebuilt=False)

    def ask(compiler, *python):
        run("make", "libn2b.so", f"CC={compiler}", cwd=tmp_path)
        return [
            json.loads(line) for line in run(*python, "-S", "-B", "-c", QUESTIONS, cwd=tmp_path).stdout.splitlines()
        ]

    expected = ask("cc", "python3")[0][2]
    on_arm = ask(compilers.compiler(core)[0], *core.emulator.command, "-L", sysroot, sysroot / "usr/bin/python3")
    assert on_arm == [["aarch64", "neon", expected]] * 2


def test_the_python_module_answers_alike_under_the_oldest_python_that_it_names(tmp_path):
    need_tools("make", "cc")
    export(model_file(1001, classes=3), "rpi", tmp_path, prebuilt=False)
    run("make", "libn2b.so", "CFLAGS=", cwd=tmp_path)
    oldest = downloaded("oldest-python") / "bin/python3"
    named = re.search(r"Needs (Python 3\.\d+) or later", (tmp_path / "n2b.py").read_text())[1]
    assert run(oldest, "--version").stdout.startswith(f"{named}.")
    old, new = (run(python, "-S", "-B", "-c", QUESTIONS, cwd=tmp_path).stdout for python in (oldest, "python3"))
    assert old == new != ""


@pytest.mark.parametrize(("target", "cpu"), [("rpi32", "cortex-a7"), ("rpi-zero", "arm1176")])
def test_32_bit_programs_can_be_loaded_with_a_pi_5s_16_kib_pages(tmp_path, target, cpu):
    core = need_core(cpu)
    need_tools("make", "readelf")
    export(model_file(), target, tmp_path)
    run("make", "CFLAGS=", f"CC={compilers.compiler(core)[0]}", cwd=tmp_path)
    for program in ("n2b-prebuilt", "n2b", "libn2b.so"):
        headers = run("readelf", "-lW", tmp_path / program).stdout.splitlines()
        code, data = (line.split() for line in headers if "LOAD" in line)
        (code_start, code_size), (data_offset, data_start) = (
            [int(field, 16) for field in fields] for fields in ((code[2], code[5]), data[1:3])
        )
        assert (data_start - data_offset) % 16384 == 0, program  # or it cannot be mapped
        assert (code_start + code_size - 1) // 16384 < data_start // 16384, program  # or one replaces the other


@pytest.fixture
def initramfs(tmp_path):
    """Busybox and an export whose model outweighs the 4 MiB that INIT allows its last search."""
    need_core("cortex-a53")
    need_tools("cpio")
    root = tmp_path / "root"
    assert export(model_file(150_000), "rpi", tmp_path / "out").file.size > 4 << 20
    for folder in ("bin", "proc", "export"):
        (root / folder).mkdir(parents=True)
    for name in ("n2b-prebuilt", "model.n2b", "golden.bin"):
        shutil.copy(tmp_path / "out" / name, root / "export")
    shutil.copy(downloaded("arm64") / "sysroot/bin/busybox", root)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    run("sh", "-c", "find . | cpio -o -H newc > ../initramfs", cwd=root)
    return tmp_path / "initramfs"


def test_an_emulated_pi_3_with_little_memory_boots_and_runs_the_export(initramfs, tmp_path):
    need_tools("qemu-system-aarch64")
    files = downloaded("arm64")
    command = [
        *("timeout", "300", "qemu-system-aarch64", "-M", "raspi3b", "-nic", "none", "-display", "none"),
        *("-serial", "stdio", "-monitor", "none", "-append", "console=ttyAMA0 mem=256M quiet nosmp"),
        *("-kernel", files / "vmlinuz", "-dtb", files / "bcm2837-rpi-3-b.dtb", "-initrd", initramfs),
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace") as pi:
        console = "".join(itertools.takewhile(lambda line: line != "END\n", pi.stdout))
        pi.terminate()  # this machine cannot power itself off
    assert "BEGIN\n" in console, console
    selftest, mapped, within_budget = console.split("BEGIN\n")[1].split("NEXT\n")
    assert int(selftest.split()[1]) < 256 * 1024
    assert "neon kernel, in place: ok" in selftest and selftest.endswith("selftest passed\n")
    assert rows(mapped) == rows(within_budget) == rows(cli("recommend", "n77777", cwd=tmp_path / "out").stdout)
