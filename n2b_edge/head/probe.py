"""A throw-away model over a split's node indices, so that held-out figures come from the device's own scorer."""

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head, Links, ModelData
from firmware_export.model.encode import encode
from n2b_edge.graph.split import Split
from n2b_edge.model import Model


def probe_model(codes: NDArray[np.uint8], biases: NDArray[np.uint8], head: Head, split: Split) -> Model:
    """Only the split's queries get their known links, since no other node is searched for."""
    graph = split.known
    asked = np.zeros(graph.node_count, bool)
    asked[split.queries] = True
    links = Links(np.append(0, np.cumsum(graph.degrees * asked)), graph.indices[np.repeat(asked, graph.degrees)])
    prefixes = np.ascontiguousarray(codes[:, : head.bits // 8])
    return Model(encode(ModelData(prefixes, biases, (head,), links=links, sides=graph.sides)))
