"""What a model holds, as arrays. `encode` turns it into a file; `ModelFile.data` reads it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.runtime import n2b

MAX_BITS = 8192
MAX_NODES = 100_000_000
MAX_NAME_BYTES = n2b.MAX_NAME_BYTES
MAX_CLASSES = 4096
MAX_WEIGHT = 127  # keeps a scan's products inside 16-bit vector lanes
SHIFTS = range(8, 15)
BLOCK_NODES = 32  # a search skips whole blocks, so neighbouring indices should hold like codes
CLASS_PLANES = 4
ALARM_RATES = n2b.ALARM_RATES
NEWCOMER_STEPS = 8


@dataclass(frozen=True)
class Quality:
    """Percentages on held-out links."""

    auc: float
    auc_hard: float
    recall10: float


@dataclass(frozen=True)
class ClassHead:
    """score[c] = intercepts[c] + steps[c] * sum over p of 2^p * agreement(code, planes[c, p]).

    That is a linear classifier whose weight on a +-1 bit is steps[c] * (level - 7.5), with the binary digits of
    each level, 0 to 15, spread over the planes. Scores are in the link head's units.
    """

    planes: NDArray[np.uint8]  # classes x CLASS_PLANES x bits/8
    steps: NDArray[np.int32]
    intercepts: NDArray[np.int32]


@dataclass(frozen=True)
class Head:
    """score = weight * agreement + bias_weight * (bias[u] + bias[v]) + intercept, on the first `bits` of each code.

    The logit is score / 2^shift.
    """

    bits: int
    weight: int  # 1 to MAX_WEIGHT
    bias_weight: int  # 0 to MAX_WEIGHT
    intercept: int  # within +-2^22
    shift: int  # in SHIFTS
    quality: Quality | None = None
    # For each of ALARM_RATES: a link that scores below this is unusual. None where too few edges were held out.
    thresholds: tuple[int | None, ...] = (None,) * len(ALARM_RATES)
    classes: ClassHead | None = None


@dataclass(frozen=True)
class Links:
    """Known links in both directions, as CSR with each row ascending."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]


@dataclass(frozen=True)
class ModelData:
    codes: NDArray[np.uint8]  # nodes x bits/8; bit i is (byte i // 8 >> i % 8) & 1, and a narrower code is a prefix
    biases: NDArray[np.uint8]
    heads: tuple[Head, ...]  # one per nested width, ascending; the last is as wide as the codes
    names: Sequence[str] | None = None  # unique within a side
    links: Links | None = None
    sides: NDArray[np.uint8] | None = None  # bipartite only: 0 or 1, in a few long runs
    class_names: Sequence[str] = ()
    # The bias given to a new node with 1, 2-3, 4-7, ... 128 or more known neighbours.
    newcomer_biases: tuple[int, ...] = (0,) * NEWCOMER_STEPS
    # Small JSON for reports: "method", "edges", "held_out" (a count), and "references", which maps "degree",
    # "adjacency" (resource allocation) and "float32" to [auc, auc_hard, recall10] on the same held-out links.
    notes: Mapping[str, Any] = field(default_factory=dict)
    # From an earlier model, and reused as far as they serve, to keep patches small.
    name_slots: int = 0
    block_codes: NDArray[np.uint8] | None = None


def check_bits(bits: int) -> None:
    if bits % 32 or not 32 <= bits <= MAX_BITS:
        raise N2BError(f"bits must be a multiple of 32 from 32 to {MAX_BITS}, not {bits}")


def nested_widths(bits: int) -> list[int]:
    """The widths that get a head: each multiple of 32 up to 256, then two per doubling, then `bits` itself."""
    ladder = [*range(32, 257, 32), 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144]
    return [*(width for width in ladder if width < bits), bits]
