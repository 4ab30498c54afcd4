"""Running epochs of descent.py over a graph, on several threads."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.descent import Nodes, Samples, Step, Walks, descend, scratch_for, smooth
from n2b_edge.embed.lanes import LANES
from n2b_edge.graph.graph import Graph

ROW_SIZE = 0.5  # of a smoothed row's floats: half way to the clip, so that one step can still flip a sign
_POOL_HALF = 8192  # negatives for each side in an epoch: more than any node draws, and few enough to stay in the cache
_UNIFORM_SHARE = 0.3  # of negatives, so that nodes of few links are pushed away too; the others are drawn by degree
_TURN_NODES = 1024  # fewer are not worth handing to a thread
_MOST_TURNS = 64  # enough to keep every thread busy
_PREFIX_WEIGHT = 0.3  # of the loss of the first 32, 64, 128, ... bits; without it a cut to 32 loses a point of recall10


@dataclass(frozen=True)
class Plan:
    epochs: int
    rate: float
    walk_length: float
    sharpness: float
    negatives: int
    repulsion: float
    shorten: bool = True  # long walks lay the graph out, and short ones then sort each neighbourhood


def packed(rows: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.packbits(rows > 0, axis=1, bitorder="little")


class Refiner:
    def __init__(self, graph: Graph, seed: int) -> None:
        self.seed = seed
        sides = np.zeros(graph.node_count, np.uint8) if graph.sides is None else graph.sides
        self.walks = Walks(graph.indptr, graph.indices, _running_shares(graph), sides, 1 if graph.sides is None else 2)
        active = np.flatnonzero(graph.degrees).astype(np.int32)
        self.turns = np.array_split(active, min(_MOST_TURNS, len(active) // _TURN_NODES + 1))
        # For each side: whom it draws as negatives, uniformly and by degree.
        self.strangers = [
            [nodes if graph.sides is None else nodes[sides[nodes] != side] for nodes in (active, graph.indices)]
            for side in (0, 1)
        ]

    def epochs(
        self, rows: NDArray[np.float32], biases: NDArray[np.float32], plan: Plan, first: int
    ) -> Iterator[tuple[Nodes, float]]:
        """Moves `rows` in place. Yields the codes and biases, which the caller may edit, and the error on positives.

        `first` numbers the first epoch, so that a later run draws other samples.
        """
        bits = rows.shape[1]
        old = Nodes(packed(rows).view(np.uint32), biases.copy())
        new = Nodes(old.words.copy(), biases.copy())
        prefixes = np.array(
            [*(_PREFIX_WEIGHT * (width.bit_count() == 1) for width in range(32, bits, 32)), 1], np.float32
        )
        rng = np.random.default_rng([self.seed, first])
        with ThreadPoolExecutor(numba.get_num_threads()) as threads:
            for epoch in range(plan.epochs):
                done = epoch / plan.epochs
                length = 1 + (plan.walk_length - 1) * (1 - plan.shorten * done)
                rate = plan.rate * (1 - done)
                step = Step(
                    self.seed,
                    first + epoch,
                    rate,
                    1 - 1 / length,
                    plan.sharpness,
                    plan.negatives,
                    plan.repulsion,
                    prefixes,
                )
                pool = self._pool(old, rng)
                jobs = [
                    threads.submit(descend, turn, self.walks, old, pool, step, rows, new, scratch_for(bits))
                    for turn in self.turns
                ]
                loss = sum(job.result() for job in jobs) / sum(map(len, self.turns))
                old, new = new, old
                yield old, loss

    def _pool(self, nodes: Nodes, rng: np.random.Generator) -> Samples:
        picks = np.concatenate(
            [
                np.where(rng.random(_POOL_HALF) < _UNIFORM_SHARE, *(rng.choice(group, _POOL_HALF) for group in groups))
                for groups in self.strangers
            ]
        )
        return Samples(np.ascontiguousarray(nodes.words.take(picks, axis=0).T), nodes.biases[picks])

    def smooth(self, rows: NDArray[np.float32], share: float) -> None:
        def smooth_word(word: int) -> None:
            smooth(rows, word, self.walks, share, ROW_SIZE, np.empty(len(rows) * LANES, np.float32))

        with ThreadPoolExecutor(min(numba.get_num_threads(), 4)) as threads:  # each holds a word of every row
            list(threads.map(smooth_word, range(rows.shape[1] // LANES)))


def _running_shares(graph: Graph) -> NDArray[np.float32]:
    if graph.weights is None:
        return np.empty(0, np.float32)
    rows = graph.rows
    shares = graph.weights / np.bincount(rows, graph.weights)[rows]
    running = np.append(0, np.cumsum(shares))
    return (running[1:] - running[graph.indptr[rows]]).astype(np.float32)
