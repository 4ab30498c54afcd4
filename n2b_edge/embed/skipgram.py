"""Skip-gram with negative sampling, in parallel without races: the one kernel of DeepWalk and first-order LINE.

For a pair, it raises log sigmoid(centre . context) + the sum over negatives of log sigmoid(-centre . negative).

Training goes by episodes. Each deals the nodes into parts at random and sorts its pairs into blocks by the parts of
their two ends; a pair's negatives come from its context's part. Blocks that share no part touch different rows, so they
can run at once, and the result is the same on any number of threads. A block's rows also fit the cache better.
"""

# numba's stubs know neither intrinsics nor _nrt=False, which keeps reference counting out of inner loops.
# mypy: disable-error-code="call-arg, call-overload, var-annotated"

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.embedding import Progress
from n2b_edge.embed.lanes import LANES, aligned, load, store, total, zeros
from n2b_edge.embed.prefetch import prefetch
from n2b_edge.embed.random import below, draw, stream
from n2b_edge.embed.walk_pairs import Corpus, Episode, Episodes, Nodes
from n2b_edge.graph.graph import Graph
from n2b_edge.jit import njit

Floats = NDArray[np.float32]
Offsets = NDArray[np.int64]

_PAIRS_PER_DRAW = 4  # consecutive pairs share their negatives, whose rows then stay in the cache
_FETCH_AHEAD = 3  # pairs
_LINE_FLOATS = 16  # in a cache line
_PER_LOGIT = 64  # entries of the two tables
_LOGITS = np.linspace(-8, 8, 16 * _PER_LOGIT + 1)
_MIDDLE = len(_LOGITS) / 2
_SIGMOID = (1 / (1 + np.exp(-_LOGITS))).astype(np.float32)
_SOFTPLUS = np.logaddexp(0, _LOGITS).astype(np.float32)


class Tables(NamedTuple):
    """nodes x dimensions, a multiple of 32. First-order LINE has one array as both."""

    centres: Floats
    contexts: Floats


def new_table(count: int, dimensions: int) -> Floats:
    """Zeros, with each row on cache lines of its own."""
    table = aligned((count, dimensions), np.float32)
    table.fill(0)
    return table


def train(graph: Graph, tables: Tables, corpus: Corpus, rng: np.random.Generator, progress: Progress) -> list[float]:
    """Change the tables in place. Returns each episode's mean loss for a pair."""
    if not graph.edge_count:
        return []
    source = Episodes(graph, corpus, rng)
    losses = []
    with ThreadPoolExecutor(numba.get_num_threads()) as threads:
        upcoming = threads.submit(source.episode, 0)
        for number in range(source.count):
            episode, loss = upcoming.result(), 0.0
            if number + 1 < source.count:
                upcoming = threads.submit(source.episode, number + 1)
            # For any one gap, each part is in just one of the couples (part, part XOR gap).
            for turn, gap in enumerate(rng.permutation(source.parts).tolist()):
                rate = corpus.rate * (1 - (number + (turn + 0.5) / source.parts) / source.count)
                couples = [(part, part ^ gap) for part in range(source.parts) if part <= part ^ gap]
                jobs = [threads.submit(_descend, tables, episode, *two, corpus.negatives, rate) for two in couples]
                loss += sum(job.result() for job in jobs)
            losses.append(loss / len(episode.pairs))
            progress((number + 1) / source.count)
    return losses


@njit(inline="always")
def _fetch_row(table: Floats, offset: int) -> None:
    for lane in range(0, table.shape[1], _LINE_FLOATS):
        prefetch(table, offset + lane)


@njit(inline="always")
def _learn_pair(
    centres: Floats, contexts: Floats, centre: int, others: Offsets, rate: float, steps: Floats
) -> np.float32:
    """One step on the rows at these offsets: a centre's, its context's and its negatives'. Returns their loss."""
    loss = np.float32(0)
    for at in range(len(others)):
        other = others[at]
        products = zeros()
        for lane in range(0, centres.shape[1], LANES):
            products = products + load(centres, centre + lane) * load(contexts, other + lane)
        wrongness = total(products) * np.float32(_PER_LOGIT if at else -_PER_LOGIT)
        index = np.uint32(min(np.float32(len(_SIGMOID) - 1), max(np.float32(0), wrongness + np.float32(_MIDDLE))))
        counts = np.float32((at == 0) | (other != others[0]))  # as its own negative, a row of LINE stays short
        steps[at] = _SIGMOID[index] * np.float32(-rate if at else rate) * counts
        loss += _SOFTPLUS[index] * counts
    for lane in range(0, centres.shape[1], LANES):
        row = moved = load(centres, centre + lane)
        for at in range(len(others)):
            other_row = load(contexts, others[at] + lane)
            moved = moved + other_row * steps[at]
            store(contexts, others[at] + lane, other_row + row * steps[at])
        store(centres, centre + lane, moved)
    return loss


@njit(_nrt=False)
def _learn_run(
    tables: Tables, pairs: Nodes, first: int, last: int, others: Offsets, rate: float, steps: Floats
) -> float:
    """The pairs from `first` to `last` - 1, against the negatives in `others[1:]`."""
    centres, contexts = tables
    width, loss = centres.shape[1], 0.0
    for pair in range(first, last):
        ahead = min(pair + _FETCH_AHEAD, len(pairs) - 1)
        _fetch_row(centres, pairs[ahead, 0] * width)
        _fetch_row(contexts, pairs[ahead, 1] * width)
        others[0] = pairs[pair, 1] * width
        loss += float(_learn_pair(centres, contexts, pairs[pair, 0] * width, others, rate, steps))
    return loss


@njit(nogil=True, error_model="numpy")
def _descend(tables: Tables, episode: Episode, part: int, other_part: int, negatives: int, rate: float) -> float:
    """Stochastic gradient descent on the blocks between two parts. Returns the sum of their pairs' losses."""
    pairs, noise, group_count = episode.pairs, episode.noise, len(episode.noise_firsts) - 1
    others, steps = np.empty(1 + negatives, np.int64), np.empty(1 + negatives, np.float32)
    loss = 0.0
    for _ in range(1 if part == other_part else 2):
        for group in (2 * other_part, 2 * other_part + 1):
            block = part * group_count + group
            low, high, end = episode.noise_firsts[group], episode.noise_firsts[group + 1], episode.firsts[block + 1]
            state = stream(episode.seed, 0, block)
            for first in range(episode.firsts[block], end, _PAIRS_PER_DRAW):
                for at in range(1, 1 + negatives):
                    state, word = draw(state)
                    others[at] = noise[low + below(word, high - low)] * tables.contexts.shape[1]
                    _fetch_row(tables.contexts, others[at])
                loss += _learn_run(tables, pairs, first, min(first + _PAIRS_PER_DRAW, end), others, rate, steps)
        part, other_part = other_part, part
    return loss
