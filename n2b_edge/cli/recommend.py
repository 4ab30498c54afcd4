from typing import Annotated

import typer

from firmware_export.runtime import n2b
from n2b_edge.cli.options import DEFAULT_MODEL, ModelPath, Threads
from n2b_edge.cli.output import Output, score_cells
from n2b_edge.cli.query_options import All, Column, Node, Nodes, NodeSide, Side, name_list, need_one


def run(
    node: Node = None,
    model: ModelPath = DEFAULT_MODEL,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many to recommend.")] = 10,
    nodes: Nodes = None,
    column: Column = None,
    every: All = False,
    neighbours: Annotated[
        str | None,
        typer.Option(
            "--neighbours", "--neighbors", metavar="A,B,C", help="For a new node: its known neighbours, or ''."
        ),
    ] = None,
    exclude: Annotated[str | None, typer.Option(metavar="A,B,C", help="Never recommend these.")] = None,
    among: Annotated[str | None, typer.Option(metavar="A,B,C", help="Consider only these.")] = None,
    side: NodeSide = Side.left,
    threads: Threads = None,
) -> None:
    """List a node's likeliest new links, leaving out itself and the links that it has."""
    need_one("one of NODE, --nodes FILE, --all and --neighbours A,B,C", node, nodes, every, neighbours)
    output = Output("source", "rank", "target", "logit", "probability")
    joined, blocked, candidates = name_list(neighbours), name_list(exclude), name_list(among)

    def recommend_for(opened: n2b.Model, name: str | None) -> None:
        hits = opened.search(name, k, neighbours=joined, exclude=blocked, among=candidates, side=side)
        output.write(
            (name or "(new)", str(rank), opened.name(target), *score_cells(opened, score))
            for rank, (target, score) in enumerate(hits, 1)
        )

    if not (nodes or every):
        return recommend_for(n2b.Model(model), node)
    from n2b_edge.cli.bulk import Answers

    answers = Answers(model, output, threads)
    if blocked is None and candidates is None:
        return answers.recommend(nodes, column, side, k)
    for names, _ in answers.sources(nodes, column, side, k):
        for name in names.to_pylist():
            recommend_for(answers.model, name)
