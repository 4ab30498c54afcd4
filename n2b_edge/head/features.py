"""What is known of each node alone. The head mixes these into the node's one byte of bias."""

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.embedding import Embedding
from n2b_edge.graph.graph import Graph

# In cosines per unit of each feature: what is used when no edge can be held out.
PRIOR_MIX = np.array([0.14, 0.1, 0, 0, 0, 0, 0])


def cosines(codes: NDArray[np.uint8], first: NDArray[np.integer], second: NDArray[np.integer]) -> NDArray[np.float32]:
    """Agreement of each pair of codes, from -1 to 1."""
    distance = np.zeros(len(first), np.float32)
    for column in np.ascontiguousarray(np.ascontiguousarray(codes).view(np.uint32).T):
        distance += np.bitwise_count(column[first] ^ column[second])
    return 1 - distance / (4 * codes.shape[1])


def node_features(graph: Graph, embedding: Embedding) -> NDArray[np.float32]:
    """nodes x features, each with mean 0, so that adding the held-out edges does not shift the scores."""
    linked = graph.degrees > 0
    degrees = np.maximum(graph.degrees, 1).astype(np.float32)

    def around(values: NDArray[np.floating]) -> NDArray[np.float32]:
        means = np.zeros(graph.node_count, np.float32)
        means[linked] = np.add.reduceat(values, graph.indptr[:-1][linked]) / degrees[linked]
        return means

    size = np.log(degrees)
    learned = np.zeros_like(size) if embedding.biases is None else embedding.biases
    features: NDArray[np.float32] = np.column_stack(
        [
            size,
            learned,
            1 / degrees,
            around(size[graph.indices]),
            around(1 / degrees[graph.indices]),
            around(cosines(embedding.codes, graph.rows, graph.indices)),
            around(learned[graph.indices]),
        ]
    )
    features -= features[linked].mean(axis=0, dtype=np.float64)
    features[~linked] = 0
    return features
