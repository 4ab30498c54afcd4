"""What each reader is asked, and what it hands back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError

Column = str | int  # a heading, or a number from 1
Attributes = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class ReadOptions:
    """The reading options of `train`, `evaluate` and `inspect`. None leaves the choice to the source."""

    columns: str | Sequence[Column] | None = None
    bipartite: bool | None = None
    weight: Column | None = None
    format: str | None = None
    directed: bool | None = None
    time: Column | None = None
    min_weight: float | None = None

    @property
    def format_words(self) -> list[str]:
        return (self.format or "").lower().replace(",", " ").split()

    def refuse(self, source: str, kind: str, *options: str) -> None:
        """Stop at an option that this kind of source cannot honour."""
        for option in options:
            if getattr(self, option) is not None:
                raise N2BError(f"{source} is {kind}, where --{option.replace('_', '-')} has no meaning; leave it out")


@dataclass(frozen=True)
class Listing:
    """A graph as its source lists it, with loops and repeats."""

    format: str
    names: Sequence[str]
    edges: NDArray[np.integer]  # rows of two indices into `names`
    weights: NDArray[np.float64] | None = None
    times: NDArray[np.float64] | None = None
    sides: NDArray[np.uint8] | None = None  # where the source declares them
    directed: bool | None = None  # the same
    columns: tuple[str, str] | None = None  # a table's node columns
    ignored: Sequence[str] = ()  # other columns, or edge attributes
    skipped: Counter[str] = field(default_factory=Counter)  # lines that list no link, by kind
    dropped: Counter[str] = field(default_factory=Counter)  # links that were listed but left out, by kind
    notes: Sequence[str] = ()
    nodes: Attributes = field(default_factory=dict)  # what a graph file says of each, for labels

    def rows(self, keep: NDArray[np.bool_], others: str) -> "Listing":
        """`others` is the kind that the dropped rows are counted as."""
        if keep.all():
            return self
        lined_up = {name: getattr(self, name) for name in ("edges", "weights", "times")}
        kept = {name: values[keep] for name, values in lined_up.items() if values is not None}
        return replace(self, dropped=self.dropped + Counter({others: int(np.count_nonzero(~keep))}), **kept)
