"""The peer: gensim's DeepWalk, with 128 floats a node, 10 walks of 40 and a window of 5.

python benchmarks/deepwalk_peer.py GRAPH    # reads, walks and trains: the whole command that training.py times
"""

import os
import sys
from dataclasses import astuple, dataclass

import numpy as np
from gensim.models import Word2Vec

from n2b_edge.embed.quantising import directions
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split
from n2b_edge.metrics.links import measure
from n2b_edge.readers.read import read_graph


def deepwalk_rows(graph: Graph, seed: int = 0, threads: int | None = None) -> np.ndarray:
    rng, degrees, linked = np.random.default_rng(seed), graph.degrees, np.flatnonzero(graph.degrees)
    steps = [np.concatenate([rng.permutation(linked) for _ in range(10)])]
    while len(steps) < 40:
        steps.append(graph.indices[graph.indptr[steps[-1]] + rng.integers(degrees[steps[-1]])])
    tokens = np.array(range(graph.node_count), object)  # one Python object a node, shared by all the walks
    walks = tokens[np.column_stack(steps)].tolist()
    workers = threads or len(os.sched_getaffinity(0))
    vectors = Word2Vec(walks, vector_size=128, window=5, sg=1, min_count=0, epochs=1, workers=workers, seed=seed).wv
    rows = np.zeros((graph.node_count, 128), np.float32)
    rows[vectors.index_to_key] = vectors.vectors
    return rows


@dataclass(frozen=True)
class DeepWalk:
    """Scores a pair by the cosine of its rows, plus a weight times its log degrees."""

    graph: Graph
    rows: np.ndarray
    weight: float

    def logits(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        sizes = self.weight * np.log(self.graph.degrees)
        return np.vecdot(self.rows[sources], self.rows[targets]) + sizes[sources] + sizes[targets]

    def top_k(self, sources: np.ndarray, k: int) -> tuple[np.ndarray, None]:
        graph, top = self.graph, []
        sizes = (self.weight * np.log(graph.degrees)).astype(np.float32)
        for source, scores in zip(sources, self.rows[sources] @ self.rows.T + sizes, strict=True):
            scores[source] = scores[graph.indices[graph.indptr[source] : graph.indptr[source + 1]]] = -np.inf
            top.append(np.argpartition(-scores, k)[:k])
        return np.array(top), None


def best_figures(split: Split, seed: int) -> np.ndarray:
    """Each figure at the weight that suits it best on the hidden links, which favours DeepWalk."""
    rows = directions(deepwalk_rows(split.known, seed), split.known)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    weights = (0, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28)
    return np.max([astuple(measure(DeepWalk(split.known, rows, weight), split)) for weight in weights], axis=0)


if __name__ == "__main__":
    deepwalk_rows(read_graph(sys.argv[1]))
