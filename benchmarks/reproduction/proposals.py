"""The two changes that the second paper leaves as future work."""

import random

import igraph
import numpy as np

from n2b_edge.embed.isomap import factor, path_lengths
from n2b_edge.graph.graph import Graph


def cosine_mds(graph: Graph, dimensions: int) -> np.ndarray:
    """Unit rows whose angles, instead of distances, follow path lengths: the mean length is a right angle."""
    lengths = path_lengths(graph)
    rows = factor(np.cos(np.minimum(lengths / lengths.mean(), 2) * np.pi / 2), dimensions)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def communities(graph: Graph, rng: np.random.Generator) -> np.ndarray:
    """Louvain's finest level. The paper names Girvan-Newman, which takes edges^2 x nodes steps."""
    edges, weights, _ = graph.edge_table()
    random.seed(int(rng.integers(2**63)))  # igraph draws from Python's generator
    levels = igraph.Graph(graph.node_count, edges).community_multilevel(weights, return_levels=True)
    return np.array(levels[0].membership if levels else range(graph.node_count))
