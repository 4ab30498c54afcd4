"""Whole numbers of one width in bits, packed end to end with the lowest bit first."""

import numpy as np
from numpy.typing import NDArray


def pack_fields(values: NDArray[np.integer], width: int) -> bytes:
    size = -(-width // 8)
    octets = np.ascontiguousarray(values.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :size])
    return np.packbits(np.unpackbits(octets, axis=1, count=width, bitorder="little"), bitorder="little").tobytes()


def unpack_fields(section: NDArray[np.uint8], width: int) -> NDArray[np.uint64]:
    """All that the section has room for."""
    count = 8 * len(section) // width
    bits = np.unpackbits(section, count=count * width, bitorder="little").reshape(count, width)
    octets = np.packbits(bits, axis=1, bitorder="little")
    return np.pad(octets, ((0, 0), (0, 8 - octets.shape[1]))).view("<u8").ravel()
