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
    false_alarms: Annotated[
        float,
        typer.Option(metavar="RATE", help="The share of genuine links flagged: 0.001, 0.005, 0.01, 0.02, 0.05 or 0.1."),
    ] = 0.01,
) -> None:
    """Flag links that should not be there. The verdict is known, plausible, unusual, or unknown for an unknown node."""
    need_pair(source, target, pairs)
    output = Output("source", "target", "verdict", "logit", "probability")

    def row(opened: n2b.Model, first: str, second: str, start: int | None, end: int | None) -> tuple[str, ...]:
        if start is None or end is None or n2b.NO_NODE in (start, end):
            return first, second, "unknown", "", ""
        return (
            first,
            second,
            opened.raw_check(start, end, false_alarms),
            *score_cells(opened, opened.raw_score(start, end)),
        )

    if not pairs:
        opened = n2b.Model(model)
        return output.write([row(opened, str(source), str(target), opened.find(source), opened.find(target, "right"))])
    from n2b_edge.cli.bulk import Answers

    answers = Answers(model, output)
    for batch in answers.pairs_by_row(pairs, columns):
        output.write(row(answers.model, *pair) for pair in batch)
