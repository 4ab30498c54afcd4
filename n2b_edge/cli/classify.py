from collections.abc import Iterator
from typing import Annotated

import typer

from firmware_export.runtime import n2b
from n2b_edge.cli.options import DEFAULT_MODEL, ModelPath
from n2b_edge.cli.output import Output, score_cells
from n2b_edge.cli.query_options import All, Column, Node, Nodes, NodeSide, Side, need_one


def run(
    node: Node = None,
    model: ModelPath = DEFAULT_MODEL,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many classes to list for a node.")] = 1,
    nodes: Nodes = None,
    column: Column = None,
    every: All = False,
    side: NodeSide = Side.left,
) -> None:
    """List a node's likeliest classes. The model must have been trained with --labels."""
    need_one("one of NODE, --nodes FILE and --all", node, nodes, every)
    output = Output("node", "rank", "class", "logit", "probability")

    def rows(opened: n2b.Model, name: str, index: int) -> Iterator[tuple[str, ...]]:
        for rank, (label, score) in enumerate(opened.best_classes(index, k), 1):
            yield name, str(rank), label, *score_cells(opened, score)

    if node is not None:
        opened = n2b.Model(model)
        return output.write(rows(opened, node, opened.index(node, side)))
    from n2b_edge.cli.bulk import Answers

    answers = Answers(model, output)
    for names, indices in answers.sources(nodes, column, side, k):
        batch = zip(names.to_pylist(), indices.tolist(), strict=True)
        output.write(row for name, index in batch for row in rows(answers.model, name, index))
