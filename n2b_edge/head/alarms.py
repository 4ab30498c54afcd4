"""The scores below which a link is unusual, for each false-alarm rate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import ALARM_RATES, Thresholds
from n2b_edge.graph.split import Pairs, Split, apart

_MIN_ALARMS = 3  # held-out links that must lie below a threshold
_TRIED_SHARE = 0.05
_MOST_TRIED = 20_000


@dataclass(frozen=True)
class Bridges:
    """Held-out edges all lie on cycles, but a share of genuine new links will join two components. Those score like
    any pair across components, and thresholds that ignored them would flag several times their rate."""

    pairs: Pairs
    share: float


def expected_bridges(split: Split, seed: int) -> Bridges:
    """New links are bridges as often as the graph's own are, and no more often than random pairs: never, if it is
    connected."""
    if split.known.history is not None:  # the latest links are held out as they came, bridges and all
        return Bridges(split.hard[:0], 0.0)
    graph, edges = split.known, split.known.edges()
    across = split.hard[apart(edges, split.hard, graph.node_count)]
    inner = np.flatnonzero((graph.degrees[edges] > 1).all(axis=1)) if len(across) else ()
    if not len(inner):
        return Bridges(across[:0], 0.0)
    count = int(np.clip(_TRIED_SHARE * len(inner), 1, _MOST_TRIED))
    tried = np.random.default_rng([seed, 3]).choice(inner, count, replace=False)
    own_share = apart(np.delete(edges, tried, axis=0), edges[tried], graph.node_count).mean()
    return Bridges(across, min(float(own_share), len(across) / len(split.hard)))


def quantiles(scores: NDArray[np.int32], others: NDArray[np.int32], share: float) -> Thresholds:
    """Of a mix with `share` of `others`. A new link falls below the k-th lowest of n with chance k / (n + 1)."""
    both = np.concatenate([scores, others])
    chances = np.repeat([(1 - share) / (len(scores) + 1), share / max(1, len(others))], [len(scores), len(others)])
    order = np.argsort(both, kind="stable")
    ranks = np.searchsorted(np.cumsum(chances[order]), np.array(ALARM_RATES) + 1e-9)
    return tuple(
        int(both[order[max(0, rank - 1)]]) if rate * (len(scores) + 1) >= _MIN_ALARMS else None
        for rate, rank in zip(ALARM_RATES, ranks, strict=True)
    )


def with_earlier(new: Thresholds, old: Thresholds) -> Thresholds:
    """A rate too small for the new held-out links keeps its earlier threshold, as far as the order of rates allows."""
    lowest = min((value for value in new if value is not None), default=None)
    if lowest is None:
        return old
    kept = (None if value is None else min(value, lowest) for value in old)
    return tuple(before if now is None else now for now, before in zip(new, kept, strict=True))
