"""The block index, with which a search passes over runs of 32 nodes that cannot reach the top k."""

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import BLOCK_NODES, Head
from firmware_export.model.layout import REACH_WEIGHT

MIN_NODES = 4096  # below this a whole scan is as quick
_CHUNK_BITS = 1 << 20
_ROUNDS = 12


def index_size(nodes: int, bits: int) -> int:
    return 0 if nodes < MIN_NODES else _padded_blocks(nodes) * (bits // 8 + 1)


def _padded_blocks(nodes: int) -> int:
    return -(-(nodes // BLOCK_NODES) // BLOCK_NODES) * BLOCK_NODES


def block_index(
    codes: NDArray[np.uint8],
    biases: NDArray[np.uint8],
    head: Head,
    earlier: NDArray[np.uint8] | None = None,
    removed: NDArray[np.bool_] | None = None,
) -> tuple[bytes, bytes]:
    """Each block's centre, and its reach: the most that weight * distance + bias_weight * bias comes to.

    Any centre gives a true bound, so the `earlier` ones are kept.
    """
    if len(codes) < MIN_NODES:
        return b"", b""
    blocks = len(codes) // BLOCK_NODES
    members = codes[: blocks * BLOCK_NODES].reshape(blocks, BLOCK_NODES, -1)
    gains = head.bias_weight * biases[: blocks * BLOCK_NODES].reshape(blocks, BLOCK_NODES).astype(np.int32)
    centres = np.zeros((_padded_blocks(len(codes)), codes.shape[1]), np.uint8)
    kept = 0
    if earlier is not None and earlier.shape[1] == codes.shape[1]:
        kept = min(len(earlier), blocks)
        centres[:kept] = earlier[:kept]
    step = max(1, _CHUNK_BITS // (BLOCK_NODES * head.bits))
    for first in range(kept, blocks, step):
        chunk = slice(first, min(first + step, blocks))
        centres[chunk] = _centres(members[chunk], gains[chunk], head.weight)
    distances = np.bitwise_count((members ^ centres[:blocks, None]).view(np.uint32)).sum(axis=2, dtype=np.int32)
    if removed is not None:
        distances[removed[: blocks * BLOCK_NODES].reshape(blocks, BLOCK_NODES)] = 0
    reaches = -(-(head.weight * distances + gains).max(axis=1) // REACH_WEIGHT)
    if reaches.max() > 255:  # no byte could state that bound, and a wrong one would lose hits
        return b"", b""
    return centres.tobytes(), reaches.astype(np.uint8).tobytes().ljust(len(centres), b"\0")


def _centres(members: NDArray[np.uint8], gains: NDArray[np.int32], weight: int) -> NDArray[np.uint8]:
    """Starts from the majority, and moves towards the members that set the reach. That halves the blocks to be read.

    The floats hold small whole numbers, so the result is the same on every machine.
    """
    signs = np.unpackbits(members, axis=2).astype(np.float32) * 2 - 1
    blocks, bits = np.arange(len(signs))[:, None], signs.shape[2]
    flips = max(1, bits // 64)
    centres = np.where(signs.sum(axis=1) > 0, np.float32(1), np.float32(-1))
    best, least = centres.copy(), np.full(len(signs), np.inf)
    for _ in range(_ROUNDS + 1):
        costs = weight * ((bits - (signs @ centres[:, :, None])[:, :, 0].astype(np.int32)) >> 1) + gains
        reaches = costs.max(axis=1)
        best[reaches < least] = centres[reaches < least]
        least = np.minimum(least, reaches)
        # A member's say halves with each step that it lies inside the reach.
        say = 1024 >> np.minimum((reaches[:, None] - costs) // (weight * flips), 11)
        support = ((say.astype(np.float32)[:, None] @ signs)[:, 0] * centres).astype(np.int32)
        weakest = np.partition(support * bits + np.arange(bits, dtype=np.int32), flips - 1, axis=1)[:, :flips]
        centres[blocks, weakest % bits] *= np.where(weakest < 0, -1, 1)
    return np.packbits(best > 0, axis=1)
