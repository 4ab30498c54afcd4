"""One width's head: its scale and intercept, its alarm thresholds, and its quality on held-out links."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head
from n2b_edge.graph.split import Pairs, Split
from n2b_edge.head.alarms import Bridges, alarm_thresholds
from n2b_edge.head.features import cosines
from n2b_edge.head.logistic import Floats, fit_logistic
from n2b_edge.head.probe import probe_model
from n2b_edge.head.rounding import integer_head
from n2b_edge.metrics.links import measure

MIN_MEASURED = 20  # held-out links; a figure from fewer would be noise
_PRIOR_SLOPE = 8.0  # logits per unit of cosine
_PRIOR_EVEN = 0.92  # the quantile of non-links at which the odds are even
_LEAST_EVEN = 0.1  # and the least cosine there, for nodes of average bias
_MIN_SLOPE = 0.25  # agreement never lowers the odds


def can_measure(split: Split) -> bool:
    return min(len(split.positives), len(split.uniform), len(split.hard)) >= MIN_MEASURED


def calibrated_head(
    codes: NDArray[np.uint8], biases: NDArray[np.uint8], step: float, split: Split, strangers: Pairs
) -> Head:
    """The logit is the log-odds of a link on an even mix of held-out links and `strangers`, which are non-links."""

    def ranks(pairs: Pairs) -> Floats:
        first, second = pairs.T
        return cosines(codes, first, second) + step * biases[pairs].sum(axis=1, dtype=np.float64)

    links, others = ranks(split.positives), ranks(strangers)
    even = _LEAST_EVEN + 2 * step * float(biases.mean())
    if len(others):
        even = max(even, float(np.quantile(others, _PRIOR_EVEN)))
    first, second = (np.column_stack([values - even, np.ones(len(values))]) for values in (links, others))
    slope, offset = fit_logistic(first, second, np.array([_PRIOR_SLOPE, 0]), np.array([0.2, 1.0]))
    slope = max(slope, _MIN_SLOPE)
    head = integer_head(8 * codes.shape[1], slope, slope * step)
    # Rounding may have changed the slope, so anchor the intercept where the odds are about even.
    at_even = head.weight * head.bits / 2 * (1 + even - 2 * step * biases.mean()) + head.bias_weight * 2 * biases.mean()
    return replace(head, intercept=round(offset * 2**head.shift - at_even))


def stranger_level(head: Head, codes: NDArray[np.uint8], biases: NDArray[np.uint8], strangers: Pairs) -> int:
    """The score, less the intercept, that few non-links pass.

    More training moves unseen links and non-links together, so this tells how far a fitted intercept must follow.
    """
    if not len(strangers):
        return 0
    agreement = (cosines(codes[:, : head.bits // 8], *strangers.T) + 1) * head.bits / 2
    scores = head.weight * agreement + head.bias_weight * biases[strangers].sum(axis=1, dtype=np.int64)
    return round(np.quantile(scores, _PRIOR_EVEN))


def measured_head(
    head: Head, codes: NDArray[np.uint8], biases: NDArray[np.uint8], split: Split, bridges: Bridges | None = None
) -> Head:
    if not can_measure(split):
        return head
    model = probe_model(codes, biases, head, split)
    return replace(head, quality=measure(model, split), thresholds=alarm_thresholds(model, split.positives, bridges))
