"""NODE2BINARY's tables 2, 3 and 8 and its figures 2 to 4."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from common import print_header, print_row

from n2b_edge.embed.leiden_tree import Tree, leiden_tree
from n2b_edge.embed.node2binary import iterate
from n2b_edge.embed.settings import Node2BinarySettings
from reproduction.protocol import dataset, link_auc, link_split, macro_f1, spread

GRAPHS = ("ppi", "dblp", "blogcatalog", "youtube")
WIDTHS = (128, 512)
CHECKPOINTS = (1, 3, 10, 30, *range(100, 1001, 100))


@dataclass(frozen=True)
class Task:
    """With what the paper gives for each of GRAPHS."""

    measure: str
    alpha: float  # from the authors' instructions
    depths: tuple[int, ...]  # table 9
    gammas: tuple[int, ...]
    published: dict[int, tuple[float, ...]]  # tables 2 and 3: the means, by width
    tree_only: tuple[float, ...]  # table 8
    siblings_only: tuple[float, ...]

    def settings(self, graph: str, **changes: float) -> Node2BinarySettings:
        at = GRAPHS.index(graph)
        return replace(Node2BinarySettings(depth=self.depths[at], alpha=self.alpha, gamma=self.gammas[at]), **changes)

    def tree(self, graph: str, depth: int, seed: int) -> Tree:
        return _tree(graph, self is LINKS, depth, seed)

    def score(self, graph: str, codes: np.ndarray, seed: int) -> float:
        return link_auc(link_split(graph, seed), codes, seed) if self is LINKS else macro_f1(graph, codes, seed)

    def codes(self, graph: str, bits: int, seed: int, **changes: float) -> np.ndarray:
        settings = self.settings(graph, **changes)
        return last_codes(self.tree(graph, settings.depth, seed), bits, seed, settings)

    def scores(self, graph: str, bits: int, seeds: range, **changes: float) -> list[float]:
        return [self.score(graph, self.codes(graph, bits, seed, **changes), seed) for seed in seeds]


CLASSES = Task(
    "macro-F1",
    alpha=25,
    depths=(3, 3, 5, 4),
    gammas=(1, 1, 1, 1),
    published={128: (16.55, 73.68, 11.83, 8.69), 512: (17.21, 94.25, 15.61, 9.44)},
    tree_only=(5.27, 58.3, 6.85, 7.77),
    siblings_only=(1.34, 39.46, 3.44, 6.77),
)
LINKS = Task(
    "link AUC",
    alpha=15,
    depths=(5, 4, 5, 5),
    gammas=(3, 2, 1, 1),
    published={128: (56.86, 53.56, 74.92, 73.39), 512: (62.28, 56.11, 79.38, 79.87)},
    tree_only=(60.06, 54.04, 68.62, 70.28),
    siblings_only=(50.05, 50, 50, 50.05),
)


@cache
def _tree(graph: str, known_edges_only: bool, depth: int, seed: int) -> Tree:
    return leiden_tree(link_split(graph, seed).known if known_edges_only else dataset(graph)[0], depth, seed)


def last_codes(tree: Tree, bits: int, seed: int, settings: Node2BinarySettings) -> np.ndarray:
    return deque(iterate(tree, bits, seed, settings), maxlen=1)[0][0][tree.leaves]


def _against_published(task: Task, graphs: list[str], seeds: range) -> None:
    print_header(task.measure, "bits", "ours", "paper", "difference")
    for graph in graphs:
        for bits in WIDTHS:
            ours, theirs = task.scores(graph, bits, seeds), task.published[bits][GRAPHS.index(graph)]
            gap = np.mean(ours) - theirs
            print_row(graph, bits, spread(ours), theirs, f"{gap:+.2f}")


def classes(graphs: list[str], seeds: range) -> None:
    _against_published(CLASSES, graphs, seeds)


def links(graphs: list[str], seeds: range) -> None:
    _against_published(LINKS, graphs, seeds)


def ablation(graphs: list[str], seeds: range) -> None:
    print_header("512 bits", "measure", "tree only", "paper", "siblings only", "paper")
    for task in (CLASSES, LINKS):
        for graph in graphs:
            tree_only = task.scores(graph, 512, seeds, gamma=0)
            siblings_only = task.scores(graph, 512, seeds, alpha=0, beta=0, gamma=1, negatives=0)
            at = GRAPHS.index(graph)
            print_row(
                graph,
                task.measure,
                spread(tree_only),
                task.tree_only[at],
                spread(siblings_only),
                task.siblings_only[at],
            )


def sensitivity(graphs: list[str], seeds: range) -> None:
    for graph in graphs:
        for name, values in (("depth", (2, 3, 4, 5, 7)), ("gamma", (0.5, 1, 2, 3, 5)), ("siblings", (10, 0))):
            print_header(f"{graph}, 512 bits: {name}", *map(str, values))
            for task in (CLASSES, LINKS):
                print_row(task.measure, *(spread(task.scores(graph, 512, seeds, **{name: v})) for v in values))


def convergence(graphs: list[str], seeds: range) -> None:
    """Also what the paper's choice of the best hundredth iteration, on test data, would add."""
    for graph in graphs:
        for task in (CLASSES, LINKS):
            runs = np.array([_checkpoints(task, graph, seed) for seed in seeds])
            print_header(f"{graph}, 512 bits: iteration", "tree loss", "sibling loss", task.measure)
            for at, iteration in enumerate(CHECKPOINTS):
                print_row(iteration, *(f"{loss:,.0f}" for loss in runs[:, at, :2].mean(axis=0)), spread(runs[:, at, 2]))
            print_row("best hundredth", "", "", spread(runs[:, CHECKPOINTS.index(100) :, 2].max(axis=1)))


def _checkpoints(task: Task, graph: str, seed: int) -> list[tuple[float, float, float]]:
    settings = task.settings(graph, iterations=CHECKPOINTS[-1])
    tree = task.tree(graph, settings.depth, seed)
    return [
        (
            settings.alpha * ancestor + settings.beta * negative,
            settings.gamma * sibling,
            task.score(graph, codes[tree.leaves], seed),
        )
        for iteration, (codes, (ancestor, negative, sibling)) in enumerate(iterate(tree, 512, seed, settings), 1)
        if iteration in CHECKPOINTS
    ]


def ratios(graphs: list[str], seeds: range) -> None:
    shares = (0.1, 0.3, 0.5, 0.7, 0.9)
    print_header("macro-F1, 512 bits: labelled", *(f"{share:.0%}" for share in shares))
    for graph in graphs:
        codes = {seed: CLASSES.codes(graph, 512, seed) for seed in seeds}
        print_row(graph, *(spread([macro_f1(graph, codes[seed], seed, share) for seed in seeds]) for share in shares))
