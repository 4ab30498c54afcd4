import sys
import warnings
from typing import Annotated

import typer

from firmware_export.runtime import n2b
from n2b_edge.cli.options import DEFAULT_MODEL, ModelPath, Threads
from n2b_edge.cli.output import Output, score_cells, via_cell
from n2b_edge.cli.query_options import (
    All,
    Among,
    CodesOnly,
    Column,
    Count,
    Exclude,
    JournalPath,
    Node,
    Nodes,
    NodeSide,
    Side,
    name_list,
    need_one,
    open_model,
)


def run(
    node: Node = None,
    model: ModelPath = DEFAULT_MODEL,
    k: Count = 10,
    nodes: Nodes = None,
    column: Column = None,
    every: All = False,
    neighbours: Annotated[
        str | None,
        typer.Option(
            "--neighbours", "--neighbors", metavar="A,B,C", help="For a new node: its known neighbours, or ''."
        ),
    ] = None,
    exclude: Exclude = None,
    among: Among = None,
    side: NodeSide = Side.left,
    why: Annotated[
        bool, typer.Option("--why", help="Add how many neighbours are shared, and the own links that count most.")
    ] = False,
    codes_only: CodesOnly = False,
    journal: JournalPath = None,
    threads: Threads = None,
) -> None:
    """List a node's likeliest new links, leaving out itself and the links that it has."""
    need_one("one of NODE, --nodes FILE, --all and --neighbours A,B,C", node, nodes, every, neighbours)
    output = Output("source", "rank", "target", "logit", "probability", *(("shared", "via") if why else ()))
    lists = {"neighbours": name_list(neighbours), "exclude": name_list(exclude), "among": name_list(among)}

    def recommend_for(opened: n2b.Model, name: str | None) -> None:
        rows = []
        hits = opened.search(name, k, side=side, codes_only=codes_only, why=why, **lists)
        for rank, (target, score, *reasons) in enumerate(hits, 1):
            cells = (str(reasons[0]), via_cell(map(opened.name, reasons[1]))) if why else ()
            rows.append((name or "(new)", str(rank), opened.name(target), *score_cells(opened, score), *cells))
        output.write(rows)

    if not (nodes or every):
        with warnings.catch_warnings(record=True, action="always", category=n2b.SkippedNamesWarning) as notes:
            recommend_for(open_model(model, journal), node)
        for note in notes:
            print(note.message, file=sys.stderr)
        return
    from n2b_edge.cli.bulk import Answers

    answers = Answers(model, output, journal, codes_only, threads)
    if exclude is None and among is None:
        return answers.recommend(nodes, column, side, k, why)
    for names, _ in answers.sources(nodes, column, side, k):
        for name in names.to_pylist():
            recommend_for(answers.model, name)
