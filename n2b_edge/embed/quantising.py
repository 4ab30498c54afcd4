"""Floats to bits by iterative quantisation (ITQ; Gong and Lazebnik, 2011): signs after a learned rotation."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from n2b_edge.graph.graph import Graph

Floats = NDArray[np.float32]

_SAMPLE_ROWS = 16384  # 128 for each axis of a default rotation
_STEPS = 25  # each costs an SVD, and the first few make most of the gain
_LEARNED_BITS = 512  # past these, a random rotation loses as little as a learned one
_CHUNK_ROWS = 65536  # bounds the memory of the rotated rows


def quantise(floats: Floats, graph: Graph, bits: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """Packed codes that keep the rows' angles. A rotation mixes all axes, so every bit carries about as much.

    A code wider than the rows is several rotations, end to end.
    """
    rows = directions(floats, graph)
    linked = np.flatnonzero(graph.degrees)
    sample = rows[rng.permutation(linked)[:_SAMPLE_ROWS]]
    codes = np.empty((len(rows), bits // 8), np.uint8)
    with threadpool_limits(1):  # BLAS's rounding depends on the number of threads
        axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1]
        for first in range(0, bits, rows.shape[1]):
            width = min(rows.shape[1], bits - first)
            steps = _STEPS if first < _LEARNED_BITS else 0
            projection = axes[:, :width] @ learn_rotation(
                sample @ axes[:, :width] if steps else sample[:0, :width], steps, rng
            )
            for top in range(0, len(rows), _CHUNK_ROWS):
                signs = rows[top : top + _CHUNK_ROWS] @ projection > 0
                codes[top : top + _CHUNK_ROWS, first // 8 : (first + width) // 8] = np.packbits(signs, 1, "little")
    return codes


def learn_rotation(rows: Floats, steps: int, rng: np.random.Generator) -> Floats:
    """From a random start, take signs and the rotation that brings the rows closest to them, in turn."""
    rotation = random_rotation(rows.shape[1], rng)
    for _ in range(steps):
        left, _, right = np.linalg.svd(rows.T @ np.sign(rows @ rotation))
        rotation = left @ right
    return rotation


def random_rotation(size: int, rng: np.random.Generator) -> Floats:
    with threadpool_limits(1):
        return np.linalg.qr(rng.standard_normal((size, size), np.float32))[0]


def directions(floats: Floats, graph: Graph) -> Floats:
    """Unit rows, centred; each side of a bipartite graph on its own, so that no bit is spent on telling them apart."""
    rows = floats / np.maximum(np.linalg.norm(floats, axis=1, keepdims=True), np.float32(1e-20))
    linked = graph.degrees > 0
    for side in [linked] if graph.sides is None else [linked & (graph.sides == 0), linked & (graph.sides == 1)]:
        if side.sum() > 2:
            mean = rows.mean(axis=0, dtype=np.float64, where=side[:, None]).astype(np.float32)
            np.subtract(rows, mean, out=rows, where=side[:, None])
    return rows
