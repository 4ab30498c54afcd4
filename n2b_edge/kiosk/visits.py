"""What the link head would be shown, for each simulated visitor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head, Quality
from n2b_edge.head.network import Network
from n2b_edge.kiosk.visitors import Items, Rehearsal, Till, Visitor
from n2b_edge.metrics.links import auc

Inputs = NDArray[np.int16]  # the last axis holds one pair's


@dataclass(frozen=True)
class Visits:
    """Each field has a row for each visitor."""

    candidates: Inputs
    is_listed: NDArray[np.bool_]  # false where a row of candidates is padded
    is_wanted: NDArray[np.bool_]
    sought: NDArray[np.int64]  # how many of a top 10 could be right
    links: Inputs  # an item from the rest of the history
    uniform: Inputs  # one from outside the history
    hard: Inputs  # the same, drawn by popularity

    def recall(self, network: Network) -> float:
        best = np.argsort(np.where(self.is_listed, -network.logits(self.candidates), np.inf), axis=1)[:, :10]
        return 100 * float(np.mean(np.take_along_axis(self.is_wanted, best, axis=1).sum(axis=1) / self.sought))

    def quality(self, network: Network) -> Quality:
        links, uniform, hard = (network.logits(pairs) for pairs in (self.links, self.uniform, self.hard))
        return Quality(auc(links, uniform), auc(links, hard), self.recall(network))


def visits_of(
    rehearsals: Sequence[Rehearsal],
    head: Head,
    shortlist: int,
    nominees: Sequence[list[list[int]]],
    rng: np.random.Generator,
    every: int = 1,
) -> Visits:
    """`nominees` line up with each rehearsal's visitors, and join the best by the codes."""
    width = shortlist + max(len(items) for part in nominees for items in part)
    places, rows = np.arange(width), []
    for rehearsal, nominated in zip(rehearsals, nominees, strict=True):
        till = Till(rehearsal.catalogue, head)
        every_item = np.arange(till.nodes, dtype=np.uint32)
        by_popularity = np.concatenate([every_item, *(visitor.rest for visitor in rehearsal.visitors)])
        for visitor, joining in zip(rehearsal.visitors[::every], nominated[::every], strict=True):
            listed = list(dict.fromkeys(till.serve(visitor).best(shortlist, codes_only=True) + joining))
            others = [_not_owned(pool, visitor, rng) for pool in (every_item, by_popularity)]
            inputs = till.described(np.array([*listed, visitor.rest[0], *others], np.uint32))
            # An item that is too rare to count is never wanted, or the head would learn from its few customers.
            rest = set(visitor.rest[rehearsal.catalogue.biases[visitor.rest] > 0].tolist())
            is_wanted = [item in rest for item in listed] + [False] * (width - len(listed))
            candidates = inputs[np.minimum(places, len(listed) - 1)]
            rows.append((candidates, places < len(listed), is_wanted, min(10, len(visitor.rest)), *inputs[-3:]))
    return Visits(*map(np.array, zip(*rows, strict=True)))


def _not_owned(pool: Items, visitor: Visitor, rng: np.random.Generator) -> int:
    while (item := pool[rng.integers(len(pool))]) in visitor.rest or item in visitor.picks:
        pass
    return int(item)
