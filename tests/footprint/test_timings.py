import json
import subprocess

import pytest

from firmware_export.errors import N2BError
from firmware_export.exporters.export import export
from firmware_export.footprint import views
from firmware_export.footprint.report import make_report
from tests.exporters.support import linked_file
from tests.support import cli, need_tools


def bench_output(file, **changes):
    identity = {"nodes": file.nodes, "bits": file.bits, "checksum": file.runtime.checksum}
    times = {"open_ms": 2.5, "pair_ns": 150, "top10_us": 400}
    return json.dumps({"kernel": "neon", "machine": "aarch64"} | identity | times | changes)


def report_with(file, tmp_path, content, target="rpi"):
    (tmp_path / "timings.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    return make_report(file, target, timings=tmp_path / "timings.json", measure=False)


def test_a_boards_timings_replace_the_estimates_and_set_the_energy(file, tmp_path):
    device = report_with(file, tmp_path, bench_output(file)).device
    assert [figure.basis for figure in device.latency.figures] == ["measured"] * 3
    assert [figure.value for figure in device.latency.figures] == pytest.approx([2.5e-3, 150e-9, 400e-6])
    energy = device.figure("top10_joules")
    assert (energy.value, energy.basis) == (pytest.approx(2.3 * 400e-6), "estimated")


@pytest.mark.parametrize(
    ("target", "machine", "kernel"),
    [
        ("rpi", "x86_64", "avx2"),
        ("rpi-zero", "x86_64", "portable"),
        ("pico", "armv6l", "portable"),
        ("rpi-zero", "pico", "portable"),
        ("esp32-c3", "pico", "portable"),
    ],
)
def test_another_machines_timings_are_shown_but_not_taken_for_the_boards(file, tmp_path, target, machine, kernel):
    report = report_with(file, tmp_path, bench_output(file, machine=machine, kernel=kernel), target)
    assert report.device.energy == make_report(file, target, measure=False).device.energy
    assert [figure.basis for figure in report.device.latency.figures] == ["estimated"] * 3 + ["measured"] * 3
    assert machine in report.notes[-1]


def test_a_link_heads_worst_cases_stay_estimated_beside_its_timed_means(tmp_path):
    file = linked_file()
    latency = report_with(file, tmp_path, bench_output(file, pair_codes_ns=20, top10_codes_us=9)).device.latency
    assert [figure.key for figure in latency.figures if figure.basis == "estimated"] == [
        "pair_worst_seconds",
        "top10_worst_seconds",
    ]
    assert latency.figures[-1].value == pytest.approx(9e-6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_last_result_in_a_serial_log_counts(file, tmp_path, encoding):
    lines = [
        "selftest ok",
        *(bench_output(file, machine="pico", kernel="portable", top10_us=time) for time in (7, 9)),
        '{"ker',
    ]
    report = report_with(file, tmp_path, "\r\n".join(lines).encode(encoding), "pico")
    assert report.device.figure("top10_seconds").value == pytest.approx(9e-6)


@pytest.mark.parametrize("field", ["nodes", "bits", "checksum"])
def test_another_models_timings_are_refused(file, tmp_path, field):
    with pytest.raises(N2BError, match="timed another model"):
        report_with(file, tmp_path, bench_output(file, **{field: 64}))


@pytest.mark.parametrize(
    "changes",
    [
        {"top10_us": 0},
        {"pair_ns": -1},
        {"open_ms": float("nan")},
        {"pair_ns": "9"},
        {"machine": 3},
        {"kernel": "\x1b[2J"},
        {"nodes": None},
    ],
)
def test_unsound_timings_are_refused(file, tmp_path, changes):
    with pytest.raises(N2BError, match="holds no timings"):
        report_with(file, tmp_path, bench_output(file, **changes))


@pytest.mark.parametrize("content", [b"", b"[]", b'{"top10_us": 1}', bytes(range(256))])
def test_other_files_are_refused(file, tmp_path, content):
    with pytest.raises(N2BError, match="holds no timings"):
        report_with(file, tmp_path, content)


def test_a_machines_name_stays_text_in_the_page(file, tmp_path):
    page = views.as_html(report_with(file, tmp_path, bench_output(file, machine="<script>")))
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_the_report_takes_what_the_pi_command_prints(file, folder):
    need_tools("make", "cc")
    export(file, "rpi", folder / "pi", prebuilt=False)
    subprocess.run(["make", "n2b", "CFLAGS=-O0"], cwd=folder / "pi", capture_output=True, check=True)
    printed = subprocess.run(["./n2b", "bench"], cwd=folder / "pi", capture_output=True, check=True).stdout
    (folder / "timings.json").write_bytes(printed)
    done = cli("report", "--target", "rpi", "--timings", "timings.json", "--no-measure", "--json", cwd=folder)
    *_, top10 = json.loads(done.stdout)["latency"].values()
    assert (top10["basis"], top10["value"]) == ("measured", pytest.approx(json.loads(printed)["top10_us"] / 1e6))
