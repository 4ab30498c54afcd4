"""A number in a report, with how it is known."""

from dataclasses import dataclass
from typing import Literal

Basis = Literal["measured", "emulated", "estimated"]
Unit = Literal["bytes", "instructions", "misses", "seconds", "joules", "watts", "hours"]

_PREFIXES = ((1.0, ""), (1e-3, "m"), (1e-6, "u"), (1e-9, "n"))
_SYMBOLS = {"seconds": "s", "joules": "J", "watts": "W"}
_SPANS = ((2 * 8766, 8766, "years"), (96, 24, "days"), (0, 1, "hours"))  # from, and in units of, so many hours


@dataclass(frozen=True)
class Figure:
    key: str  # stable, for programs
    label: str
    value: float
    unit: Unit
    basis: Basis
    method: str = ""

    @property
    def text(self) -> str:
        if self.unit == "hours":
            _, hours, name = next(span for span in _SPANS if self.value >= span[0])
            return f"{_three_digits(self.value / hours)} {name}"
        if self.unit in _SYMBOLS:
            size, prefix = next((pair for pair in _PREFIXES if self.value >= pair[0]), _PREFIXES[-1])
            return f"{_three_digits(self.value / size)} {prefix}{_SYMBOLS[self.unit]}"
        return f"{self.value:,.0f}"


def short_bytes(size: float) -> str:
    power = next(power for power in (3, 2, 1, 0) if size >= 1024**power or not power)
    return f"{_three_digits(size / 1024**power)} {('B', 'KiB', 'MiB', 'GiB')[power]}"


def _three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
