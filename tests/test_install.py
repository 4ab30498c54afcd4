"""The package as users install it: outside the checkout, with nothing that only the checkout has."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT, missing, need_tools


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run("git", "clone", "--quiet", ROOT, folder / "clone")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, folder / "clone")  # by way of the sdist
    return next(folder.glob("*.whl"))


def git_url(_folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_main_job(tmp_path, source):
    need_tools("git", "make", "cc")
    if not (ROOT / ".git").exists():
        missing("a git checkout")
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, source(tmp_path))
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    homes = run(sys.executable, "-c", "import n2b_edge as a, firmware_export as b; print(a, b)", **there)
    assert homes.count(str(site)) == 2

    command = site / "bin/n2b-edge"
    run(command, "train", ROOT / "examples/python-imports.csv", **there)
    for target in ("rpi", "pico"):
        run(command, "export", "--target", target, "--no-prebuilt", **there)
    assert "codes" in run(command, "report", "--target", "pico", "--html", "report.html", **there)
    run("make", "-C", "n2b-rpi", **there)
    on_the_pi = run("./n2b", "recommend", "json", cwd=tmp_path / "n2b-rpi")
    assert on_the_pi == run(command, "recommend", "json", **there)
    assert len(on_the_pi.splitlines()) == 11
