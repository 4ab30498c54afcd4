from n2b_edge.cli.options import DEFAULT_MODEL, ModelPath
from n2b_edge.cli.output import Output, score_cells
from n2b_edge.cli.query_options import (
    All,
    Column,
    Count,
    JournalPath,
    Node,
    Nodes,
    NodeSide,
    Side,
    need_one,
    open_model,
)


def run(
    node: Node = None,
    model: ModelPath = DEFAULT_MODEL,
    k: Count = 1,
    nodes: Nodes = None,
    column: Column = None,
    every: All = False,
    side: NodeSide = Side.left,
    journal: JournalPath = None,
) -> None:
    """List a node's likeliest classes. The model must have been trained with --labels."""
    need_one("one of NODE, --nodes FILE and --all", node, nodes, every)
    output = Output("node", "rank", "class", "logit", "probability")
    if node is None:
        from n2b_edge.cli.bulk import Answers

        return Answers(model, output, journal).classify(nodes, column, side, k)
    opened = open_model(model, journal)
    best = enumerate(opened.best_classes(opened.index(node, side), k), 1)
    output.write((node, str(rank), label, *score_cells(opened, score)) for rank, (label, score) in best)
