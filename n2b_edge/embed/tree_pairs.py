"""NODE2BINARY's ancestor, sibling and negative pairs. The tree's shape implies them, so none is ever listed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.leiden_tree import Tree
from n2b_edge.embed.random import below, draw
from n2b_edge.jit import njit

Counts = NDArray[np.int32]

_HALF = np.uint64(32)


class End(NamedTuple):
    """How to draw the negative pairs in which a node stands at one given end."""

    kept: NDArray[np.float32]  # per tree node: pairs in which it is kept and the other end is uniformly random
    replacing: float  # pairs in which a node is the random end
    pool: Counts  # the kept ends of those, each as often as it is likely


class Pairs(NamedTuple):
    parents: Counts
    ends: Counts
    children: Counts  # tree nodes by parent, the root first as a family of its own
    family_starts: NDArray[np.int64]  # into `children`
    as_descendant: End
    as_ancestor: End
    most_partners: int
    indirect_share: float  # what the cap leaves of the ancestor pairs that skip a level
    sibling_share: float
    sibling_reach: int  # a node is paired with this many siblings on either side of it


def tree_pairs(tree: Tree, negatives: int, siblings: int, max_pairs: int) -> Pairs:
    """Past `max_pairs`, each pair counts for the chance that a sample of that size would hold it."""
    total = len(tree.parents)
    children = np.argsort(tree.parents, kind="stable").astype(np.int32)
    family_starts = np.flatnonzero(np.diff(tree.parents[children], prepend=-2, append=total))
    reach = siblings or total
    sizes = np.diff(family_starts)
    sibling_pairs = int((sizes * np.minimum(sizes - 1, 2 * reach)).sum()) // 2
    direct = total - 1
    indirect_share = float(np.clip((max_pairs - direct) / max(int(tree.levels.sum()) - direct, 1), 0, 1))

    child_counts = np.bincount(tree.parents[1:], minlength=total)
    ancestors = np.minimum(tree.levels, 1) + indirect_share * np.maximum(tree.levels - 1, 0)
    descendants = child_counts + indirect_share * (tree.ends - np.arange(total) - 1 - child_counts)
    descendants[0] = 0  # every node is below the root, so no pair that keeps it on top is negative

    def distinct_draws(pair_counts: NDArray[np.floating]) -> NDArray[np.float32]:
        """Half of a pair's negatives replace each end, and a pair drawn twice counts once."""
        return (-total * np.expm1(-pair_counts * negatives / 2 / total)).astype(np.float32)

    def end(own: NDArray[np.float32], other: NDArray[np.float32]) -> End:
        copies = np.rint(other * 2 / max(negatives, 1)).astype(np.int64)
        pool = np.repeat(np.arange(total, dtype=np.int32), copies)
        return End(own, float(other.sum(dtype=np.float64) / total) if len(pool) else 0.0, pool)

    lower, upper = distinct_draws(ancestors), distinct_draws(descendants)
    as_descendant, as_ancestor = end(lower, upper), end(upper, lower)
    return Pairs(
        tree.parents,
        tree.ends,
        children,
        family_starts,
        as_descendant,
        as_ancestor,
        2 * total + int(max(as_descendant.replacing, as_ancestor.replacing)) + 4,
        indirect_share,
        min(1.0, max_pairs / max(sibling_pairs, 1)),
        reach,
    )


@njit(inline="always")
def draw_partners(
    kept: float, replacing: float, pool: Counts, total: int, state: np.uint64, partners: Counts
) -> tuple[np.uint64, int]:
    """Fill `partners` with the other ends of one node's negative pairs. Returns the next state and their number."""
    state, word = draw(state)
    fraction = (word & np.uint64(0xFFFF)) / 65536  # rounding at random keeps the mean
    uniform = int(kept + fraction)
    count = uniform + int(replacing + fraction)
    for at in range(0, uniform, 2):
        state, word = draw(state)
        partners[at], partners[at + 1] = below(word, total), below(word << _HALF, total)
    for at in range(uniform, count, 2):
        state, word = draw(state)
        partners[at], partners[at + 1] = pool[below(word, len(pool))], pool[below(word << _HALF, len(pool))]
    return state, count
