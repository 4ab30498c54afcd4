"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_MODEL = Path("model.n2b")

ModelPath = Annotated[Path, typer.Option("--model", "-m", metavar="FILE", help="The model file.")]
GraphPath = Annotated[Path, typer.Argument(metavar="GRAPH", help="A graph file, or - for standard input.")]
Columns = Annotated[str | None, typer.Option(metavar="A,B", help="The two node columns, by name or number from 1.")]
Bipartite = Annotated[
    bool | None,
    typer.Option("--bipartite/--no-bipartite", help="Whether the columns are two kinds of node, as users and items."),
]
Weight = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column or attribute with edge weights.")]
Format = Annotated[str | None, typer.Option("--format", metavar="NAME", help="The file's format, if not detected.")]
Directed = Annotated[
    bool | None,
    typer.Option("--directed/--undirected", help="Whether a link has a direction.  [default: as the file declares]"),
]
Time = Annotated[str | None, typer.Option("--time", metavar="COLUMN", help="The column or attribute with times.")]
MinWeight = Annotated[
    float | None, typer.Option("--min-weight", metavar="X", help="Keep only rows with at least this weight or rating.")
]
LabelsPath = Annotated[Path | None, typer.Option("--labels", metavar="FILE", help="A table of nodes and classes.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The class column of the labels file.")]
Bits = Annotated[int, typer.Option(metavar="N", help="Bits per node: a multiple of 32, up to 8192.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**31 - 1, help="The same seed gives the same result.")]
Threads = Annotated[int | None, typer.Option(metavar="N", min=1, help="Threads to use.  [default: all cores]")]
NameForm = Annotated[str, typer.Option(metavar="FORM", help="Keep node names full, hashed or none.")]
KeepLinks = Annotated[bool, typer.Option(help="Keep the known links, which searches leave out.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write one self-contained page.")]
