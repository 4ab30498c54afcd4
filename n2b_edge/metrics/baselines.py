"""Scorers that need no training. Their "logits" rank pairs, but are not log-odds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph
from n2b_edge.jit import njit

Indices = NDArray[np.int32]
Found = tuple[Indices, NDArray[np.float64]]


@dataclass(frozen=True)
class Degree:
    """Popularity: the product of the two degrees."""

    graph: Graph

    def logits(self, sources: Indices, targets: Indices) -> NDArray[np.float64]:
        degrees = self.graph.degrees.astype(np.float64)
        return degrees[sources] * degrees[targets]

    def top_k(self, sources: Indices, k: int) -> Found:
        top = _search(self.graph, sources, k, hops=0)[0]
        return top, np.where(top < 0, -np.inf, self.logits(np.asarray(sources)[:, None], top))


@dataclass(frozen=True)
class ResourceAllocation:
    """The sum of 1 / degree over common neighbours. Popular nodes fill a list that is too short.

    The two sides of a bipartite graph have no common neighbours, so there it sums over paths of three steps, each
    weighing 1 / (the product of its two inner degrees).
    """

    graph: Graph

    def logits(self, sources: Indices, targets: Indices) -> NDArray[np.float64]:
        pairs = np.column_stack([sources, targets]).astype(np.int32)
        # Spreading from the busier end is done once for all of its pairs.
        swap = self.graph.degrees[pairs[:, 0]] < self.graph.degrees[pairs[:, 1]]
        pairs[swap] = pairs[swap, ::-1]
        order = np.argsort(pairs[:, 0], kind="stable")
        scores = np.empty(len(pairs))
        scores[order] = _pair_scores(self.graph.indptr, self.graph.indices, pairs[order], self._hops)
        return scores

    def top_k(self, sources: Indices, k: int) -> Found:
        return _search(self.graph, sources, k, self._hops)

    def work(self, pairs: Indices, queries: Indices) -> float:
        """About how many links are read to score these pairs and search for these nodes."""
        graph, degrees = self.graph, self.graph.degrees
        spreads = [degrees.astype(np.float64)]
        for _ in range(1, self._hops):
            spreads.append(
                np.bincount(graph.rows, spreads[-1][graph.indices], graph.node_count).clip(0, len(graph.indices))
            )
        busier = np.where(degrees[pairs[:, 0]] < degrees[pairs[:, 1]], pairs[:, 1], pairs[:, 0])
        return float(spreads[-2][np.unique(busier)].sum() + spreads[-1][queries].sum())

    @property
    def _hops(self) -> int:
        return 2 if self.graph.sides is None else 3


def _search(graph: Graph, sources: Indices, k: int, hops: int) -> Found:
    top, scores = np.full((len(sources), k), -1, np.int32), np.full((len(sources), k), -np.inf)
    popular = np.argsort(-graph.degrees, kind="stable").astype(np.int32)
    sources = np.asarray(sources, np.int32)
    sides = np.zeros(graph.node_count, np.uint8) if graph.sides is None else graph.sides
    for side in np.unique(sides[sources]):
        rows = np.flatnonzero(sides[sources] == side)
        fill = popular if graph.sides is None else popular[sides[popular] != side]
        _best(graph.indptr, graph.indices, sources, rows, fill, hops, top, scores)
    return top, scores


@njit(nogil=True)
def _spread(
    indptr: NDArray[np.int64], indices: Indices, source: int, hops: int, held: NDArray[np.float64], reached: Indices
) -> int:
    """Pass a unit to each neighbour, and on in equal shares. Row h of `held` and `reached` is after h + 1 hops.

    Returns how many nodes the last hop reached. The caller clears their entries.
    """
    count = 0
    for entry in range(indptr[source], indptr[source + 1]):
        held[0, indices[entry]] = 1
        reached[0, count] = indices[entry]
        count += 1
    for hop in range(1, hops):
        givers, count = count, 0
        for giver in reached[hop - 1, :givers]:
            share = held[hop - 1, giver] / (indptr[giver + 1] - indptr[giver])
            held[hop - 1, giver] = 0
            for taker in indices[indptr[giver] : indptr[giver + 1]]:
                reached[hop, count] = taker
                count += held[hop, taker] == 0
                held[hop, taker] += share
    return count


@njit(nogil=True)
def _pair_scores(indptr: NDArray[np.int64], indices: Indices, pairs: Indices, hops: int) -> NDArray[np.float64]:
    held, reached = np.zeros((hops, len(indptr))), np.empty((hops, len(indptr)), np.int32)
    scores = np.zeros(len(pairs))
    count = 0
    for row in range(len(pairs)):
        if row == 0 or pairs[row, 0] != pairs[row - 1, 0]:
            for node in reached[hops - 2, :count]:
                held[hops - 2, node] = 0
            count = _spread(indptr, indices, pairs[row, 0], hops - 1, held, reached)
        for giver in indices[indptr[pairs[row, 1]] : indptr[pairs[row, 1] + 1]]:
            scores[row] += held[hops - 2, giver] / (indptr[giver + 1] - indptr[giver])
    return scores


@njit(nogil=True)
def _best(
    indptr: NDArray[np.int64],
    indices: Indices,
    sources: Indices,
    rows: NDArray[np.int64],
    fill: Indices,
    hops: int,
    top: Indices,
    scores: NDArray[np.float64],
) -> None:
    held, reached = np.zeros((max(hops, 1), len(indptr))), np.empty((max(hops, 1), len(indptr)), np.int32)
    barred = np.full(len(indptr), -1)  # holds the row for which a node is known or already offered
    k = top.shape[1]
    for row in rows:
        source = sources[row]
        barred[source] = row
        for node in indices[indptr[source] : indptr[source + 1]]:
            barred[node] = row
        count = _spread(indptr, indices, source, hops, held, reached) if hops else 0
        for turn in range(count + len(fill)):
            if turn >= count and top[row, k - 1] >= 0:
                break
            node = reached[-1, turn] if turn < count else fill[turn - count]
            score, held[-1, node] = held[-1, node], 0
            if barred[node] != row and score > scores[row, k - 1]:
                place = k - 1
                while place and scores[row, place - 1] < score:
                    top[row, place], scores[row, place] = top[row, place - 1], scores[row, place - 1]
                    place -= 1
                top[row, place], scores[row, place] = node, score
            barred[node] = row
