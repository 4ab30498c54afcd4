"""Tables that give nodes their classes."""

from typing import Any

import numpy as np

from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.graph.table import read_columns


def read_labels(source: Any, graph: Graph, column: str | None = None) -> Labels:
    if isinstance(source, Labels):
        return source
    index = {name: node for node, name in enumerate(graph.names)}
    names, classes = (values.to_pylist() for values in read_columns(source, index.__contains__)[:2])
    rows = [(index[name], label) for name, label in zip(names, classes, strict=True) if name in index]
    nodes, row = np.unique([node for node, _ in rows], return_inverse=True)
    distinct, which = np.unique([label for _, label in rows], return_inverse=True)
    membership = np.zeros((len(nodes), len(distinct)), bool)
    membership[row, which] = True
    return Labels(distinct.tolist(), nodes.astype(np.int32), membership)
