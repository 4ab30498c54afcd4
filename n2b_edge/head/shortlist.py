"""The candidates that a link head gets to order, and how many of them it needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Pairs, Split, linked
from n2b_edge.metrics.links import recall

NOMINEES = 16  # of the best by two steps; twice as many gain a tenth of a point
_LENGTHS = (16, 24, 32, 48, 64, 96, 128, 192, 256)  # longer ones would take a query on 40,000 items past 100 us
_LONGEST_ONE_SIDED = 128  # where two steps bring candidates too, twice as many gain a tenth of a point
_UNMEASURED = 64
_TOLERANCE = 0.2  # points of recall that a shorter, faster list may lose
_NEVER = 1023  # longer than any list


def longest_shortlist(graph: Graph) -> int:
    return _LONGEST_ONE_SIDED if graph.sides is None else _LENGTHS[-1]


@dataclass(frozen=True)
class Candidates:
    """A row for each of a split's queries. A row may have gaps."""

    pairs: Pairs  # of the cells that are no gap, row by row
    targets: NDArray[np.int32]
    needs: NDArray[np.int32]  # the shortest shortlist that holds each one

    @classmethod
    def joined(
        cls, queries: NDArray[np.int32], by_codes: NDArray[np.integer], others: NDArray[np.integer]
    ) -> "Candidates":
        """From the best by the codes, in order, and those that join them whatever the length. -1 pads their rows."""
        needs = np.append(1 + np.arange(by_codes.shape[1]), np.zeros(others.shape[1], int))
        targets, needs = np.divmod(np.sort(np.hstack([by_codes, others]) * np.int64(_NEVER) + needs), _NEVER)
        present = np.diff(targets, prepend=-1) > 0
        pairs = np.column_stack([np.repeat(queries, present.sum(axis=1)), targets[present]]).astype(np.int32)
        return cls(pairs, targets.astype(np.int32), np.where(present, needs, _NEVER).astype(np.int32))

    def spread(self, values: NDArray[Any], gap: float) -> NDArray[Any]:
        """Values that line up with `pairs`, in rows."""
        rows = np.full(self.needs.shape, gap, values.dtype)
        rows[self.needs < _NEVER] = values
        return rows

    def are_hidden(self, split: Split) -> NDArray[np.bool_]:
        return self.spread(linked(split.hidden, self.pairs), False)

    def recall(self, logits: NDArray[np.float32], length: int, split: Split) -> float:
        """At 10, for the first rows: as many as the split has queries."""
        rows = slice(len(split.queries))
        listed = self.needs[rows] <= length
        best = np.argpartition(np.where(listed, -logits[rows], np.inf), 10, axis=1)[:, :10]
        return recall(np.take_along_axis(np.where(listed, self.targets[rows], -1), best, axis=1), split, 10)

    def shortest_sound(self, logits: NDArray[np.float32], split: Split) -> int:
        """The shortest shortlist that loses next to nothing, even if one more query had lost its link."""
        lengths = [length for length in _LENGTHS if length <= longest_shortlist(split.known)]
        if _TOLERANCE * len(split.queries) < 100:
            return _UNMEASURED
        # Ranked once for all the lengths: a link is found if under ten of those above it are on the shortlist.
        order = np.argsort(-logits, axis=1)
        needs = np.take_along_axis(self.needs, order, axis=1)
        rows, places = np.nonzero(np.take_along_axis(self.are_hidden(split), order, axis=1))
        needs_above = np.where(np.arange(needs.shape[1]) < places[:, None], needs[rows], _NEVER)
        worth = 100 / len(split.queries) / np.minimum(10, split.hidden.out_degrees[split.queries[rows]])
        recalls = [
            worth[(needs[rows, places] <= length) & ((needs_above <= length).sum(axis=1) < 10)].sum()
            for length in lengths
        ]
        return next(length for length, found in zip(lengths, recalls, strict=True) if found >= recalls[-1] - _TOLERANCE)
