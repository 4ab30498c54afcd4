"""Choosing how a node's features weigh against agreement: score = cosine + mix . (features[u] + features[v]).

No one mix is best at everything. Against uniform non-links, and among a node's best candidates, popularity earns a
large weight; against non-links of like degree it earns none. So each of the three is fitted, and they are blended.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.split import Pairs, Split, linked
from n2b_edge.head.features import PRIOR_MIX, cosines
from n2b_edge.head.logistic import Floats, fit_logistic
from n2b_edge.head.probe import probe_model
from n2b_edge.head.rounding import BiasScale, integer_head

_UNIFORM_SHARE = 0.15
_HARD_SHARE = 0.43
_BIPARTITE_HARD_SHARE = 0.1  # users and items are there to be recommended
_CANDIDATES = 50
_RIVALS = 10  # candidates that each held-out link is set against
_SLOPE = 8.0  # the prior's logits per unit of cosine
_FIRMNESS = np.array([0.1, *[6.0] * len(PRIOR_MIX)])
_TRUSTED_LINKS = 40  # with this many held out, the fit counts as much as the prior


def fit_mix(codes: NDArray[np.uint8], features: NDArray[np.float32], split: Split) -> Floats:
    if not min(len(split.positives), len(split.uniform), len(split.hard)):
        return PRIOR_MIX

    def design(pairs: Pairs) -> Floats:
        first, second = pairs.T
        sums = features.take(first, axis=0) + features.take(second, axis=0)
        return np.column_stack([cosines(codes, first, second), sums, np.ones(len(pairs))])

    links = design(split.positives)
    uniform, hard = (_per_cosine(links, design(pairs), _FIRMNESS) for pairs in (split.uniform, split.hard))
    found, rivals = _contests(codes, features, (uniform + hard) / 2, split)
    margins = design(found) - design(rivals)
    ranking = _per_cosine(margins[::2], -margins[1::2], _RIVALS * _FIRMNESS)
    hard_share = _HARD_SHARE if split.known.sides is None else _BIPARTITE_HARD_SHARE
    blend = _UNIFORM_SHARE * uniform + hard_share * hard + (1 - _UNIFORM_SHARE - hard_share) * ranking
    return PRIOR_MIX + (blend - PRIOR_MIX) * len(links) / (len(links) + _TRUSTED_LINKS)


def _per_cosine(positives: Floats, negatives: Floats, firmness: Floats) -> Floats:
    """Rows hold a cosine, the features and an intercept's column. Agreement keeps a positive weight, whatever fits."""
    weights = fit_logistic(positives, negatives, _SLOPE * np.r_[1, PRIOR_MIX, 0], np.append(firmness, 0.01))
    return weights[1:-1] / max(weights[0], 1)


def _contests(
    codes: NDArray[np.uint8], features: NDArray[np.float32], mix: Floats, split: Split
) -> tuple[Pairs, Pairs]:
    """Held-out links that are among their source's best candidates, each beside other candidates of that source."""
    scale = BiasScale.spanning(mix, features)
    head = integer_head(8 * codes.shape[1], _SLOPE, _SLOPE * scale.step)
    model = probe_model(codes, scale.to_bytes(features, split.known.degrees), head, split)
    top = model.top_k(split.queries, _CANDIDATES, numba.get_num_threads())[0]
    pairs = np.stack(np.broadcast_arrays(split.queries[:, None], top), axis=-1).astype(np.int32)
    rows, places = np.nonzero(linked(split.hidden, pairs.reshape(-1, 2)).reshape(top.shape))
    rng = np.random.default_rng(0)
    counted = rng.random(len(rows)) * split.hidden.degrees[split.queries[rows]] < 10  # as recall at 10 weighs them
    rows, places = np.repeat(rows[counted], _RIVALS), np.repeat(places[counted], _RIVALS)
    return pairs[rows, places], pairs[rows, rng.integers((top >= 0).sum(axis=1)[rows])]
