"""Choosing how a node's features weigh against agreement: score = cosine + the two ends' features, mixed.

No one mix is best at everything. Against uniform non-links, and among a node's best candidates, popularity earns a
large weight; against non-links of like degree it earns none. So each of the three is fitted, and they are blended.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Pairs, Split, linked
from n2b_edge.head.features import Features, cosines
from n2b_edge.head.logistic import Floats, fit_logistic
from n2b_edge.head.probe import Nodes, best_by_codes, probe_model
from n2b_edge.head.rounding import BiasScale, integer_head

_UNIFORM_SHARE = 0.15
_QUERIES = 1000  # enough for a few dozen weights
_CANDIDATES = 50
_RIVALS = 10  # candidates that each held-out link is set against
_SLOPE = 8.0  # the prior's logits per unit of cosine
_SLOPE_FIRMNESS, _MIX_FIRMNESS, _INTERCEPT_FIRMNESS = 0.1, 6.0, 0.01
_TRUSTED_LINKS = 40  # with this many held out, the fit counts as much as the prior


def fit_mix(codes: NDArray[np.uint8], features: Features, split: Split) -> Floats:
    prior = features.prior
    if not min(len(split.positives), len(split.uniform), len(split.hard)):
        return features.unfitted

    def design(pairs: Pairs) -> Floats:
        return np.column_stack([cosines(codes, *pairs.T), features.of_pairs(pairs), np.ones(len(pairs))])

    links = design(split.positives)
    uniform, hard = (_per_cosine(links, design(pairs), prior) for pairs in (split.uniform, split.hard))
    by_pairs = (uniform + hard) / 2
    found, rivals = _contests(codes, features, by_pairs, replace(split, queries=split.queries[:_QUERIES]))
    margins = design(found) - design(rivals)
    # With two roles, contests are too few for twice the weights, and tell nothing of the asking role.
    ranking = _per_cosine(margins[::2], -margins[1::2], by_pairs if features.roles == 2 else prior, _RIVALS)
    hard_share = _hard_share(split.known)
    blend = _UNIFORM_SHARE * uniform + hard_share * hard + (1 - _UNIFORM_SHARE - hard_share) * ranking
    return prior + (blend - prior) * len(links) / (len(links) + _TRUSTED_LINKS)


def _hard_share(graph: Graph) -> float:
    if graph.sides is not None:
        return 0.1  # users and items are there to be recommended
    if graph.directed or graph.history is not None:
        return 0.2  # the hard fit would cancel roles and recent activity, which are most of what finds a link here
    return 0.43  # the least that keeps auc_hard within a point or two of its best


def _per_cosine(positives: Floats, negatives: Floats, prior: Floats, repeats: int = 1) -> Floats:
    """Rows hold a cosine, the features and an intercept's column. Agreement keeps a positive weight, whatever fits."""
    firmness = np.r_[repeats * _SLOPE_FIRMNESS, np.full(len(prior), repeats * _MIX_FIRMNESS), _INTERCEPT_FIRMNESS]
    weights = fit_logistic(positives, negatives, _SLOPE * np.r_[1, prior, 0], firmness)
    return weights[1:-1] / max(weights[0], 1)


def _contests(codes: NDArray[np.uint8], features: Features, mix: Floats, split: Split) -> tuple[Pairs, Pairs]:
    """Held-out links that are among their source's best candidates, each beside other candidates of that source."""
    scale = BiasScale.spanning(mix, features)
    head = integer_head(8 * codes.shape[1], _SLOPE, _SLOPE * scale.step)
    nodes = Nodes(codes, scale.to_bytes(features), np.empty((len(codes), 0), np.uint8))
    top = best_by_codes(probe_model(nodes, head, split.known), split.queries, _CANDIDATES)
    pairs = np.stack(np.broadcast_arrays(split.queries[:, None], top), axis=-1).astype(np.int32)
    rows, places = np.nonzero(linked(split.hidden, pairs.reshape(-1, 2)).reshape(top.shape))
    rng = np.random.default_rng(0)
    counted = rng.random(len(rows)) * split.hidden.out_degrees[split.queries[rows]] < 10  # as recall at 10 weighs them
    rows, places = np.repeat(rows[counted], _RIVALS), np.repeat(places[counted], _RIVALS)
    return pairs[rows, places], pairs[rows, rng.integers((top >= 0).sum(axis=1)[rows])]
