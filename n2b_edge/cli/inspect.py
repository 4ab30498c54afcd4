"""`n2b-edge inspect`."""

import json
import sys
from typing import Annotated

import typer

from n2b_edge.cli import options

Time = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column or attribute with each link's time.")]


def run(
    graph: options.GraphPath,
    columns: options.Columns = None,
    bipartite: options.Bipartite = None,
    weight: options.Weight = None,
    time: Time = None,
    format: options.Format = None,
    labels: options.LabelsPath = None,
    label_column: options.LabelColumn = None,
    as_json: options.Json = False,
) -> None:
    """Show how a graph file is understood, and what is dropped or ignored."""
    from n2b_edge.graph.describe import as_text, describe
    from n2b_edge.graph.labels import load_labels
    from n2b_edge.graph.read import load_graph

    loaded = load_graph(graph, columns=columns, bipartite=bipartite, weight=weight, time=time, format=format)
    facts = describe(loaded, load_labels(labels, loaded.graph, label_column) if labels else None)
    text = json.dumps(facts, indent=2) if as_json else as_text(facts)
    sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))  # UTF-8, whatever the locale
