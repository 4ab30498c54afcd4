"""What the user asks of a reader, and what each reader hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers.table import Column


@dataclass(frozen=True)
class Request:
    columns: Sequence[Column] = ()
    bipartite: bool | None = None
    weight: Column | None = None
    time: Column | None = None

    def refuse(self, source: str, kind: str, *options: str) -> None:
        """Stop at an option that this kind of source cannot honour."""
        for option in options:
            if getattr(self, option) not in (None, [], ()):
                raise N2BError(f"{source} is {kind}, where --{option} has no meaning; leave it out")


@dataclass(frozen=True)
class Listing:
    """A graph as its source lists it: with direction, loops and repeats."""

    format: str
    names: Sequence[str]
    edges: NDArray[np.integer]  # rows of two indices into `names`
    weights: NDArray[np.float64] | None = None
    times: NDArray[np.float64] | None = None
    sides: NDArray[np.uint8] | None = None  # where the source declares them
    columns: tuple[str, str] | None = None  # a table's node columns
    ignored: Sequence[str] = ()  # other columns, or edge attributes
    notes: Sequence[str] = ()
    node_attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
