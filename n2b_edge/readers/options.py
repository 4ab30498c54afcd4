"""How a user asks for a graph to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from firmware_export.errors import N2BError

Column = str | int  # a heading, or a number from 1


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

    def refuse(self, source: str, kind: str, *options: str) -> None:
        """Stop at an option that this kind of source cannot honour."""
        for option in options:
            if getattr(self, option) is not None:
                raise N2BError(f"{source} is {kind}, where --{option.replace('_', '-')} has no meaning; leave it out")
