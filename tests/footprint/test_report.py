import csv
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from firmware_export.errors import N2BError
from firmware_export.exporters.export import export
from firmware_export.footprint import views
from firmware_export.footprint.report import make_report
from firmware_export.model import budget
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.model.layout import LINK_SECTIONS
from firmware_export.toolchains import compilers
from firmware_export.toolchains.boards import BOARDS, TARGETS, Flash
from tests.exporters.support import linked_file
from tests.support import cli, random_model


def model_of(*arguments, **options):
    return ModelFile(encode(random_model(*arguments, **options)))


def test_reported_bytes_equal_the_files(folder):
    size = (folder / "model.n2b").stat().st_size
    report = json.loads(cli("report", "--json", cwd=folder).stdout)
    assert (report["model_bytes"], report["bits"], sum(part["bytes"] for part in report["sections"])) == (
        size,
        128,
        size,
    )
    rows = {row["item"]: row for row in csv.DictReader(cli("report", cwd=folder).stdout.splitlines())}
    assert int(rows["total"]["value"]) == size
    assert (rows["codes"]["per_node"], rows["codes"]["float32_per_node"]) == ("16.00", "512.00")


@pytest.mark.parametrize("names", budget.NAME_FORMS)
@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("has_link_head", [True, False])
def test_sections_add_up_and_each_width_has_its_real_size(names, links, has_link_head):
    if has_link_head:
        original = linked_file(4200, directed=True, traits=2, removed=0.1)
    else:
        original = model_of(4200, classes=2, left=1000)
    report = make_report(original, names=names, links=links)
    assert sum(part.bytes for part in report.sections) == len(report.file.raw)
    for width in report.widths:
        assert width.bytes == len(budget.apply(original, budget.Cut(width.bits, names, links)).raw)


def test_a_previewed_cut_is_the_one_that_export_makes(folder):
    options = "--target", "pico", "--budget", "100KiB", "--names", "hashed", "--no-links"
    report = json.loads(cli("report", *options, "--no-measure", "--json", cwd=folder).stdout)
    cli("export", *options, "-o", "out", cwd=folder)
    exported = ModelFile.open(folder / "out/model.n2b")
    assert (report["model_bytes"], report["checksum"]) == (exported.size, exported.runtime.checksum)
    assert report["bits"] == exported.bits < 128


@pytest.mark.parametrize("board", BOARDS)
def test_every_figure_on_every_board_says_how_it_is_known(file, board):
    report = make_report(file, board=board, measure=False)
    figures = [figure for group in report.device.groups for figure in group.figures]
    assert {figure.key for figure in figures if figure.basis != "estimated"} == {"model"}
    assert all(figure.value > 0 for figure in figures)
    table = views.as_table(report)
    for figure in figures:
        assert re.search(rf"{figure.label} +{re.escape(figure.text)} +{figure.basis}", table)
    assert json.loads(views.as_json(report))["flash_limit"] == (BOARDS[board].flash and BOARDS[board].flash.size)


@pytest.mark.parametrize("target", TARGETS)
def test_an_exports_footprint_needs_no_tool(file, target, monkeypatch):
    monkeypatch.setattr("subprocess.run", None)
    assert f"{file.size:,} bytes" in views.footprint_text(file, target)


def test_without_a_cross_compiler_it_says_what_is_estimated_and_what_to_install(file, monkeypatch):
    monkeypatch.setattr(compilers, "find_program", lambda name: None)
    report = make_report(file, "pico")
    assert [part.basis for part in report.device.flash.parts] == ["measured", "estimated"]
    assert re.search("flash and RAM and its instruction counts are estimated.*gcc-arm-none-eabi", report.notes[0])


def test_a_model_too_large_fails_with_a_remedy_that_works(tmp_path):
    (tmp_path / "model.n2b").write_bytes(model_of(20_000).raw)
    command = "report", "--target", "cortex-m4", "--no-measure", "--json"
    done = cli(*command, "--html", "page.html", cwd=tmp_path, ok=False)
    report = json.loads(done.stdout)
    assert report["fits"] is False
    assert f"{report['flash_bytes'] - 512 * 1024:,} bytes over" in done.stderr
    assert "does not fit" in (tmp_path / "page.html").read_text()
    options, bits = re.search(r"With (.*) it fits at (\d+) bits", done.stderr).groups()
    assert json.loads(cli(*command, *options.split(), cwd=tmp_path).stdout)["bits"] == int(bits)


def test_the_limit_is_the_boards_to_the_byte(file, monkeypatch):
    needed = int(make_report(file, "pico", measure=False).device.flash.total.value)
    for flash, fits in ((needed, True), (needed - 1, False)):
        board = replace(BOARDS["pico"], flash=Flash(flash))
        monkeypatch.setitem(TARGETS, "pico", replace(TARGETS["pico"], boards=(board,)))
        assert (not make_report(file, "pico", measure=False).misfit) == fits


def test_a_model_larger_than_a_pis_ram_does_not_fit(file, monkeypatch):
    board = replace(BOARDS["zero-2"], ram=file.size)
    monkeypatch.setitem(TARGETS, "rpi", replace(TARGETS["rpi"], boards=(board,)))
    assert "--ram" in make_report(file, "rpi", measure=False).misfit


def test_it_warns_when_export_would_cut_a_model_that_fits(tmp_path):
    file = model_of(12_500)
    report = make_report(file, "cortex-m4", measure=False)
    assert not report.misfit
    assert any(f"--budget {file.size} keeps it whole" in note for note in report.notes)
    assert export(file, "cortex-m4", tmp_path / "out").file.size < file.size


def with_notes(file, **notes):
    return ModelFile(encode(replace(file.data(), notes=notes)))


def test_it_says_when_a_rival_wins_in_no_more_bytes(file):
    assert not make_report(file).notes
    assert not make_report(with_notes(file, rivals={"huge": [90, 90, 99, file.size]})).notes
    (note,) = make_report(with_notes(file, rivals={"good": [90, 90, 90, 9], "best": [90, 90, 99, 9]})).notes
    assert note.startswith('"best" recommends better') and "recall10 99.0 against" in note


@pytest.mark.parametrize("names", budget.NAME_FORMS)
def test_a_rival_is_counted_at_its_own_bytes_and_the_names_that_the_model_keeps(file, names):
    report = make_report(file, names=names)
    name_bytes = report.file.size - make_report(file, names="none").file.size
    rivals = {option.name: option.bytes - name_bytes for option in report.references[1:]}
    assert rivals == {"mutual friends": 45_000, "top-10 table": 81_250}
    assert re.search(r"top-10 table +[\d,]+ +- +- +40\.0", views.as_table(report))


def test_the_one_rival_in_a_model_of_format_1_is_counted_at_its_packed_lists(file):
    report = make_report(with_notes(file, references={"adjacency": [91, 85, 40]}), names="none")
    (rival,) = report.references[1:]
    assert (rival.name, rival.bytes) == (
        "mutual friends, weighted",
        sum(len(file.section(name)) for name in LINK_SECTIONS),
    )


def test_a_link_head_shows_its_quality_beside_the_codes_alone_its_worst_cases_and_its_search_memory():
    file = linked_file(2000)
    report = json.loads(views.as_json(make_report(file, "pico", measure=False)))
    bare, alone = make_report(file, "pico", links=False, measure=False), report["references"][0]
    assert report["widths"][-1]["quality"] == {"auc": 97.5, "auc_hard": 90, "recall10": 58}
    assert (alone["bytes"], alone["quality"]) == (bare.file.size, bare.widths[-1].quality)
    assert report["ram"]["search"]["value"] == 4096 and "search" not in {part.key for part in bare.device.ram.parts}
    for operation, links in (("pair", file.work.worst_pair), ("top10", file.work.worst_query)):
        by_codes, mean, worst = (report["instructions"][operation + kind] for kind in ("_codes", "", "_worst"))
        assert by_codes["value"] < mean["value"] < worst["value"] and f"{links:,} links" in worst["method"]


def test_float32_keeps_its_trained_size_beside_a_model_cut_earlier(file):
    trained = ModelFile(encode(replace(file.data(), notes={**file.notes, "float_dimensions": 128})))
    floats = make_report(budget.apply(trained, budget.Cut(32))).references[0]
    assert (floats.name, floats.bytes // (4 * file.nodes * 128)) == ("float32 x 128", 1)


def test_the_page_stands_alone_and_plots_every_width_and_every_rival(file):
    page = views.as_html(make_report(file, "pico", budget=180_000, measure=False))
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", page)
    plots = [ElementTree.fromstring(svg) for svg in re.findall(r'<svg viewBox="0 .*?</svg>', page, re.DOTALL)]
    assert len(plots) == 3
    for plot, rivals in zip(plots, [["top-10 table", "mutual friends"], *[["mutual friends"]] * 2], strict=True):
        places = {
            point.find("title").text.split(":")[0]: [float(at) for at in re.findall(r"[-\d.]+", point.get("transform"))]
            for point in plot.iter("g")
        }
        ours = [places.pop(name) for name in ("32 bits", "64 bits", "96 bits", "128 bits", "float32 x 128")]
        assert list(places) == rivals
        assert ours == sorted(ours) == sorted(ours, key=lambda place: -place[1])  # larger is rightward and higher
        assert all(0 < x < 320 and 0 < y < 214 for x, y in ours)


def test_a_model_of_unmeasured_quality_still_gets_every_view():
    data = random_model(2, 32)
    report = make_report(
        ModelFile(encode(replace(data, heads=(replace(data.heads[0], quality=None),), notes={}))), "rpi", measure=False
    )
    assert "too few links" in views.as_html(report)
    assert all("codes" in view(report) for view in (views.as_table, views.as_csv, views.as_json))


def test_the_page_never_replaces_the_model(folder, file):
    assert "replace an input" in cli("report", "--html", "model.n2b", cwd=folder, ok=False).stderr
    assert (folder / "model.n2b").read_bytes() == file.raw


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "esp"}, "choose from rpi"),
        ({"board": "pi-9"}, "choose from zero-2"),
        ({"target": "pico", "board": "pi-4"}, "belongs to --target rpi"),
        ({"budget": "1k"}, "over the budget"),
        ({"budget": "lots"}, "256KiB"),
        ({"target": "onnx", "timings": "timings.json"}, "need a board"),
    ],
)
def test_a_mistake_names_its_remedy(file, options, message):
    with pytest.raises(N2BError, match=message):
        make_report(file, **options)
