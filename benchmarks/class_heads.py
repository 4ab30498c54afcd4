"""The device's integer class heads beside float logistic regression, on the same codes and the same labels.

    python benchmarks/class_heads.py [GRAPH ...]

Exits with 1 if the integer heads lose more than a point of macro-F1 anywhere.
"""

import sys
import time

import numpy as np
from common import GRAPHS, graph_path, print_header, print_row

from n2b_edge.evaluate.classes import classify_by_heads
from n2b_edge.graph.graph import Labels
from n2b_edge.metrics.classes import bit_features, f1_of_scores, fit_and_predict
from n2b_edge.readers.labels import read_labels
from n2b_edge.readers.read import read_graph
from n2b_edge.training.train import fit

DRAWS = 5
MOST_LOST = 1.0


def main() -> int:
    losses = []
    print_header("graph", "classes", "bits", "float micro", "integer micro", "float macro", "integer macro", "CPU s")
    for name in sys.argv[1:] or ["ppi", "dblp", "blogcatalog", "youtube", "citeseer", "pubmed"]:
        graph = read_graph(graph_path(name))
        labels = read_labels(GRAPHS / f"{name}.labels.gz", graph)
        trained = fit(graph)
        for head in trained.model.file.heads[0], trained.model.file.head:
            codes, rows = trained.embedding.codes[:, : head.bits // 8], []
            features = bit_features(codes[labels.nodes])
            for draw in range(DRAWS):
                known = np.random.default_rng(draw).permutation(len(features)) < len(features) // 2
                floats = fit_and_predict(features[known], labels.membership[known], features[~known])
                start = time.process_time()
                seen = Labels(labels.classes, labels.nodes[known], labels.membership[known])
                integers = classify_by_heads(codes, head, seen, labels.nodes[~known])
                seconds = time.process_time() - start
                exact, rounded = (f1_of_scores(scores, labels.membership[~known]) for scores in (floats, integers))
                rows.append([exact.micro, rounded.micro, exact.macro, rounded.macro, seconds])
            means = np.mean(rows, axis=0)
            losses.append(means[2] - means[3])
            print_row(name, len(labels.classes), head.bits, *(f"{mean:.1f}" for mean in means))
    return int(max(losses) > MOST_LOST)


if __name__ == "__main__":
    sys.exit(main())
