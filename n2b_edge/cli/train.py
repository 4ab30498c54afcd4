"""`n2b-edge train`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from firmware_export.errors import N2BError
from n2b_edge.cli.options import (
    DEFAULT_MODEL,
    Bipartite,
    Columns,
    Directed,
    Format,
    KeepLinks,
    LabelColumn,
    LabelsPath,
    MinWeight,
    NameForm,
    Seed,
    Threads,
    Time,
    Weight,
)
from n2b_edge.cli.settings import setting_value, with_method_settings
from n2b_edge.embed.methods import METHODS


@with_method_settings
def run(
    graph: Annotated[
        Path | None, typer.Argument(metavar="GRAPH", help="A graph file, or - for standard input.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model to write.")] = DEFAULT_MODEL,
    bits: Annotated[
        int | None, typer.Option(metavar="N", help="Bits per node: a multiple of 32, up to 8192.  [default: 128]")
    ] = None,
    method: Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(METHODS)}.")] = "refined",
    seed: Seed = 0,
    threads: Threads = None,
    labels: LabelsPath = None,
    label_column: LabelColumn = None,
    columns: Columns = None,
    bipartite: Bipartite = None,
    weight: Weight = None,
    graph_format: Format = None,
    directed: Directed = None,
    time: Time = None,
    min_weight: MinWeight = None,
    previous: Annotated[
        Path | None, typer.Option("--from", metavar="OLD.n2b", help="Continue from a model, changing few of its bytes.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="With --from: GRAPH holds only rows to add.")] = False,
    allow_removals: Annotated[
        bool, typer.Option("--allow-removals", help="With --from: go on even if over a third of the known links go.")
    ] = False,
    journal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --from: take in what was learned; GRAPH is then optional.")
    ] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="SIZE", help="The most bytes for the whole model, as 256KiB, 1.5MB or 200k.")
    ] = None,
    names: NameForm = "full",
    links: KeepLinks = True,
    save_floats: Annotated[
        Path | None, typer.Option(metavar="FILE.npz", help="Also write the float rows that the codes came from.")
    ] = None,
    **settings: str | None,
) -> None:
    """Learn a code for each node of a graph, and write the model."""
    from firmware_export.files import check_not_piped, check_output
    from firmware_export.model.layout import MAGIC
    from n2b_edge.training.progress import shown
    from n2b_edge.training.train import train

    check_output(output, graph, labels, previous, journal)
    check_not_piped(output, MAGIC, graph, labels)
    if save_floats is not None and save_floats.resolve() == output.resolve():
        raise N2BError("--save-floats and --output name the same file")
    with shown("training") as (progress, tell):
        model = train(
            graph,
            bits=bits,
            method=method,
            seed=seed,
            threads=threads,
            labels=labels,
            label_column=label_column,
            columns=columns,
            bipartite=bipartite,
            weight=weight,
            format=graph_format,
            directed=directed,
            time=time,
            min_weight=min_weight,
            previous=previous,
            add=add,
            journal=journal,
            allow_removals=allow_removals,
            budget=budget,
            names=names,
            links=links,
            save_floats=save_floats,
            progress=progress,
            tell=tell,
            **{name: setting_value(text) for name, text in settings.items() if text is not None},
        )
    model.save(output)
    if previous is None:
        following = ["export", *([] if output == DEFAULT_MODEL else ["-m", str(output)]), "--target", "rpi"]
    else:
        following = ["diff", str(previous), str(output)]
    print(f"wrote {output}", f"next: n2b-edge {shlex.join(following)}", sep="\n", file=sys.stderr)
