"""The board table: the boards that reports describe, and the export targets.

Power figures are rough, from makers' documents and published meter readings, and serve only for estimates.
"""

from dataclasses import dataclass
from typing import Literal

from firmware_export.errors import N2BError
from firmware_export.toolchains.cores import A7, A53, A72, A76, ARM1176, GIB, HOST, KIB, M0, M4, M33, MIB, Core

RUNTIME_FLASH = 6 * KIB  # the most that the runtime's code takes on Cortex-M
RUNTIME_STACK = 256  # and the most stack, callbacks aside
PROGRAM_FLASH = 58 * KIB  # what a default budget leaves for the user's own firmware


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    core: Core
    clock_mhz: int
    ram: int
    flash: int | None  # None: the model is a file on a card
    idle_mw: float
    busy_mw: float
    power_source: str
    sleep_mw: float | None = None  # a microcontroller's draw between queries, if its firmware sleeps


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    kind: Literal["linux", "microcontroller", "c", "onnx", "npz"]
    boards: tuple[Board, ...] = ()  # the first is the one that budgets and reports assume

    @property
    def cores(self) -> tuple[Core, ...]:
        return tuple(dict.fromkeys(board.core for board in self.boards)) or (HOST,)

    @property
    def default_budget(self) -> int | None:
        """The board's flash, less the runtime and room for a program."""
        flash = self.boards[0].flash if self.boards else None
        return None if flash is None else flash - RUNTIME_FLASH - PROGRAM_FLASH


BOARDS = {
    board.name: board
    for board in (
        Board("zero-2", "Raspberry Pi Zero 2 W", A53, 1000, 512 * MIB, None, 600, 2300, "CNX Software; busy inferred"),
        Board("pi-3", "Raspberry Pi 3 B+", A53, 1400, GIB, None, 1750, 4900, "Pi Dramble"),
        Board("pi-4", "Raspberry Pi 4 B", A72, 1500, GIB, None, 3000, 6000, "Raspberry Pi documentation"),
        Board("pi-5", "Raspberry Pi 5", A76, 2400, 2 * GIB, None, 1800, 7900, "geerlingguy/sbc-reviews"),
        # The A7 is the oldest core that a 32-bit NEON build serves, so it stands in for this board's A53.
        Board("zero-2-32", "Raspberry Pi Zero 2 W, 32-bit OS", A7, 1000, 512 * MIB, None, 600, 2300, "CNX Software"),
        Board("zero", "Raspberry Pi Zero W", ARM1176, 1000, 512 * MIB, None, 550, 950, "Grazer Computer Club"),
        # The Pico's M0+ runs the M0's instructions. One figure is published for a Pico awake, busy or not.
        Board("pico", "Raspberry Pi Pico", M0, 133, 264 * KIB, 2 * MIB, 100, 100, "Jeff Geerling; Adafruit", 10),
        Board("pico-2", "Raspberry Pi Pico 2", M33, 150, 520 * KIB, 4 * MIB, 80, 80, "Jeff Geerling"),
        Board("stm32f411", "STM32F411", M4, 100, 128 * KIB, 512 * KIB, 0.14, 33, "ST data sheet, at 3.3 V", 0.14),
    )
}


def _boards(*names: str) -> tuple[Board, ...]:
    return tuple(BOARDS[name] for name in names)


TARGETS = {
    target.name: target
    for target in (
        Target("rpi", "Raspberry Pi, 64-bit OS", "linux", _boards("zero-2", "pi-3", "pi-4", "pi-5")),
        Target("rpi32", "Raspberry Pi, 32-bit OS", "linux", _boards("zero-2-32")),
        Target("rpi-zero", "Raspberry Pi Zero and Pi 1", "linux", _boards("zero")),
        Target("pico", "Raspberry Pi Pico and Pico 2", "microcontroller", _boards("pico", "pico-2")),
        Target("cortex-m4", "Cortex-M4 microcontrollers", "microcontroller", _boards("stm32f411")),
        Target("c", "plain C", "c"),
        Target("onnx", "ONNX", "onnx"),
        Target("npz", "numpy", "npz"),
    )
}


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise N2BError(f"unknown target {name!r}; choose from {', '.join(TARGETS)}")
    return TARGETS[name]
