"""What the runtime costs on a core: measured and emulated as far as the installed tools allow, else estimated."""

from dataclasses import dataclass, replace

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.footprint import calibration
from firmware_export.footprint.cross_build import RuntimeBytes, cross_build
from firmware_export.footprint.figures import Basis
from firmware_export.footprint.instructions import Instructions, count_instructions
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.cores import Core


@dataclass(frozen=True)
class Costs:
    bytes: RuntimeBytes
    instructions: Instructions
    bytes_basis: Basis = "estimated"
    instructions_basis: Basis = "estimated"
    obstacle: str = ""  # why something is left estimated


def estimate_costs(core: Core, file: ModelFile) -> Costs:
    """From the calibration table. The search is a full scan, since what it can skip shows only by running it."""
    row = calibration.CORES[core.name]
    pair, start, per_node = (_at_width(file.bits, counts) for counts in (row.pair, row.search_start, row.search_node))
    searched = file.nodes if file.sides is None else _mean_other_side(file.nodes, int(file.sides.sum()))
    top10 = start * min(1, searched / calibration.START_NODES) + per_node * searched
    return Costs(RuntimeBytes(*row.bytes), Instructions(row.open_byte * file.size, pair, top10))


def measure_costs(core: Core, file: ModelFile) -> Costs:
    costs = estimate_costs(core, file)
    try:
        with cross_build(core) as build:
            costs = replace(costs, bytes=build.measure(), bytes_basis="measured")
            return replace(costs, instructions=count_instructions(build, file), instructions_basis="emulated")
    except (N2BError, FileNotFoundError) as error:
        return replace(costs, obstacle=str(error))


def _at_width(bits: int, counts: tuple[float, ...]) -> float:
    return float(np.interp(bits, calibration.WIDTHS, counts))


def _mean_other_side(nodes: int, right: int) -> float:
    return 2 * right * (nodes - right) / nodes
