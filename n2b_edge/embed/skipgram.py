"""Skip-gram with negative sampling, in parallel without races: the one kernel of DeepWalk and first-order LINE.

For a pair, it raises log sigmoid(centre . context) + the sum over negatives of log sigmoid(-centre . negative).

Training goes by episodes. Each deals the nodes into parts at random and sorts its pairs into blocks by the parts of
their two ends; a pair's negatives come from its context's part. Blocks that share no part touch different rows, so they
can run at once, and the result is the same on any number of threads. A block's rows also fit the cache better.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np
from numba import njit
from numpy.typing import NDArray

from n2b_edge.embed.coarsening import strengths
from n2b_edge.embed.embedding import Progress
from n2b_edge.embed.lanes import LANES, load, store, total, zeros
from n2b_edge.embed.random import below, draw, stream
from n2b_edge.embed.walk_pairs import Nodes, Walker, by_key, walk_pairs
from n2b_edge.graph.graph import Graph

Floats = NDArray[np.float32]

_PART_NODES = 1024  # a smaller part would be a poor source of negatives
_MOST_PARTS = 16
_EPISODE_PAIRS = 2**21
_FEWEST_EPISODES = 20
_NOISE_POWER = 0.75
_PAIRS_PER_DRAW = 4  # consecutive pairs share their negatives, whose rows then stay in the cache
_LOGITS = np.linspace(-8, 8, 1025)
_SIGMOID = (1 / (1 + np.exp(-_LOGITS))).astype(np.float32)
_SOFTPLUS = np.logaddexp(0, _LOGITS).astype(np.float32)


@dataclass(frozen=True)
class Corpus:
    """What to learn from, and how hard."""

    walks: int  # in all
    length: int
    window: int
    from_edges: bool  # walks start at a random edge's end, by weight, instead of at every node in turn
    negatives: int
    rate: float  # at first; it falls to 0


class Tables(NamedTuple):
    """nodes x dimensions, a multiple of 32. First-order LINE has one array as both."""

    centres: Floats
    contexts: Floats


class Noise(NamedTuple):
    nodes: NDArray[np.int64]  # each as often as it is likely, by part and then by side
    firsts: NDArray[np.int64]  # where 2 * part + side begins
    sides: NDArray[np.uint8]


def new_table(count: int, dimensions: int) -> Floats:
    """Zeros, with each row on cache lines of its own."""
    memory = np.zeros(count * dimensions + 16, np.float32)
    return memory[-memory.ctypes.data % 64 // 4 :][: count * dimensions].reshape(count, dimensions)


def train(graph: Graph, tables: Tables, corpus: Corpus, rng: np.random.Generator, progress: Progress) -> list[float]:
    """Change the tables in place. Returns each episode's mean loss for a pair."""
    linked = np.flatnonzero(graph.degrees).astype(np.int32)
    if len(linked) == 0:
        return []
    strength = strengths(graph)
    running = (
        np.empty(0)
        if graph.weights is None
        else np.cumulative_sum(graph.weights / strength[graph.rows], include_initial=True)
    )
    walker = Walker(graph.indptr, graph.indices, running, corpus.length, corpus.window)
    origins = _repeated(linked, strength[linked], 16) if corpus.from_edges else linked
    origins = rng.permutation(origins)
    noise_nodes = _repeated(linked, strength[linked] ** _NOISE_POWER, 4).astype(np.int64)
    sides = np.zeros(graph.node_count, np.uint8) if graph.sides is None else graph.sides
    part_count = min(_MOST_PARTS, 1 << max(len(linked) // _PART_NODES, 1).bit_length() - 1)
    pair_count = corpus.walks * corpus.length * min(corpus.window + 1, corpus.length - 1)
    episodes = min(max(pair_count // max(_EPISODE_PAIRS, 4 * len(linked)), _FEWEST_EPISODES), corpus.walks)
    seed = int(rng.integers(2**63))
    losses = []
    with ThreadPoolExecutor(numba.get_num_threads()) as threads:

        def prepare(episode: int) -> tuple[Nodes, NDArray[np.int64], Noise]:
            parts = np.random.default_rng([seed, episode]).integers(part_count, size=graph.node_count, dtype=np.uint8)
            walks = np.arange(corpus.walks * episode // episodes, corpus.walks * (episode + 1) // episodes)
            pairs, firsts = walk_pairs(walker, origins[walks % len(origins)], parts, part_count, seed, episode, 0)
            keys = (2 * parts + sides).astype(np.int32)[noise_nodes]
            return pairs, firsts, Noise(*by_key(noise_nodes, keys, 2 * part_count), sides)

        upcoming = threads.submit(prepare, 0)
        for episode in range(episodes):
            pairs, firsts, noise = upcoming.result()
            if episode + 1 < episodes:
                upcoming = threads.submit(prepare, episode + 1)
            loss = 0.0
            for turn, gap in enumerate(rng.permutation(part_count).tolist()):
                rate = corpus.rate * (1 - (episode + (turn + 0.5) / part_count) / episodes)
                step = (tables, pairs, firsts, noise, corpus.negatives, rate, seed, episode)
                jobs = [
                    threads.submit(_descend, part, part ^ gap, *step)
                    for part in range(part_count)
                    if part <= part ^ gap
                ]
                loss += sum(job.result() for job in jobs)
            losses.append(loss / max(len(pairs), 1))
            progress((episode + 1) / episodes)
    return losses


def _repeated(nodes: Nodes, weights: NDArray[np.float64], mean: int) -> Nodes:
    """Each node in proportion to its weight, and at least once."""
    return np.repeat(nodes, np.maximum(np.rint(mean * weights / weights.mean()), 1).astype(np.int64))


@njit(nogil=True, cache=True, error_model="numpy")
def _descend(
    first_part: int,
    second_part: int,
    tables: Tables,
    pairs: Nodes,
    firsts: NDArray[np.int64],
    noise: Noise,
    negatives: int,
    rate: float,
    seed: int,
    episode: int,
) -> float:
    """Stochastic gradient descent on the blocks between two parts. Returns the sum of their pairs' losses."""
    centres, contexts = tables
    width, part_count = centres.shape[1], len(noise.firsts) // 2
    drawn = np.empty((2, 1 + negatives), np.int64)  # for each side: the offsets of the context's row and its negatives'
    steps = np.empty(1 + negatives, np.float32)
    loss = 0.0
    for half in range(1 if first_part == second_part else 2):
        part = first_part if half else second_part
        block = (first_part + second_part - part) * part_count + part
        state = stream(seed, episode, 1 + block)
        uses = np.zeros(2, np.int64)
        for pair in range(firsts[block], firsts[block + 1]):
            centre, context = np.int64(pairs[pair, 0]) * width, pairs[pair, 1]
            side = noise.sides[context]
            if uses[side] % _PAIRS_PER_DRAW == 0:
                low, high = noise.firsts[2 * part + side], noise.firsts[2 * part + side + 1]
                for at in range(1, 1 + negatives):
                    state, word = draw(state)
                    drawn[side, at] = noise.nodes[low + below(word, high - low)] * width
            uses[side] += 1
            drawn[side, 0] = np.int64(context) * width
            for at in range(1 + negatives):
                other = drawn[side, at]
                products = zeros()
                for lane in range(0, width, LANES):
                    products = products + load(centres, centre + lane) * load(contexts, other + lane)
                wrongness = total(products) * np.float32(64 if at else -64)
                index = np.uint32(min(max(wrongness + np.float32(512.5), np.float32(0)), np.float32(1024)))
                counts = at == 0 or (other != drawn[side, 0] and other != centre)
                steps[at] = _SIGMOID[index] * np.float32(-rate if at else rate) * np.float32(counts)
                loss += _SOFTPLUS[index] * np.float32(counts)
            for lane in range(0, width, LANES):
                row = moved = load(centres, centre + lane)
                for at in range(1 + negatives):
                    offset = drawn[side, at] + lane
                    other_row = load(contexts, offset)
                    moved = moved + other_row * steps[at]
                    store(contexts, offset, other_row + row * steps[at])
                store(centres, centre + lane, moved)
    return loss
