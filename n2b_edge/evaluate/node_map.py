"""A t-SNE map of a model's codes, and how well the map's neighbours predict a node's class."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from n2b_edge.evaluate.results import NodeMap
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.metrics.classes import bit_features

MAX_POINTS = 1500
MAX_K = 50


def map_nodes(graph: Graph, codes: NDArray[np.uint8], labels: Labels | None, seed: int) -> NodeMap:
    """`codes` has a row for each node of the graph. With labels, only their nodes are drawn."""
    pool = np.arange(graph.node_count) if labels is None else labels.nodes
    rows = np.random.default_rng([seed, 5]).permutation(len(pool))[:MAX_POINTS]
    nodes = pool[rows]
    points = _embed(bit_features(codes[nodes]), seed)
    accuracy: list[float] = []
    if labels is not None:
        membership = labels.membership[rows]
        groups = [labels.classes[at] for at in (membership * membership.sum(axis=0)).argmax(axis=1)]
        accuracy = knn_accuracy(points, membership)
    elif graph.sides is not None:
        groups = [("first column", "second column")[side] for side in graph.sides[nodes]]
    else:
        bands = np.searchsorted([3, 10, 30, 100], graph.degrees[nodes], "right")
        groups = [f"{('1-2', '3-9', '10-29', '30-99', '100 or more')[band]} links" for band in bands]
    return NodeMap([graph.names[node] for node in nodes], points.round(2).tolist(), groups, accuracy)


def _embed(features: NDArray[np.float32], seed: int) -> NDArray[np.float64]:
    if len(features) < 3 or not np.ptp(features, axis=0).any():
        return np.zeros((len(features), 2))
    tsne = TSNE(perplexity=min(30, (len(features) - 1) / 3), max_iter=500, angle=0.7, random_state=seed)
    with threadpool_limits(1):  # the same map on any number of threads
        return tsne.fit_transform(features).astype(np.float64)


def knn_accuracy(points: NDArray[np.float64], membership: NDArray[np.bool_]) -> list[float]:
    """For k = 1, 2, ...: how often the commonest class among a node's k nearest others is one of its own."""
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : min(MAX_K, len(points) - 1)]
    votes, accuracy = np.zeros(membership.shape), []
    for rank, neighbours in enumerate(nearest.T):
        votes += membership[neighbours] * (1 - 1e-6 * rank)  # the nearer neighbours win a tie
        accuracy.append(100 * float(membership[np.arange(len(points)), votes.argmax(axis=1)].mean()))
    return accuracy
