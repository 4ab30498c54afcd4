"""Any source of a graph, as one Graph."""

from typing import Any

import numpy as np
import pyarrow as pa

from n2b_edge.graph.graph import Graph
from n2b_edge.graph.table import read_columns


def read_graph(
    source: Any,
    *,
    columns: str | None = None,
    bipartite: bool | None = None,
    weight: str | None = None,
    time: str | None = None,
    format: str | None = None,
) -> Graph:
    if isinstance(source, Graph):
        return source
    if isinstance(source, np.ndarray):
        table = [pa.array(column.astype(str)) for column in source.T]
    else:
        table = read_columns(source, lambda name: name.lower() != "source")
    ends = [[column.dictionary_encode() for column in table[:2]], [pa.concat_arrays(table[:2]).dictionary_encode()]]
    parts = ends[0] if bipartite else ends[1]
    names = [name for part in parts for name in part.dictionary.to_pylist()]
    edges = np.concatenate([part.indices.to_numpy() for part in parts]).reshape(2, -1).T
    sides = None
    if bipartite:
        edges[:, 1] += len(parts[0].dictionary)
        sides = (np.arange(len(names)) >= len(parts[0].dictionary)).astype(np.uint8)
    weights, times = (None if c is None else table[int(c) - 1].cast(pa.float64()).to_numpy() for c in (weight, time))
    return Graph.from_edges(names, edges, weights, times, sides)
