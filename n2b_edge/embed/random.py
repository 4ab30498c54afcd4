"""Counter-based random numbers (SplitMix64): a stream per node and step gives the same draws on any thread."""

import numpy as np

from n2b_edge.jit import njit

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@njit(inline="always")
def _mix(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@njit(inline="always")
def stream(seed: int, step: int, item: int) -> np.uint64:
    """The first state of the stream that belongs to `item` at `step`."""
    return _mix(_mix(_mix(np.uint64(seed) + _GOLDEN) + np.uint64(step)) + np.uint64(item))


@njit(inline="always")
def draw(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state and 64 random bits."""
    state = state + _GOLDEN
    return state, _mix(state)


@njit(inline="always")
def below(word: np.uint64, limit: int) -> np.int64:
    """An integer from 0 to limit - 1, made from the word's high half; the low half stays free for another use."""
    return np.int64(((word >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))
