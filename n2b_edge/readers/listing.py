"""What each reader hands back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from n2b_edge.readers.faults import shown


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
    two_way: NDArray[np.bool_] | None = None  # rows that stand for both directions, even in a directed graph
    columns: tuple[str, str] | None = None  # a table's node columns
    ignored: Sequence[str] = ()  # other columns, or edge attributes
    skipped: Counter[str] = field(default_factory=Counter)  # lines that list no link, by kind
    too_light: int = 0  # rows that --min-weight left out
    notes: Sequence[str] = ()
    node_attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def rows(self, chosen: NDArray[Any]) -> "Listing":
        lined_up = {name: getattr(self, name) for name in ("edges", "weights", "times", "two_way")}
        return replace(self, **{name: values[chosen] for name, values in lined_up.items() if values is not None})

    def where(self, source: str, row: int) -> str:
        return f"{source}, link {' - '.join(shown(self.names[node]) for node in self.edges[row])}"
