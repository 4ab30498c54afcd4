"""The board table: the boards that reports describe, and the export targets.

Power figures are rough, from makers' documents and published meter readings, and serve only for estimates.
"""

from dataclasses import dataclass
from typing import Literal

from firmware_export.errors import N2BError
from firmware_export.toolchains import cores
from firmware_export.toolchains.cores import GIB, KIB, MIB, Core


@dataclass(frozen=True)
class Power:
    idle_mw: float  # awake, between queries
    busy_mw: float
    source: str
    sleep_mw: float | None = None  # between queries, if the firmware puts a microcontroller to sleep


@dataclass(frozen=True)
class FlashCache:
    """What stands between a core and an external flash chip. Code and model share it."""

    size: int
    ways: int
    line: int  # the bytes that a miss fetches
    miss_ns: int


@dataclass(frozen=True)
class Flash:
    size: int  # what one program may fill
    cache: FlashCache | None = None
    reserved: int = 64 * KIB  # a default budget leaves this for the runtime and the user's firmware

    @property
    def room(self) -> int:
        return self.size - self.reserved


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    core: Core
    clock_mhz: int  # as its SDK starts it
    ram: int
    power: Power
    flash: Flash | None = None  # None: the model is a file on a card

    @property
    def cache(self) -> FlashCache | None:
        return self.flash.cache if self.flash else None


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    kind: Literal["linux", "microcontroller", "c", "onnx", "npz"]
    boards: tuple[Board, ...] = ()  # the first is the one that budgets and reports assume

    @property
    def cores(self) -> tuple[Core, ...]:
        return tuple(dict.fromkeys(board.core for board in self.boards)) or (cores.HOST,)

    @property
    def default_budget(self) -> int | None:
        flash = self.boards[0].flash if self.boards else None
        return flash.room if flash else None


_ZERO_2_POWER = Power(600, 2300, "CNX Software; busy inferred")
_PICO_CACHE = FlashCache(16 * KIB, 2, 8, 400)
# A line takes 152 clocks in ESP-IDF's default dual I/O mode: at 80 MHz on the C3, and at 40 on the ESP32.
_C3_CACHE, _ESP32_CACHE = FlashCache(16 * KIB, 8, 32, 1900), FlashCache(32 * KIB, 2, 32, 3800)
_ESP_PARTITION = MIB  # ESP-IDF's default for an app, whatever the chip's size
_ESP_RESERVED = 256 * KIB  # room for ESP-IDF itself, without Wi-Fi or Bluetooth
_ESP_RAM = 320 * KIB  # the part that holds data

_ROWS = (
    Board("zero-2", "Raspberry Pi Zero 2 W", cores.A53, 1000, 512 * MIB, _ZERO_2_POWER),
    Board("pi-3", "Raspberry Pi 3 B+", cores.A53, 1400, GIB, Power(1750, 4900, "Pi Dramble")),
    Board("pi-4", "Raspberry Pi 4 B", cores.A72, 1500, GIB, Power(3000, 6000, "Raspberry Pi documentation")),
    # sbc-reviews also read 1.8 W idle, which its own thread disputes as too low.
    Board(
        "pi-5",
        "Raspberry Pi 5",
        cores.A76,
        2400,
        2 * GIB,
        Power(4000, 7900, "idle: Raspberry Pi documentation; busy: geerlingguy/sbc-reviews"),
    ),
    # The A7 is the oldest core that a 32-bit NEON build serves, so it stands in for this board's A53.
    Board("zero-2-32", "Raspberry Pi Zero 2 W, 32-bit OS", cores.A7, 1000, 512 * MIB, _ZERO_2_POWER),
    Board("zero", "Raspberry Pi Zero W", cores.ARM1176, 1000, 512 * MIB, Power(550, 950, "Grazer Computer Club")),
    # The Pico's M0+ runs the M0's instructions. It and the next two have one figure for awake, busy or not.
    Board(
        "pico",
        "Raspberry Pi Pico",
        cores.M0,
        125,
        264 * KIB,
        Power(100, 100, "Jeff Geerling; Adafruit", sleep_mw=10),
        Flash(2 * MIB, _PICO_CACHE),
    ),
    Board(
        "pico-2",
        "Raspberry Pi Pico 2",
        cores.M33,
        150,
        520 * KIB,
        Power(80, 80, "Jeff Geerling"),
        Flash(4 * MIB, _PICO_CACHE),
    ),
    Board(
        "stm32f411",
        "STM32F411",
        cores.M4,
        100,
        128 * KIB,
        Power(33, 33, "ST data sheet, at 3.3 V", sleep_mw=0.14),
        Flash(512 * KIB),
    ),
    Board(
        "esp32-c3",
        "ESP32-C3",
        cores.RV32IMC,
        160,
        _ESP_RAM,
        Power(66, 88, "Rob Dobson, radio off, at 3.3 V", sleep_mw=1.2),
        Flash(_ESP_PARTITION, _C3_CACHE, _ESP_RESERVED),
    ),
    Board(
        "esp32",
        "ESP32",
        cores.LX106,
        160,
        _ESP_RAM,
        Power(89, 145, "Espressif data sheet, radio off, at 3.3 V", sleep_mw=2.6),
        Flash(_ESP_PARTITION, _ESP32_CACHE, _ESP_RESERVED),
    ),
)
BOARDS = {board.name: board for board in _ROWS}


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
        Target("esp32-c3", "ESP32-C3", "microcontroller", _boards("esp32-c3")),
        Target("esp32", "ESP32", "microcontroller", _boards("esp32")),
        Target("c", "plain C", "c"),
        Target("onnx", "ONNX", "onnx"),
        Target("npz", "numpy", "npz"),
    )
}


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise N2BError(f"unknown target {name!r}; choose from {', '.join(TARGETS)}")
    return TARGETS[name]
