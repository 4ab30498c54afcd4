"""Where things go in the page's charts. The template draws them as SVG, so users' text is escaped like any other."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from n2b_edge.evaluate.results import NodeMap

LEFT, RIGHT, TOP, BOTTOM = 44, 388, 10, 190  # in a 400 x 230 view
MAP_SIZE = 400
COLOURS = 12  # as many as the style sheet has; rarer classes share a grey
_MOST_TICKS = 6
_MOST_POINTS = 400

Series = tuple[Sequence[float], Sequence[float]]


@dataclass(frozen=True)
class LineChart:
    title: str
    x_label: str
    lines: Mapping[str, Sequence[tuple[float, float]]]
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]


@dataclass(frozen=True)
class MapChart:
    dots: Sequence[tuple[float, float, str, str]]  # x, y, name and group
    colours: Mapping[str, int]  # of the commonest groups
    other_groups: int


def line_chart(title: str, x_label: str, series: Mapping[str, Series]) -> LineChart:
    xs, ys = ([value for line in series.values() for value in line[axis]] for axis in (0, 1))
    across, up = _ticks(min(xs), max(xs), least_step=1), _ticks(min(ys), max(ys))

    def place(values: Sequence[float], ticks: Sequence[float], start: int, end: int) -> list[float]:
        return np.interp(values, [ticks[0], ticks[-1]], [start, end]).round(1).tolist()

    lines = {}
    for name, (x, y) in series.items():
        points = list(zip(place(x, across, LEFT, RIGHT), place(y, up, BOTTOM, TOP), strict=True))
        lines[name] = [*points[: -1 : len(points) // _MOST_POINTS + 1], points[-1]]
    x_ticks, y_ticks = (
        [(at, _short(tick)) for at, tick in zip(place(ticks, ticks, *ends), ticks, strict=True)]
        for ticks, ends in ((across, (LEFT, RIGHT)), (up, (BOTTOM, TOP)))
    )
    return LineChart(title, x_label, lines, x_ticks, y_ticks)


def _ticks(low: float, high: float, least_step: float = 0) -> list[float]:
    """At least two round numbers, evenly spaced, that take in both ends."""
    rough = max((high - low or abs(high) or 1) / _MOST_TICKS, least_step)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step + 1e-9)
    return [step * at for at in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def _short(value: float) -> str:
    size, suffix = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if abs(value) >= pair[0]), (1, ""))
    return f"{value / size:g}{suffix}"


def map_chart(nodes: NodeMap) -> MapChart:
    points = np.array(nodes.points)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    points = MAP_SIZE / 2 + points * (0.48 * MAP_SIZE / (np.abs(points).max() or 1))
    sizes = Counter(nodes.groups)
    shown = sorted((group for group, _ in sizes.most_common(COLOURS)), key=_numbers_in_order)
    across, down = points.round(1).T.tolist()
    dots = list(zip(across, down, nodes.names, nodes.groups, strict=True))
    dots.sort(key=lambda dot: dot[3] in shown)  # grey goes underneath
    return MapChart(dots, {group: at for at, group in enumerate(shown)}, len(sizes) - len(shown))


def _numbers_in_order(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)
