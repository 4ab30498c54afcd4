"""`n2b-edge evaluate`."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from firmware_export.errors import N2BError
from n2b_edge.cli.options import (
    Bipartite,
    Bits,
    Columns,
    Directed,
    Format,
    GraphPath,
    Html,
    Json,
    LabelColumn,
    LabelsPath,
    MinWeight,
    Seed,
    Threads,
    Weight,
)
from n2b_edge.cli.settings import setting_value

if TYPE_CHECKING:
    from n2b_edge.evaluate.results import Evaluation


def run(
    graph: GraphPath,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A method of `train`; repeat it to compare.  [default: refined]"),
    ] = None,
    bits: Bits = 128,
    budget: Annotated[str | None, typer.Option(metavar="SIZE", help="Cut the model to this size, as 256KiB.")] = None,
    hidden: Annotated[float, typer.Option(metavar="SHARE", help="The share of the edges to hide.")] = 0.2,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="Hide the latest edges, by this column.")] = None,
    keep_connected: Annotated[
        bool, typer.Option("--keep-connected", help="Hide only edges on cycles, as many papers do.")
    ] = False,
    k: Annotated[int, typer.Option("-k", help="Recommendations for each node, for recall.")] = 10,
    labels: LabelsPath = None,
    label_column: LabelColumn = None,
    ratios: Annotated[
        str, typer.Option(metavar="A,B,...", help="The shares of the labels to learn from.")
    ] = "0.1,0.3,0.5,0.7,0.9",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A method's option of `train`, as epochs=40."),
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    columns: Columns = None,
    bipartite: Bipartite = None,
    weight: Weight = None,
    graph_format: Format = None,
    directed: Directed = None,
    min_weight: MinWeight = None,
    as_json: Json = False,
    html: Html = None,
) -> None:
    """Hide part of a graph, train on the rest, and measure the model beside simple rivals."""
    from firmware_export.files import check_output, write_file

    if html is not None:
        check_output(html, graph, labels)
    try:
        shares = [float(ratio) for ratio in ratios.split(",")]
    except ValueError:
        raise N2BError(f"--ratios takes numbers and commas, as 0.1,0.5,0.9, not {ratios!r}") from None
    tuning = dict(map(_setting, settings or []))

    from n2b_edge.evaluate.run import evaluate
    from n2b_edge.training.progress import shown

    with shown("evaluating") as (progress, _):
        result = evaluate(
            graph,
            methods=method or "refined",
            bits=bits,
            budget=budget,
            seed=seed,
            threads=threads,
            k=k,
            hidden=hidden,
            keep_connected=keep_connected,
            labels=labels,
            label_column=label_column,
            ratios=shares,
            maps=html is not None,
            columns=columns,
            bipartite=bipartite,
            weight=weight,
            time=time,
            format=graph_format,
            directed=directed,
            min_weight=min_weight,
            settings=tuning,
            progress=progress,
        )
    if as_json:
        print(json.dumps(asdict(result), indent=2, allow_nan=False))
    else:
        _print_tables(result)
    sys.stdout.flush()
    print(*(f"note: {note}" for note in result.notes), *result.findings, sep="\n", file=sys.stderr)
    if html is not None:
        from n2b_edge.evaluate.page import page

        write_file(html, page(result, "standard input" if str(graph) == "-" else graph.name).encode(errors="replace"))
        print(f"wrote {html}", file=sys.stderr)


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    if not value:
        raise N2BError(f"--set takes NAME=VALUE, as epochs=40, not {text!r}")
    return name.lstrip("-").replace("-", "_"), setting_value(value)


def _print_tables(result: "Evaluation") -> None:
    from n2b_edge.cli.output import Output
    from n2b_edge.evaluate.tables import CSV_COLUMNS, csv_rows, tables

    if not sys.stdout.isatty():
        return Output(*CSV_COLUMNS).write(csv_rows(result))
    for table in tables(result).values():
        lines = [table.columns, *table.rows]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        aligned = ("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines)
        print(table.title, *aligned, sep="\n", end="\n\n")
