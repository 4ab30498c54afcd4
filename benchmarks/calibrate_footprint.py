"""Measure the runtime on every core, and rewrite the table that reports fall back on when a tool is missing.

python -m benchmarks.calibrate_footprint
"""

from dataclasses import astuple
from pathlib import Path

from firmware_export.files import write_file
from firmware_export.footprint import calibration
from firmware_export.footprint.cross_build import cross_build
from firmware_export.footprint.rendering import render
from firmware_export.footprint.workload import count_work
from firmware_export.model import budget
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import BOARDS
from firmware_export.toolchains.cores import Core
from tests.support import random_model

WIDTHS = (32, 64, 96, 128, 160, 192, 224, 256, 384, 512, 1024, 8192)  # kernels favour some, so no line fits them
SMALL, LARGE = 256, 8192  # nodes
TABLE = Path(calibration.__file__)


def full_scan_model(nodes: int, bits: int) -> ModelFile:
    return budget.apply(ModelFile(encode(random_model(nodes, bits))), budget.Cut(bits, block_index=False))


def calibrate(core: Core, models: list[tuple[ModelFile, ModelFile]]) -> tuple:
    """A row of the table: a search costs its start, and so much more for each node."""
    pair, start, per_node = [], [], []
    with cross_build(core) as build:
        for files in models:
            small, large = (count_work(build, file) for file in files)
            pair.append(round(large["pair"].instructions))
            per_node.append(round((large["top10"].instructions - small["top10"].instructions) / (LARGE - SMALL), 1))
            start.append(max(0, round(small["top10"].instructions - SMALL * per_node[-1])))
        opening = round(large["open"].instructions / files[1].size, 2)
        return astuple(build.measure()), opening, tuple(pair), tuple(start), tuple(per_node)


def main() -> None:
    models = [(full_scan_model(SMALL, bits), full_scan_model(LARGE, bits)) for bits in WIDTHS]
    rows = {}
    for core in dict.fromkeys(board.core for board in BOARDS.values()):
        rows[core.name] = calibrate(core, models)
        print(core.name, *rows[core.name], flush=True)
    write_file(TABLE, render("calibration.py.j2", widths=WIDTHS, start_nodes=SMALL, rows=rows).encode())


if __name__ == "__main__":
    main()
