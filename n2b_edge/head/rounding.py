"""From real weights to the bytes and integers that a device holds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import MAX_WEIGHT, SHIFTS, Head

_MAX_REACH = 32000  # of weight * bits / 2 + bias_weight * 255: what the block index can state


@dataclass(frozen=True)
class BiasScale:
    """How features become a byte. A step of the byte is worth `step` of cosine."""

    mix: NDArray[np.float64]
    low: float
    step: float

    @classmethod
    def spanning(cls, mix: NDArray[np.float64], features: NDArray[np.float32]) -> "BiasScale":
        """With some room above, for the hubs to grow."""
        values = features @ mix
        low, high = float(np.quantile(values, 0.001)), float(values.max())
        return cls(mix, low, max(high - low, 0.1) / 235)

    def to_bytes(self, features: NDArray[np.float32], degrees: NDArray[np.int64]) -> NDArray[np.uint8]:
        """A node without edges gets the lowest byte."""
        levels = np.clip(np.rint((features @ self.mix - self.low) / self.step) + 1, 1, 255)
        return np.where(degrees > 0, levels, 0).astype(np.uint8)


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
