"""Isomap on a graph (Hu, 2021): coordinates whose distances are close to the lengths of shortest paths."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from threadpoolctl import threadpool_limits

from n2b_edge.graph.graph import Graph

Matrix = NDArray[np.float64]

_GAP = 1.25  # separate components lie this much further apart than any two connected nodes


def isomap(graph: Graph, dimensions: int) -> Matrix:
    """A row for each node that has edges."""
    return classical_mds(path_lengths(graph), dimensions)


def path_lengths(graph: Graph) -> Matrix:
    """Between the nodes that have edges; all finite. An edge of weight w is 1 / sqrt(w) long."""
    lengths = np.ones(len(graph.indices)) if graph.weights is None else graph.weights.astype(np.float64) ** -0.5
    linked = np.flatnonzero(graph.degrees)
    matrix = sparse.csr_matrix((lengths, graph.indices, graph.indptr), shape=(graph.node_count,) * 2)
    distances = dijkstra(matrix[linked][:, linked])
    apart = np.isinf(distances)
    distances[apart] = _GAP * distances[~apart].max()
    return distances


def classical_mds(distances: Matrix, dimensions: int) -> Matrix:
    squares = distances**2
    return factor(-(squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()) / 2, dimensions)


def factor(products: Matrix, dimensions: int) -> Matrix:
    """The rows whose dot products come closest to `products`. Columns past its positive eigenvalues are 0."""
    with threadpool_limits(1):  # LAPACK's rounding depends on the number of threads
        values, vectors = np.linalg.eigh(products)
    rows = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :dimensions]
    return np.pad(rows, ((0, 0), (0, dimensions - rows.shape[1])))
