"""The outer split: made before anything is learned, so that the trainer never learns that these edges exist."""

from dataclasses import replace

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.evaluate.results import SplitKind
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.renumber import with_nodes
from n2b_edge.graph.split import Split, non_edges, random_split, split_by, time_split

MIN_HIDDEN = 10
MAX_QUERIES = 1000

_TOO_FEW = {
    "random": "use a larger graph or another --hidden share",
    "connected": "only edges on cycles can go, so leave out --keep-connected or raise --hidden",
    "time": "raise --hidden, or leave out --time",
}


def hold_out(graph: Graph, kind: SplitKind, share: float, seed: int) -> Split:
    """Hide a share of the edges. Nodes that are left with none are dropped, so the split has indices of its own."""
    rng = np.random.default_rng([seed, 3])
    count = round(share * graph.edge_count)
    if min(count, graph.edge_count - count) < 1:
        raise _too_few(graph, kind, share, 0)
    if kind == "random":
        split = split_by(graph, rng.permutation(graph.edge_count) < count, seed)
    else:
        split = (time_split if kind == "time" else random_split)(graph, count, seed)
    if len(split.positives) < MIN_HIDDEN:
        raise _too_few(graph, kind, share, len(split.positives))
    # With the hidden edges' own ends, nothing known of a single node, such as its degree, tells links from non-links.
    matched = non_edges(graph, split.hidden.indices, len(split.positives), rng)
    matched = np.concatenate([matched, split.hard])[: len(split.positives)]  # those ends may all be linked together
    if min(len(split.uniform), len(matched)) < len(split.positives):
        raise N2BError("nearly every pair of nodes is linked, so there are too few non-links to compare links with")
    asking = split.hidden.degrees > 0
    if graph.sides is not None:
        asking &= graph.sides == 0
    queries = rng.permutation(np.flatnonzero(asking))[:MAX_QUERIES].astype(np.int32)
    return _known_nodes_only(replace(split, hard=matched, queries=queries))


def _too_few(graph: Graph, kind: SplitKind, share: float, found: int) -> N2BError:
    return N2BError(
        f"too few links to measure: hiding {100 * share:g}% of {graph.edge_count:,} edges gives {found} whose nodes "
        f"both keep another edge, and it takes {MIN_HIDDEN}; {_TOO_FEW[kind]}"
    )


def _known_nodes_only(split: Split) -> Split:
    seen = split.known.degrees > 0
    places = np.cumsum(seen, dtype=np.int32) - 1
    samples = (places[nodes] for nodes in (split.positives, split.uniform, split.hard, split.queries))
    return Split(with_nodes(split.known, seen), with_nodes(split.hidden, seen), *samples)
