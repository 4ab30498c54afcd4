"""The data and the measures of the papers' experiments."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from common import GRAPHS, graph_path
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.graph.split import Split, non_edges, random_split
from n2b_edge.metrics.classes import bit_features, class_f1, fit_and_predict
from n2b_edge.metrics.links import auc
from n2b_edge.readers.labels import read_labels
from n2b_edge.readers.read import read_graph

SPLITS_PER_SEED = 2  # five seeds make the papers' ten
HALVED_FOR_CLASSES = ("youtube",)
HALVED_FOR_LINKS = ("blogcatalog", "youtube")


@cache
def dataset(name: str) -> tuple[Graph, Labels]:
    graph = read_graph(graph_path(name))
    return graph, read_labels(GRAPHS / f"{name}.labels.gz", graph)


def some_labels(labels: Labels, rows: np.ndarray) -> Labels:
    rows = np.sort(rows)
    return Labels(labels.classes, labels.nodes[rows], labels.membership[rows])


def macro_f1(name: str, codes: np.ndarray, seed: int, ratio: float = 0.5) -> float:
    """NODE2BINARY's section 4.4."""
    labels = dataset(name)[1]
    if name in HALVED_FOR_CLASSES:
        count = len(labels.nodes)
        labels = some_labels(labels, np.random.default_rng(seed).permutation(count)[: count // 2])
    return class_f1(bit_features(codes[labels.nodes]), labels.membership, ratio, SPLITS_PER_SEED, seed).macro


@cache
def link_split(name: str, seed: int) -> Split:
    """NODE2BINARY's section 4.5: half the edges of the largest component are hidden, and the rest stay connected."""
    graph = dataset(name)[0]
    if name in HALVED_FOR_LINKS:
        graph = _induced(graph, np.random.default_rng(seed).permutation(graph.node_count) < graph.node_count // 2)
    matrix = sparse.csr_array((np.ones(len(graph.indices)), graph.indices, graph.indptr), (graph.node_count,) * 2)
    components = connected_components(matrix)[1]
    graph = _induced(graph, components == np.bincount(components).argmax())
    return random_split(graph, graph.edge_count // 2, seed)


def link_auc(split: Split, codes: np.ndarray, seed: int) -> float:
    """Logistic regression on the per-bit AND, fitted to the known edges and as many pairs that are not among them."""
    edges = split.known.edges()
    nodes = np.arange(split.known.node_count, dtype=np.int32)
    train = np.concatenate([edges, non_edges(split.known, nodes, len(edges), np.random.default_rng(seed))])
    test = np.concatenate([split.positives, split.uniform])
    features = [bit_features(codes[pairs[:, 0]] & codes[pairs[:, 1]]) for pairs in (train, test)]
    logits = fit_and_predict(features[0], np.arange(len(train))[:, None] < len(edges), features[1])[:, 0]
    return auc(*np.split(logits, [len(split.positives)]))


def spread(values: Sequence[float]) -> str:
    """The mean and the standard deviation."""
    return f"{np.mean(values):.2f} ± {np.std(values, ddof=len(values) > 1):.2f}"


def _induced(graph: Graph, keep: np.ndarray) -> Graph:
    edges = graph.edges()
    names = [graph.names[node] for node in np.flatnonzero(keep)]
    return Graph.from_edges(names, (np.cumsum(keep) - 1)[edges[keep[edges].all(axis=1)]])
