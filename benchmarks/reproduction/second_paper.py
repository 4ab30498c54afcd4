"""The hybrid method's claims: its figures 4 and 5, and its nearest neighbours on a t-SNE map."""

from dataclasses import replace
from functools import cache

import numpy as np
from common import print_header, print_row

from n2b_edge.embed import hierarchical
from n2b_edge.embed.coarsening import coarsen, communities
from n2b_edge.embed.quantising import quantise
from n2b_edge.embed.settings import SkipGramSettings
from n2b_edge.evaluate.node_map import map_nodes
from n2b_edge.metrics.classes import bit_features, class_f1
from reproduction.proposals import cosine_mds
from reproduction.protocol import dataset, spread

GRAPHS = ("citeseer", "dblp-citations")
BASES = {"DeepWalk": hierarchical.deepwalk, "LINE": hierarchical.line}
PERCENTS = range(1, 10)
SPLITS = 4
LONGER = "base, as many pairs as HARP"
HARP = {"contraction": hierarchical.harp_line.contraction}
HYBRID = HARP | {"placement": hierarchical.hybrid_line.placement}
# variant: (its changes to the base, the variant that it should beat)
VARIANTS = {
    "base": ({}, None),
    LONGER: ({}, "base"),
    "HARP": (HARP, LONGER),
    "hybrid": (HYBRID, "HARP"),
    "hybrid, cosine MDS": (HYBRID | {"placement": cosine_mds}, "hybrid"),
    "hybrid, communities": (HYBRID | {"contraction": communities}, "hybrid"),
}


@cache
def _embedding(name: str, base: str, variant: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Floats, and their 128-bit codes."""
    graph, settings, rng = dataset(name)[0], SkipGramSettings(), np.random.default_rng(seed)
    if variant == LONGER:
        levels = coarsen(graph, settings.threshold, np.random.default_rng(seed)).graphs
        nodes, edges = np.transpose([(np.count_nonzero(level.degrees), level.edge_count) for level in levels])
        walks, samples = settings.walks * nodes.sum() / nodes[0], settings.edge_samples * edges.sum() / edges[0]
        settings = replace(settings, walks=round(walks), edge_samples=round(samples))
    floats = replace(BASES[base], **VARIANTS[variant][0]).learn(graph, settings, rng, lambda _: None)[0].centres
    return floats, quantise(floats, graph, 128, rng)


def _curves(name: str, base: str, variant: str, seed: int) -> list[list[float]]:
    """Macro-F1 at each of PERCENTS, of the floats and of the bits."""
    labels, (floats, codes) = dataset(name)[1], _embedding(name, base, variant, seed)
    return [
        [class_f1(rows[labels.nodes], labels.membership, percent / 100, SPLITS, seed).macro for percent in PERCENTS]
        for rows in (floats, bit_features(codes))
    ]


def hybrid(graphs: list[str], seeds: range) -> None:
    """All variants meet the same splits, so a gain is taken seed by seed."""
    for name in graphs:
        for base in BASES:
            shown = (f"{percent}%" for percent in PERCENTS[::2])
            print_header(f"{name}, {base}", *shown, "mean of 1-9%", "gain", "over", "as 128 bits")
            means = {}
            for variant, (_, rival) in VARIANTS.items():
                floats, bits = np.swapaxes([_curves(name, base, variant, seed) for seed in seeds], 0, 1)
                means[variant] = floats.mean(axis=1)
                gain = spread(means[variant] - means[rival]) if rival else ""
                cells = (f"{value:.1f}" for value in floats.mean(axis=0)[::2])
                print_row(variant, *cells, f"{floats.mean():.2f}", gain, rival or "", f"{bits.mean():.2f}")


def maps(graphs: list[str], seeds: range) -> None:
    counts = (1, 10, 20, 35, 50)
    for name in graphs:
        graph, labels = dataset(name)
        print_header(f"{name}, DeepWalk: accuracy at k", *map(str, counts))
        for variant in ("base", "HARP", "hybrid"):
            drawn = [map_nodes(graph, _embedding(name, "DeepWalk", variant, seed)[1], labels, seed) for seed in seeds]
            print_row(variant, *(spread([one.knn_accuracy[count - 1] for one in drawn]) for count in counts))
