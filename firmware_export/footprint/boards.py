"""The board table: the cores that we build for, the boards that carry them, and the export targets.

Power figures are rough, from makers' documents and published meter readings, and serve only for estimates.
"""

from dataclasses import dataclass
from typing import Literal

from firmware_export.errors import N2BError

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

RUNTIME_FLASH = 6 * KIB  # the most that the runtime's code takes on Cortex-M
RUNTIME_STACK = 256  # and the most stack, callbacks aside
PROGRAM_FLASH = 58 * KIB  # what a default budget leaves for the user's own firmware


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]  # the program and the flags that select the core
    install: str  # how to get it


@dataclass(frozen=True)
class Emulator:
    command: tuple[str, ...]
    install: str


@dataclass(frozen=True)
class MemoryMap:
    """Where an emulated microcontroller keeps each part of a program."""

    code: int
    constants: int  # apart from the code, in the one region that takes a model of `CONSTANTS_SIZE`
    ram: int


CONSTANTS_SIZE = 16 * MIB
EMULATED_RAM = 128 * KIB


@dataclass(frozen=True)
class Core:
    name: str
    architecture: Literal["host", "aarch64", "armv7", "armv6", "cortex-m"]
    compilers: tuple[Compiler, ...]  # the first one installed is used
    emulator: Emulator | None
    kernel: str  # the runtime kernel that a build for this core must offer
    cycles_per_instruction: float  # a rough mean for a scan, memory waits included
    memory: MemoryMap | None = None  # bare metal only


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


def _apt(packages: str) -> str:
    return f"sudo apt install {packages}"


def _pi64(cpu: str, cycles: float) -> Core:
    gcc = Compiler(("aarch64-linux-gnu-gcc", f"-mtune={cpu}"), _apt("gcc-aarch64-linux-gnu libc6-dev-arm64-cross"))
    return Core(cpu, "aarch64", (gcc,), Emulator(("qemu-aarch64", "-cpu", cpu), _apt("qemu-user")), "neon", cycles)


def _cortex_m(cpu: str, cycles: float, memory: MemoryMap, *machine: str) -> Core:
    gcc = Compiler(("arm-none-eabi-gcc", f"-mcpu={cpu}", "-mthumb"), _apt("gcc-arm-none-eabi"))
    qemu = Emulator(("qemu-system-arm", "-M", *machine), _apt("qemu-system-arm"))
    return Core(cpu, "cortex-m", (gcc,), qemu, "portable", cycles, memory)


HOST = Core("host", "host", (Compiler(("cc",), _apt("gcc")),), None, "portable", 0.5)
A53 = _pi64("cortex-a53", 1.5)
A72 = _pi64("cortex-a72", 0.9)
A76 = _pi64("cortex-a76", 0.6)
A7 = Core(
    "cortex-a7",
    "armv7",
    (
        Compiler(
            ("arm-linux-gnueabihf-gcc", "-mcpu=cortex-a7", "-mfpu=neon-vfpv4"),
            _apt("gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"),
        ),
    ),
    Emulator(("qemu-arm", "-cpu", "cortex-a7"), _apt("qemu-user")),
    "neon",
    1.8,
)
# Debian's armhf libraries hold ARMv7 code. Its armel ones are ARMv5, and a static program runs on either system.
ARM1176 = Core(
    "arm1176",
    "armv6",
    (
        Compiler(("arm-linux-gnueabi-gcc", "-mcpu=arm1176jzf-s"), _apt("gcc-arm-linux-gnueabi libc6-dev-armel-cross")),
        Compiler(("python-zig", "cc", "-target", "arm-linux-musleabihf", "-mcpu=arm1176jzf_s"), "pip install ziglang"),
    ),
    Emulator(("qemu-arm", "-cpu", "arm1176"), _apt("qemu-user")),
    "portable",
    1.8,
)
M0 = _cortex_m(
    "cortex-m0",
    1.5,
    MemoryMap(0, 0x0010_0000, 0x2000_0000),
    "microbit",
    *("-global", f"nrf51-soc.flash-size={MIB + CONSTANTS_SIZE}", "-global", f"nrf51-soc.sram-size={EMULATED_RAM}"),
)
M4 = _cortex_m("cortex-m4", 1.3, MemoryMap(0, 0x2100_0000, 0x2000_0000), "mps2-an386")
M33 = _cortex_m("cortex-m33", 1.2, MemoryMap(0x1000_0000, 0x8000_0000, 0x3800_0000), "mps2-an505")

CORES = {core.name: core for core in (HOST, A53, A72, A76, A7, ARM1176, M0, M4, M33)}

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


def find_core(name: str) -> Core:
    if name not in CORES:
        raise N2BError(f"unknown CPU {name!r}; choose from {', '.join(CORES)}")
    return CORES[name]
