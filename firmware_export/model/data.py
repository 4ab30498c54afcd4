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
MAX_UNITS = 32
HEAD_FRACTION = 16  # a link head's rows count in 2^-16 logits
LINKS_OUT, LINKS_IN = 1, 2
NO_THRESHOLDS = (None,) * len(ALARM_RATES)
Thresholds = tuple[int | None, ...]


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


@dataclass(frozen=True, eq=False)
class LinkHead:
    """A small network over the inputs that docs/format.md lists. With rows = intercepts + weights @ inputs:

    logit * 2^HEAD_FRACTION = rows[0] + the next `adding` rows - the others, each of those counting only above 0.
    """

    weights: NDArray[np.int16]  # rows x inputs, with up to MAX_UNITS rows after the first
    intercepts: NDArray[np.int32]
    adding: int
    shortlist: int  # a top 10 orders this many of the best by the codes,
    nominees: int = 0  # and this many of the best by two steps,
    nominee_links: int = 2048  # which are found by reading about this many links at most
    quality: Quality | None = None
    thresholds: Thresholds = NO_THRESHOLDS  # as a Head's, and in its units


def input_count(is_directed: bool, traits: int) -> int:
    return 5 + 3 * is_directed + 2 * (2 + is_directed + traits)


@dataclass(frozen=True)
class Head:
    """By the codes alone, on the first `bits` of each:

    score = weight * agreement + bias_weight * (source_bias[u] + bias[v]) + intercept, and the logit is score / 2^shift.
    """

    bits: int
    weight: int  # 1 to MAX_WEIGHT
    bias_weight: int  # 0 to MAX_WEIGHT
    intercept: int  # within +-2^22
    shift: int  # in SHIFTS
    quality: Quality | None = None
    # For each of ALARM_RATES: a link that scores below this is unusual. None where too few edges were held out.
    thresholds: Thresholds = NO_THRESHOLDS
    classes: ClassHead | None = None
    link: LinkHead | None = None  # every width has one, or none has

    @property
    def default_quality(self) -> Quality | None:
        """Of the score that a model of this width gives unless it is asked for the codes alone."""
        return (self.link or self).quality

    @property
    def default_thresholds(self) -> Thresholds:
        return (self.link or self).thresholds


@dataclass(frozen=True)
class Links:
    """Known links, each in the rows of both its ends, as CSR with each row ascending."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    # Directed only, for each of `indices`: LINKS_OUT if the row links to it, plus LINKS_IN if it links to the row.
    arcs: NDArray[np.uint8] | None = None


@dataclass(frozen=True)
class Packing:
    """Choices that encoding made for an earlier model. Reusing them as far as they serve keeps a patch small."""

    name_slots: int = 0
    block_codes: NDArray[np.uint8] | None = None
    link_widths: NDArray[np.uint8] | None = None


@dataclass(frozen=True)
class ModelData:
    codes: NDArray[np.uint8]  # nodes x bits/8; bit i is (byte i // 8 >> i % 8) & 1, and a narrower code is a prefix
    biases: NDArray[np.uint8]
    heads: tuple[Head, ...]  # one per nested width, ascending; the last is as wide as the codes
    names: Sequence[str] | None = None  # unique within a side
    links: Links | None = None
    sides: NDArray[np.uint8] | None = None  # bipartite only: 0 or 1, in a few long runs
    class_names: Sequence[str] = ()
    # For a new node with 0-1, 2-3, 4-7, ... 128 or more links: a row of its bias, its source bias and its traits.
    newcomers: NDArray[np.uint8] | None = None
    notes: Mapping[str, Any] = field(default_factory=dict)  # small JSON for reports
    source_biases: NDArray[np.uint8] | None = None  # makes a model directed; `biases` are then for targets
    traits: NDArray[np.uint8] | None = None  # nodes x up to 8: more inputs for the link head
    removed: NDArray[np.bool_] | None = None  # such a node has no links; its name, code and bytes are not stored
    packing: Packing = Packing()
    is_one_side: bool = False  # its links join items that go together, so a search does not leave them out


def check_bits(bits: int) -> None:
    if bits % 32 or not 32 <= bits <= MAX_BITS:
        raise N2BError(f"bits must be a multiple of 32 from 32 to {MAX_BITS}, not {bits}")


def nested_widths(bits: int) -> list[int]:
    """The widths that get a head: each multiple of 32 up to 256, then two per doubling, then `bits` itself."""
    ladder = [*range(32, 257, 32), 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144]
    return [*(width for width in ladder if width < bits), bits]
