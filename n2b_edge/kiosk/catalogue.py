"""What a model may say of its items, worked out from the customers' histories.

Nothing of the trained model is reused: there, an item with one customer has nearly that customer's code, and is stored
next to the rest of their history. Here codes, links, biases and order all come from counts over several customers.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from firmware_export.model.data import Head, Links, ModelData
from n2b_edge.embed.quantising import quantise
from n2b_edge.graph.graph import Graph

Histories: TypeAlias = sparse.csr_array  # customers x items, of ones

# The fewest customers behind anything that is stored. With two, either could read the other's history off the links.
PAIR_CUSTOMERS = 3
ITEM_CUSTOMERS = 5  # above PAIR_CUSTOMERS, or each link of the rarest items would be true of all their customers

BIAS_DOUBLING = 16  # steps of a bias, so that a byte spans popularities from 1 to 65,000
_COMPANIONS = 12  # links out of an item; more cost bytes, gain little on sparse data and lose a little on dense
_DAMPING = 0.75  # a customer weighs 1 / items^this. At 1 that is the chance of each pick, but short histories are noisy
_ROUNDING = 0.999  # an item that everyone has is exactly as common as chance, and keeps its links
_LONGEST_HISTORY = 1000  # the pairs of a longer one are sampled: they cost its square, and weigh next to nothing
_STRONGEST = 64  # pairs of an item that shape the codes; more cost time and gain nothing
_PAIRS_AT_ONCE = 4_000_000  # bounds the memory
_AXES = (16, 128)  # the square root of the number of items, within these
_AXIS_POWER = 0.5  # of an eigenvalue, to scale its axis; at 1 the codes alone lose a point
_POWER_STEPS = 4  # the axes need only span about the right space


@dataclass(frozen=True)
class Catalogue:
    codes: NDArray[np.uint8]
    biases: NDArray[np.uint8]  # the logarithm of popularity; 0 for an item with too few customers
    companions: Graph  # directed: from an item to those that its customers are likeliest to have as well

    def data(self, heads: tuple[Head, ...]) -> ModelData:
        """A model without names, as wide as the last head. An item that asks has no bias, like a visitor."""
        graph = self.companions
        return ModelData(
            np.ascontiguousarray(self.codes[:, : heads[-1].bits // 8]),
            self.biases,
            heads,
            links=Links(graph.indptr, graph.indices, graph.arcs),
            source_biases=np.zeros_like(self.biases),
        )


def customer_counts(histories: Histories) -> NDArray[np.float32]:
    """Of each item; 0 where they are too few to tell."""
    counts = histories.sum(axis=0)
    return np.where(counts < ITEM_CUSTOMERS, 0, counts)


def catalogue_of(histories: Histories, bits: int, rng: np.random.Generator) -> Catalogue:
    customers = customer_counts(histories)
    together = _together(histories, customers > 0, rng)
    companions = _companions(together, histories, customers)
    shares = np.maximum(customers, 1) / max(1, customers.max())
    biases = np.where(customers, np.rint(255 + BIAS_DOUBLING * np.log2(shares)).clip(1), 0).astype(np.uint8)
    return Catalogue(_codes(together, companions, bits, rng), biases, companions)


def _weights(lengths: NDArray[np.number]) -> NDArray[np.float64]:
    return np.maximum(lengths, 1, dtype=np.float64) ** -_DAMPING


def _together(histories: Histories, is_common: NDArray[np.bool_], rng: np.random.Generator) -> sparse.csr_array:
    """items x items: the weight of the customers who have both, where they are enough."""
    common = sparse.csr_array(histories * is_common)
    common.eliminate_zeros()
    common = _strongest(common, rng.random(common.nnz), _LONGEST_HISTORY)
    lengths = np.diff(common.indptr)
    # One product gives two sums: its real part counts the customers, and its imaginary part weighs them.
    by_item = sparse.csr_array(common.T * (1 + 1j * _weights(lengths)), dtype=np.complex64)
    batches = np.cumsum(common.T @ lengths.astype(np.float64)) // _PAIRS_AT_ONCE
    parts = []
    for first, end in pairwise([*np.unique(batches, return_index=True)[1], len(batches)]):
        sums = by_item[first:end] @ common
        sums.data[(sums.data.real < PAIR_CUSTOMERS) | (sums.indices == first + _rows(sums))] = 0
        sums.eliminate_zeros()
        weights = sums.imag
        parts.append(_strongest(weights, weights.data, _STRONGEST))
    return sparse.vstack(parts, format="csr")


def _companions(together: sparse.csr_array, histories: Histories, customers: NDArray[np.float32]) -> Graph:
    """A pair that is rarer than chance gets no link, or `--why` would name a pick that had no part in it."""
    picked = histories.T @ _weights(histories @ (customers > 0))
    by_chance = picked[_rows(together)] * customers[together.indices] / histories.shape[0]
    telling = together.copy()
    telling.data[together.data < _ROUNDING * by_chance] = 0
    telling.eliminate_zeros()
    best = _strongest(telling, telling.data, _COMPANIONS)
    return Graph.from_edges([""] * together.shape[0], np.column_stack([_rows(best), best.indices]), directed=True)


def _codes(together: sparse.csr_array, companions: Graph, bits: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """From the leading eigenvectors of the normalised pairs. An item in no pair gets a random code, like no other."""
    items = companions.node_count
    codes = rng.integers(256, size=(items, bits // 8), dtype=np.uint8)
    if not together.nnz:
        return codes
    both_ways = together.maximum(together.T)
    sums = both_ways.sum(axis=1)
    scale = 1 / np.sqrt(sums + sums.mean())  # without the mean, each tiny cluster would take an axis of its own
    normalised = sparse.csr_array(both_ways * scale * scale[:, None])
    popularity = sums * scale / np.sqrt(sums.sum())  # about the first eigenvector, which the biases stand for

    def spread(rows: NDArray[np.float32]) -> NDArray[np.float32]:
        return normalised @ rows - np.outer(popularity, popularity @ rows)

    axes = rng.standard_normal((items, 8 * int(np.clip(np.sqrt(items), *_AXES) // 8)), np.float32)
    for _ in range(_POWER_STEPS):
        axes = np.linalg.qr(spread(spread(axes)))[0]
    strengths, turn = np.linalg.eigh(axes.T @ spread(axes))
    rows = axes @ turn * strengths.clip(1e-6) ** _AXIS_POWER
    rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 8)))  # a rotation fills whole bytes
    return np.where(sums[:, None] > 0, quantise(rows, companions, bits, rng), codes)


def _rows(matrix: sparse.csr_array) -> NDArray[np.intp]:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _strongest(matrix: sparse.csr_array, strengths: NDArray[np.floating], count: int) -> sparse.csr_array:
    """Keeps at most `count` entries of each row. `strengths` are positive, and line up with the entries."""
    rows = _rows(matrix)
    order = np.argsort(rows - strengths / (2 * float(strengths.max(initial=1))), kind="stable")
    kept = order[np.arange(len(rows)) - matrix.indptr[rows] < count]
    return sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)
