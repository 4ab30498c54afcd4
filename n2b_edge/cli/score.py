from typing import Annotated

import typer

from n2b_edge.cli.options import DEFAULT_MODEL, Columns, ModelPath
from n2b_edge.cli.output import Output, score_cells
from n2b_edge.cli.query_options import CodesOnly, JournalPath, Pairs, Source, Target, need_pair, open_model


def run(
    source: Source = None,
    target: Target = None,
    model: ModelPath = DEFAULT_MODEL,
    pairs: Pairs = None,
    columns: Columns = None,
    skip_unknown: Annotated[bool, typer.Option("--skip-unknown", help="Leave out pairs with an unknown node.")] = False,
    codes_only: CodesOnly = False,
    journal: JournalPath = None,
) -> None:
    """Score the link between two nodes, or each pair of a file in the order asked."""
    need_pair(source, target, pairs)
    output = Output("source", "target", "logit", "probability")
    if pairs:
        from n2b_edge.cli.bulk import Answers

        return Answers(model, output, journal, codes_only).score(pairs, columns, skip_unknown)
    opened = open_model(model, journal)
    score = opened.raw_score(opened.index(source), opened.index(target, "right"), codes_only=codes_only)
    output.write([(str(source), str(target), *score_cells(opened, score))])
