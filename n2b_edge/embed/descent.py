"""One epoch of straight-through logistic descent.

Each node has a float row in [-1, 1] whose signs are its code. It meets positives (nodes on short walks from it) and
negatives (a window of a random pool), scores each by

    sharpness * (1 - 2 * hamming / bits) + bias[node] + bias[other]

against last epoch's codes, and moves only its own row and bias. So nodes can be taken in any order, on any thread.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.lanes import LANES, aligned, clip, distances, load, signs, store, tally, total, zeros
from n2b_edge.embed.random import below, draw, stream
from n2b_edge.jit import njit

MAX_POSITIVES = 320  # of one node in one epoch, which bounds the time spent on a hub
_BIAS_RATE = 0.3  # a mean error is at most 1, so a bias crosses its few logits within the first epochs
_TALLY = np.float32(32000)  # the shares of a batch add up to this, which fits a 16-bit lane

# Without reference counting, which would be an atomic operation on every array handed to a helper.
_kernel = njit(nogil=True, error_model="numpy", _nrt=False)
_helper = njit(inline="always")


class Walks(NamedTuple):
    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    shares: NDArray[np.float32]  # each row's running share of its weight; empty without weights
    sides: NDArray[np.uint8]  # which half of the pool a node's negatives come from
    hops: int  # between two positives of a walk: 2 keeps them on the other side of a bipartite graph


class Nodes(NamedTuple):
    words: NDArray[np.uint32]  # nodes x bits/32
    biases: NDArray[np.float32]


class Samples(NamedTuple):
    words: NDArray[np.uint32]  # bits/32 x samples, so that one load gives the same word of 32 samples
    biases: NDArray[np.float32]


class Step(NamedTuple):
    seed: int
    epoch: int
    rate: float  # the root mean square of a row's move
    onward: float  # the chance that a walk goes on
    sharpness: float
    negatives: int  # for each positive
    repulsion: float  # what those weigh together
    prefixes: NDArray[np.float32]  # entry j weighs the loss of the code cut after word j


class Scratch(NamedTuple):
    visited: NDArray[np.int32]
    met: Samples
    errors: NDArray[np.float32]
    gradient: NDArray[np.float32]
    amounts: NDArray[np.uint32]


def scratch_for(bits: int) -> Scratch:
    met = Samples(aligned((bits // 32, MAX_POSITIVES), np.uint32), aligned((MAX_POSITIVES,), np.float32))
    errors, gradient = aligned((2, bits), np.float32)
    return Scratch(np.empty(MAX_POSITIVES, np.int32), met, errors, gradient, aligned((LANES,), np.uint32))


@_helper
def _neighbour(walks: Walks, node: int, share: np.uint64) -> int:
    """The neighbour that lies `share` / 2^32 of the way through the node's links, by weight."""
    low, high = walks.indptr[np.uint32(node)], walks.indptr[np.uint32(node) + np.uint32(1)] - 1
    if len(walks.shares) == 0:
        return walks.indices[np.uint64(low) + (share * np.uint64(high - low + 1) >> np.uint64(32))]
    while low < high:
        middle = (low + high) >> 1
        if walks.shares[middle] > share * 2.0**-32:
            high = middle
        else:
            low = middle + 1
    return walks.indices[low]


@_kernel
def _walk(walks: Walks, node: int, onward: float, state: np.uint64, visited: NDArray[np.int32], count: int) -> None:
    """All walks advance together, so that their memory reads overlap. First steps are spread evenly over the links."""
    state, word = draw(state)
    jitter = np.int64(word >> np.uint64(48))
    firsts = min(count, max(1, int(count * (1 - onward) + (word & np.uint64(0xFFFF)) / 65536)))
    spacing = (1 << 32) // firsts
    for sample in range(firsts):
        visited[sample] = _neighbour(walks, node, np.uint64(sample * spacing + (jitter * spacing >> 16)))
    spacing = ((count - 1) << 32) // max(1, count - firsts)
    place = int(jitter * spacing >> 16)
    for sample in range(firsts, count):
        state, word = draw(state)
        reached = _neighbour(walks, visited[np.uint32(min(sample - 1, place >> 32))], word >> np.uint64(32))
        if walks.hops == 2:
            reached = _neighbour(walks, reached, word & np.uint64(0xFFFFFFFF))
        visited[np.uint32(sample)] = reached
        place += spacing


@_helper
def _sigmoid(logits: Any) -> Any:
    odds = 1 - clip(logits, 16) * (1 / 64)
    for _ in range(6):  # (1 - x / 64) ** 64 stands in for exp(-x)
        odds = odds * odds
    return 1 / (1 + odds)


@_helper
def _meet(
    node: int,
    old: Nodes,
    samples: Samples,
    start: int,
    count: int,
    label: float,
    weight: float,
    step: Step,
    scratch: Scratch,
) -> float:
    """Add the samples' pull to the gradient, and return their summed error at full width."""
    width, stride = samples.words.shape
    errors, gradient = scratch.errors, scratch.gradient
    summed = zeros()
    for batch in range(start, start + count, LANES):
        offsets = load(samples.biases, batch) + (old.biases[node] + step.sharpness)
        distance, error = zeros(), zeros()
        for j in range(width):
            distance = distance + distances(samples.words, j * stride + batch, old.words[node, j])
            if step.prefixes[j] > 0:
                error = (label - _sigmoid(offsets - distance * (2 * step.sharpness / (LANES * (j + 1))))) * weight
            store(errors, j * LANES, error * step.prefixes[j])
        summed = summed + error
        error = zeros()
        for j in range(width - 1, -1, -1):
            error = error + load(errors, j * LANES)  # a word answers for every prefix that holds it
            whole = total(error)
            if abs(whole) > 1e-12:  # errors in a batch have one sign, so they can be tallied as shares of their sum
                ones = tally(samples.words, j * stride + batch, error * (_TALLY / whole), scratch.amounts)
                store(gradient, j * LANES, load(gradient, j * LANES) + (ones - _TALLY / 2) * (whole / _TALLY))
    return total(summed)


@_kernel
def descend(
    turn: NDArray[np.int32],
    walks: Walks,
    old: Nodes,
    pool: Samples,
    step: Step,
    rows: NDArray[np.float32],
    new: Nodes,
    scratch: Scratch,
) -> float:
    """Update `rows` and `new` for the nodes of `turn`, and return the sum of their mean errors on positives."""
    width, half = old.words.shape[1], len(pool.biases) // 2
    visited, met, _, gradient, _ = scratch
    loss = 0.0
    for node in turn:
        positives = min(LANES * (1 + (walks.indptr[node + 1] - walks.indptr[node]) // LANES), MAX_POSITIVES)
        negatives = positives * step.negatives
        state, word = draw(stream(step.seed, step.epoch, node))
        _walk(walks, node, step.onward, state, visited, positives)
        for sample in range(positives):
            met.biases[sample] = old.biases[np.uint32(visited[sample])]
        for j in range(width):
            store(gradient, j * LANES, zeros())
            for sample in range(positives):
                met.words[j, sample] = old.words[np.uint32(visited[sample]), j]

        window = walks.sides[node] * half + below(word, half - negatives)
        missed = _meet(node, old, met, 0, positives, 1.0, 1.0, step, scratch)
        surplus = _meet(node, old, pool, window, negatives, 0.0, step.repulsion / step.negatives, step, scratch)

        for j in range(width):
            at = (np.int64(node) * width + j) * LANES
            pull = load(gradient, j * LANES)
            row = clip(load(rows, at) + pull * (step.rate / (np.sqrt(total(pull * pull) / LANES) + 1e-6)), 1)
            store(rows, at, row)
            new.words[node, j] = signs(row)
        new.biases[node] = old.biases[node] + _BIAS_RATE * (missed + surplus) / positives
        loss += missed / positives
    return loss


@_kernel
def smooth(
    rows: NDArray[np.float32], word: int, walks: Walks, share: float, size: float, spare: NDArray[np.float32]
) -> None:
    """Blend one word of each row with its neighbours', where a hub counts for little; its mean square becomes size^2.

    `spare` has room for that word of every row.
    """
    indptr, indices, stride = walks.indptr, walks.indices, rows.shape[1]
    for node in range(len(rows)):
        row = load(rows, node * stride + word * LANES)
        store(spare, node * LANES, row / max(1, indptr[node + 1] - indptr[node]))
    for node in range(len(rows)):
        around, before = zeros(), 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            weight = 1.0
            if len(walks.shares):
                weight, before = walks.shares[entry] - before, walks.shares[entry]
            around = around + load(spare, np.int64(indices[entry]) * LANES) * weight
        row = _scaled(load(spare, node * LANES), 1.0) + _scaled(around, share)
        store(rows, node * stride + word * LANES, clip(_scaled(row, size), 1))


@_helper
def _scaled(row: Any, size: float) -> Any:
    return row * (size / np.sqrt(total(row * row) / LANES + 1e-30))
