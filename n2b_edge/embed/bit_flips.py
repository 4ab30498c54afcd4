"""One iteration of NODE2BINARY on packed words: each tree node counts votes to flip each bit, then flips at random.

The votes (the paper's discrete gradient) of a descendant `a` and an ancestor `b`, at one position:

    ancestor pair (alpha)   (0, 1): +1 to both; (1, 1): -1 to a; (0, 0): -1 to b
    negative pair (beta)    no position is (0, 1): +1 to a at (1, 1), +1 to b at (0, 0); exactly one is: -1 to both
    siblings (gamma)        +1 where they differ, -1 where they agree

Ancestor and sibling votes follow from counts of ones. They make a `pull` towards 1: votes to flip a 0, and as many
against flipping a 1. A node reads the last iteration's codes, writes only its own, and draws its negative pairs from
its own random stream, so nodes can be taken in any order, on any thread.
"""

# numba's stubs know neither intrinsics nor _nrt=False, which keeps reference counting out of inner loops.
# mypy: disable-error-code="call-arg, call-overload, var-annotated, arg-type"

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from n2b_edge.embed.lanes import LANES, add_where, load, signs, store, total, zeros
from n2b_edge.embed.random import draw, stream
from n2b_edge.embed.tree_pairs import Counts, Pairs, draw_partners
from n2b_edge.jit import njit

Words = NDArray[np.uint32]  # tree nodes x bits/32
Floats = NDArray[np.float32]  # one for each bit

LOSSES = ("ancestor", "negative", "sibling")

_NO_VIOLATION, _SEVERAL = -1, -2
# x exceeds a random one of these with probability max(0, tanh(x) / 2).
_HURDLES = np.concatenate([np.arctanh((np.arange(2048) + 0.5) / 2048), np.full(2048, np.inf)]).astype(np.float32)


class Rule(NamedTuple):
    """What one vote of each kind adds to tanh's argument, and that argument with no votes."""

    alpha: float
    beta: float
    gamma: float
    offset: float


@njit(inline="always")
def _add_ones(sums: Floats, codes: Words, node: int, amount: float) -> None:
    for word in range(codes.shape[1]):
        store(sums, word * LANES, add_where(load(sums, word * LANES), codes[node, word], np.float32(amount)))


@njit(inline="always")
def _violation(codes: Words, a: int, b: int) -> int:
    """The position at which (a, b) is (0, 1), if there is exactly one."""
    found = _NO_VIOLATION
    for word in range(codes.shape[1]):
        wrong = np.int64(codes[np.uint64(b), word] & ~codes[np.uint64(a), word])
        if wrong & (wrong - 1):
            return _SEVERAL
        if wrong:
            if found != _NO_VIOLATION:
                return _SEVERAL
            found = LANES * word + trailing_zeros(wrong)
    return found


@njit(_nrt=False)
def _negative_votes(codes: Words, ends: Counts, node: int, on_top: bool, partners: Counts, votes: Floats) -> int:
    """Add the node's votes from its pairs with `partners`. Returns how many of them pass for ancestor pairs."""
    passing = 0
    for partner in partners:
        a, b = (np.int64(partner), node) if on_top else (node, np.int64(partner))
        position = _violation(codes, a, b)
        if position == _SEVERAL or b <= a < ends[b]:
            continue
        if position != _NO_VIOLATION:
            votes[position] -= 1
            continue
        passing += 1
        for word in range(codes.shape[1]):
            # All of b's ones are in a, so (1, 1) stands where b is 1, and (0, 0) where a is 0.
            where = np.uint32(~codes[a, word] if on_top else codes[b, word])
            store(votes, word * LANES, add_where(load(votes, word * LANES), where, np.float32(1)))
    return passing


@njit(_nrt=False)
def _family_pull(codes: Words, pairs: Pairs, rule: Rule, family: Counts, sampled: bool, pull: Floats) -> float:
    """Set the pull that the children of one parent share. Returns their mean Hamming distance."""
    size = len(family)
    pull[:] = 0
    for child in family:
        _add_ones(pull, codes, child, 1.0)
    differences = 0.0
    for at in range(0, len(pull), LANES):
        ones = load(pull, at)
        differences += total(ones * (size - ones))
        store(pull, at, (2 * ones - size) * (0.0 if sampled else rule.gamma))
    above, weight = pairs.parents[family[0]], rule.alpha
    while above >= 0:
        _add_ones(pull, codes, above, weight)
        above, weight = pairs.parents[above], rule.alpha * pairs.indirect_share
    return differences / max(size * (size - 1) / 2, 1)


@njit(_nrt=False)
def _descendant_pull(codes: Words, pairs: Pairs, rule: Rule, node: int, pull: Floats) -> float:
    """Each descendant's 0 pulls the node towards 0. Returns the node's ancestor loss."""
    loss = 0.0
    for word in range(codes.shape[1]):
        lacking = zeros()
        for below in range(node + 1, pairs.ends[node]):
            share = 1.0 if pairs.parents[below] == node else pairs.indirect_share
            lacking = add_where(lacking, np.uint32(~codes[below, word]), np.float32(share))
        store(pull, word * LANES, load(pull, word * LANES) - lacking * rule.alpha)
        loss += total(add_where(zeros(), codes[node, word], np.float32(1)) * lacking)
    return loss


@njit(inline="always")
def _flipped(word: np.uint32, arguments: Floats, state: np.uint64) -> tuple[np.uint32, np.uint64]:
    """The word with each bit flipped with probability max(0, tanh(its argument) / 2), and the next state."""
    candidates = np.int64(signs(load(arguments, 0)))
    flips = 0
    while candidates:
        bit = trailing_zeros(candidates)
        candidates &= candidates - 1
        state, chance = draw(state)
        flips |= np.int64(arguments[np.uint64(bit)] > _HURDLES[chance >> np.uint64(52)]) << bit
    return np.uint32(word ^ flips), state


@njit(nogil=True, error_model="numpy")
def flip_families(
    first: int, last: int, codes: Words, pairs: Pairs, rule: Rule, seed: int, step: int, new: Words
) -> NDArray[np.float64]:
    """Write to `new` the next codes of families `first` to `last` - 1. Returns their part of each of LOSSES."""
    count, width = codes.shape
    parents, ends, lower, upper = pairs.parents, pairs.ends, pairs.as_descendant, pairs.as_ancestor
    reach, partners = pairs.sibling_reach, np.empty(pairs.most_partners, np.int32)
    family_pull, pull = np.empty(width * LANES, np.float32), np.empty(width * LANES, np.float32)
    votes, arguments = np.zeros(width * LANES, np.float32), np.empty(LANES, np.float32)
    losses = np.zeros(len(LOSSES))
    for index in range(first, last):
        family = pairs.children[pairs.family_starts[index] : pairs.family_starts[index + 1]]
        sampled = len(family) - 1 > 2 * reach
        distance = _family_pull(codes, pairs, rule, family, sampled, family_pull)
        losses[2] += distance * len(family) * min(len(family) - 1, 2 * reach) / 2 * pairs.sibling_share
        offset = rule.offset + (0.0 if sampled else rule.gamma)  # the family's count has each node agree with itself
        for place in range(len(family)):
            node = np.int64(family[place])
            for at in range(0, len(pull), LANES):
                store(pull, at, load(family_pull, at) - (2 * reach * rule.gamma if sampled else 0.0))
            for gap in range(1, reach + 1 if sampled else 0):
                _add_ones(pull, codes, family[place - gap], 2 * rule.gamma)
                _add_ones(pull, codes, family[place + gap - len(family)], 2 * rule.gamma)
            if ends[node] > node + 1:
                losses[0] += _descendant_pull(codes, pairs, rule, node, pull)

            # At each end, the negative pairs are those drawn and then the node's ancestor pairs, reversed.
            state = stream(seed, step, node)
            state, drawn = draw_partners(lower.kept[node], lower.replacing, lower.pool, count, state, partners)
            for below in range(node + 1, ends[node]):
                partners[drawn] = below
                drawn += 1
            losses[1] += _negative_votes(codes, ends, node, False, partners[:drawn], votes)
            state, drawn = draw_partners(upper.kept[node], upper.replacing, upper.pool, count, state, partners)
            above = parents[node]
            while above >= 0:
                partners[drawn] = above
                drawn, above = drawn + 1, parents[above]
            _negative_votes(codes, ends, node, True, partners[:drawn], votes)

            for word in range(width):
                at, towards_one = word * LANES, add_where(zeros() + 1, codes[node, word], np.float32(-2))
                store(arguments, 0, towards_one * load(pull, at) + load(votes, at) * rule.beta + offset)
                store(votes, at, zeros())
                new[node, word], state = _flipped(codes[node, word], arguments, state)
    return losses
