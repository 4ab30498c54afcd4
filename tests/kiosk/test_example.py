import shutil
import sys

from firmware_export.toolchains import compilers
from tests.exporters.support import downloaded, need_core, run
from tests.support import ROOT, cli, need_tools

GOES_WITH = {
    "tent": {"sleeping bag", "torch", "stove", "gas canister", "map", "boots", "flask"},
    "yeast": {"flour", "sugar", "butter", "eggs", "vanilla", "baking tin", "cocoa"},
}


def test_the_kiosk_serves_a_visitor_on_an_emulated_pi(tmp_path):
    core, sysroot = need_core("cortex-a53"), downloaded("arm64") / "sysroot"
    need_tools("make")
    (tmp_path / "sales.csv").write_text(run(sys.executable, ROOT / "examples/kiosk/made_up_shop.py").stdout)
    cli("train", "sales.csv", "--bipartite", cwd=tmp_path)
    cli("export", "--target", "rpi", "--side", "right", "--no-prebuilt", cwd=tmp_path)
    pi = tmp_path / "n2b-rpi"
    shutil.copy(ROOT / "examples/kiosk/kiosk.py", pi)
    run("make", "libn2b.so", f"CC={compilers.compiler(core)[0]}", cwd=pi)
    python = *core.emulator.command, "-L", sysroot, sysroot / "usr/bin/python3", "-S"
    shown = run(*python, "kiosk.py", "tent", "yeast", "unicorn", cwd=pi).stdout
    lines = [line.split(", because you picked ") for line in shown.splitlines()]
    assert len(lines) == 3
    assert all(item in GOES_WITH[pick] for item, pick in lines)
