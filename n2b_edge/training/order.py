"""The order in which a model stores its nodes.

A search skips a block of consecutive nodes when all their codes are far from the query's, and known links are stored
as gaps between indices. Both want like codes at near indices, so the nodes are laid out as the leaves of a tree that
halves each group of codes by 2-means, at a boundary between blocks.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from firmware_export.model.data import BLOCK_NODES
from n2b_edge.embed.lanes import LANES, add_where, load, signs, store, total, zeros

_ROUNDS = 3
_SAMPLE = 512  # members that a group's two centres are taken from


def storage_order(codes: NDArray[np.uint8], biases: NDArray[np.uint8], sides: NDArray[np.uint8] | None) -> NDArray[np.int32]:
    """The node for each index. Each side of a bipartite graph is one run."""
    return np.arange(len(codes), dtype=np.int32) if sides is None else np.argsort(sides, kind="stable").astype(np.int32)
