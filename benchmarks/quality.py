"""Link quality with half of each graph's edges hidden, beside the baselines and gensim's DeepWalk.

python benchmarks/quality.py [GRAPH ...] [--seeds 3] [--peer]    # links
python benchmarks/quality.py --classes                           # macro-F1 with --labels
python benchmarks/quality.py --updates                           # train --from, after 5% more edges
python benchmarks/quality.py --movielens ml-100k.inter           # users and items
"""

import argparse
from dataclasses import astuple, replace

import numpy as np
from common import GRAPHS, graph_path, print_header, print_row

from firmware_export.model import budget
from firmware_export.model.patch import diff
from n2b_edge.embed.embedding import Embedding
from n2b_edge.embed.quantising import directions, quantise
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split, random_split
from n2b_edge.head.features import node_features
from n2b_edge.head.probe import probe_model
from n2b_edge.head.references import FloatRows
from n2b_edge.metrics.baselines import Paths, Popularity
from n2b_edge.metrics.classes import bit_features, class_f1
from n2b_edge.metrics.links import calibration_error, measure, score_pairs
from n2b_edge.model import Model
from n2b_edge.readers.labels import read_labels
from n2b_edge.readers.read import read_graph
from n2b_edge.training.assemble import ByGraphIndex
from n2b_edge.training.fresh import fit_heads
from n2b_edge.training.train import fit

# auc, auc_hard and recall10 at 128 bits, then recall10 at 64 bits
TARGETS = {
    "ppi": (92.3, 71.7, 18.4, 14.5),
    "dblp": (95.0, 91.5, 61.8, 59.2),
    "blogcatalog": (96.6, 72.1, 29.1, 16.1),
    "youtube": (98.2, 81.4, 27.6, 21.0),
    "facebook": (99.3, 98.2, 56.7, 48.6),
    "citeseer": (88.8, 82.2, 49.6, 49.0),
    "dblp-citations": (97.9, 95.5, 71.5, 69.3),
    "pubmed": (94.0, 73.8, 12.5, 9.2),
}
CLASS_TARGETS = {"ppi": 18, "dblp": 90, "blogcatalog": 22.5}


def half_split(graph: Graph, seed: int) -> Split:
    return random_split(graph, graph.edge_count // 2, seed, max_queries=3000)


def figures(scorer, split: Split) -> tuple[float, ...]:
    return astuple(measure(scorer, split))


def triple(rows) -> str:
    return " / ".join(f"{value:.1f}" for value in np.mean(rows, axis=0))


def peer_figures(split: Split, seed: int) -> list[tuple[float, ...]]:
    """DeepWalk's floats and their ITQ bits, under this project's head, fitted on the hidden links themselves."""
    from deepwalk_peer import deepwalk_rows

    graph = split.known
    rows = deepwalk_rows(graph, seed)
    embedding = Embedding(quantise(rows, graph, 128, np.random.default_rng(seed)))
    fitted = fit_heads(embedding, split, seed)
    biases = fitted.scale.to_bytes(node_features(graph, embedding), graph.degrees)
    model = probe_model(embedding.codes, biases, fitted.heads[-1], split)
    return [figures(FloatRows(directions(rows, graph), model, reranked=1000), split), figures(model, split)]


def links(names: list[str], seeds: range, peer: bool) -> None:
    peers = ["DeepWalk, 512 B", "DeepWalk + ITQ, 17 B"] * peer
    print_header(
        "graph",
        "128 bits, 17 B",
        "target",
        "64 bits, 9 B",
        "128 cut to 64",
        "calibration error",
        *peers,
        "degree",
        "resource allocation",
    )
    for name in names:
        graph, rows, errors = read_graph(graph_path(name)), [], []
        for seed in seeds:
            split = half_split(graph, seed)
            trained = fit(split.known, seed=seed)
            cut = replace(trained, model=Model(budget.apply(trained.model.file, budget.Cut(64)).raw))
            scorers = [ByGraphIndex(each) for each in (trained, fit(split.known, bits=64, seed=seed), cut)]
            errors.append(calibration_error(*(score_pairs(scorers[0], p) for p in (split.positives, split.uniform))))
            rows.append([figures(s, split) for s in (*scorers, Popularity(split.known), Paths(split.known, 2, 1))])
        wide, narrow, cut_figures, *baselines = map(triple, zip(*rows, strict=True))
        peers = [triple([row]) for row in peer_figures(half_split(graph, seeds[0]), seeds[0])] if peer else []
        target = "{} / {} / {}; {}".format(*TARGETS[name]) if name in TARGETS else ""
        print_row(name, wide, target, narrow, cut_figures, f"{max(errors):.3f}", *peers, *baselines)


def classes(seeds: range) -> None:
    print_header("graph", "macro-F1", "target", "walk lengths chosen")
    for name, target in CLASS_TARGETS.items():
        graph = read_graph(graph_path(name))
        labels = read_labels(GRAPHS / f"{name}.labels.gz", graph)
        runs = [fit(graph, labels=labels, seed=seed) for seed in seeds]
        features = (bit_features(run.embedding.codes[labels.nodes]) for run in runs)
        score = np.mean([class_f1(rows, labels.membership, seed=1000).macro for rows in features])
        print_row(name, f"{score:.1f}", target, [run.model.file.notes["settings"]["walk_length"] for run in runs])


def updates(names: list[str], seeds: range) -> None:
    print_header("graph", "fresh", "updated", "patch, % of the model (target 15)")
    for name in names:
        graph, rows, shares = read_graph(graph_path(name)), [], []
        for seed in seeds:
            split = half_split(graph, seed)
            edges = np.random.default_rng(seed).permutation(split.known.edges())[: int(split.known.edge_count / 1.05)]
            nodes, ends = np.unique(edges, return_inverse=True)
            old = fit(Graph.from_edges([graph.names[node] for node in nodes], ends.reshape(-1, 2)), seed=seed).model
            updated = fit(split.known, previous=old, seed=seed)
            rows.append([figures(ByGraphIndex(run), split) for run in (fit(split.known, seed=seed), updated)])
            shares.append(100 * len(diff(old.file, updated.model.file)) / old.size)
        print_row(name, *map(triple, zip(*rows, strict=True)), f"{max(shares):.1f}")


def movielens(path: str, seeds: range) -> None:
    """A fifth of the ratings hidden, and recommendations for users."""
    print_header("graph", "128 bits", "degree", "resource allocation")
    pure = read_graph(path, columns="1,2", bipartite=True)
    users, names = np.flatnonzero(pure.sides == 0), [str(node) for node in range(pure.node_count)]
    friends = np.random.default_rng(0).choice(users, (pure.edge_count // 100, 2))
    mixed = Graph.from_edges(names, np.concatenate([pure.edges(), friends]))
    for title, graph in (("bipartite", pure), ("with 1% more edges between users", mixed)):
        rows = []
        for seed in seeds:
            split = random_split(graph, graph.edge_count // 5, seed, max_queries=graph.node_count)
            split = replace(split, queries=split.queries[np.isin(split.queries, users)])
            scorers = ByGraphIndex(fit(split.known, seed=seed)), Popularity(split.known), Paths(split.known, 2, 1)
            rows.append([figures(scorer, split) for scorer in scorers])
        print_row(title, *map(triple, zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=list(TARGETS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer", action="store_true", help="add DeepWalk, on the first seed")
    parser.add_argument("--classes", action="store_true")
    parser.add_argument("--updates", action="store_true")
    parser.add_argument("--movielens", metavar="FILE")
    options = parser.parse_args()
    seeds = range(1, options.seeds + 1)
    if options.classes:
        classes(seeds)
    elif options.updates:
        updates(options.graphs, seeds)
    elif options.movielens:
        movielens(options.movielens, seeds)
    else:
        links(options.graphs, seeds, options.peer)


if __name__ == "__main__":
    main()
