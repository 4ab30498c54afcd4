"""Scorers that need no training. Their "logits" rank pairs, but are not log-odds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import OUT, Graph
from n2b_edge.graph.split import linked
from n2b_edge.jit import njit

Indices = NDArray[np.int32]
Found = tuple[Indices, NDArray[np.float64]]


_HALF_LIFE = 0.1  # of a row's part in recent popularity, as a share of the log
_FLOOR = 0.01  # of a node's activity, so that an idle source still ranks its targets


@dataclass(frozen=True)
class Popularity:
    """How much the source sends, times how much the target receives."""

    graph: Graph
    recent: bool = False  # in a timed graph: count the log's rows, the latest most
    returning: bool = False  # in a directed graph: a link whose reverse is known beats every other

    @cached_property
    def _activity(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        graph = self.graph
        if not self.recent or graph.history is None:
            return graph.out_degrees + _FLOOR, graph.in_degrees + _FLOOR
        pairs = graph.history.pairs
        freshness = 0.5 ** (np.linspace(1, 0, len(pairs)) / _HALF_LIFE)
        sent, received = (np.bincount(ends, freshness, graph.node_count) + _FLOOR for ends in pairs.T)
        return (sent, received) if graph.directed else (sent + received, sent + received)

    def logits(self, sources: Indices, targets: Indices) -> NDArray[np.float64]:
        sent, received = self._activity
        scores = sent[sources] * received[targets]
        if self.returning:
            scores += sent.max() * received.max() * linked(self.graph, np.column_stack([targets, sources]))
        return scores

    def top_k(self, sources: Indices, k: int) -> Found:
        # One step from the source reaches just the links that it has not returned, since its own are barred.
        top = _search(self.graph, sources, k, int(self.returning), self._activity[1], self._activity[1])[0]
        scores = self.logits(np.repeat(sources, k), top.clip(0).ravel()).reshape(top.shape)
        return top, np.where(top < 0, -np.inf, scores)


@dataclass(frozen=True)
class Paths:
    """The paths of `steps` edges between two nodes, whichever way the edges point.

    Each inner node weighs a path by its degree to minus `damping`. Popular nodes fill a list that is too short.
    """

    graph: Graph
    steps: int
    damping: float

    @cached_property
    def _shares(self) -> NDArray[np.float64]:
        return np.maximum(self.graph.degrees, 1.0) ** -self.damping

    def logits(self, sources: Indices, targets: Indices) -> NDArray[np.float64]:
        pairs = self._busier_first(np.column_stack([sources, targets]).astype(np.int32))
        order = np.argsort(pairs[:, 0], kind="stable")
        scores = np.empty(len(pairs))
        scores[order] = _pair_scores(self.graph.indptr, self.graph.indices, self._shares, pairs[order], self.steps)
        return scores

    def top_k(self, sources: Indices, k: int) -> Found:
        return _search(self.graph, sources, k, self.steps, self._shares, self.graph.in_degrees)

    def work(self, pairs: Indices, queries: Indices) -> float:
        """About how many links are read to score these pairs and search for these nodes."""
        graph = self.graph
        spreads = [graph.degrees.astype(np.float64)]
        for _ in range(1, self.steps):
            further = np.bincount(graph.rows, spreads[-1][graph.indices], graph.node_count)
            spreads.append(further.clip(0, len(graph.indices)))
        return float(spreads[-2][np.unique(self._busier_first(pairs)[:, 0])].sum() + spreads[-1][queries].sum())

    def _busier_first(self, pairs: Indices) -> Indices:
        """Spreading from the busier end is done once for all of its pairs."""
        degrees = self.graph.degrees[pairs]
        return np.where(degrees[:, :1] < degrees[:, 1:], pairs[:, ::-1], pairs)


@dataclass(frozen=True)
class Table:
    """Another scorer's best `length` targets for each source, and nothing of any other pair."""

    scorer: Popularity | Paths
    length: int

    def logits(self, sources: Indices, targets: Indices) -> NDArray[np.float64]:
        listed = self.scorer.top_k(sources, self.length)[0] == targets[:, None]
        return listed @ np.arange(self.length, 0, -1.0)

    def top_k(self, sources: Indices, k: int) -> Found:
        return self.scorer.top_k(sources, min(k, self.length))


def _search(
    graph: Graph, sources: Indices, k: int, hops: int, shares: NDArray[np.floating], popularity: NDArray[np.number]
) -> Found:
    top, scores = np.full((len(sources), k), -1, np.int32), np.full((len(sources), k), -np.inf)
    popular = np.argsort(-popularity, kind="stable").astype(np.int32)
    sources = np.asarray(sources, np.int32)
    sides = np.zeros(graph.node_count, np.uint8) if graph.sides is None else graph.sides
    outward = np.ones(len(graph.indices), bool) if graph.arcs is None else graph.arcs & OUT > 0
    for side in np.unique(sides[sources]):
        rows = np.flatnonzero(sides[sources] == side)
        fill = popular if graph.sides is None else popular[sides[popular] != side]
        _best(graph.indptr, graph.indices, outward, shares, sources, rows, fill, hops, top, scores)
    return top, scores


@njit(nogil=True)
def _spread(
    indptr: NDArray[np.int64],
    indices: Indices,
    shares: NDArray[np.float64],
    source: int,
    hops: int,
    held: NDArray[np.float64],
    reached: Indices,
) -> int:
    """Sum the paths from the source, weighed by their inner nodes' `shares`.

    Row h of `held` and `reached` is after h + 1 hops. Returns how many nodes the last hop reached; the caller clears
    their entries.
    """
    count = 0
    for entry in range(indptr[source], indptr[source + 1]):
        held[0, indices[entry]] = 1
        reached[0, count] = indices[entry]
        count += 1
    for hop in range(1, hops):
        givers, count = count, 0
        sums, takers = held[hop], reached[hop]
        for giver in reached[hop - 1, :givers]:
            share = held[hop - 1, giver] * shares[giver]
            held[hop - 1, giver] = 0
            for taker in indices[indptr[giver] : indptr[giver + 1]].view(np.uint32):  # unsigned: no wrap-around check
                takers[np.uint32(count)] = taker
                count += sums[taker] == 0
                sums[taker] += share
    return count


@njit(nogil=True)
def _pair_scores(
    indptr: NDArray[np.int64], indices: Indices, shares: NDArray[np.float64], pairs: Indices, hops: int
) -> NDArray[np.float64]:
    held, reached = np.zeros((hops, len(indptr))), np.empty((hops, len(indptr)), np.int32)
    scores = np.zeros(len(pairs))
    count = 0
    for row in range(len(pairs)):
        if row == 0 or pairs[row, 0] != pairs[row - 1, 0]:
            for node in reached[hops - 2, :count]:
                held[hops - 2, node] = 0
            count = _spread(indptr, indices, shares, pairs[row, 0], hops - 1, held, reached)
        for giver in indices[indptr[pairs[row, 1]] : indptr[pairs[row, 1] + 1]]:
            scores[row] += held[hops - 2, giver] * shares[giver]
    return scores


@njit(nogil=True)
def _best(
    indptr: NDArray[np.int64],
    indices: Indices,
    outward: NDArray[np.bool_],
    shares: NDArray[np.float64],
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
        for entry in range(indptr[source], indptr[source + 1]):
            if outward[entry]:
                barred[indices[entry]] = row
        count = _spread(indptr, indices, shares, source, hops, held, reached) if hops else 0
        for turn in range(count + len(fill)):
            if turn >= count and top[row, k - 1] >= 0:
                break
            node = reached[-1, turn] if turn < count else fill[turn - count]
            score, held[-1, node] = held[-1, node], 0
            if hops == 1:  # no inner node tells the neighbours apart, so their own shares do
                score *= shares[node]
            if barred[node] != row and score > scores[row, k - 1]:
                place = k - 1
                while place and scores[row, place - 1] < score:
                    top[row, place], scores[row, place] = top[row, place - 1], scores[row, place - 1]
                    place -= 1
                top[row, place], scores[row, place] = node, score
            barred[node] = row
