"""The scores below which a link is unusual, for each false-alarm rate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import ALARM_RATES
from n2b_edge.graph.split import Pairs, Split, apart
from n2b_edge.model import Model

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
    graph, edges = split.known, split.known.edges()
    across = split.hard[apart(edges, split.hard, graph.node_count)]
    inner = np.flatnonzero((graph.degrees[edges] > 1).all(axis=1)) if len(across) else ()
    if not len(inner):
        return Bridges(across[:0], 0.0)
    count = int(np.clip(_TRIED_SHARE * len(inner), 1, _MOST_TRIED))
    tried = np.random.default_rng([seed, 3]).choice(inner, count, replace=False)
    own_share = apart(np.delete(edges, tried, axis=0), edges[tried], graph.node_count).mean()
    return Bridges(across, min(float(own_share), len(across) / len(split.hard)))


def alarm_thresholds(model: Model, links: Pairs, bridges: Bridges | None = None) -> tuple[int | None, ...]:
    bridges = bridges or Bridges(links[:0], 0.0)
    scores, across = (model.scores(pairs[:, 0], pairs[:, 1]) for pairs in (links, bridges.pairs))
    return quantiles(scores, across, bridges.share)


def quantiles(scores: NDArray[np.int32], others: NDArray[np.int32], share: float) -> tuple[int | None, ...]:
    """Of a mix with `share` of `others`. A new link falls below the k-th lowest of n with chance k / (n + 1)."""
    both = np.concatenate([scores, others])
    chances = np.repeat([(1 - share) / (len(scores) + 1), share / max(1, len(others))], [len(scores), len(others)])
    order = np.argsort(both, kind="stable")
    ranks = np.searchsorted(np.cumsum(chances[order]), np.array(ALARM_RATES) + 1e-9)
    return tuple(
        int(both[order[max(0, rank - 1)]]) if rate * (len(scores) + 1) >= _MIN_ALARMS else None
        for rate, rank in zip(ALARM_RATES, ranks, strict=True)
    )
