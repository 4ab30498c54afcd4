"""Each method's settings, with their defaults, ranges and help. The command's options are made from these.

Nothing here may import numpy or numba: `--help` reads it.
"""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from firmware_export.errors import N2BError


def setting(default: float, low: float, high: float, help: str) -> Any:
    """A number from `low` to `high`; a whole one if the default is."""
    return field(default=default, metadata={"help": help, "range": (low, high)})


def choice(*words: str, help: str) -> Any:
    """One of these words; the first is the default."""
    return field(default=words[0], metadata={"help": help, "choices": words})


@dataclass(frozen=True)
class Settings:
    """Refuses a value that its field does not allow."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if words := declared.metadata.get("choices"):
                if value not in words:
                    raise N2BError(f"{declared.name} must be {' or '.join(words)}, not {value!r}")
                continue
            low, high = declared.metadata["range"]
            whole = isinstance(declared.default, int)
            if not (isinstance(value, Integral if whole else Real) and low <= value <= high):
                kind = "a whole number" if whole else "a number"
                raise N2BError(f"{declared.name} must be {kind} from {low:,} to {high:,}, not {value!r}")


@dataclass(frozen=True)
class RefinedSettings(Settings):
    epochs: int = setting(0, 0, 10**4, "Passes before the head's fit, and again after it; 0 lets the graph decide.")
    walk_length: float = setting(0.0, 0, 1000, "Mean steps to a positive; 0 lets the graph decide.")
    sharpness: float = setting(0.0, 0, 16, "The logit of equal codes in training; 0 lets the graph decide.")
    depth: int = setting(2, 1, 16, "Levels of the community tree.")
    negatives: int = setting(2, 1, 16, "Negatives for each positive.")
    rate: float = setting(0.8, 0.001, 4, "The first step size.")
    repulsion: float = setting(10.0, 0.1, 1000, "What one positive's negatives weigh together.")
    smoothing: int = setting(1, 0, 16, "Rounds of averaging with the neighbours, after the last epoch.")
    hub_discount: float = setting(0.0, 0, 2, "A walk weighs each neighbour by its degree to minus this power.")
    start: str = choice("tree", "node2binary", help="What to start from: tree or node2binary.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.walk_length < 1:
            raise N2BError(f"walk_length must be at least 1, not {self.walk_length}")


@dataclass(frozen=True)
class Node2BinarySettings(Settings):
    depth: int = setting(4, 1, 64, "Levels of the community tree, leaves included.")
    alpha: float = setting(25.0, 0, 10**6, "Weight of the votes of ancestor pairs.")
    beta: float = setting(10.0, 0, 10**6, "Weight of the votes of negative pairs.")
    gamma: float = setting(1.0, 0, 10**6, "Weight of the votes of siblings.")
    negatives: int = setting(8, 0, 1000, "Negative pairs drawn for each ancestor pair.")
    rate: float = setting(0.008, 0, 1000, "How much one vote raises the chance of a flip.")
    bias: float = setting(0.01, 0, 1000, "Lets bits with no votes flip now and then.")
    siblings: int = setting(0, 0, 10**9, "Siblings sampled for each node; 0 takes all.")
    max_pairs: int = setting(1_500_000, 1, 10**18, "Cap on ancestor pairs, and on sibling pairs.")
    iterations: int = setting(100, 1, 10**6, "Rounds of voting and flipping.")


@dataclass(frozen=True)
class SkipGramSettings(Settings):
    dimensions: int = setting(128, 32, 1024, "Floats in a row, before they become bits; a multiple of 32.")
    walks: int = setting(10, 1, 10**4, "DeepWalk: walks from each node.")
    walk_length: int = setting(40, 2, 10**4, "DeepWalk: nodes in a walk.")
    window: int = setting(5, 1, 100, "DeepWalk: the most steps between a node and its context.")
    edge_samples: int = setting(100, 1, 10**5, "LINE: samples of each edge.")
    negatives: int = setting(5, 1, 1000, "Negatives for each pair.")
    rate: float = setting(0.025, 0, 0.25, "The first step size; it falls to 0.")
    threshold: int = setting(100, 2, 5000, "HARP and hybrid: contract until this many nodes have edges.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dimensions % 32:
            raise N2BError(f"dimensions must be a multiple of 32, not {self.dimensions}")
