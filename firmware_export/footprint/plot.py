"""Where things go in the plots of quality against bytes. The page draws them as SVG."""

import math
from dataclasses import dataclass

from firmware_export.footprint.figures import short_bytes
from firmware_export.footprint.sizes import METRICS, Option

LEFT, RIGHT, TOP, BOTTOM = 36, 296, 12, 186  # in a 320 x 214 view
_MOST_TICKS = 5


@dataclass(frozen=True)
class Point:
    option: Option
    value: float
    x: float
    y: float


@dataclass(frozen=True)
class Panel:
    title: str
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    budget_x: float | None


def panels(options: list[Option], budget: int | None) -> list[Panel]:
    """One for each metric, on one logarithmic axis of bytes. Empty if no width has a quality."""
    rated = [option for option in options if option.quality]
    if not any(option.bits for option in rated):
        return []
    low = math.floor(math.log2(min(option.bytes for option in rated)) - 0.1)
    high = math.ceil(math.log2(max(option.bytes for option in rated)) + 0.1)

    def x_of(size: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (math.log2(size) - low) / (high - low), 1)

    x_ticks = [(x_of(2**power), short_bytes(2**power)) for power in range(low, high + 1, -(-(high - low) // 3))]
    budget_x = x_of(budget) if budget and low <= math.log2(budget) <= high else None
    made = []
    for metric in reversed(METRICS):  # recall10 first, since it tells the options apart best
        shown = [option for option in rated if option.quality and metric in option.quality]
        values = [option.quality[metric] for option in shown if option.quality]
        ticks = _round_ticks(min(values), max(values))
        ys = [round(BOTTOM - (BOTTOM - TOP) * (at - ticks[0]) / (ticks[-1] - ticks[0]), 1) for at in (*values, *ticks)]
        points = [
            Point(option, value, x_of(option.bytes), y) for option, value, y in zip(shown, values, ys, strict=False)
        ]
        y_ticks = [(y, f"{tick:g}") for y, tick in zip(ys[len(values) :], ticks, strict=True)]
        made.append(Panel(metric, points, x_ticks, y_ticks, budget_x))
    return made


def _round_ticks(least: float, most: float) -> list[float]:
    """At least two, evenly spaced, that take in both percentages."""
    for step in (0.5, 1, 2, 5, 10, 20):
        last = max(math.ceil(most / step), 1)
        first = min(math.floor(least / step), last - 1)
        if last - first <= _MOST_TICKS:
            break
    return [step * at for at in range(first, last + 1)]
