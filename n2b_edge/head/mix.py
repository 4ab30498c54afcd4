"""Choosing how a node's features weigh against agreement."""

import numba
import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.split import Pairs, Split, linked
from n2b_edge.head.features import cosines
from n2b_edge.head.logistic import Floats, fit_logistic
from n2b_edge.head.probe import probe_model
from n2b_edge.head.rounding import BiasScale, integer_head

CANDIDATES = 100


def fit_mix(codes: NDArray[np.uint8], features: NDArray[np.float32], split: Split) -> Floats:
    count = features.shape[1]
    prior = np.r_[0.06, 0.1, np.zeros(count - 2)]
    if min(len(split.uniform), len(split.hard)) < 10:
        return prior

    def rows(pairs: Pairs) -> Floats:
        first, second = pairs.T
        return np.column_stack([cosines(codes, first, second), features[first] + features[second], np.ones(len(pairs))])

    firmness = np.r_[0.1, np.full(count, 30.0), 0.01]
    fits = [fit_logistic(rows(split.positives), rows(pairs), np.r_[8, 8 * prior, -2], firmness) for pairs in (split.uniform, split.hard)]
    uniform, hard = (fit[1:-1] / max(fit[0], 1) for fit in fits)
    scale = BiasScale.spanning((uniform + hard) / 2, features)
    model = probe_model(codes, scale.to_bytes(features, split.known.degrees), integer_head(8 * codes.shape[1], 8, 8 * scale.step), split)
    top = model.top_k(split.queries, CANDIDATES, numba.get_num_threads())[0]
    pairs = np.column_stack([np.repeat(split.queries, top.shape[1]), top.ravel()])
    x = rows(pairs)[:, :-1].reshape(*top.shape, -1)
    r, c = np.nonzero(linked(split.hidden, pairs).reshape(top.shape))
    rng = np.random.default_rng(0)
    d = (x[r, c][:, None] - x[r[:, None], rng.integers(0, top.shape[1], (len(r), 10))]).reshape(-1, count + 1)
    fit = fit_logistic(d, -d, np.r_[8, 8 * prior], firmness[:-1] * 20)
    return 0.2 * uniform + 0.35 * hard + 0.45 * fit[1:] / max(fit[0], 1)
