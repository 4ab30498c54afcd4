"""Which of the held-out links and their sources the heads are fitted on: as many as time allows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Pairs, Split, linked, non_edges
from n2b_edge.head.shortlist import longest_shortlist

SHOWN_QUERIES = 1000  # the first; each width is measured on these
_QUERIES = (1500, 3000)  # a third of the most lose half a point of recall
_FEWEST_PAIRS = 3000  # of each kind; the rarest alarm needs as many
_LEFT_PER_RIGHT = 4  # queries of a bipartite graph: it is mostly users who are recommended to
_MISFITS_PER_HARD = 0.5
# Links that the queries may read, and the pairs too: each about a tenth of the embedding's time.
_WORK = 30_000_000
_WORK_PER_EDGE = 100


def sampled(split: Split, seed: int) -> Split:
    graph, rng = split.known, np.random.default_rng([seed, 5])
    queries = rng.permutation(np.flatnonzero(split.hidden.out_degrees)).astype(np.int32)
    if graph.sides is not None:
        left, right = (queries[graph.sides[queries] == side] for side in (0, 1))
        queries = rng.permutation(np.append(left, right[: len(left) // _LEFT_PER_RIGHT]))
    reach, allowed = _two_step_links(graph), _WORK + _WORK_PER_EDGE * graph.edge_count
    groups = [split.positives, split.uniform, split.hard]
    pair_work = sum(reach[pairs[:, 0]].sum() for pairs in groups) + 1
    pairs = max(_FEWEST_PAIRS, int(len(split.positives) * allowed / pair_work))
    candidate_links = longest_shortlist(graph) * reach.sum() / len(graph.indices)  # hubs are listed most often
    asked = np.clip(np.searchsorted(np.cumsum(reach[queries] + candidate_links), allowed), *_QUERIES)
    positives, uniform, hard = (group[:pairs] for group in groups)
    return replace(split, positives=positives, uniform=uniform, hard=hard, queries=queries[:asked])


def misfits(split: Split) -> Pairs:
    """Non-links of a directed graph whose ends are busy in any role, such as a server calling a printer.

    Uniform and hard non-links hold next to none of them, so a head would never learn that they are unusual.
    """
    graph, rng = split.known, np.random.default_rng(0)
    if not graph.directed:
        return split.hard[:0]
    pool = np.append(graph.indices, rng.choice(np.flatnonzero(graph.degrees), len(graph.indices) // 2))
    pairs = non_edges(graph, pool.astype(np.int32), int(_MISFITS_PER_HARD * len(split.hard)), rng)
    return pairs[~linked(split.hidden, pairs)]


def _two_step_links(graph: Graph) -> NDArray[np.float64]:
    return np.bincount(graph.rows, graph.degrees[graph.indices], graph.node_count).astype(np.float64)
