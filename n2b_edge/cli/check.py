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
    false_alarms: Annotated[
        float,
        typer.Option(metavar="RATE", help="The share of genuine links flagged: 0.001, 0.005, 0.01, 0.02, 0.05 or 0.1."),
    ] = 0.01,
    codes_only: CodesOnly = False,
    journal: JournalPath = None,
) -> None:
    """Flag links that should not be there. The verdict is known, plausible, unusual, or unknown for an unknown node."""
    need_pair(source, target, pairs)
    output = Output("source", "target", "verdict", "logit", "probability")
    if pairs:
        from n2b_edge.cli.bulk import Answers

        return Answers(model, output, journal, codes_only).check(pairs, columns, false_alarms)
    opened = open_model(model, journal)
    verdict, score = opened.check(source, target, false_alarms, codes_only=codes_only), None
    if verdict != "unknown":
        pair = opened.index(source), opened.index(target, "right")
        score = opened.raw_score(*pair, codes_only=codes_only) if opened.can_link(*pair) else None
    output.write([(str(source), str(target), verdict, *score_cells(opened, score))])
