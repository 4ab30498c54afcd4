"""The papers' methods against the clock: a node2binary iteration, and the skip-gram beside gensim's.

    python benchmarks/method_speed.py [--threads 2] [--seeds 3] [--graphs citeseer ppi dblp-citations]

Both skip-grams get the same settings. Our time includes making the walks; gensim is handed its walks for free.
"""

import argparse
import time
from collections import deque
from collections.abc import Callable

import numba
import numpy as np
from common import print_header, print_row
from gensim.models import Word2Vec
from reproduction.protocol import dataset

from n2b_edge.embed import hierarchical, node2binary
from n2b_edge.embed.leiden_tree import leiden_tree
from n2b_edge.embed.quantising import directions
from n2b_edge.embed.settings import Node2BinarySettings, SkipGramSettings
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import random_split
from n2b_edge.metrics.classes import class_f1
from n2b_edge.metrics.links import auc

AUTHORS_SECONDS = 0.4  # an iteration of the authors' program on ppi at 128 bits, on two cores; not run here
ITERATION_TARGET = 100
GENSIM_TARGET = 2


def timed(job: Callable[[], object]) -> tuple[object, np.ndarray]:
    """The result, and its wall and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    return job(), np.array([time.perf_counter(), time.process_time()]) - start


def iterations() -> None:
    settings = Node2BinarySettings(depth=3)
    tree = leiden_tree(dataset("ppi")[0], settings.depth, 0)
    next(node2binary.iterate(tree, 32, 0, settings))  # compiles
    print_header(
        "node2binary, ppi: bits", "ms an iteration", "CPU ms", f"times the authors' (target {ITERATION_TARGET})"
    )
    for bits in (128, 512, 8192):
        seconds = (
            timed(lambda bits=bits: deque(node2binary.iterate(tree, bits, 0, settings), 0))[1] / settings.iterations
        )
        print_row(bits, *np.round(1000 * seconds, 2), f"{AUTHORS_SECONDS / seconds[0]:.0f}" if bits == 128 else "")


def our_rows(graph: Graph, settings: SkipGramSettings, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return timed(
        lambda: hierarchical.deepwalk.learn(graph, settings, np.random.default_rng(seed), lambda _: 0)[0].centres
    )


def gensim_rows(graph: Graph, settings: SkipGramSettings, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng, degrees, linked = np.random.default_rng(seed), graph.degrees, np.flatnonzero(graph.degrees)
    steps = [np.concatenate([rng.permutation(linked) for _ in range(settings.walks)])]
    while len(steps) < settings.walk_length:
        steps.append(graph.indices[graph.indptr[steps[-1]] + rng.integers(degrees[steps[-1]])])
    walks = np.column_stack(steps).tolist()
    shared = {"vector_size": settings.dimensions, "window": settings.window, "negative": settings.negatives}
    model = Word2Vec(sg=1, min_count=0, sample=0, alpha=settings.rate, workers=numba.get_num_threads(), **shared)
    model.build_vocab(walks)
    seconds = timed(lambda: model.train(walks, total_examples=len(walks), epochs=1))[1]
    rows = np.zeros((graph.node_count, settings.dimensions), np.float32)
    rows[model.wv.index_to_key] = model.wv.vectors
    return rows, seconds


def skip_grams(names: list[str], seeds: range) -> None:
    settings = SkipGramSettings()
    our_rows(Graph.from_edges("ab", np.array([[0, 1]])), settings, 0)  # compiles
    speed_title = f"speed (target {GENSIM_TARGET}x)"
    print_header("DeepWalk", "by", "s", "CPU s", "macro-F1, 10% labelled", "hard link AUC", speed_title)
    for name in names:
        runs = np.mean([_side_by_side(name, settings, seed) for seed in seeds], axis=0)
        for author, run in zip(("gensim", "ours"), runs, strict=True):
            print_row(name, author, *run.round(2), "{:.1f}x, {:.1f}x by CPU".format(*runs[0, :2] / run[:2]))


def _side_by_side(name: str, settings: SkipGramSettings, seed: int) -> list[list[float]]:
    graph, labels = dataset(name)
    split = random_split(graph, graph.edge_count // 10, seed)
    runs = []
    for learn in (gensim_rows, our_rows):
        rows, seconds = learn(split.known, settings, seed)
        unit = directions(rows, split.known)
        links = auc(*(unit[pairs].prod(axis=1).sum(axis=1) for pairs in (split.positives, split.hard)))
        runs.append([*seconds, class_f1(rows[labels.nodes], labels.membership, 0.1, seed=seed).macro, links])
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--graphs", nargs="+", default=["citeseer", "ppi", "dblp-citations"])
    parser.add_argument("--threads", type=int, default=numba.get_num_threads())
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    numba.set_num_threads(options.threads)
    iterations()
    skip_grams(options.graphs, range(options.seeds))


if __name__ == "__main__":
    main()
