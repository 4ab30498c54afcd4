"""What the runtime costs on a core: measured and emulated as far as the installed tools allow, else estimated."""

from dataclasses import dataclass, replace

from firmware_export.errors import N2BError
from firmware_export.footprint import calibration
from firmware_export.footprint.counting import Work
from firmware_export.footprint.cross_build import RuntimeBytes, cross_build
from firmware_export.footprint.estimate import estimate_each
from firmware_export.footprint.figures import Basis
from firmware_export.footprint.workload import count_each, plan, summarise
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import Board


@dataclass(frozen=True)
class Costs:
    bytes: RuntimeBytes
    work: dict[str, Work]  # by operation
    samples: dict[str, int]  # how many questions each figure comes from
    bytes_basis: Basis = "estimated"
    work_basis: Basis = "estimated"
    is_counted: bool = False  # on this model, if only on a stand-in for the board's core
    obstacle: str = ""  # why it is not


def estimate_costs(board: Board, file: ModelFile) -> Costs:
    each = estimate_each(board.core, file, plan(file), board.cache)
    samples = {operation: len(works) for operation, works in each.items()}
    return Costs(RuntimeBytes(*calibration.CORES[board.core.name].bytes), summarise(each), samples)


def measure_costs(board: Board, file: ModelFile) -> Costs:
    costs, is_own_core = estimate_costs(board, file), not board.core.stands_in
    try:
        with cross_build(board.core) as build:
            costs = replace(costs, bytes=build.measure(), bytes_basis="measured" if is_own_core else "estimated")
            work = summarise(count_each(build, file, plan(file), board.cache))
            return replace(costs, work=work, work_basis="emulated" if is_own_core else "estimated", is_counted=True)
    except (N2BError, OSError) as error:
        return replace(costs, obstacle=str(error))
