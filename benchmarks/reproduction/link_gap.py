"""Why the first paper's link figures differ from ours: its measure, with one thing changed at a time."""

import numpy as np
from common import print_header, print_row

from n2b_edge.embed.leiden_tree import leiden_tree
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import spare_edges, split_by
from n2b_edge.metrics.links import auc
from reproduction.first_paper import GRAPHS, LINKS, last_codes
from reproduction.protocol import link_auc, link_split, spread


def link_gap(graphs: list[str], seeds: range) -> None:
    changes = ("as described", "random codes", "tree from all edges", "that, and hidden in node order", "degree alone")
    print_header("link AUC, 128 bits", "paper", *changes)
    for graph in graphs:
        columns = zip(*(_variants(graph, seed) for seed in seeds), strict=True)
        print_row(graph, LINKS.published[128][GRAPHS.index(graph)], *map(spread, columns))


def _variants(name: str, seed: int) -> list[float]:
    split, settings, codes = link_split(name, seed), LINKS.settings(name), LINKS.codes(name, 128, seed)
    whole = Graph.from_edges(split.known.names, np.concatenate([split.known.edges(), split.hidden.edges()]))
    leaked = last_codes(leiden_tree(whole, settings.depth, seed), 128, seed, settings)
    rows = np.arange(whole.edge_count)
    first_spare = np.sort(spare_edges(whole.edges(), rows[::-1], whole.node_count))[: whole.edge_count // 2]
    return [
        link_auc(split, codes, seed),
        link_auc(split, np.random.default_rng(seed).integers(0, 256, codes.shape, np.uint8), seed),
        link_auc(split, leaked, seed),
        link_auc(split_by(whole, np.isin(rows, first_spare), seed), leaked, seed),
        auc(*(split.known.degrees[pairs].prod(axis=1) for pairs in (split.positives, split.uniform))),
    ]
