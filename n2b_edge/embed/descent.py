"""One epoch of straight-through logistic descent.

Each node has a float row in [-1, 1] whose signs are its code. It meets positives (nodes on short walks from it) and
negatives (a window of a random pool), scores each by

    sharpness * (1 - 2 * hamming / bits) + bias[node] + bias[other]

against last epoch's codes, and moves only its own row and bias. So nodes can be taken in any order, on any thread.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from n2b_edge.embed.lanes import LANES, add_where, clip, distances, load, signs, store, total, zeros
from n2b_edge.embed.random import below, draw, stream

MAX_SAMPLES = 1024  # positives, and negatives, of one node in one epoch


class Walks(NamedTuple):
    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    shares: NDArray[np.float32]  # each row's running share of its weight; empty without weights
    sides: NDArray[np.uint8]


class Nodes(NamedTuple):
    words: NDArray[np.uint32]  # nodes x bits/32
    biases: NDArray[np.float32]


class Pool(NamedTuple):
    """Negatives, word by word: bits/32 x size, flat. The first half serves side 0 and the second side 1."""

    words: NDArray[np.uint32]
    biases: NDArray[np.float32]


class Step(NamedTuple):
    seed: int
    epoch: int
    rate: float
    bias_rate: float
    onward: float  # the chance that a walk goes on
    sharpness: float
    per_link: float  # positives drawn for each link of a node
    negatives: int  # drawn for each positive
    repulsion: float  # their total weight against one positive
    a: float
    b: float
    c: float


@njit(inline="always", cache=True)
def _neighbour(walks: Walks, node: int, share: float) -> int:
    low, high = walks.indptr[node], walks.indptr[node + 1] - 1
    if len(walks.shares) == 0:
        return walks.indices[low + np.int64(share * (high - low + 1))]
    while low < high:
        middle = (low + high) >> 1
        if walks.shares[middle] > share:
            high = middle
        else:
            low = middle + 1
    return walks.indices[low]


class Scratch(NamedTuple):
    visited: NDArray[np.int32]
    met: Pool
    errors: NDArray[np.float32]
    gradient: NDArray[np.float32]


def scratch_for(bits: int) -> Scratch:
    met = Pool(np.empty(bits // 32 * MAX_SAMPLES, np.uint32), np.empty(MAX_SAMPLES, np.float32))
    return Scratch(np.empty(MAX_SAMPLES, np.int32), met, np.empty(bits, np.float32), np.empty(bits, np.float32))


@njit(nogil=True, cache=True, error_model="numpy", _nrt=False)
def descend(
    turn: NDArray[np.int32],
    walks: Walks,
    old: Nodes,
    pool: Pool,
    step: Step,
    prefixes: NDArray[np.float32],
    rows: NDArray[np.float32],
    new: Nodes,
    scratch: Scratch,
) -> float:
    """Update `rows` and `new` for the nodes of `turn`, and return the sum of their mean errors on positives.

    `prefixes[j]` weighs the loss of the code cut after word j.
    """
    width = old.words.shape[1]
    pool_size = len(pool.biases)
    visited, (met_words, met_biases), errors, gradient = scratch
    loss = 0.0
    for node in turn:
        degree = walks.indptr[node + 1] - walks.indptr[node]
        positives = min(LANES * (1 + int(degree * step.per_link) // LANES), MAX_SAMPLES // step.negatives // LANES * LANES)
        negatives = positives * step.negatives
        state, word = draw(stream(step.seed, step.epoch, node))
        window = walks.sides[node] * (pool_size // 2) + below(word, pool_size // 2 - negatives)

        # All walks advance together, so that their memory reads overlap. First steps are spread evenly over the links.
        jitter = (word & np.uint64(0xFFFF)) / 65536.0
        firsts = max(1, int(positives * (1 - step.onward) + jitter))
        spacing = 1 / firsts
        for sample in range(firsts):
            visited[sample] = _neighbour(walks, node, (sample + jitter) * spacing)
        spacing = (positives - 1) / max(1, positives - firsts)
        for sample in range(firsts, positives):
            state, word = draw(state)
            parent = visited[min(sample - 1, int((sample - firsts + jitter) * spacing))]
            visited[sample] = _neighbour(walks, parent, np.int64(word >> np.uint64(32)) * 2.0**-32)
        for sample in range(positives):
            other = visited[sample]
            met_biases[sample] = old.biases[other] if other != node else 100
            for j in range(width):
                met_words[j * MAX_SAMPLES + sample] = old.words[other, j]

        for j in range(width):
            store(gradient, j * LANES, zeros())
        missed = zeros()
        surplus = zeros()
        for batch in range(0, positives + negatives, LANES):
            linked = batch < positives
            if linked:
                words, at, stride = met_words, batch, MAX_SAMPLES
                offsets = load(met_biases, at) + old.biases[node]
                weight = 1.0
            else:
                words, at, stride = pool.words, window + batch - positives, pool_size
                offsets = load(pool.biases, at) + old.biases[node]
                weight = step.repulsion / step.negatives
            distance = zeros()
            error = zeros()
            for j in range(width):
                distance = distance + distances(words, j * stride + at, old.words[node, j])
                error = zeros()
                if prefixes[j] > 0:
                    logit = offsets + step.sharpness - distance * (2 * step.sharpness / (LANES * (j + 1)))
                    odds = 1 - clip(logit, 16) * (1 / 64)
                    for _ in range(6):  # (1 - x / 64) ** 64 stands in for exp(-x)
                        odds = odds * odds
                    error = (linked * 1.0 - 1 / (1 + odds)) * weight
                store(errors, j * LANES, error * prefixes[j])
            if linked:
                missed = missed + error
            else:
                surplus = surplus + error
            # A word answers for the error of every prefix that holds it.
            error = zeros()
            for j in range(width - 1, -1, -1):
                error = error + load(errors, j * LANES)
                store(errors, j * LANES, error)
                even, odd = load(gradient, j * LANES), zeros() - total(error) * 0.5
                source, amount = np.uint64(j * stride + at), np.uint64(j * LANES)
                for lane in range(0, LANES, 2):
                    even = add_where(even, words[source + np.uint64(lane)], errors[amount + np.uint64(lane)])
                    odd = add_where(odd, words[source + np.uint64(lane + 1)], errors[amount + np.uint64(lane + 1)])
                store(gradient, j * LANES, even + odd)

        for j in range(width):
            at = (np.int64(node) * width + j) * LANES
            pull = load(gradient, j * LANES)
            size = np.sqrt(total(pull * pull) / LANES) + 1e-6
            rate = step.rate / (size ** step.a * (positives / 32) ** step.b) if step.a != 1 else step.rate / size
            row = clip(load(rows, at) * (1 - step.c * step.rate) + pull * rate, 1)
            store(rows, at, row)
            new.words[node, j] = signs(row)
        new.biases[node] = old.biases[node] + step.bias_rate * total(missed + surplus) / positives
        loss += total(missed) / positives
    return loss
