"""The one graph type that every stage takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Graph:
    """Undirected, without loops or repeats, as CSR: both directions of each edge, each row ascending.

    A node may have no edges. `weights` (positive) and `times` line up with `indices`.
    """

    names: Sequence[str]
    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    weights: NDArray[np.float32] | None = None
    times: NDArray[np.float64] | None = None
    sides: NDArray[np.uint8] | None = None  # bipartite only: 0 for the first column, 1 for the second

    @classmethod
    def from_edges(
        cls,
        names: Sequence[str],
        edges: NDArray[np.integer],
        weights: NDArray[np.floating] | None = None,
        times: NDArray[np.floating] | None = None,
        sides: NDArray[np.uint8] | None = None,
    ) -> "Graph":
        """From rows of node indices. Loops go; repeats merge, adding their weights and keeping the earliest time."""
        proper = edges[:, 0] != edges[:, 1]
        first, second = (edges[:, end][proper] for end in (0, 1))
        # Each direction of an edge is one key, with its row in the high half and its column in the low.
        halves = np.empty((2, len(first), 2), "<i4")
        halves[0, :, 1] = halves[1, :, 0] = first
        halves[0, :, 0] = halves[1, :, 1] = second
        keys = halves.view("<i8").reshape(-1)
        del first, second, halves
        if weights is None and times is None:
            keys.sort()
        else:
            order = np.argsort(keys, kind="stable")
            keys = keys[order]
        is_new = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
        indptr = np.searchsorted(keys, np.arange(len(names) + 1, dtype=np.int64) << 32).astype(np.int64, copy=False)
        indices = keys.astype(np.int32)
        del keys
        if not is_new.all():
            indptr -= np.searchsorted(np.flatnonzero(~is_new), indptr)
            indices = indices[is_new]

        def merged(values: NDArray[np.floating], how: np.ufunc) -> NDArray[np.floating]:
            return how.reduceat(np.tile(values[proper], 2)[order], np.flatnonzero(is_new))

        return cls(
            names,
            indptr,
            indices,
            None if weights is None else merged(weights, np.add).astype(np.float32),
            None if times is None else merged(times, np.minimum).astype(np.float64),
            sides,
        )

    @property
    def node_count(self) -> int:
        return len(self.indptr) - 1

    @property
    def edge_count(self) -> int:
        return len(self.indices) // 2

    @property
    def degrees(self) -> NDArray[np.int64]:
        return np.diff(self.indptr)

    @property
    def rows(self) -> NDArray[np.int32]:
        """The source of each entry of `indices`."""
        return np.repeat(np.arange(self.node_count, dtype=np.int32), self.degrees)

    def edge_table(self) -> tuple[NDArray[np.int32], NDArray[np.float32] | None, NDArray[np.float64] | None]:
        """Each edge once, lower index first, with its weight and time."""
        rows = self.rows
        once = rows < self.indices
        return (
            np.column_stack([rows[once], self.indices[once]]),
            None if self.weights is None else self.weights[once],
            None if self.times is None else self.times[once],
        )

    def edges(self) -> NDArray[np.int32]:
        return self.edge_table()[0]

    def with_edges(self, keep: NDArray[np.bool_]) -> "Graph":
        """The same nodes with only the rows of `edges()` where `keep` holds."""
        edges, weights, times = self.edge_table()
        return Graph.from_edges(
            self.names,
            edges[keep],
            None if weights is None else weights[keep],
            None if times is None else times[keep],
            self.sides,
        )


@dataclass(frozen=True)
class Labels:
    """The classes of some of a graph's nodes; a node may have several."""

    classes: Sequence[str]
    nodes: NDArray[np.int32]  # ascending indices of the labelled nodes
    membership: NDArray[np.bool_]  # len(nodes) x len(classes)
