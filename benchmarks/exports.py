"""What exports cost: the time to write each, the Pi command's first answer and memory, and compiling 16 MiB of model.

    python benchmarks/exports.py MODEL.n2b    # the targets are for a million nodes, such as road-usa-fla's

Everything is built for and timed on this machine. Needs make, gcc and GNU time.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from firmware_export.exporters.export import export
from firmware_export.model.data import Head, ModelData
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile


def measure(command: list[str], folder: Path, repeats: int) -> tuple[float, float]:
    """The median seconds, and the peak resident KiB."""
    seconds, peaks = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", *command], cwd=folder, capture_output=True, check=True)
        seconds.append(time.perf_counter() - start)
        peaks.append(int(done.stderr.split()[-1]))
    return statistics.median(seconds), max(peaks)


def show(label: str, value: float, unit: str, target: float | None = None) -> None:
    verdict = "" if target is None else f"  target {target:g}: {'met' if value < target else 'MISSED'}"
    print(f"{label:<44}{value:>9.2f} {unit:<4}{verdict}")


def time_exports(model: Path, scratch: Path) -> None:
    for target in ("rpi", "c", "onnx", "npz"):
        command = [sys.executable, "-m", "n2b_edge", "export", "-m", str(model), "--target", target]
        show(f"export --target {target}", measure(command, scratch, 3)[0], "s")


def time_pi_command(model: Path, folder: Path) -> None:
    subprocess.run(["make", "-s", "n2b"], cwd=folder, check=True)
    runtime = ModelFile.open(model).runtime
    for ram in ([], ["--ram", "1MiB"], ["--ram", "4KiB"]):
        seconds, peak = measure(["./n2b", "recommend", *ram, "--", runtime.name(runtime.nodes // 2)], folder, 21)
        show(" ".join(["n2b recommend", *ram]), 1000 * seconds, "ms", None if ram else 50)
        show("  peak RSS", peak / 1024, "MiB", 2 if ram else None)


def time_compiling(scratch: Path) -> None:
    nodes, random = 1 << 20, np.random.default_rng(0)
    codes, biases = random.integers(0, 256, (nodes, 16), np.uint8), np.zeros(nodes, np.uint8)
    folder = export(
        ModelFile(encode(ModelData(codes, biases, (Head(128, 100, 9, 0, 10),)))), "c", scratch / "big"
    ).folder
    seconds, peak = measure(["gcc", "-std=c99", "-O2", "-c", "n2b_model.c"], folder, 3)
    show(f"gcc on a model of {(folder / 'model.n2b').stat().st_size / 2**20:.1f} MiB", seconds, "s", 3)
    show("  peak RSS", peak * 1024 / 1e6, "MB", 500)


if __name__ == "__main__":
    path = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as temporary:
        time_exports(path, Path(temporary))
        time_pi_command(path, Path(temporary, "n2b-rpi"))
        time_compiling(Path(temporary))
