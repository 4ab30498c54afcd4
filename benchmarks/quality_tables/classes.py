"""Classes, with half of the labels known."""

from common import GRAPHS, graph_path

from n2b_edge import read_graph
from n2b_edge.evaluate.classes import LabelSplit, measure_class_baselines, measure_heads
from n2b_edge.readers.labels import read_labels
from n2b_edge.training.train import fit
from quality_tables.measuring import Rows, Run, means


def beside_vote(run: Run) -> Rows:
    yield "micro-F1 / macro-F1", "classes", "n2b-edge", "neighbour vote"
    for name in run.among(("ppi", "dblp", "blogcatalog", "citeseer", "pubmed")):
        graph, rows = read_graph(graph_path(name)), []
        labels = read_labels(GRAPHS / f"{name}.labels.gz", graph)
        for seed in run.seeds:
            split = LabelSplit.draw(labels, [0.5], seed)
            ours = measure_heads("refined", fit(graph, labels=split.core, seed=seed), split)[0]
            vote = measure_class_baselines(graph, split, 0)[-1]
            rows.append([(row.micro_f1, row.macro_f1) for row in (ours, vote)])
        yield name, len(labels.classes), *means(rows)
