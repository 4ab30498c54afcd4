"""The pairs that the skip-gram learns from: nodes that meet on random walks, sorted into blocks."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from n2b_edge.embed.random import below, draw, stream

Nodes = NDArray[np.int32]


class Walker(NamedTuple):
    indptr: NDArray[np.int64]
    indices: Nodes
    running: NDArray[np.float64]  # 0, then the running sum of each entry's share of its row; empty without weights
    length: int  # nodes in a walk
    window: int


@njit(inline="always", cache=True)
def _step(walker: Walker, node: int, word: np.uint64) -> int:
    low, high = walker.indptr[node], walker.indptr[node + 1] - 1
    if len(walker.running) == 0:
        return walker.indices[low + below(word, high - low + 1)]
    target = walker.running[low] + (word >> np.uint64(32)) / 2**32
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if walker.running[middle + 1] > target else (middle + 1, high)
    return walker.indices[low]


@njit(nogil=True, cache=True)
def walk_pairs(
    walker: Walker, starts: Nodes, parts: NDArray[np.uint8], part_count: int, seed: int, episode: int, turn: int
) -> tuple[Nodes, NDArray[np.int64]]:
    """Rows of (centre, context) from one walk per start, and where each block of them begins.

    Block p * part_count + q has the centres of part p with the contexts of part q. As in word2vec, each centre
    draws its own window, from 1 to the widest.
    """
    length = walker.length
    walks = np.empty((length, len(starts)), np.int32)
    walks[0] = starts
    state = stream(seed, episode, turn)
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
            centre, window = walks[place, walk], 1 + below(word, walker.window)
            for other in range(max(place - window, 0), min(place + window + 1, length)):
                context = walks[other, walk]
                if context != centre:
                    pairs[count, 0], pairs[count, 1] = centre, context
                    blocks[count] = parts[centre] * part_count + parts[context]
                    count += 1
    ordered, firsts = by_key(pairs[:count].ravel().view(np.int64), blocks[:count], part_count**2)
    return ordered.view(np.int32).reshape(-1, 2), firsts


@njit(nogil=True, cache=True)
def by_key(values: NDArray[np.int64], keys: Nodes, key_count: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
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
