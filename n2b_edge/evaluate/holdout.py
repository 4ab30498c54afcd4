"""The outer split: made before anything is learned, so that the trainer never learns that these edges exist."""

import math
from dataclasses import replace

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.evaluate.results import SplitKind
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.renumber import with_nodes
from n2b_edge.graph.split import Pairs, Split, non_edges, random_split, split_by, time_split

MIN_HIDDEN = 10
MAX_QUERIES = 1000
HUB_SHARE = 0.01

_TOO_FEW = {
    "random": "use a larger graph or another --hidden share",
    "connected": "only edges on cycles can go, so leave out --keep-connected or raise --hidden",
    "time": "raise --hidden, or leave out --time",
}


def hold_out(graph: Graph, kind: SplitKind, share: float, seed: int) -> Split:
    """Hide a share of the edges. Nodes that are left with none are dropped, so the split has indices of its own."""
    rng = np.random.default_rng([seed, 3])
    count = round(share * graph.link_count)
    if min(count, graph.link_count - count) < 1:
        raise _too_few(graph, kind, share, 0)
    if kind == "random":
        split = split_by(graph, rng.permutation(graph.link_count) < count, seed)
    else:
        split = (time_split if kind == "time" else random_split)(graph, count, seed)
    if len(split.positives) < MIN_HIDDEN:
        raise _too_few(graph, kind, share, len(split.positives))
    if min(len(split.uniform), len(split.hard)) < len(split.positives):
        raise N2BError("nearly every pair of nodes is linked, so there are too few non-links to compare links with")
    asking = split.hidden.out_degrees > 0
    if graph.sides is not None:
        asking &= graph.sides == 0
    queries = rng.permutation(np.flatnonzero(asking))[:MAX_QUERIES].astype(np.int32)
    return _known_nodes_only(replace(split, queries=queries))


def hub_probes(split: Split, seed: int) -> Pairs:
    """Non-links from the busiest sources to any node, as when a server is taken over and scans its network."""
    known = split.known
    whole = Graph.from_edges(
        known.names, np.vstack([known.links(), split.hidden.links()]), sides=known.sides, directed=known.directed
    )
    sources = np.unique(split.uniform[:, 0])  # a sample of the nodes that have someone left to contact
    count = math.ceil(HUB_SHARE * len(sources))
    hubs = sources[np.argsort(-known.out_degrees[sources], kind="stable")[:count]]
    everyone = np.arange(known.node_count, dtype=np.int32)
    probes = non_edges(whole, hubs, len(split.positives), np.random.default_rng([seed, 5]), everyone)
    return np.vstack([probes, split.uniform[np.isin(split.uniform[:, 0], hubs)]])


def _too_few(graph: Graph, kind: SplitKind, share: float, found: int) -> N2BError:
    return N2BError(
        f"too few links to measure: hiding {100 * share:g}% of {graph.link_count:,} links gives {found} whose nodes "
        f"both keep another edge, and it takes {MIN_HIDDEN}; {_TOO_FEW[kind]}"
    )


def _known_nodes_only(split: Split) -> Split:
    seen = split.known.degrees > 0
    places = np.cumsum(seen, dtype=np.int32) - 1
    samples = (places[nodes] for nodes in (split.positives, split.uniform, split.hard, split.queries))
    return Split(with_nodes(split.known, seen), with_nodes(split.hidden, seen), *samples)
