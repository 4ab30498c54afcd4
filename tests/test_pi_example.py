import shutil
import subprocess
import sys

from firmware_export.exporters.export import export
from firmware_export.model.encode import encode
from n2b_edge import Model
from tests.support import ROOT, need_tools, random_model


def test_people_you_may_know_serves_old_and_new_people(tmp_path):
    need_tools("make", "cc")
    model = Model(encode(random_model()))
    export(model.file, "rpi", tmp_path, prebuilt=False)
    script = shutil.copy(ROOT / "examples/people_you_may_know.py", tmp_path)
    subprocess.run(["make"], cwd=tmp_path, check=True)

    def suggested(*names):
        done = subprocess.run([sys.executable, "-S", script, *names], cwd=tmp_path, capture_output=True, check=True)
        return [line.split()[0] for line in done.stdout.decode().splitlines()[1:]]

    best = [name for name, _ in model.recommend("n1", 6)]
    assert suggested("n1", best[0]) == best[1:]
    assert suggested("zoe", "n1", "n2", "stranger") == [
        name for name, _ in model.recommend(neighbours=["n1", "n2"], k=5)
    ]
