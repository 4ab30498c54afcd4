"""From real weights to the bytes and integers that a device holds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import HEAD_FRACTION, MAX_WEIGHT, SHIFTS, Head, LinkHead
from n2b_edge.head.features import Features
from n2b_edge.head.network import Network

_MAX_REACH = 32000  # of weight * bits / 2 + bias_weight * 255: what the block index can state
_ONE = 2**HEAD_FRACTION
_MOST_ROW_WEIGHT = 2**15 - 1
_SLIGHT = 0.01  # logits: a unit that never moves the score by more is not worth its time on a device


@dataclass(frozen=True)
class BiasScale:
    """How features become a byte. A step of the byte is worth `step` of cosine."""

    mix: NDArray[np.float64]
    lows: NDArray[np.float64]  # for each of a node's biases
    step: float

    @classmethod
    def spanning(cls, mix: NDArray[np.float64], features: Features) -> "BiasScale":
        """With some room above, for the hubs to grow."""
        values = features.mixed(mix)[features.graph.degrees > 0]
        lows = np.quantile(values, 0.001, axis=0)
        return cls(mix, lows, max(float((values - lows).max()), 0.1) / 235)

    def to_bytes(self, features: Features) -> NDArray[np.uint8]:
        """nodes x biases. A node without edges gets the lowest byte."""
        levels = np.clip(np.rint((features.mixed(self.mix) - self.lows) / self.step) + 1, 1, 255)
        return np.where(features.graph.degrees[:, None] > 0, levels, 0).astype(np.uint8)


def integer_head(bits: int, per_cosine: float, per_byte: float) -> Head:
    """The finest integer weights for logit = per_cosine * cosine + per_byte * (the two bytes), with no intercept."""
    per_bit = 2 * per_cosine / bits

    def excess(shift: int) -> float:
        weight, bias_weight = per_bit * 2**shift + 0.5, per_byte * 2**shift + 0.5
        return max(weight / MAX_WEIGHT, bias_weight / MAX_WEIGHT, (weight * bits / 2 + bias_weight * 255) / _MAX_REACH)

    shift = max((shift for shift in SHIFTS if excess(shift) <= 1), default=SHIFTS[0])
    weight = max(1, round(per_bit * 2**shift / max(1, excess(shift))))
    # The ranking depends on the ratio alone, so the second weight follows the first one's rounding.
    room = min(MAX_WEIGHT, (_MAX_REACH - weight * bits // 2) // 255)
    return Head(bits, weight, min(room, round(weight * per_byte / per_bit)), 0, shift)


def integer_link_head(network: Network, inputs: NDArray[np.int16], shortlist: int, nominees: int) -> LinkHead:
    """`inputs` are typical pairs: each row's intercept makes up for what rounding its weights does to them."""
    gains = np.append(1, network.outputs).astype(np.float64)
    weights, offsets = network.weights * np.abs(gains)[:, None], network.offsets * np.abs(gains)
    used = (inputs @ weights.T + offsets).max(axis=0, initial=0) > _SLIGHT
    used[0] = True
    rows = np.append(np.flatnonzero(used & (gains > 0)), np.flatnonzero(used & (gains < 0)))
    rounded = np.rint(weights * _ONE).clip(-_MOST_ROW_WEIGHT, _MOST_ROW_WEIGHT)
    intercepts = np.rint(offsets * _ONE + (weights * _ONE - rounded) @ inputs.sum(axis=0) / max(1, len(inputs)))
    adding = int(np.count_nonzero(gains[rows] > 0)) - 1
    return LinkHead(rounded[rows].astype(np.int16), intercepts[rows].astype(np.int32), adding, shortlist, nominees)


def as_network(link: LinkHead) -> Network:
    outputs = np.where(np.arange(len(link.weights) - 1) < link.adding, 1, -1)
    return Network(*(values.astype(np.float32) for values in (link.weights / _ONE, link.intercepts / _ONE, outputs)))
