"""A report as a table, CSV, JSON or one HTML page."""

import csv
import io
import json
from dataclasses import asdict
from typing import Any

from firmware_export.footprint import plot
from firmware_export.footprint.rendering import render
from firmware_export.footprint.report import Report, make_report
from firmware_export.footprint.sizes import METRICS
from firmware_export.model.file import ModelFile

_CSV_COLUMNS = ("group", "item", "value", "unit", "per_node", "float32", "float32_per_node", "basis", "method")


def as_table(report: Report) -> str:
    return "".join(line.rstrip() + "\n" for line in render("report.txt.j2", **_fields(report)).splitlines())


def footprint_text(file: ModelFile, target_name: str) -> str:
    """The report that goes into an export. It neither compiles nor emulates."""
    report = make_report(file, target_name, measure=False)
    return as_table(report) + "".join(f"\nnote: {note}" for note in filter(None, [*report.notes, report.misfit])) + "\n"


def as_html(report: Report) -> str:
    panels = plot.panels(report.widths + report.references, report.budget)
    return render("report.html.j2", panels=panels, plot=plot, **_fields(report))


def as_csv(report: Report) -> str:
    """One figure to a row, in base units."""
    text, nodes = io.StringIO(), report.file.nodes
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_CSV_COLUMNS)
    for part in (*report.sections, report.total):
        per_node, floats_per_node = (f"{size / nodes:.2f}" for size in (part.bytes, part.float32_bytes))
        writer.writerow(
            ["model", part.name, part.bytes, "bytes", per_node, part.float32_bytes, floats_per_node, "measured", ""]
        )
    for group in report.device.groups if report.device else ():
        for figure in group.figures:
            value = round(figure.value) if figure.unit in ("bytes", "instructions", "misses") else f"{figure.value:.4g}"
            writer.writerow([group.key, figure.label, value, figure.unit, "", "", "", figure.basis, figure.method])
    return text.getvalue()


def as_json(report: Report) -> str:
    file = report.file
    fields: dict[str, Any] = {
        "model_bytes": file.size,
        "bits": file.bits,
        "nodes": file.nodes,
        "checksum": file.runtime.checksum,
        "bytes_per_node": file.size / file.nodes,
        "float32_bytes": report.total.float32_bytes,
        "basis": {"model_bytes": "measured", "float32_bytes": "estimated", "quality": "measured"},
        "sections": [asdict(part) for part in report.sections],
        "widths": [asdict(option) for option in report.widths],
        "references": [asdict(option) for option in report.references],
        "budget": report.budget,
        "target": report.target.name if report.target else None,
        "fits": not report.misfit,
        "notes": report.notes,
    }
    if device := report.device:
        fields |= {"board": device.board.name, "core": device.board.core.name}
        for group in device.groups:
            fields[group.key] = {
                figure.key: {name: getattr(figure, name) for name in ("value", "unit", "basis", "method")}
                for figure in group.figures
            }
        for memory in device.memories:
            fields |= {f"{memory.key}_bytes": memory.total.value, f"{memory.key}_limit": memory.limit}
            fields["basis"][f"{memory.key}_bytes"] = memory.total.basis
    return json.dumps(fields, indent=2) + "\n"


def _fields(report: Report) -> dict[str, Any]:
    return {**vars(report), "total": report.total, "metrics": METRICS}
