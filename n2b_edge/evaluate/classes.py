"""The device's integer class heads and two baselines, measured on labels that training has not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firmware_export.errors import N2BError
from firmware_export.model.data import Head, ModelData
from firmware_export.model.encode import encode
from n2b_edge.evaluate.links import bare_bytes
from n2b_edge.evaluate.results import ClassResult
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.metrics.classes import f1_of_scores
from n2b_edge.model import Model
from n2b_edge.training.assemble import Trained, with_classes

MIN_LABELLED = 10
DRAWS = 3
MAX_TESTED = 20_000

# From the labels to learn from and the nodes to classify, a score for each of those nodes and each class.
Classifier = Callable[[Labels, NDArray[np.int32]], NDArray[np.number]]


@dataclass(frozen=True)
class LabelSplit:
    """Training sees only `core`, the labels of the smallest ratio, so no choice that it makes rests on a test label.

    Every draw at every ratio has those among the labels that its heads are fitted to, and never tests on them.
    """

    labels: Labels
    ratios: Sequence[float]
    orders: Sequence[NDArray[np.int64]]  # one for each draw: the rows of `labels`, with the core's first

    @classmethod
    def draw(cls, labels: Labels, ratios: Sequence[float], seed: int) -> "LabelSplit":
        if len(labels.nodes) < MIN_LABELLED or len(labels.classes) < 2:
            raise N2BError(
                f"measuring classes takes {MIN_LABELLED} labelled nodes and 2 classes, and the labels have "
                f"{len(labels.nodes)} and {len(labels.classes)}; check --label-column, or leave out --labels"
            )
        rng = np.random.default_rng([seed, 4])
        core, others = np.split(rng.permutation(len(labels.nodes)), [_count(labels, min(ratios))])
        return cls(labels, sorted(set(ratios)), [np.append(core, rng.permutation(others)) for _ in range(DRAWS)])

    @property
    def core(self) -> Labels:
        return next(self.parts(self.ratios[0]))[0]

    @property
    def unseen(self) -> Labels:
        return next(self.parts(self.ratios[0]))[1]

    def parts(self, ratio: float) -> Iterator[tuple[Labels, Labels]]:
        """The labels to learn from and to test on, for each draw that differs."""
        count = _count(self.labels, ratio)
        for order in self.orders[: 1 if ratio == self.ratios[0] else None]:
            yield self._rows(order[:count]), self._rows(order[count : count + MAX_TESTED])

    def _rows(self, rows: NDArray[np.int64]) -> Labels:
        rows = np.sort(rows)
        return Labels(self.labels.classes, self.labels.nodes[rows], self.labels.membership[rows])


def _count(labels: Labels, ratio: float) -> int:
    return min(max(round(ratio * len(labels.nodes)), 1), len(labels.nodes) - 1)


def classify_by_heads(
    codes: NDArray[np.uint8], head: Head, known: Labels, nodes: NDArray[np.int32]
) -> NDArray[np.float32]:
    """Fit class heads to `known` as training does, and give the runtime's logits for `nodes`."""
    heads = with_classes([replace(head, link=None)], codes, known)
    data = ModelData(codes, np.zeros(len(codes), np.uint8), heads, class_names=known.classes)
    return Model(encode(data)).class_logits(nodes)


def measure_heads(method: str, trained: Trained, split: LabelSplit) -> list[ClassResult]:
    classify = partial(classify_by_heads, trained.model.codes[trained.places], trained.model.file.head)
    return _measure(method, False, bare_bytes(trained.model), classify, split)


def measure_class_baselines(graph: Graph, split: LabelSplit, graph_bytes: int) -> list[ClassResult]:
    adjacency = csr_array(
        (np.ones(len(graph.indices), np.float32), graph.indices, graph.indptr), (graph.node_count,) * 2
    )

    def commonest(known: Labels, nodes: NDArray[np.int32]) -> NDArray[np.float64]:
        return np.tile(known.membership.sum(axis=0) / (len(known.nodes) + 1), (len(nodes), 1))

    def vote(known: Labels, nodes: NDArray[np.int32]) -> NDArray[np.float64]:
        votes = adjacency[nodes][:, known.nodes] @ csr_array(known.membership)
        return votes.toarray() + commonest(known, nodes)  # the shares are below one vote, so they only break ties

    classes = len(split.labels.classes)
    return [
        *_measure("commonest class", True, 2 * classes, commonest, split),
        *_measure("neighbour vote", True, graph_bytes + (graph.node_count * classes + 7) // 8, vote, split),
    ]


def _measure(name: str, baseline: bool, size: int, classify: Classifier, split: LabelSplit) -> list[ClassResult]:
    results = []
    for ratio in split.ratios:
        draws = [_f1(classify(known, test.nodes), test) for known, test in split.parts(ratio)]
        micro, macro = np.mean(draws, axis=0).tolist()
        results.append(ClassResult(name, baseline, size, ratio, micro, macro))
    return results


def _f1(scores: NDArray[np.number], test: Labels) -> tuple[float, float]:
    """Macro is over the classes that are tested: with the others at 0, it would fall as the training ratio rose."""
    found = f1_of_scores(scores, test.membership)
    return found.micro, found.macro * len(test.classes) / max(int(test.membership.any(axis=0).sum()), 1)
