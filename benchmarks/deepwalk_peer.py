"""The peer: gensim's DeepWalk, with 128 floats a node, 10 walks of 40 and a window of 5.

python benchmarks/deepwalk_peer.py GRAPH    # reads, walks and trains: the whole command that training.py times
"""

import os
import sys

import numpy as np
from gensim.models import Word2Vec

from n2b_edge.graph.graph import Graph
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


if __name__ == "__main__":
    deepwalk_rows(read_graph(sys.argv[1]))
