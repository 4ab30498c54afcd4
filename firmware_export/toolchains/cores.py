"""The CPU cores that we build for, each with its compiler and its emulator."""

from dataclasses import dataclass
from typing import Literal

from firmware_export.errors import N2BError

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB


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
    architecture: Literal["host", "aarch64", "armv7", "armv6", "cortex-m", "riscv32", "xtensa"]
    compilers: tuple[Compiler, ...]  # the first one installed is used
    emulator: Emulator | None
    kernel: str  # the runtime kernel that a build for this core must offer
    cycles_per_instruction: float  # a rough mean for a scan, memory waits included
    memory: MemoryMap | None = None  # bare metal only
    rom: str | None = None  # a file in templates/ with the compiler's helpers that the chip has in ROM
    stands_in: bool = False  # only akin to its boards' own core, so that all its figures are estimates


def _apt(packages: str) -> str:
    return f"sudo apt install {packages}"


def _pi64(cpu: str, cycles: float) -> Core:
    gcc = Compiler(("aarch64-linux-gnu-gcc", f"-mtune={cpu}"), _apt("gcc-aarch64-linux-gnu libc6-dev-arm64-cross"))
    return Core(cpu, "aarch64", (gcc,), Emulator(("qemu-aarch64", "-cpu", cpu), _apt("qemu-user")), "neon", cycles)


def _cortex_m(cpu: str, cycles: float, memory: MemoryMap, *machine: str) -> Core:
    gcc = Compiler(("arm-none-eabi-gcc", f"-mcpu={cpu}", "-mthumb"), _apt("gcc-arm-none-eabi"))
    qemu = Emulator(("qemu-system-arm", "-M", *machine), _apt("qemu-system-arm"))
    return Core(cpu, "cortex-m", (gcc,), qemu, "portable", cycles, memory)


HOST = Core(
    "host", "host", tuple(Compiler((name,), _apt("gcc")) for name in ("cc", "gcc", "clang")), None, "portable", 0.5
)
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
# qemu's Ibex has exactly the ESP32-C3's instructions, so any other one faults.
RV32IMC = Core(
    "rv32imc",
    "riscv32",
    (Compiler(("riscv64-unknown-elf-gcc", "-march=rv32imc", "-mabi=ilp32"), _apt("gcc-riscv64-unknown-elf")),),
    Emulator(("qemu-system-riscv32", "-M", "virt", "-cpu", "lowrisc-ibex", "-bios", "none"), _apt("qemu-system-misc")),
    "portable",
    1.3,
    MemoryMap(0x8000_0000, 0x8010_0000, 0x8200_0000),
)
# Debian's one Xtensa compiler is the ESP8266's. The ESP32's LX6 adds register windows, loops and division to it.
LX106 = Core(
    "lx106",
    "xtensa",
    (Compiler(("xtensa-lx106-elf-gcc",), _apt("gcc-xtensa-lx106")),),
    Emulator(("qemu-system-xtensa", "-M", "sim", "-cpu", "lx106", "-m", "32M"), _apt("qemu-system-misc")),
    "portable",
    1.3,
    MemoryMap(0x5000_0000, 0x6010_0000, 0x6180_0000),
    rom="lx106_rom.c",
    stands_in=True,
)

CORES = {core.name: core for core in (HOST, A53, A72, A76, A7, ARM1176, M0, M4, M33, RV32IMC, LX106)}


def find_core(name: str) -> Core:
    if name not in CORES:
        raise N2BError(f"unknown CPU {name!r}; choose from {', '.join(CORES)}")
    return CORES[name]
