"""What the runtime costs on a core: measured and emulated as far as the installed tools allow, else estimated."""

from dataclasses import dataclass, replace

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.footprint import calibration
from firmware_export.footprint.counting import Work
from firmware_export.footprint.cross_build import RuntimeBytes, cross_build
from firmware_export.footprint.figures import Basis
from firmware_export.footprint.workload import count_work
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import Board


@dataclass(frozen=True)
class Costs:
    bytes: RuntimeBytes
    work: dict[str, Work]
    bytes_basis: Basis = "estimated"
    work_basis: Basis = "estimated"
    is_counted: bool = False  # on this model, if only on a stand-in for the board's core
    obstacle: str = ""  # why it is not


def estimate_costs(board: Board, file: ModelFile) -> Costs:
    """From the calibration table. The search is a full scan, since what it can skip shows only by running it."""
    row = calibration.CORES[board.core.name]
    pair, start, per_node = (_at_width(file.bits, counts) for counts in (row.pair, row.search_start, row.search_node))
    searched = file.nodes if file.sides is None else _mean_other_side(file.nodes, int(file.sides.sum()))
    top10 = start * min(1, searched / calibration.START_NODES) + per_node * searched
    work = {"open": Work(row.open_byte * file.size), "pair": Work(pair), "top10": Work(top10)}
    if cache := board.flash and board.flash.cache:
        node_bytes = file.bits // 8 + 1
        absent = max(0, 1 - cache.size / (file.nodes * node_bytes))
        misses = {
            "open": file.size / cache.line,
            "pair": absent * 2 * (1 + -(-file.bits // 8 // cache.line)),
            "top10": (absent > 0) * searched * node_bytes / cache.line,
        }
        work = {operation: replace(work[operation], misses=misses[operation]) for operation in work}
    return Costs(RuntimeBytes(*row.bytes), work)


def measure_costs(board: Board, file: ModelFile) -> Costs:
    costs, is_own_core = estimate_costs(board, file), not board.core.stands_in
    try:
        with cross_build(board.core) as build:
            costs = replace(costs, bytes=build.measure(), bytes_basis="measured" if is_own_core else "estimated")
            work = count_work(build, file, board.flash.cache if board.flash else None)
            return replace(costs, work=work, work_basis="emulated" if is_own_core else "estimated", is_counted=True)
    except (N2BError, OSError) as error:
        return replace(costs, obstacle=str(error))


def _at_width(bits: int, counts: tuple[float, ...]) -> float:
    return float(np.interp(bits, calibration.WIDTHS, counts))


def _mean_other_side(nodes: int, right: int) -> float:
    return 2 * right * (nodes - right) / nodes
