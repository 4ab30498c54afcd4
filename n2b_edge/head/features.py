"""What is known of each node alone. The codes' head mixes these into the node's bias."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.embedding import Embedding
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Pairs

# In cosines per unit of log degree and of learned bias: the mix when no link can be held out.
_PRIOR_MIX = (0.14, 0.1)
_PRIOR_ROLE = 0.25  # likewise, of log links out or in: enough to outweigh a known reverse link where roles are clear
_FIRST_TRAIT = 7  # its place among the features
_TRAIT_UNIT = 17  # steps of a trait's byte that make a factor of e, the unit of the other features


@dataclass(frozen=True)
class Features:
    """A node takes a role in a pair: source or target if the graph is directed, or its side if it is bipartite.

    A mix has a row of weights for each role, and a node has a bias for each role that it can take.
    """

    values: NDArray[np.float32]  # nodes x features, with mean 0, so that adding the held-out links shifts no score
    graph: Graph

    @property
    def roles(self) -> int:
        return 2 if self.graph.directed or self.graph.sides is not None else 1

    @property
    def prior(self) -> NDArray[np.float64]:
        return np.tile(np.pad(_PRIOR_MIX, (0, self.values.shape[1] - len(_PRIOR_MIX))), self.roles)

    @property
    def unfitted(self) -> NDArray[np.float64]:
        """The prior where no fit will tell the roles apart: a source goes by its links out, a target by those in."""
        mix = self.prior.reshape(self.roles, -1)
        if self.graph.directed:
            mix[:, 0] = 0
            mix[[0, 1], [_FIRST_TRAIT, _FIRST_TRAIT + 1]] = _PRIOR_ROLE
        return mix.ravel()

    def of_pairs(self, pairs: Pairs) -> NDArray[np.float32]:
        """Rows whose product with a mix is the sum of both ends' biases."""
        if self.graph.sides is not None:
            pairs = np.where(self.graph.sides[pairs[:, :1]], pairs[:, ::-1], pairs)
        elif not self.graph.directed:
            return self.values.take(pairs[:, 0], axis=0) + self.values.take(pairs[:, 1], axis=0)
        return self.values.take(pairs, axis=0).reshape(len(pairs), 2 * self.values.shape[1])

    def mixed(self, mix: NDArray[np.float64]) -> NDArray[np.float64]:
        """nodes x biases: one, or in a directed graph as a source and as a target."""
        by_role = self.values @ mix.reshape(-1, self.values.shape[1]).T
        return by_role if self.graph.sides is None else np.take_along_axis(by_role, self.graph.sides[:, None], axis=1)


def cosines(codes: NDArray[np.uint8], first: NDArray[np.integer], second: NDArray[np.integer]) -> NDArray[np.float32]:
    """Agreement of each pair of codes, from -1 to 1."""
    distance = np.zeros(len(first), np.float32)
    for column in np.ascontiguousarray(np.ascontiguousarray(codes).view(np.uint32).T):
        distance += np.bitwise_count(column[first] ^ column[second])
    return 1 - distance / (4 * codes.shape[1])


def node_features(graph: Graph, embedding: Embedding, traits: NDArray[np.uint8]) -> Features:
    linked = graph.degrees > 0
    degrees = np.maximum(graph.degrees, 1).astype(np.float32)

    def around(values: NDArray[np.floating]) -> NDArray[np.float32]:
        means = np.zeros(graph.node_count, np.float32)
        means[linked] = np.add.reduceat(values, graph.indptr[:-1][linked]) / degrees[linked]
        return means

    size = np.log(degrees)
    learned = np.zeros_like(size) if embedding.biases is None else embedding.biases
    values: NDArray[np.float32] = np.column_stack(
        [
            size,
            learned,
            1 / degrees,
            around(size[graph.indices]),
            around(1 / degrees[graph.indices]),
            around(cosines(embedding.codes, graph.rows, graph.indices)),
            around(learned[graph.indices]),
            traits / np.float32(_TRAIT_UNIT),
        ]
    )
    for group in [linked] if graph.sides is None else [linked & (graph.sides == side) for side in (0, 1)]:
        values[group] -= values[group].mean(axis=0, dtype=np.float64)
    values[~linked] = 0
    return Features(values, graph)
