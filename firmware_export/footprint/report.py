"""What a model costs: its bytes, and on a board its memory, time and energy. views.py prints it."""

import os
from dataclasses import dataclass
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.footprint import sizes
from firmware_export.footprint.costs import Costs, estimate_costs, measure_costs
from firmware_export.footprint.device import Device, on_board
from firmware_export.footprint.power import Usage, parse_per_second, parse_watt_hours
from firmware_export.footprint.timings import Timings, read_timings
from firmware_export.model import budget as budgets
from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b
from firmware_export.toolchains.boards import BOARDS, TARGETS, Board, Target, find_target


@dataclass(frozen=True)
class Report:
    file: ModelFile  # after any cut
    budget: int | None
    sections: list[sizes.Section]
    widths: list[sizes.Option]
    references: list[sizes.Option]
    target: Target | None
    device: Device | None  # None unless the target has a board
    notes: list[str]
    misfit: str  # by how much the model is too large for the board, and what to do; empty if it fits

    @property
    def total(self) -> sizes.Section:
        return sizes.Section("total", self.file.size, sum(part.float32_bytes for part in self.sections))


def make_report(
    model: ModelFile | str | os.PathLike[str],
    target: str | None = None,
    *,
    board: str | None = None,
    budget: int | str | None = None,
    names: str = "full",
    links: bool = True,
    usage: Usage | None = None,
    timings: Path | None = None,
    measure: bool = True,
) -> Report:
    """The model as it is, or as `budget`, `names` and `links` would cut it.

    board: one of the target's, by default its first. timings: the output of `n2b bench`.
    measure: whether to use the cross-compiler and qemu, where they are installed.
    """
    chosen, hardware = _choose(target, board)
    if hardware is None and (timings or usage not in (None, Usage())):
        with_boards = ", ".join(name for name, row in TARGETS.items() if row.boards)
        raise N2BError(f"timings, a battery and a rate need a board; give --target, one of {with_boards}")
    limit = None if budget is None else n2b.parse_size(budget)
    original = model if isinstance(model, ModelFile) else ModelFile.open(model)
    file = budgets.fit(original, limit, names, links)
    widths, references = sizes.widths(original, file), sizes.references(original, file)
    ours = next(option for option in widths if option.bits == file.bits)
    notes = budgets.describe(original, file, limit) + _rival_notes(file, ours, references)
    device, misfit = None, ""
    if chosen and hardware:
        usage = usage or Usage()
        hardware, timed = usage.powered(hardware), read_timings(timings, file) if timings else None
        parse_watt_hours(usage.pack(hardware)), parse_per_second(usage.rate)  # refused before the slow part
        costs = (measure_costs if measure else estimate_costs)(hardware, file)
        device = on_board(file, hardware, costs, usage, timed)
        notes += _basis_notes(chosen, hardware, costs, timed) + _rate_notes(device, usage)
        misfit = _misfit(original, device, names, links)
        notes += [] if misfit else _room_notes(file, chosen, limit)
    elif chosen:
        notes.append(f"the {chosen.name} target has no board, so these are the bytes of model.n2b alone")
    return Report(file, limit, sizes.sections(file), widths, references, chosen, device, notes, misfit)


def _choose(target: str | None, board: str | None) -> tuple[Target | None, Board | None]:
    chosen = None if target is None else find_target(target)
    if board is None:
        return chosen, chosen.boards[0] if chosen and chosen.boards else None
    if board not in BOARDS:
        raise N2BError(f"unknown board {board!r}; choose from {', '.join(BOARDS)}")
    owner = next(row for row in (chosen, *TARGETS.values()) if row and BOARDS[board] in row.boards)
    if chosen not in (None, owner):
        raise N2BError(f"the board {board} belongs to --target {owner.name}, not {target}")
    return owner, BOARDS[board]


def _rival_notes(file: ModelFile, ours: sizes.Option, references: list[sizes.Option]) -> list[str]:
    """Names the best rival that recommends better in no more bytes."""
    recall = {option.name: (option.quality or {}).get("recall10", 0) for option in (ours, *references)}
    smaller = [option for option in references if option.bytes <= file.size]
    best = max(smaller, key=lambda option: recall[option.name], default=None)
    if not (best and ours.quality and recall[best.name] > recall[ours.name]):
        return []
    return [
        f'"{best.name}" recommends better here, in {best.bytes:,} bytes: '
        f"recall10 {recall[best.name]:.1f} against {recall[ours.name]:.1f}"
    ]


def _basis_notes(target: Target, board: Board, costs: Costs, timings: Timings | None) -> list[str]:
    notes = []
    if board.core.stands_in:
        notes.append(
            f"the {board.title}'s figures are estimated from a build for the {board.core.name}, a simpler core"
        )
    if not costs.is_counted:
        memory = "the runtime's flash and RAM and its " if costs.bytes_basis == "estimated" else ""
        remedy = costs.obstacle or f"`n2b-edge report --target {target.name}` can compile and emulate it"
        notes.append(f"{memory}instruction counts are estimated from a table: {remedy}")
    if timings and not timings.could_be_from(board):
        notes.append(
            f"the timings are from {timings.machine} with the {timings.kernel} kernel, which is no {board.title}; "
            "its latency and energy stay estimated"
        )
    return notes


def _rate_notes(device: Device, usage: Usage) -> list[str]:
    most = 1 / device.figure("top10_seconds").value
    if parse_per_second(usage.rate) <= most:
        return []
    return [f"{usage.rate} is more than the board can search ({most:.3g}/s), so battery life is for a board never idle"]


def _room_notes(file: ModelFile, target: Target, budget: int | None) -> list[str]:
    room = target.default_budget
    if room is None or file.size <= room or budget is not None:
        return []
    return [
        f"export keeps a model to {room:,} bytes, to leave flash for your program; --budget {file.size} keeps it whole"
    ]


def _misfit(original: ModelFile, device: Device, names: str, links: bool) -> str:
    memory = next((memory for memory in device.memories if memory.excess), None)
    if memory is None:
        return ""
    problem = f"the model does not fit the {device.board.title}: {memory.excess:,} bytes over its {memory.limit:,}"
    room = device.board.flash.room if device.board.flash else None
    if room is None:
        return f"{problem} of RAM.\nCut it with --budget, or leave it on the card with `n2b --ram 1MiB`."
    if cut := budgets.best_cut(original, room, names, links):
        return f"{problem} of flash.\nWith --budget {room} it fits at {cut.bits} bits, with room for your program."
    for form, keep in (("hashed", links), (names, False), ("none", links), ("hashed", False), ("none", False)):
        if cut := budgets.best_cut(original, room, form, keep):
            options = f" --names {form}" * (form != "full") + " --no-links" * (not keep)
            return f"{problem} of flash.\nWith --budget {room}{options} it fits at {cut.bits} bits."
    buffer = n2b.library().n2b_min_buffer(original.bits)
    return (
        f"{problem} of flash.\nNo cut is enough; n2b_open_reader can search it on a card, in a {buffer:,}-byte buffer."
    )
