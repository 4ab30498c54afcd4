"""Throw-away models over a graph's own node indices, so that heads are fitted on what the device's scorer sees."""

from dataclasses import dataclass, replace

import numba
import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import NEWCOMER_STEPS, Head, Links, ModelData
from firmware_export.model.encode import encode
from n2b_edge.graph.graph import Graph, pair_keys
from n2b_edge.graph.split import Pairs
from n2b_edge.model import Model

_MOST_LISTED = 128  # room for a probe's ten by the codes, its nominees, and the nodes that link back


@dataclass(frozen=True)
class Nodes:
    """What a model stores of each node, beside its name and links."""

    codes: NDArray[np.uint8]
    biases: NDArray[np.uint8]  # nodes x 1; in a directed graph x 2, as a source and as a target
    traits: NDArray[np.uint8]

    def rows(self, order: NDArray[np.integer]) -> "Nodes":
        return Nodes(self.codes[order], self.biases[order], self.traits[order])

    def cut(self, bits: int) -> "Nodes":
        return replace(self, codes=np.ascontiguousarray(self.codes[:, : bits // 8]))

    def bias_sums(self, pairs: Pairs) -> NDArray[np.float64]:
        return self.biases[pairs[:, 0], 0] + self.biases[pairs[:, 1], -1].astype(np.float64)

    def data(self, graph: Graph, heads: tuple[Head, ...]) -> ModelData:
        """A model without names."""
        return ModelData(
            self.codes,
            np.ascontiguousarray(self.biases[:, -1]),
            heads,
            links=Links(graph.indptr, graph.indices, graph.arcs),
            sides=graph.sides,
            newcomers=self._typical(graph.degrees),
            source_biases=np.ascontiguousarray(self.biases[:, 0]) if graph.directed else None,
            traits=self.traits if self.traits.shape[1] else None,
        )

    def _typical(self, degrees: NDArray[np.int64]) -> NDArray[np.uint8]:
        """For new nodes: the mean bias, source bias and traits of those with 1, 2-3, 4-7, ... links.

        A class with no node follows those beside it.
        """
        classes = np.minimum(np.log2(degrees[degrees > 0]).astype(int), NEWCOMER_STEPS - 1)
        counts = np.bincount(classes)
        present = np.flatnonzero(counts)
        columns = np.hstack([self.biases[:, [-1, 0]], self.traits])[degrees > 0].T
        means = (np.bincount(classes, column)[present] / counts[present] for column in columns)
        return np.rint([np.interp(range(NEWCOMER_STEPS), present, mean) for mean in means]).T.astype(np.uint8)


def probe_model(nodes: Nodes, head: Head, graph: Graph) -> Model:
    return Model(encode(nodes.cut(head.bits).data(graph, (head,))))


def best_by_codes(model: Model, queries: NDArray[np.int32], count: int) -> NDArray[np.int64]:
    top = model.top_k(queries, count, numba.get_num_threads(), codes_only=True)[0]
    return np.pad(top, ((0, 0), (0, count - top.shape[1])), constant_values=-1)


def shortlists(model: Model, queries: NDArray[np.int32]) -> NDArray[np.int32]:
    listed = model.shortlists(queries, _MOST_LISTED, numba.get_num_threads())
    return listed[:, (listed >= 0).any(axis=0)]


def pair_inputs(model: Model, pairs: Pairs) -> NDArray[np.int16]:
    """Each distinct pair is walked once, and those of one source together, since they share most of the work."""
    keys, places = np.unique(pair_keys(pairs), return_inverse=True)
    return model.inputs(keys >> 32, keys & 0xFFFFFFFF, numba.get_num_threads()).take(places, axis=0)
