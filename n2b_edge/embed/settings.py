"""Declaring a method's settings with their ranges, and refusing values outside them."""

from dataclasses import field, fields
from numbers import Integral, Real
from typing import Any

from firmware_export.errors import N2BError


def setting(default: float, low: float, high: float, help: str) -> Any:
    """A dataclass field for a number from `low` to `high`; a whole one if the default is."""
    return field(default=default, metadata={"help": help, "range": (low, high)})


def check_ranges(settings: Any) -> None:
    for declared in fields(settings):
        value, (low, high) = getattr(settings, declared.name), declared.metadata["range"]
        whole = isinstance(declared.default, int)
        if not (isinstance(value, Integral if whole else Real) and low <= value <= high):
            kind = "a whole number" if whole else "a number"
            raise N2BError(f"{declared.name} must be {kind} from {low:,} to {high:,}, not {value!r}")
