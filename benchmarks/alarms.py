"""The share of genuine hidden links that each threshold flags, and of random non-links that it catches.

    python benchmarks/alarms.py [GRAPH ...] [--seeds 3]

A fifth of the edges are hidden at random, bridges too; for collegemsg, also the latest fifth.
"""

import argparse

import numpy as np
from common import graph_path, print_header, print_row

import n2b_edge
from firmware_export.model.data import ALARM_RATES
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split, split_by, time_split

GRAPHS = ["ppi", "dblp", "facebook", "blogcatalog", "pubmed", "citeseer", "collegemsg"]


def uniform_split(graph: Graph, count: int, seed: int) -> Split:
    return split_by(graph, np.random.default_rng(seed).permutation(graph.edge_count) < count, seed)


def flagged(split: Split, seed: int) -> list[list[float]]:
    """Percentages for each rate: of the hidden links, then of the non-links."""
    model = n2b_edge.train(split.known, seed=seed)
    index = np.array([model.index(name) for name in split.known.names])
    scores = [model.scores(index[pairs[:, 0]], index[pairs[:, 1]]) for pairs in (split.positives, split.uniform)]
    thresholds = model.file.head.thresholds
    return [[np.nan if at is None else 100 * np.mean(group < at) for at in thresholds] for group in scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=GRAPHS)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print_header("graph: flagged / caught, %", *(f"{rate:.1%}" for rate in ALARM_RATES))
    cases = [(name, uniform_split, None) for name in options.graphs]
    if "collegemsg" in options.graphs:
        cases.append(("collegemsg", time_split, "3"))
    for name, splitter, time in cases:
        graph = n2b_edge.read_graph(graph_path(name), time=time)
        runs = [flagged(splitter(graph, graph.edge_count // 5, seed), seed) for seed in range(options.seeds)]
        cells = ("-" if np.isnan(links) else f"{links:.1f} / {others:.0f}" for links, others in np.mean(runs, axis=0).T)
        print_row(name + ", later part" * bool(time), *cells)


if __name__ == "__main__":
    main()
