import pytest

from firmware_export.errors import N2BError
from firmware_export.footprint.figures import Figure
from firmware_export.footprint.power import Usage, parse_per_second, parse_watt_hours, power_figures
from firmware_export.footprint.report import make_report
from firmware_export.toolchains.boards import BOARDS


def figures(board, usage, top10_seconds):
    return {
        figure.key: figure.value for figure in power_figures(usage.powered(BOARDS[board]), usage, 1e-6, top10_seconds)
    }


def test_idle_draw_empties_a_zero_2s_power_bank_in_52_hours():
    assert figures("zero-2", Usage("37Wh", "0"), 0.01)["battery_hours"] == pytest.approx(52.4, abs=0.1)


def test_draw_is_shared_between_busy_and_idle_by_time():
    found = figures("pico", Usage("10Wh", "120/min", idle_mw=10, busy_mw=110), 0.05)
    assert found == pytest.approx(
        {"pair_joules": 1.1e-7, "top10_joules": 0.0055, "mean_watts": 0.02, "battery_hours": 425}
    )


def test_a_board_that_can_sleep_gets_both_lives():
    found = figures("pico", Usage(rate="0"), 0.01)
    assert found["battery_hours_asleep"] == pytest.approx(10 * found["battery_hours"])


def test_an_stm32_left_awake_lasts_days_and_only_one_that_sleeps_lasts_years():
    found = figures("stm32f411", Usage(rate="1/min"), 0.002)
    assert (found["battery_hours"], found["battery_hours_asleep"] / 8766) == pytest.approx((190.6, 5.1), abs=0.1)


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_no_board_is_awake_on_its_sleep_draw(board):
    assert (board.power.sleep_mw or 0) < board.power.idle_mw <= board.power.busy_mw < 4 * board.power.idle_mw


def test_a_rate_beyond_the_board_is_noted_and_costs_no_more_than_never_resting(file):
    report = make_report(file, "rpi", usage=Usage(rate="1000000/s"), measure=False)
    assert report.device.figure("mean_watts").value == pytest.approx(2.3)
    assert "more than the board can search" in report.notes[-1]


def test_packs_and_rates_read_as_people_write_them():
    packs = ["37Wh", "10000 mAh", "10Ah", "225mAh@3V", "2500mAh @ 1.2 v", "500mWh"]
    assert [parse_watt_hours(pack) for pack in packs] == pytest.approx([37, 37, 37, 0.675, 3, 0.5])
    rates = ["2", "0.5/s", "30/min", "1800 / hour", "8640/day"]
    assert [parse_per_second(rate) for rate in rates] == pytest.approx([2, 0.5, 0.5, 0.5, 0.1])


@pytest.mark.parametrize(
    "usage",
    [
        *(Usage(battery=pack) for pack in ("2000", "0Wh", "-1Wh", "1Ah@0V", "", "nanWh")),
        *(Usage(rate=rate) for rate in ("-1/s", "1/m", "inf", "")),
        *(Usage(idle_mw=milliwatts) for milliwatts in (0, -1, float("nan"), 5000)),
    ],
)
def test_what_is_not_a_pack_a_rate_or_a_draw_is_refused(file, usage):
    with pytest.raises(N2BError):
        make_report(file, "rpi", usage=usage, measure=False)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (0.0125, "seconds", "12.5 ms"),
        (3e-10, "joules", "0.3 nJ"),
        (52.42, "hours", "52.4 hours"),
        (240, "hours", "10 days"),
    ],
)
def test_figures_print_in_handy_units(value, unit, text):
    assert Figure("", "", value, unit, "estimated").text == text
