"""The one graph type that every stage takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

OUT = 1  # in `Graph.arcs`: the row links to this neighbour
IN = 2  # this neighbour links to the row


@dataclass(frozen=True)
class History:
    """Every row of a timed log but its loops, with repeats, in time order. Rows of one moment keep their order."""

    pairs: NDArray[np.int32]  # rows of source and target, as logged
    times: NDArray[np.float64]
    weights: NDArray[np.float32] | None = None

    def rows(self, chosen: NDArray[np.bool_] | NDArray[np.integer] | slice) -> "History":
        return History(self.pairs[chosen], self.times[chosen], None if self.weights is None else self.weights[chosen])


@dataclass(frozen=True)
class Graph:
    """Without loops or repeats, as symmetric CSR: both directions of each edge, each row ascending.

    An edge joins two nodes, whichever way. A link is what is predicted: an arc in a directed graph, else an edge.
    A node may have no edges. `weights`, `times`, `arcs` and `out_shares` line up with `indices`.
    """

    names: Sequence[str]
    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    weights: NDArray[np.float32] | None = None  # positive; the sum over both directions
    times: NDArray[np.float64] | None = None  # when the edge was first seen
    sides: NDArray[np.uint8] | None = None  # bipartite only: 0 for the first column, 1 for the second
    arcs: NDArray[np.uint8] | None = None  # directed only: OUT, IN or both
    history: History | None = None  # timed only
    out_shares: NDArray[np.float32] | None = None  # the OUT arc's part of the weight, so that hiding it hides that too

    @classmethod
    def from_edges(
        cls,
        names: Sequence[str],
        edges: NDArray[np.integer],
        weights: NDArray[np.floating] | None = None,
        times: NDArray[np.floating] | None = None,
        sides: NDArray[np.uint8] | None = None,
        *,
        directed: bool = False,
    ) -> "Graph":
        """From rows of node indices. Loops go; repeats merge, adding their weights and keeping the earliest time."""
        if directed and sides is not None:
            raise ValueError("a bipartite graph is never directed")
        proper = edges[:, 0] != edges[:, 1]
        first, second = (edges[:, end][proper] for end in (0, 1))
        # Each direction of an edge is one key, with its row in the high half and its column in the low.
        halves = np.empty((2, len(first), 2), "<i4")
        halves[0, :, 1] = halves[1, :, 0] = first
        halves[0, :, 0] = halves[1, :, 1] = second
        keys = halves.view("<i8").reshape(-1)
        del first, second, halves
        if weights is not None or times is not None:
            order = np.argsort(keys, kind="stable")
            keys, forward = keys[order], order < len(keys) // 2
        elif directed:  # the direction rides in the lowest bit, since a sort is several times as fast as an argsort
            keys <<= 1
            keys[: len(keys) // 2] |= 1
            keys.sort()
            forward = (keys.astype(np.uint8) & 1).view(bool)
            keys >>= 1
        else:
            keys.sort()
        is_new = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
        indptr = np.searchsorted(keys, np.arange(len(names) + 1, dtype=np.int64) << 32).astype(np.int64, copy=False)
        indices = keys.astype(np.int32)
        del keys
        if not is_new.all():
            indptr -= np.searchsorted(np.flatnonzero(~is_new), indptr)
            indices = indices[is_new]
        graph = cls(names, indptr, indices, sides=sides)

        def merged(values: NDArray[np.generic], how: np.ufunc) -> NDArray[np.float64]:
            return how.reduceat(values, np.flatnonzero(is_new))

        if directed:
            arcs = merged(np.where(forward, np.uint8(OUT), np.uint8(IN)), np.bitwise_or)
            graph = replace(graph, arcs=arcs.astype(np.uint8, copy=False))
        if weights is not None:
            both = np.tile(weights[proper], 2)[order]
            sums = merged(both, np.add)
            shares = (merged(both * forward, np.add) / sums).astype(np.float32) if directed else None
            graph = replace(graph, weights=sums.astype(np.float32), out_shares=shares)
        if times is not None:
            times = times[proper].astype(np.float64)
            logged = None if weights is None else weights[proper].astype(np.float32)
            history = History(edges[proper].astype(np.int32), times, logged).rows(np.argsort(times, kind="stable"))
            graph = replace(graph, times=merged(np.tile(times, 2)[order], np.minimum), history=history)
        return graph

    @property
    def directed(self) -> bool:
        return self.arcs is not None

    @property
    def node_count(self) -> int:
        return len(self.indptr) - 1

    @property
    def edge_count(self) -> int:
        return len(self.indices) // 2

    @property
    def link_count(self) -> int:
        return self.edge_count if self.arcs is None else int(np.count_nonzero(self.arcs & OUT))

    @property
    def degrees(self) -> NDArray[np.int64]:
        return np.diff(self.indptr)

    @property
    def out_degrees(self) -> NDArray[np.int64]:
        return self._degrees_by(OUT)

    @property
    def in_degrees(self) -> NDArray[np.int64]:
        return self._degrees_by(IN)

    def _degrees_by(self, way: int) -> NDArray[np.int64]:
        if self.arcs is None:
            return self.degrees
        return np.diff(np.searchsorted(np.flatnonzero(self.arcs & way), self.indptr))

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

    def links(self) -> NDArray[np.int32]:
        """Rows of source and target, ascending; `edges()` if the graph is undirected."""
        if self.arcs is None:
            return self.edges()
        out = (self.arcs & OUT).view(bool)
        return np.column_stack([self.rows[out], self.indices[out]])

    def first_rows(self) -> NDArray[np.intp]:
        """For each of `links()`, the row of the history where it is first seen."""
        return np.unique(self._link_keys(self._logged().pairs), return_index=True)[1]

    def before(self, time: float) -> "Graph":
        """The same nodes, with only what was logged before `time`."""
        history = self._logged()
        return self._replayed(history.rows(slice(np.searchsorted(history.times, time))))

    def with_links(self, keep: NDArray[np.bool_]) -> "Graph":
        """The same nodes with only the rows of `links()` where `keep` holds, and only their history."""
        if self.history is not None:
            link_of_row = np.unique(self._link_keys(self.history.pairs), return_inverse=True)[1]
            return self._replayed(self.history.rows(keep[link_of_row]))
        if self.arcs is None:
            links, weights, _ = self.edge_table()
        else:
            links, weights = self.links(), self.weights
            if weights is not None:
                shares = np.where(self.arcs == OUT, 1, 0.5) if self.out_shares is None else self.out_shares
                weights = np.maximum(weights * shares, np.finfo(np.float32).tiny)[(self.arcs & OUT).view(bool)]
        weights = None if weights is None else weights[keep]
        return Graph.from_edges(self.names, links[keep], weights, None, self.sides, directed=self.directed)

    def with_edges(self, keep: NDArray[np.bool_]) -> "Graph":
        """The same nodes with only the rows of `edges()` where `keep` holds."""
        if self.directed:
            keep = keep[np.searchsorted(pair_keys(self.edges()), pair_keys(np.sort(self.links(), axis=1)))]
        return self.with_links(keep)

    def _logged(self) -> History:
        if self.history is None:
            raise ValueError("the graph has no times")
        return self.history

    def _link_keys(self, pairs: NDArray[np.int32]) -> NDArray[np.int64]:
        return pair_keys(pairs if self.directed else np.sort(pairs, axis=1))

    def _replayed(self, history: History) -> "Graph":
        weights = None if self.weights is None else history.weights
        return Graph.from_edges(self.names, history.pairs, weights, history.times, self.sides, directed=self.directed)


def pair_keys(pairs: NDArray[np.integer]) -> NDArray[np.int64]:
    """One number for each pair, in the same order."""
    return pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]


@dataclass(frozen=True)
class Labels:
    """The classes of some of a graph's nodes; a node may have several."""

    classes: Sequence[str]
    nodes: NDArray[np.int32]  # ascending indices of the labelled nodes
    membership: NDArray[np.bool_]  # len(nodes) x len(classes)
