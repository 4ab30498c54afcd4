"""The block index, with which a search passes over runs of 32 nodes that cannot reach the top k."""

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import BLOCK_NODES, Head
from firmware_export.model.layout import REACH_WEIGHT

MIN_NODES = 4096  # below this a whole scan is as quick
_CHUNK_BITS = 1 << 22


def index_size(nodes: int, bits: int) -> int:
    return 0 if nodes < MIN_NODES else _padded_blocks(nodes) * (bits // 8 + 1)


def _padded_blocks(nodes: int) -> int:
    return -(-(nodes // BLOCK_NODES) // BLOCK_NODES) * BLOCK_NODES


def block_index(codes: NDArray[np.uint8], biases: NDArray[np.uint8], head: Head) -> tuple[bytes, bytes]:
    """Each block's majority code, and its reach: the most that weight * distance + bias_weight * bias comes to."""
    if len(codes) < MIN_NODES:
        return b"", b""
    blocks = len(codes) // BLOCK_NODES
    members = codes[: blocks * BLOCK_NODES].reshape(blocks, BLOCK_NODES, -1)
    gains = head.bias_weight * biases[: blocks * BLOCK_NODES].reshape(blocks, BLOCK_NODES).astype(np.int32)
    centres = np.zeros((_padded_blocks(len(codes)), codes.shape[1]), np.uint8)
    reaches = np.zeros(len(centres), np.int32)
    step = max(1, _CHUNK_BITS // (BLOCK_NODES * head.bits))
    for first in range(0, blocks, step):
        chunk = slice(first, min(first + step, blocks))
        ones = np.unpackbits(members[chunk], axis=2).sum(axis=1, dtype=np.uint8)
        centres[chunk] = np.packbits(ones > BLOCK_NODES // 2, axis=1)
        differing = (members[chunk] ^ centres[chunk, None]).view(np.uint32)
        distances = np.bitwise_count(differing).sum(axis=2, dtype=np.int32)
        reaches[chunk] = -(-(head.weight * distances + gains[chunk]).max(axis=1) // REACH_WEIGHT)
    if reaches.max() > 255:  # no byte could state that bound, and a wrong one would lose hits
        return b"", b""
    return centres.tobytes(), reaches.astype(np.uint8).tobytes()
