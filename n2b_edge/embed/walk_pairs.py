"""The pairs that the skip-gram learns from: nodes that meet on random walks, sorted into blocks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.coarsening import strengths
from n2b_edge.embed.random import below, draw, stream
from n2b_edge.graph.graph import Graph
from n2b_edge.jit import njit

Nodes = NDArray[np.int32]

_PART_NODES = 1024  # a smaller part would be a poor source of negatives
_MOST_PARTS = 16  # work for 8 threads; the blocks grow as its square
_EPISODE_PAIRS = 2**21  # bounds the memory of the sorted pairs
_FEWEST_EPISODES = 20  # so that a small graph too is dealt into parts many times
_NOISE_POWER = 0.75  # word2vec's


@dataclass(frozen=True)
class Corpus:
    """What to learn from, and how hard."""

    walks: int  # in all
    length: int
    window: int
    from_edges: bool  # walks start at a random edge's end, by weight, instead of at every node in turn
    negatives: int
    rate: float  # at first; it falls to 0


class Episode(NamedTuple):
    """A node's group is 2 x its part + its side. A block is the centres of one part with the contexts of one group."""

    pairs: Nodes  # rows of (centre, context), by block
    firsts: NDArray[np.int64]  # where each block begins
    noise: NDArray[np.int64]  # nodes by group, each as often as it is likely as a negative
    noise_firsts: NDArray[np.int64]
    seed: int


class Walker(NamedTuple):
    indptr: NDArray[np.int64]
    indices: Nodes
    running: NDArray[np.float64]  # 0, then the running sum of each entry's share of its row; empty without weights
    length: int  # nodes in a walk
    window: int


class Episodes:
    """A corpus, cut into episodes that can be made in any order. The graph must have an edge."""

    def __init__(self, graph: Graph, corpus: Corpus, rng: np.random.Generator) -> None:
        linked, strength = np.flatnonzero(graph.degrees).astype(np.int32), strengths(graph)
        running = (
            np.empty(0) if graph.weights is None else np.append(0, np.cumsum(graph.weights / strength[graph.rows]))
        )
        self._walker = Walker(graph.indptr, graph.indices, running, corpus.length, corpus.window)
        self._starts = rng.permutation(_repeated(linked, strength[linked], 16) if corpus.from_edges else linked)
        self._noise = _repeated(linked, strength[linked] ** _NOISE_POWER, 4).astype(np.int64)
        self._sides = np.zeros(graph.node_count, np.uint8) if graph.sides is None else graph.sides
        self._walks = corpus.walks
        pairs = corpus.walks * corpus.length * min(corpus.window + 1, corpus.length - 1)
        self.count = min(max(pairs // max(_EPISODE_PAIRS, 4 * len(linked)), _FEWEST_EPISODES), corpus.walks)
        self.parts = min(2 ** int(np.log2(max(len(linked) / _PART_NODES, 1))), _MOST_PARTS)
        self._seeds = rng.integers(2**63, size=self.count).tolist()

    def episode(self, number: int) -> Episode:
        seed = self._seeds[number]
        parts = np.random.default_rng(seed).integers(self.parts, size=len(self._sides), dtype=np.uint8)
        groups = 2 * parts + self._sides
        walks = np.arange(self._walks * number // self.count, self._walks * (number + 1) // self.count)
        pairs, blocks = _walk_pairs(self._walker, self._starts[walks % len(self._starts)], groups, 2 * self.parts, seed)
        ordered, firsts = _by_key(pairs.view(np.int64).ravel(), blocks, 2 * self.parts**2)
        noise, noise_firsts = _by_key(self._noise, groups[self._noise].astype(np.int32), 2 * self.parts)
        return Episode(ordered.view(np.int32).reshape(-1, 2), firsts, noise, noise_firsts, seed)


def _repeated(nodes: Nodes, weights: NDArray[np.float64], mean: int) -> Nodes:
    """Each node in proportion to its weight, and at least once."""
    return np.repeat(nodes, np.maximum(np.rint(mean * weights / weights.mean()), 1).astype(np.int64))


@njit(inline="always")
def _step(walker: Walker, node: int, word: np.uint64) -> int:
    low, high = walker.indptr[node], walker.indptr[node + 1] - 1
    if len(walker.running) == 0:
        return walker.indices[low + below(word, high - low + 1)]
    target = walker.running[low] + (word >> np.uint64(32)) / 2**32
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if walker.running[middle + 1] > target else (middle + 1, high)
    return walker.indices[low]


@njit(nogil=True)
def _walk_pairs(
    walker: Walker, starts: Nodes, groups: NDArray[np.uint8], group_count: int, seed: int
) -> tuple[Nodes, Nodes]:
    """The pairs of one walk from each start, and their blocks. As in word2vec, each centre draws its own window."""
    length = walker.length
    walks = np.empty((length, len(starts)), np.int32)
    walks[0] = starts
    state = stream(seed, 1, 0)
    for place in range(1, length):  # all walks in step, so that their cache misses overlap
        for walk in range(len(starts)):
            state, word = draw(state)
            walks[place, walk] = _step(walker, walks[place - 1, walk], word)
    pairs = np.empty((walks.size * min(2 * walker.window, length - 1), 2), np.int32)
    blocks = np.empty(len(pairs), np.int32)
    count = 0
    for place in range(length):
        for walk in range(len(starts)):
            state, word = draw(state)
            centre, window = walks[place, walk], 1 + int(below(word, walker.window))
            for other in range(max(place - window, 0), min(place + window + 1, length)):
                if other != place:
                    context = walks[other, walk]
                    pairs[count, 0], pairs[count, 1] = centre, context
                    blocks[count] = (groups[centre] >> 1) * group_count + groups[context]
                    count += 1
    return pairs[:count], blocks[:count]


@njit(nogil=True)
def _by_key(values: NDArray[np.int64], keys: Nodes, key_count: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """A counting sort: the values in the order of their keys, and where each key begins."""
    firsts = np.zeros(key_count + 1, np.int64)
    for key in keys:
        firsts[key + 1] += 1
    firsts = np.cumsum(firsts)
    free, ordered = firsts.copy(), np.empty_like(values)
    for at in range(len(keys)):
        ordered[free[keys[at]]] = values[at]
        free[keys[at]] += 1
    return ordered, firsts
