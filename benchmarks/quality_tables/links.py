"""Undirected graphs, with links hidden at random."""

import numpy as np

from n2b_edge.evaluate.links import adjacency_bytes
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split
from n2b_edge.metrics.rivals import name_bytes, rivals
from n2b_edge.training.assemble import ByGraphIndex, Trained
from n2b_edge.training.train import fit
from quality_tables.measuring import GRAPHS, Rows, Run, cut, figures, hidden, means, miscalibration, trained

WIDTHS = (32, 64, 128)


def both_heads(model: Trained, split: Split) -> list[tuple[float, ...]]:
    return [figures(ByGraphIndex(model, codes_only=alone), split) for alone in (False, True)]


def beside_rivals(run: Run) -> Rows:
    shown = ("popularity", "mutual friends, weighted", "three-step paths")
    yield "graph", "n2b-edge", "the codes alone", *shown
    for name in run.among(GRAPHS):
        rows = []
        for seed in run.seeds:
            split = hidden(name, 0.1, seed)
            others = [figures(rival.scorer, split) for rival in rivals(split.known) if rival.name in shown]
            rows.append([*both_heads(trained(name, 0.1, seed), split), *others])
        yield name, *means(rows)


def half_hidden(run: Run) -> Rows:
    yield "graph", "n2b-edge", "the codes alone", "calibration error"
    for name in run.among(GRAPHS):
        cases = [(trained(name, 0.5, seed), hidden(name, 0.5, seed)) for seed in run.seeds]
        error = max(miscalibration(ByGraphIndex(model), split) for model, split in cases)
        yield name, *means([both_heads(*case) for case in cases]), f"{error:.3f}"


def widths(run: Run) -> Rows:
    yield "recall10 / bytes a node", *(f"{bits} bits" for bits in WIDTHS), "the links and names alone"
    for name in run.among(GRAPHS):
        rows = []
        for seed in run.seeds:
            whole, split = trained(name, 0.1, seed), hidden(name, 0.1, seed)
            nodes, cuts = whole.model.nodes, [cut(whole, bits) for bits in WIDTHS]
            rows.append([(figures(ByGraphIndex(each), split)[-1], each.model.size / nodes) for each in cuts])
            best = max(figures(rival.scorer, split)[-1] for rival in rivals(split.known))
            rows[-1].append((best, (adjacency_bytes(whole.model) + name_bytes(whole.model.file)) / nodes))
        yield name, *means(rows)


def beside_deepwalk(run: Run) -> Rows:
    """One seed: gensim takes minutes."""
    from deepwalk_peer import best_figures

    yield "graph", "the codes alone, 17 bytes", "DeepWalk, 512 bytes"
    for name in run.among(GRAPHS):
        seed = run.seeds[0]
        split = hidden(name, 0.5, seed)
        ours = figures(ByGraphIndex(trained(name, 0.5, seed), codes_only=True), split)
        yield name, *means([[ours, best_figures(split, seed)]])


def weights(run: Run) -> Rows:
    yield "recall10", "no weights", "random weights", "false links added", "and weights that tell"
    for name in run.among(("ppi", "dblp", "pubmed")):
        rows = []
        for seed in run.seeds:
            split, rng = hidden(name, 0.1, seed), np.random.default_rng(seed)
            true = split.known.edges()
            noisy = np.vstack([true, rng.permuted(true, axis=0)])
            random = 10 ** rng.uniform(2, 9, len(true))
            telling = 10 ** (rng.uniform(2, 6, len(noisy)) + np.repeat([3, 0], len(true)))
            cases = (true, None), (true, random), (noisy, None), (noisy, telling)
            models = (fit(Graph.from_edges(split.known.names, *case), seed=seed) for case in cases)
            rows.append([figures(ByGraphIndex(model), split)[-1] for model in models])
        yield name, *means(rows)
