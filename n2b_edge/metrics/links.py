"""How well a scorer finds hidden links. Figures are percentages, except calibration error."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Quality
from n2b_edge.graph.split import Pairs, Split, linked

Scores = NDArray[np.floating]


class Scorer(Protocol):
    """What a model and a baseline share, over the node indices of the split's graph."""

    def logits(self, sources: Any, targets: Any) -> Scores: ...

    def top_k(self, sources: Any, k: int) -> tuple[NDArray[np.integer], Scores]:
        """Each source's best targets, without itself and its known links; -1 pads a short row."""


def score_pairs(scorer: Scorer, pairs: Pairs) -> Scores:
    return scorer.logits(pairs[:, 0], pairs[:, 1])


def measure(scorer: Scorer, split: Split, k: int = 10) -> Quality:
    """`recall10` holds recall at `k`. The split must have positives and both kinds of non-edge."""
    positives = score_pairs(scorer, split.positives)
    return Quality(
        auc(positives, score_pairs(scorer, split.uniform)),
        auc(positives, score_pairs(scorer, split.hard)),
        recall(scorer.top_k(split.queries, k)[0], split, k),
    )


def auc(positives: Scores, negatives: Scores) -> float:
    """The chance that a link outscores a non-link; a tie counts half."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return 50 * float(beaten.mean()) / len(negatives)


def average_precision(positives: Scores, negatives: Scores) -> float:
    """The mean, over links, of the share of links among the pairs that score at least as high."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    true, false = (len(scores) - np.searchsorted(scores, positives) for scores in (positives, negatives))
    return 100 * float(np.mean(true / (true + false)))


def recall(recommended: NDArray[np.integer], split: Split, k: int) -> float:
    """Hidden neighbours among each query's first k recommendations, over min(k, how many it has)."""
    top = recommended[:, :k]
    pairs = np.column_stack([np.repeat(split.queries, top.shape[1]), top.ravel()])
    hits = linked(split.hidden, pairs).reshape(top.shape).sum(axis=1)
    return 100 * float(np.mean(hits / np.minimum(k, split.hidden.out_degrees[split.queries])))


def calibration_error(positives: Scores, negatives: Scores, bins: int = 10) -> float:
    """From logits: the mean gap, 0 to 1, between probability and share of links, on an even mix of the two."""
    probabilities = 0.5 + 0.5 * np.tanh(np.concatenate([positives, negatives]).astype(np.float64) / 2)
    counts = [len(positives), len(negatives)]
    gaps = (np.repeat([1, 0], counts) - probabilities) * np.repeat(0.5 / np.array(counts), counts)
    return float(np.abs(np.bincount(np.minimum(probabilities * bins, bins - 1).astype(int), gaps)).sum())
