"""The second paper's proposal that the product leaves out, as it measures no better."""

import numpy as np

from n2b_edge.embed.isomap import factor, path_lengths
from n2b_edge.graph.graph import Graph


def cosine_mds(graph: Graph, dimensions: int) -> np.ndarray:
    """Unit rows whose angles, instead of distances, follow path lengths: the mean length is a right angle."""
    lengths = path_lengths(graph)
    rows = factor(np.cos(np.minimum(lengths / lengths.mean(), 2) * np.pi / 2), dimensions)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
