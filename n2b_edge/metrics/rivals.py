"""What a user could pick in place of a model, and the bytes that each would take beside the node names."""

from dataclasses import astuple, dataclass

import numpy as np

from firmware_export.model import budget
from firmware_export.model.data import Links
from firmware_export.model.file import ModelFile
from firmware_export.model.links import packed_size
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split
from n2b_edge.metrics.baselines import Paths, Popularity
from n2b_edge.metrics.links import measure

POPULARITY = "popularity"
CODES_ALONE = "the codes alone"

# Links that one rival may read during training: about a tenth of the training's time. `evaluate` has no such limit.
_MOST_WORK = 60_000_000
_MOST_WORK_PER_EDGE = 100


@dataclass(frozen=True)
class Rival:
    name: str
    scorer: Popularity | Paths
    reads_lists: bool = True
    node_bytes: int = 0  # a logarithm of a degree or an activity takes one

    def size(self, nodes: int, list_bytes: int) -> int:
        return self.reads_lists * list_bytes + self.node_bytes * nodes


def rivals(graph: Graph) -> list[Rival]:
    roles = 1 + graph.directed
    found = [Rival(POPULARITY, Popularity(graph), reads_lists=False, node_bytes=roles)]
    timed = graph.history is not None
    if graph.directed or timed:
        name = "return every link, then " * graph.directed + "recent " * timed + POPULARITY
        found.append(Rival(name, Popularity(graph, timed, graph.directed), graph.directed, node_bytes=roles * timed))
    if graph.sides is not None:  # the two sides have no mutual friends, and full damping suits them better
        return [*found, Rival("three-step paths", Paths(graph, 3, damping=1))]
    return [
        *found,
        Rival("mutual friends", Paths(graph, 2, damping=0)),
        Rival("mutual friends, weighted", Paths(graph, 2, damping=1)),
        Rival("three-step paths", Paths(graph, 3, damping=0.5)),
    ]


def table_name(k: int) -> str:
    """The best other rival's answers, worked out beforehand."""
    return f"top-{k} table"


def table_bytes(split: Split, k: int) -> int:
    """k indices of the fewest bits for each node; in a bipartite graph, only for the sides that ask."""
    sides = split.known.sides
    if sides is None:
        parts = [(np.count_nonzero(split.known.out_degrees + split.hidden.out_degrees), split.known.node_count)]
    else:
        parts = [(np.sum(sides == side), np.sum(sides != side)) for side in np.unique(sides[split.queries])]
    return sum(int(rows) * min(k, int(targets)) * int(targets - 1).bit_length() for rows, targets in parts) // 8


def name_bytes(file: ModelFile) -> int:
    """What the model spends on names. Any rival would need the same."""
    return file.size - budget.size_of(file, budget.Cut(file.bits, names="none"))


def bytes_without_links(file: ModelFile) -> int:
    return budget.size_of(file, budget.Cut(file.bits, links=False))


def rival_notes(split: Split, stored: Graph) -> dict[str, list[float | None]]:
    """For a model's notes: auc, auc_hard, recall10 and bytes, by name. `stored` is the graph as the model holds it.

    The table gets no auc, which would take a search for every pair.
    """
    pairs = np.vstack([split.positives, split.uniform, split.hard])
    allowed = _MOST_WORK + _MOST_WORK_PER_EDGE * split.known.edge_count
    list_bytes = packed_size(Links(stored.indptr, stored.indices, stored.arcs))
    notes: dict[str, list[float | None]] = {}
    best = 0.0
    for rival in rivals(split.known):
        if isinstance(rival.scorer, Popularity) or rival.scorer.work(pairs, split.queries) <= allowed:
            quality = measure(rival.scorer, split)
            best = max(best, quality.recall10)
            notes[rival.name] = [
                *(round(value, 1) for value in astuple(quality)),
                rival.size(stored.node_count, list_bytes),
            ]
    return notes | {table_name(10): [None, None, round(best, 1), table_bytes(split, 10)]}
