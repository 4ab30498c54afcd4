"""The default method: start from the community tree, then learn from the edges (see descent.py)."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numba
import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.community_tree import community_tree, fill_from_tree
from n2b_edge.embed.descent import MAX_SAMPLES, Nodes, Pool, Step, Walks, descend, scratch_for
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.graph.graph import Graph
import os, json

POOL_SIZE = 16384
TURN_NODES = 1024
T = dict(rate=0.6, bias_rate=0.3, sharp=6.5, per_link=1.0, neg=2, rep=8.0, a=1.0, b=0.0, c=0.0, rounds=1, size=0.3, uni=0.5, p32=0.15, p64=0.3, again=1.0, ep2=1.0, b0=-2.0, end=0.05, power=1.0)


@dataclass(frozen=True)
class Settings:
    epochs: int = field(default=20, metadata={"help": "Passes over the nodes, before and again after the head's fit."})
    walk_length: float | None = field(default=None, metadata={"help": "Mean steps from a node to a positive."})
    depth: int = field(default=2, metadata={"help": "Levels of the community tree."})


def embed(graph: Graph, options: EmbedOptions, progress: Progress, resume: Embedding | None = None) -> Embedding:
    settings = Settings(**options.settings)
    if resume is None:
        tree = community_tree(graph, settings.depth, options.seed)
        rows = np.empty((graph.node_count, options.bits), np.float32)
        for word in range(options.bits // 32):
            fill_from_tree(rows, word, tree, graph.indptr, graph.indices, options.seed, T["rounds"], T["size"])
        order = np.lexsort(tree[::-1]).astype(np.int32)
        biases = np.full(graph.node_count, T["b0"], np.float32)
        losses = []
    else:
        rows, order, biases, losses = resume.floats.copy(), resume.state, resume.biases, list(resume.losses["links"])
    nodes = Nodes(np.packbits(rows > 0, axis=1, bitorder="little").view(np.uint32), biases.copy())
    spare = Nodes(nodes.words.copy(), biases.copy())
    sides = np.zeros(graph.node_count, np.uint8) if graph.sides is None else graph.sides
    walks = Walks(graph.indptr, graph.indices, np.empty(0, np.float32), sides)
    active = order[graph.degrees[order] > 0]
    turns = np.array_split(active, min(64, len(active) // TURN_NODES + 1))
    prefixes = np.zeros(options.bits // 32, np.float32)
    prefixes[:2] = (T["p32"], T["p64"])[: len(prefixes)]
    prefixes[-1] = 1
    length = settings.walk_length or 1 + 6 / (len(graph.indices) / len(active) - 1 + 1e-9) ** 1
    length = min(length, 8) if not settings.walk_length else length
    rng = np.random.default_rng([options.seed, len(losses)])
    epochs = int(settings.epochs * (T["ep2"] if resume else 1))
    with ThreadPoolExecutor(numba.get_num_threads()) as threads:
        for epoch in range(epochs):
            picks = np.where(rng.random(POOL_SIZE) < T["uni"], rng.choice(active, POOL_SIZE), rng.choice(graph.indices, POOL_SIZE))
            pool = Pool(nodes.words[picks].T.ravel(), nodes.biases[picks])
            rate = T["rate"] * (T["again"] if resume else 1) * (1 - (1 - T["end"]) * epoch / epochs) ** T["power"]
            step = Step(options.seed, len(losses), rate, T["bias_rate"], 1 - 1 / length, float(T["sharp"]), float(T["per_link"]), T["neg"], float(T["rep"]), float(T["a"]), float(T["b"]), float(T["c"]))
            losses.append(sum(threads.map(lambda turn: descend(turn, walks, nodes, pool, step, prefixes, rows, spare, scratch_for(options.bits)), turns)) / len(active))
            nodes, spare = spare, nodes
            progress((epoch + 1) / epochs)
    return Embedding(nodes.words.view(np.uint8), nodes.biases, rows, {"links": losses}, order)
