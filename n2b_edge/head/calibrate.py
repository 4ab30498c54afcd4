"""One width's head for the codes alone: its scale and its intercept."""

from dataclasses import replace

import numpy as np

from firmware_export.model.data import Head
from n2b_edge.graph.split import Pairs
from n2b_edge.head.features import cosines
from n2b_edge.head.logistic import Floats, fit_logistic
from n2b_edge.head.probe import Nodes
from n2b_edge.head.rounding import integer_head

EVEN_QUANTILE = 0.92  # of non-links: where the odds are about even
_PRIOR_SLOPE = 8.0  # logits per unit of cosine
_LEAST_EVEN = 0.1  # the least cosine at even odds, for nodes of average bias
_MIN_SLOPE = 0.25  # agreement never lowers the odds


def calibrated_head(nodes: Nodes, step: float, held_out: Pairs, strangers: Pairs) -> Head:
    """The logit is the log-odds of a link on an even mix of `held_out` links and `strangers`, which are non-links."""
    codes, biases = nodes.codes, nodes.biases

    def ranks(pairs: Pairs) -> Floats:
        return cosines(codes, *pairs.T) + step * nodes.bias_sums(pairs)

    links, others = ranks(held_out), ranks(strangers)
    even = _LEAST_EVEN + 2 * step * float(biases.mean())
    if len(others):
        even = max(even, float(np.quantile(others, EVEN_QUANTILE)))
    first, second = (np.column_stack([values - even, np.ones(len(values))]) for values in (links, others))
    slope, offset = fit_logistic(first, second, np.array([_PRIOR_SLOPE, 0]), np.array([0.2, 1.0]))
    slope = max(slope, _MIN_SLOPE)
    head = integer_head(8 * codes.shape[1], slope, slope * step)
    # Rounding may have changed the slope, so anchor the intercept where the odds are about even.
    at_even = head.weight * head.bits / 2 * (1 + even - 2 * step * biases.mean()) + head.bias_weight * 2 * biases.mean()
    return replace(head, intercept=round(offset * 2**head.shift - at_even))
