"""What a device gains by learning links, and what a long journal costs a query.

    python benchmarks/journal.py [GRAPH ...] [--seeds 3]

A tenth of the edges is hidden. A model is trained on four fifths of the rest and learns the last fifth, new nodes
included; beside it is one trained on them all. Then a model learns 20,000 links from where links are likely.

Targets: recall10 within 3 points of a fresh training, and a top 10 at most twice as long.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import best_seconds, graph_path, print_header, print_row

import n2b_edge
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split, random_split
from n2b_edge.metrics.links import recall

LEARNED_SHARE = 0.2
ENTRIES = 20_000


def recall10(model: n2b_edge.Model, split: Split) -> float:
    names = split.known.names
    index = {name: node for node, name in enumerate(names)}
    places = np.array([*(index[name] for name in model.names), -1])
    sources = np.array([-1 if (node := model.find(names[query])) is None else node for query in split.queries])
    rows = places[model.top_k(np.maximum(sources, 0), 10)[0]]
    return recall(np.where(sources[:, None] < 0, -1, rows), split, 10)


def recalls(graph: Graph, seed: int, folder: Path) -> list[float]:
    """Before learning, after it, and trained afresh."""
    split = random_split(graph, graph.edge_count // 10, seed, max_queries=5000)
    pairs = np.array(graph.names)[np.random.default_rng(seed).permutation(split.known.edges())]
    later, first = np.split(pairs, [int(LEARNED_SHARE * len(pairs))])
    model = n2b_edge.Model(n2b_edge.train(first, seed=seed, bipartite=False).file.raw, journal=folder / f"{seed}.n2j")
    before = recall10(model, split)
    model.learn_pairs(later.tolist())
    return [before, recall10(model, split), recall10(n2b_edge.train(split.known, seed=seed), split)]


def slowdown(graph: Graph, folder: Path) -> tuple[float, float]:
    """A top 10's time with the journal over its time without, and the log's bytes for each link."""
    plain, rng = n2b_edge.train(graph), np.random.default_rng(0)
    taught = n2b_edge.Model(plain.file.raw, journal=folder / "long.n2j")
    while (wanted := ENTRIES - taught.journal.entries) > 0:
        sources = rng.permutation(plain.nodes)[:wanted]
        targets = taught.top_k(sources, 1)[0].ravel()
        taught.learn_pairs((plain.names[a], plain.names[b]) for a, b in zip(sources, targets, strict=True))
    sources = rng.integers(0, plain.nodes, 500)
    without, with_it = best_seconds(lambda: plain.top_k(sources), lambda: taught.top_k(sources))
    return with_it / without, taught.journal.size / ENTRIES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=["ppi", "dblp", "facebook", "pubmed", "youtube", "citeseer"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print_header("graph", "recall10 before", "after learning", "trained afresh", "time of a top 10", "bytes a link")
    for name in options.graphs:
        graph = n2b_edge.read_graph(graph_path(name))
        with tempfile.TemporaryDirectory() as folder:
            figures = np.mean([recalls(graph, seed, Path(folder)) for seed in range(options.seeds)], axis=0)
            times, size = slowdown(graph, Path(folder))
        print_row(name, *(f"{figure:.1f}" for figure in figures), f"{times:.1f}x", f"{size:.0f}")


if __name__ == "__main__":
    main()
