"""What the tables share."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache

import numpy as np
from common import graph_path

from firmware_export.model import budget
from n2b_edge import Model, read_graph
from n2b_edge.graph.split import Split, random_split
from n2b_edge.metrics.links import Scorer, calibration_error, measure, score_pairs
from n2b_edge.training.assemble import Trained
from n2b_edge.training.train import fit

Rows = Iterator[Sequence[object]]
GRAPHS = ("ppi", "dblp", "facebook", "pubmed", "citeseer", "blogcatalog", "youtube", "dblp-citations")
QUERIES = 3000


@dataclass(frozen=True)
class Run:
    graphs: Sequence[str] | None
    seeds: range
    movielens: str | None

    def among(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name in (self.graphs or names)]


@cache
def hidden(name: str, share: float, seed: int) -> Split:
    graph = read_graph(graph_path(name), columns="1,2", bipartite=False)
    return random_split(graph, int(share * graph.link_count), seed, max_pairs=30_000, max_queries=QUERIES)


@cache
def trained(name: str, share: float, seed: int) -> Trained:
    return fit(hidden(name, share, seed).known, seed=seed)


def cut(whole: Trained, bits: int, links: bool = True) -> Trained:
    return replace(whole, model=Model(budget.apply(whole.model.file, budget.Cut(bits, links=links)).raw))


def figures(scorer: Scorer, split: Split) -> tuple[float, ...]:
    return astuple(measure(scorer, split))


def miscalibration(scorer: Scorer, split: Split) -> float:
    return calibration_error(score_pairs(scorer, split.positives), score_pairs(scorer, split.uniform))


def means(by_seed: Sequence[Sequence[float | Sequence[float]]]) -> list[str]:
    """One cell for each column: the mean over the seeds of its figure, or of its several."""
    columns = (np.atleast_1d(np.mean(column, axis=0)) for column in zip(*by_seed, strict=True))
    return [" / ".join(f"{value:.1f}" for value in column) for column in columns]
