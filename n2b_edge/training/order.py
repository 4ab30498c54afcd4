"""The order in which a model stores its nodes.

A search skips a block of consecutive nodes when all their codes are far from the query's, and known links are stored
as gaps between indices. Both want like codes at near indices. So nodes follow the community tree, and the tree goes
on below the levels given: each community is halved by 2-means on its codes until the parts are under half a block.

Before that, nodes are parted into tiers by bias, highest first: one hub would keep its whole block from being skipped,
and hubs that are read first raise the bar for the rest.
"""

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import BLOCK_NODES, Head
from n2b_edge.embed.lanes import add_where, signs, zeros
from n2b_edge.jit import njit

_TIERS = (1 / 16, 5 / 32)  # a bias above the median, as the share of the bits that it is worth
_ROUNDS = 3  # of 2-means; the order affects only speed and bytes, so rough halves will do
_LEAF = BLOCK_NODES // 2  # so that a block holds only a few parts


def storage_order(
    tree: NDArray[np.int32],
    codes: NDArray[np.uint8],
    biases: NDArray[np.uint8],
    head: Head,
    sides: NDArray[np.uint8] | None,
) -> NDArray[np.int32]:
    """The node for each index. Each side of a bipartite graph is one run."""
    lead = (biases - np.median(biases)) * head.bias_weight / (head.weight * head.bits)
    levels = np.vstack([-np.digitize(lead, _TIERS), tree])
    levels = levels if sides is None else np.vstack([sides, levels])
    order = np.lexsort(levels[::-1]).astype(np.int32)
    ends = np.flatnonzero(np.diff(levels[:, order], prepend=-1, append=-1).any(axis=0))
    words = np.ascontiguousarray(codes[order, :16]).view(np.uint32)
    starts, ends = ends[:-1], ends[1:]
    while (large := ends - starts > _LEAF).any():
        starts, ends = starts[large], ends[large]
        leanings = np.zeros(len(order), np.int64)
        middles = _halve(words, starts, ends, leanings, np.empty((2, words.shape[1]), np.uint32))
        edges = np.zeros(len(order) + 1, np.int64)
        edges[starts] = edges[ends] = 1
        moved = np.argsort(np.cumsum(edges[:-1]) * 1024 + leanings, kind="stable")
        order, words = order[moved], words[moved]
        starts, ends = np.append(starts, middles), np.append(middles, ends)
    return order


@njit(inline="always")
def _ones(word: np.uint32) -> np.int64:
    bits = np.int64(word)
    bits -= bits >> 1 & 0x55555555
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333)
    return ((bits + (bits >> 4) & 0x0F0F0F0F) * 0x01010101 >> 24) & 255


@njit(nogil=True)
def _halve(
    words: NDArray[np.uint32],
    starts: NDArray[np.intp],
    ends: NDArray[np.intp],
    leanings: NDArray[np.int64],
    centres: NDArray[np.uint32],
) -> NDArray[np.int64]:
    """Sets how much nearer each member is to its group's second centre than to its first; returns where to cut."""
    middles = np.empty(len(starts), np.int64)
    for group in range(len(starts)):
        start, end = starts[group], ends[group]
        farthest = start
        for member in range(start, end):
            for j in range(words.shape[1]):
                leanings[member] += _ones(words[member, j] ^ words[start, j])
            if leanings[member] > leanings[farthest]:
                farthest = member
        for j in range(words.shape[1]):
            centres[0, j], centres[1, j] = words[start, j], words[farthest, j]
        for _ in range(_ROUNDS):
            middles[group] = start
            for member in range(start, end):
                leanings[member] = 0
                for j in range(words.shape[1]):
                    leanings[member] += _ones(words[member, j] ^ centres[0, j]) - _ones(
                        words[member, j] ^ centres[1, j]
                    )
                middles[group] += leanings[member] <= 0
            for j in range(words.shape[1]):
                first, second = zeros(), zeros()
                for member in range(start, end):
                    if leanings[member] <= 0:
                        first = add_where(first - 1, words[member, j], 2)
                    else:
                        second = add_where(second - 1, words[member, j], 2)
                centres[0, j], centres[1, j] = signs(first), signs(second)
        margin = (end - start) // 8  # keeps the tree shallow when codes are equal
        middles[group] = min(max(middles[group], start + margin), end - margin)
    return middles
