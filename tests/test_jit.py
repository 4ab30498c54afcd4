import os
import subprocess
import sys

from tests.support import ROOT


def test_code_is_compiled_when_no_folder_can_hold_the_cache(tmp_path):
    (tmp_path / "kernel.py").write_text("from n2b_edge.jit import njit\nadd = njit()(lambda a, b: a + b)\n")
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in a folder's place stops even root
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    script = "from kernel import add; print(add(2, 3), add.stats.cache_path)"
    environment = os.environ | places | {"PYTHONPATH": str(ROOT)}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment).strip() == b"5 None"
