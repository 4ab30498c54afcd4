"""What an evaluation finds. Figures are percentages, except calibration error; docs/evaluation.md defines each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

SplitKind = Literal["random", "connected", "time"]


@dataclass(frozen=True)
class Setup:
    nodes: int
    edges: int
    bipartite: bool
    directed: bool  # then every count of edges here is of arcs
    weighted: bool
    bits: int
    budget: int | None
    seed: int
    k: int
    settings: Mapping[str, object]
    split: SplitKind
    known_nodes: int
    known_edges: int
    hidden_edges: int  # those between two known nodes: the ones that can be predicted
    unseen_edges: int  # hidden as well, but at a node with no known edge
    scored_edges: int  # the sample of `hidden_edges` behind every figure but recall
    queries: int
    labelled_nodes: int
    classes: int


@dataclass(frozen=True)
class Alarm:
    """What a threshold does to links that it has not seen."""

    target: float  # the false alarms that it was set for
    false_alarms: float  # hidden links flagged
    caught: float  # uniform non-links flagged
    hub_caught: float  # non-links from the busiest nodes to uniformly drawn ones, flagged


@dataclass(frozen=True)
class LinkResult:
    scorer: str
    baseline: bool
    bytes: int  # all that it stores, with the node names
    auc: float
    auc_margin: float  # half of a 95% interval
    auc_hard: float
    average_precision: float
    recall: float
    calibration_error: float | None = None  # rivals give no probabilities
    codes_only: bool = False
    alarms: Sequence[Alarm] = ()


@dataclass(frozen=True)
class ClassResult:
    scorer: str
    baseline: bool
    bytes: int
    ratio: float  # the share of the labelled nodes that it learned from, 0 to 1
    micro_f1: float
    macro_f1: float


@dataclass(frozen=True)
class NodeMap:
    """A sample of nodes, placed in the plane by t-SNE."""

    names: Sequence[str]
    points: Sequence[Sequence[float]]
    groups: Sequence[str]  # each node's commonest class; without labels, its side or band of degrees
    knn_accuracy: Sequence[float]  # for k = 1, 2, ...; empty without labels


@dataclass(frozen=True)
class Evaluation:
    """`dataclasses.asdict` of this is what `evaluate --json` prints."""

    setup: Setup
    links: Sequence[LinkResult]
    classes: Sequence[ClassResult]
    losses: Mapping[str, Mapping[str, Sequence[float]]]  # by method, then by curve
    maps: Mapping[str, NodeMap]  # by method
    findings: Sequence[str]  # who wins, and what has drifted
    notes: Sequence[str]  # how the figures were made
