"""`n2b-edge report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from n2b_edge.cli.options import DEFAULT_MODEL, Html, Json, KeepLinks, ModelPath, NameForm


def run(
    model: ModelPath = DEFAULT_MODEL,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Add a board's figures: rpi, rpi32, rpi-zero, pico, cortex-m4, esp32-c3 or esp32."
        ),
    ] = None,
    board: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another of the target's boards: pi-3, pi-4, pi-5 or pico-2.")
    ] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Preview the cut that export would make, as 256KiB or 1.5MB.")
    ] = None,
    names: NameForm = "full",
    links: KeepLinks = True,
    battery: Annotated[
        str | None,
        typer.Option(
            metavar="PACK", help="As 37Wh, 2000mAh or 225mAh@3V.  [default: 10000mAh for a Pi, otherwise 2000mAh]"
        ),
    ] = None,
    rate: Annotated[str, typer.Option(metavar="N/TIME", help="Top-10 searches, as 5/s, 10/min or 1/h.")] = "1/s",
    idle_mw: Annotated[float | None, typer.Option(metavar="MW", help="Your board's draw between queries.")] = None,
    busy_mw: Annotated[float | None, typer.Option(metavar="MW", help="Your board's draw during one.")] = None,
    timings: Annotated[Path | None, typer.Option(metavar="FILE", help="What `n2b bench` printed on the board.")] = None,
    measure: Annotated[bool, typer.Option(help="Cross-compile and emulate, if the tools are installed.")] = True,
    json: Json = False,
    html: Html = None,
) -> None:
    """Show a model's bytes and, for a target, its flash, RAM, time and battery life. Fails if it does not fit."""
    from firmware_export.errors import N2BError
    from firmware_export.files import check_output, write_file
    from firmware_export.footprint import views
    from firmware_export.footprint.power import Usage
    from firmware_export.footprint.report import make_report

    if html:
        check_output(html, model, timings)
    report = make_report(
        model,
        target,
        board=board,
        budget=budget,
        names=names,
        links=links,
        usage=Usage(battery, rate, idle_mw, busy_mw),
        timings=timings,
        measure=measure,
    )
    if html:
        write_file(html, views.as_html(report).encode())
    view = views.as_json if json else views.as_table if sys.stdout.isatty() else views.as_csv
    print(view(report), end="", flush=True)
    for note in report.notes:
        print(f"note: {note}", file=sys.stderr)
    if report.misfit:
        raise N2BError(report.misfit)
