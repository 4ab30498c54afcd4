from typing import Annotated

import typer

from firmware_export.runtime import n2b
from n2b_edge.cli.options import DEFAULT_MODEL, Columns, ModelPath
from n2b_edge.cli.output import Output, score_cells
from n2b_edge.cli.query_options import Pairs, Source, Target, need_pair


def run(
    source: Source = None,
    target: Target = None,
    model: ModelPath = DEFAULT_MODEL,
    pairs: Pairs = None,
    columns: Columns = None,
    skip_unknown: Annotated[bool, typer.Option("--skip-unknown", help="Leave out pairs with an unknown node.")] = False,
) -> None:
    """Score the link between two nodes, or each pair of a file in the order asked."""
    need_pair(source, target, pairs)
    output = Output("source", "target", "logit", "probability")
    if pairs:
        from n2b_edge.cli.bulk import Answers

        return Answers(model, output).score(pairs, columns, skip_unknown)
    opened = n2b.Model(model)
    score = opened.raw_score(opened.index(source), opened.index(target, "right"))
    output.write([(str(source), str(target), *score_cells(opened, score))])
