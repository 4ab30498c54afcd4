"""How far to trust a graph's weights.

Walks follow weights, so with byte counts that span decades a node would meet only its heaviest neighbour. The weights
are therefore pulled together, and the more so the less they say about which nodes are close.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.community_tree import tree_rows
from n2b_edge.embed.refiner import Refiner
from n2b_edge.graph.graph import Graph

# The standard deviation allowed to the log weights follows their correlation with closeness. With false links added at
# lower weights, that was 0.1 to 0.6, and recall was best at 0.5 to 1.25. Random weights cost 2 points at 0.5.
_SPREAD_PER_CORRELATION = 4.0
_MOST_SPREAD = 0.8
_MOST_DEVIATIONS = 4  # one huge weight must not make all other edges nothing to the community tree
_TRIED_SHARE = 0.1  # of the edges; the rest must still show who is close
_MOST_TRIED = 20_000  # gives a correlation to within 0.01
_PRIOR_CORRELATION, _PRIOR_EDGES = 0.2, 30  # a graph too small to tell keeps most of its weights
_ROUNDS = 3  # of averaging; paths of three steps are the shortest between the sides of a bipartite graph


def tempered(graph: Graph, seed: int) -> Graph:
    """The graph to embed. Its weights keep their order; their unit is lost."""
    if graph.weights is None:
        return graph
    logs = np.log(graph.weights.clip(max=np.finfo(np.float32).max), dtype=np.float64)
    plain = Graph(graph.names, graph.indptr, graph.indices, sides=graph.sides)
    if not len(logs) or not np.ptp(logs):
        return plain
    correlation = _correlation(replace(plain, weights=_narrowed(logs, _MOST_SPREAD)), seed)
    spread = min(_SPREAD_PER_CORRELATION * correlation, _MOST_SPREAD)
    return replace(plain, weights=_narrowed(logs, spread)) if spread > 0 else plain


def _narrowed(logs: NDArray[np.float64], spread: float) -> NDArray[np.float32]:
    reach = _MOST_DEVIATIONS * spread
    return np.exp(((logs - logs.mean()) * min(1, spread / logs.std())).clip(-reach, reach)).astype(np.float32)


def _correlation(graph: Graph, seed: int) -> float:
    """Between some edges' log weights and how alike their ends become when random rows spread over the other edges."""
    edges, weights, _ = graph.edge_table()
    assert weights is not None
    tried = np.random.default_rng([seed, 6]).random(len(edges)) < min(_TRIED_SHARE, _MOST_TRIED / len(edges))
    rest = graph.with_edges(~tried)
    tried &= (rest.degrees[edges] > 0).all(axis=1)
    if not tried.any() or not np.ptp(weights[tried]):
        return _PRIOR_CORRELATION
    rows = tree_rows(np.empty((0, graph.node_count), np.int32), 128, seed)
    refiner = Refiner(rest, seed)
    for _ in range(_ROUNDS):
        refiner.smooth(rows, share=2.0)
    likeness = np.vecdot(rows[edges[tried, 0]], rows[edges[tried, 1]])
    found = np.corrcoef(np.log(weights[tried]), likeness)[0, 1] if np.ptp(likeness) else 0
    return float(np.average([found, _PRIOR_CORRELATION], weights=[tried.sum(), _PRIOR_EDGES]))
