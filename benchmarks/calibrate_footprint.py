"""Measure the runtime on every core, and rewrite the table that reports fall back on when a tool is missing.

python -m benchmarks.calibrate_footprint
"""

from dataclasses import astuple
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

from firmware_export.files import write_file
from firmware_export.footprint import calibration
from firmware_export.footprint.cross_build import CrossBuild, cross_build
from firmware_export.footprint.estimate import link_terms
from firmware_export.footprint.rendering import render
from firmware_export.footprint.workload import LinkLoad, count_each, plan, summarise
from firmware_export.model import budget
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import BOARDS
from tests.support import linked_model, random_model

WIDTHS = (32, 64, 96, 128, 160, 192, 224, 256, 384, 512, 1024, 8192)  # kernels favour some, so no line fits them
SMALL, LARGE = 256, 8192  # nodes
LINKED = ((4, 16), (12, 96), (40, 48))  # mean links a node, and the shortlist's length
SEARCHES = 16
TABLE = Path(calibration.__file__)


def full_scan(file: ModelFile) -> ModelFile:
    return budget.apply(file, budget.Cut(file.bits, block_index=False))


def code_rates(build: CrossBuild, models: list[list[ModelFile]]) -> tuple:
    """A search by the codes costs its start, and so much more for each node."""
    pair, start, per_node = [], [], []
    for files in models:
        small, large = (summarise(count_each(build, file, plan(file, SEARCHES), None)) for file in files)
        pair.append(round(large["pair"].instructions))
        per_node.append(round((large["top10"].instructions - small["top10"].instructions) / (LARGE - SMALL), 1))
        start.append(max(0, round(small["top10"].instructions - SMALL * per_node[-1])))
    return round(large["open"].instructions / files[1].size, 2), tuple(pair), tuple(start), tuple(per_node)


def link_rates(build: CrossBuild, models: list[ModelFile]) -> tuple:
    """For a pair and for a search: the rates that fit what a link head adds, with the least relative error."""
    rows: dict[str, list[np.ndarray]] = {"pair": [], "top10": []}
    for file in models:
        asked, load = plan(file, SEARCHES), LinkLoad(file)
        each = count_each(build, file, asked, None)
        for operation, fitted in rows.items():
            by_codes = summarise(each)[f"{operation}_codes"].instructions
            for key in (operation, f"{operation}_worst"):
                for question, work in zip(asked[key], each[key], strict=True):
                    terms = link_terms(load, question, build.core)
                    fitted.append(np.array([*terms, work.instructions - by_codes]) / work.instructions)
    tables = (np.array(fitted) for fitted in rows.values())
    return tuple(tuple(nnls(table[:, :-1], table[:, -1])[0].round(2).tolist()) for table in tables)


def main() -> None:
    plain = [[full_scan(ModelFile(encode(random_model(nodes, bits)))) for nodes in (SMALL, LARGE)] for bits in WIDTHS]
    linked = [
        full_scan(ModelFile(encode(linked_model(LARGE, degree=degree, shortlist=length)))) for degree, length in LINKED
    ]
    rows = {}
    for core in dict.fromkeys(board.core for board in BOARDS.values()):
        with cross_build(core) as build:
            rows[core.name] = astuple(build.measure()), *code_rates(build, plain), *link_rates(build, linked)
        print(core.name, *rows[core.name], flush=True)
    write_file(TABLE, render("calibration.py.j2", widths=WIDTHS, start_nodes=SMALL, rows=rows).encode())


if __name__ == "__main__":
    main()
