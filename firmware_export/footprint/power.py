"""Energy per query and battery life, from a query's time and a board's draw."""

import math
import re
from dataclasses import dataclass, replace

from firmware_export.errors import N2BError
from firmware_export.footprint.figures import Figure
from firmware_export.toolchains.boards import Board, Power

EFFICIENCY = 0.85  # of the converter between pack and board
CELL_VOLTS = 3.7  # makers state a pack's mAh at its lithium cells' voltage, whatever it puts out
POWER_BANK, SMALL_CELL = "10000mAh", "2000mAh"
_NUMBER = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
_SECONDS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600, "d": 86400, "day": 86400}


@dataclass(frozen=True)
class Usage:
    battery: str | None = None  # None: a power bank for a Pi, a small cell for a microcontroller
    rate: str = "1/s"  # top-10 searches
    idle_mw: float | None = None  # None: the board table's
    busy_mw: float | None = None

    def pack(self, board: Board) -> str:
        return self.battery if self.battery is not None else SMALL_CELL if board.flash else POWER_BANK

    def powered(self, board: Board) -> Board:
        """`board`, with the user's own power readings in place of the table's."""
        for name, milliwatts in (("idle", self.idle_mw), ("busy", self.busy_mw)):
            if milliwatts is not None and not (math.isfinite(milliwatts) and milliwatts > 0):
                raise N2BError(f"--{name}-mw must be a number above 0, not {milliwatts:g}")
        table = board.power
        idle, busy = self.idle_mw or table.idle_mw, self.busy_mw or table.busy_mw
        if idle > busy:
            raise N2BError(f"{idle:g} mW idle is more than {busy:g} mW busy; give both --idle-mw and --busy-mw")
        given = 2 - (self.idle_mw, self.busy_mw).count(None)
        source = (table.source, f"one as given, one from {table.source}", "as given")[given]
        return replace(board, power=Power(idle, busy, source, None if self.idle_mw else table.sleep_mw))


def parse_watt_hours(pack: str) -> float:
    match = re.fullmatch(rf"{_NUMBER} *(m?)(?:wh|(ah)(?: *@ *{_NUMBER} *v)?)", pack.strip().lower())
    if not match or not float(match[1]) or not float(match[4] or 1):
        raise N2BError(f"cannot read {pack!r} as a battery; write it like 37Wh, 2000mAh or 225mAh@3V")
    return float(match[1]) / (1000 if match[2] else 1) * (float(match[4] or CELL_VOLTS) if match[3] else 1)


def parse_per_second(rate: str) -> float:
    match = re.fullmatch(rf"{_NUMBER}(?: */ *({'|'.join(_SECONDS)}))?", rate.strip().lower())
    if not match:
        raise N2BError(f"cannot read {rate!r} as a rate; write it like 5/s, 10/min, 1/h or 100/day")
    return float(match[1]) / _SECONDS[match[2] or "s"]


def power_figures(board: Board, usage: Usage, pair_seconds: float, top10_seconds: float) -> list[Figure]:
    """All are estimates, even from measured times: the power is not measured here."""
    power = board.power
    busy, pack = power.busy_mw / 1000, usage.pack(board)
    duty, watt_hours = min(1, parse_per_second(usage.rate) * top10_seconds), parse_watt_hours(pack)
    figures = [
        Figure(f"{key}_joules", label, busy * seconds, "joules", "estimated", f"{power.busy_mw:,g} mW while busy")
        for key, label, seconds in (("pair", "one pair", pair_seconds), ("top10", "one top-10", top10_seconds))
    ]
    resting = [("", ", awake" if board.flash else "", power.idle_mw)]
    if power.sleep_mw is not None and power.sleep_mw < power.idle_mw:
        resting.append(("_asleep", ", sleeping", power.sleep_mw))
    for key, label, milliwatts in resting:
        watts = duty * busy + (1 - duty) * milliwatts / 1000
        hours = EFFICIENCY * watt_hours / watts
        draw = f"{usage.rate} top-10, {milliwatts:,g} mW in between"
        figures += [
            Figure(f"mean_watts{key}", f"mean draw{label}", watts, "watts", "estimated", draw),
            Figure(
                f"battery_hours{key}",
                f"battery life{label}",
                hours,
                "hours",
                "estimated",
                f"{EFFICIENCY:.0%} of a {watt_hours:.4g} Wh pack",
            ),
        ]
    return figures
