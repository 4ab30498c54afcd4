"""What every embedding method takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph

Progress = Callable[[float], None]  # told the share of the work that is done, 0 to 1


@dataclass(frozen=True)
class EmbedOptions:
    bits: int = 128
    seed: int = 0
    # Only what the user set, by name, such as {"depth": 3}. A method's own `Settings` dataclass has the defaults.
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Embedding:
    codes: NDArray[np.uint8]  # nodes x bits/8, packed with bitorder="little"; prefixes serve as narrower codes
    biases: NDArray[np.float32] | None = None  # learned per-node logit offsets
    floats: NDArray[np.float32] | None = None  # the rows that the codes came from
    losses: Mapping[str, Sequence[float]] = field(default_factory=dict)  # one curve per name
    state: Any = None  # whatever else the method needs to resume


class Method(Protocol):
    """Called first without the held-out edges; then, with `resume` set to that result, on the whole graph.

    The second call must give codes with the same statistics, since the head fitted on the first is kept.
    The result depends on the seed, never on the number of threads.
    """

    def __call__(
        self, graph: Graph, options: EmbedOptions, progress: Progress, resume: Embedding | None = None
    ) -> Embedding: ...
