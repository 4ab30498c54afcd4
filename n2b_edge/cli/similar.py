from n2b_edge.cli.options import DEFAULT_MODEL, ModelPath
from n2b_edge.cli.output import Output
from n2b_edge.cli.query_options import (
    Among,
    Count,
    Exclude,
    JournalPath,
    NodeSide,
    OneNode,
    Side,
    name_list,
    open_model,
)


def run(
    node: OneNode,
    model: ModelPath = DEFAULT_MODEL,
    k: Count = 10,
    exclude: Exclude = None,
    among: Among = None,
    side: NodeSide = Side.left,
    journal: JournalPath = None,
) -> None:
    """List the nodes of the same side that are most like a node. Similarity is the share of equal bits."""
    hits = open_model(model, journal).similar(node, k, exclude=name_list(exclude), among=name_list(among), side=side)
    Output("source", "rank", "target", "similarity").write(
        (node, str(rank), name, f"{similarity:.6f}") for rank, (name, similarity) in enumerate(hits, 1)
    )
