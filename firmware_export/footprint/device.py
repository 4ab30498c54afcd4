"""A model on one board: memory against its limits, instructions, time and energy."""

import re
from dataclasses import dataclass

from firmware_export.footprint.costs import Costs
from firmware_export.footprint.counting import Work
from firmware_export.footprint.figures import Figure
from firmware_export.footprint.power import Usage, power_figures
from firmware_export.footprint.timings import Timings
from firmware_export.footprint.workload import OPERATIONS
from firmware_export.model.file import ModelFile
from firmware_export.runtime.sources import runtime_files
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
    instructions, latency = _instructions(file, board, costs), _estimated_latency(board, costs)
    if timings and timings.could_be_from(board):
        measured = {figure.key: figure for figure in _measured_latency(timings)}
        latency = [measured.get(figure.key, figure) for figure in latency]
    elif timings:
        latency += _measured_latency(timings, "_elsewhere")
    pair, top10 = (figure.value for figure in latency if figure.key in ("pair_seconds", "top10_seconds"))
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
    state = runtime("state", "state", costs.bytes.state, "a model, a search and ten hits")
    flash = [Figure("model", "model", file.size, "bytes", "measured"), code]
    if board.flash:
        ram = [state, runtime("stack", "stack", costs.bytes.stack, "the deepest call")]
    else:
        ram = [
            Figure("model", "model", file.size, "bytes", "measured", "mapped; n2b --ram needs less"),
            state,
            Figure("process", "process", LINUX_PROCESS, "bytes", "estimated", "the n2b command, libc and stack"),
        ]
    if file.head.link:
        memory = _defined("N2B_SEARCH_MEMORY" if board.flash else "N2B_HOST_SEARCH_MEMORY")
        ram.append(
            Figure("search", "search memory", memory, "bytes", "measured", "less is slower, with the same answers")
        )
    title = "Flash" if board.flash else "Flash (the card)"
    limit = board.flash.size if board.flash else None
    return Memory("flash", f"{title}, bytes", flash, limit), Memory("ram", "RAM, bytes", ram, board.ram)


def _defined(macro: str) -> int:
    return int(re.findall(rf"#define {macro} (\d+)", runtime_files()["n2b.h"])[0])


def _instructions(file: ModelFile, board: Board, costs: Costs) -> list[Figure]:
    def scan(key: str) -> str:
        skipped = not costs.is_counted and len(file.section("block_codes"))
        return f"{costs.work[key].instructions / file.nodes:,.2f} a node" + ", if no block is skipped" * bool(skipped)

    methods = {"open": "once; checks every byte", "pair": f"{board.core.kernel} kernel"}
    methods["top10"] = f"{scan('top10')}, mean of {costs.samples['top10']}"
    if file.work:
        methods |= {
            "pair": f"mean of {costs.samples['pair']}",
            "pair_worst": f"the slowest found; no pair needs over {file.work.worst_pair:,} links",
            "pair_codes": methods["pair"],
            "top10_worst": f"the slowest found; no query needs over {file.work.worst_query:,} links",
            "top10_codes": scan("top10_codes"),
        }
    return [
        Figure(key, OPERATIONS[key], work.instructions, "instructions", costs.work_basis, methods[key])
        for key, work in costs.work.items()
    ]


def _misses(board: Board, costs: Costs) -> list[Figure]:
    if not (cache := board.cache):
        return []
    method = f"{cache.size // KIB} KiB, {cache.ways} ways, {cache.line} bytes a line"
    return [
        Figure(key, OPERATIONS[key], work.misses, "misses", costs.work_basis, method)
        for key, work in costs.work.items()
    ]


def _estimated_latency(board: Board, costs: Costs) -> list[Figure]:
    cycles, miss_ns = board.core.cycles_per_instruction, board.cache.miss_ns if board.cache else 0
    method = f"{cycles:g} cycles an instruction at {board.clock_mhz} MHz" + f", {miss_ns:,} ns a miss" * bool(miss_ns)

    def seconds(work: Work) -> float:
        return work.instructions * cycles / (board.clock_mhz * 1e6) + work.misses * miss_ns * 1e-9

    return [
        Figure(f"{key}_seconds", OPERATIONS[key], seconds(work), "seconds", "estimated", method)
        for key, work in costs.work.items()
    ]


def _measured_latency(timings: Timings, suffix: str = "") -> list[Figure]:
    method, where = f"on {timings.machine}, {timings.kernel} kernel", ", elsewhere" if suffix else ""
    return [
        Figure(f"{key}_seconds{suffix}", OPERATIONS[key] + where, seconds, "seconds", "measured", method)
        for key, seconds in timings.seconds.items()
    ]
