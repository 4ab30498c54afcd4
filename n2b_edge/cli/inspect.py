"""`n2b-edge inspect`."""

import json
import sys

from n2b_edge.cli import options


def run(
    graph: options.GraphPath,
    columns: options.Columns = None,
    bipartite: options.Bipartite = None,
    weight: options.Weight = None,
    min_weight: options.MinWeight = None,
    directed: options.Directed = None,
    time: options.Time = None,
    format: options.Format = None,
    labels: options.LabelsPath = None,
    label_column: options.LabelColumn = None,
    as_json: options.Json = False,
) -> None:
    """Show how a graph file is understood, and what is dropped or ignored."""
    from n2b_edge.readers.describe import as_text, describe
    from n2b_edge.readers.labels import load_labels
    from n2b_edge.readers.listing import ReadOptions
    from n2b_edge.readers.read import load_graph

    loaded = load_graph(graph, ReadOptions(columns, bipartite, weight, format, directed, time, min_weight))
    facts = describe(loaded, load_labels(labels, loaded.graph, label_column) if labels else None)
    text = json.dumps(facts, indent=2) if as_json else as_text(loaded, facts)
    sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))  # UTF-8, whatever the locale
