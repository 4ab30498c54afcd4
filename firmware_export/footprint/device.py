"""A model on one board: memory against its limits, instructions, time and energy."""

from dataclasses import dataclass

from firmware_export.footprint.costs import Costs
from firmware_export.footprint.counting import Work
from firmware_export.footprint.figures import Figure
from firmware_export.footprint.power import Usage, power_figures
from firmware_export.footprint.timings import Timings
from firmware_export.footprint.workload import OPERATIONS, search_count
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import Board
from firmware_export.toolchains.cores import KIB, MIB

LINUX_PROCESS = 3 * MIB // 2  # the resident memory of the `n2b` command, without the model


@dataclass(frozen=True)
class Memory:
    key: str
    title: str
    parts: list[Figure]
    limit: int | None  # None: a card, of any size

    @property
    def total(self) -> Figure:
        is_measured = all(part.basis == "measured" for part in self.parts)
        size, basis = sum(part.value for part in self.parts), "measured" if is_measured else "estimated"
        share = f"{size / self.limit:.1%} of {self.limit:,}" if self.limit else ""
        return Figure("total", "total", size, "bytes", basis, share)  # type: ignore[arg-type]

    @property
    def excess(self) -> int:
        return max(0, int(self.total.value) - self.limit) if self.limit else 0


@dataclass(frozen=True)
class Group:
    key: str
    title: str
    figures: list[Figure]


@dataclass(frozen=True)
class Device:
    board: Board
    flash: Memory
    ram: Memory
    instructions: Group
    misses: Group  # empty without a flash cache
    latency: Group
    energy: Group

    @property
    def memories(self) -> tuple[Memory, Memory]:
        return self.flash, self.ram

    @property
    def groups(self) -> list[Group]:
        memories = (Group(memory.key, memory.title, [*memory.parts, memory.total]) for memory in self.memories)
        return [
            group for group in (*memories, self.instructions, self.misses, self.latency, self.energy) if group.figures
        ]

    def figure(self, key: str) -> Figure:
        return next(figure for figure in (*self.latency.figures, *self.energy.figures) if figure.key == key)


def on_board(file: ModelFile, board: Board, costs: Costs, usage: Usage, timings: Timings | None) -> Device:
    instructions = _instructions(file, board, costs)
    latency = _measured_latency(timings) if timings else []
    if not (timings and timings.could_be_from(board)):
        elsewhere = _measured_latency(timings, "_elsewhere") if timings else []
        latency = _estimated_latency(board, costs) + elsewhere
    _, pair, top10, *_ = (figure.value for figure in latency)
    return Device(
        board,
        *_memories(file, board, costs),
        Group("instructions", "Instructions", instructions),
        Group("flash_misses", "Flash-cache misses", _misses(board, costs)),
        Group("latency", "Latency", latency),
        Group("energy", "Energy", power_figures(board, usage, pair, top10)),
    )


def _memories(file: ModelFile, board: Board, costs: Costs) -> tuple[Memory, Memory]:
    def runtime(key: str, label: str, size: int, method: str) -> Figure:
        return Figure(key, label, size, "bytes", costs.bytes_basis, method)

    code = runtime("runtime", "runtime code", costs.bytes.code, "every function")
    state = runtime("state", "state", costs.bytes.state, "an n2b_model and ten hits")
    flash = [Figure("model", "model", file.size, "bytes", "measured"), code]
    if board.flash:
        ram = [state, runtime("stack", "stack", costs.bytes.stack, "the deepest call")]
    else:
        ram = [
            Figure("model", "model", file.size, "bytes", "measured", "mapped; n2b --ram needs less"),
            state,
            Figure("process", "process", LINUX_PROCESS, "bytes", "estimated", "the n2b command, libc and stack"),
        ]
    title = "Flash" if board.flash else "Flash (the card)"
    limit = board.flash.size if board.flash else None
    return Memory("flash", f"{title}, bytes", flash, limit), Memory("ram", "RAM, bytes", ram, board.ram)


def _instructions(file: ModelFile, board: Board, costs: Costs) -> list[Figure]:
    per_node = f"{costs.work['top10'].instructions / file.nodes:,.2f} a node"
    if costs.is_counted:
        per_node += f", mean of {search_count(file)} searches"
    elif len(file.section("block_codes")):
        per_node += ", if no block is skipped"
    methods = {"open": "once; checks every byte", "pair": f"{board.core.kernel} kernel", "top10": per_node}
    return [
        Figure(key, label, costs.work[key].instructions, "instructions", costs.work_basis, methods[key])
        for key, label in OPERATIONS.items()
    ]


def _misses(board: Board, costs: Costs) -> list[Figure]:
    cache = board.flash and board.flash.cache
    if not cache:
        return []
    method = f"{cache.size // KIB} KiB, {cache.ways} ways, {cache.line} bytes a line"
    return [
        Figure(key, label, costs.work[key].misses, "misses", costs.work_basis, method)
        for key, label in OPERATIONS.items()
    ]


def _estimated_latency(board: Board, costs: Costs) -> list[Figure]:
    cycles, cache = board.core.cycles_per_instruction, board.flash and board.flash.cache
    miss_ns = cache.miss_ns if cache else 0
    method = f"{cycles:g} cycles an instruction at {board.clock_mhz} MHz" + f", {miss_ns:,} ns a miss" * bool(cache)

    def seconds(work: Work) -> float:
        return work.instructions * cycles / (board.clock_mhz * 1e6) + work.misses * miss_ns * 1e-9

    return [
        Figure(f"{key}_seconds", label, seconds(costs.work[key]), "seconds", "estimated", method)
        for key, label in OPERATIONS.items()
    ]


def _measured_latency(timings: Timings, suffix: str = "") -> list[Figure]:
    method, where = f"on {timings.machine}, {timings.kernel} kernel", ", elsewhere" if suffix else ""
    return [
        Figure(f"{key}_seconds{suffix}", label + where, getattr(timings, key), "seconds", "measured", method)
        for key, label in OPERATIONS.items()
    ]
