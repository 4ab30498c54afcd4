"""Whether a graph is bipartite, and which side each node is on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph
from n2b_edge.readers.faults import shown
from n2b_edge.readers.listing import Listing
from n2b_edge.readers.tables import headings

# Any forest can be listed so that its columns share no name. Each independent cycle could have prevented that.
MIN_CYCLES = 10
MIN_CYCLES_PER_NODE = 0.02


def settle_sides(source: str, listing: Listing, bipartite: bool | None) -> tuple[Listing, str | None]:
    """The listing with its sides, and the reason for having them."""
    if bipartite is False:
        return replace(listing, sides=None), None
    if listing.sides is not None:
        return listing, "as asked" if bipartite else "the source says so"
    first, second = _members(listing)
    shared = first & second
    if bipartite and listing.columns:
        return separate(listing), "as asked"
    if bipartite:
        return replace(listing, sides=_colour(source, listing) if shared.any() else second.view(np.uint8)), "as asked"
    two_kinds = listing.columns and headings.two_kinds(listing.columns)
    if shared.any():
        if listing.columns and (two_kinds or headings.two_id_spaces(listing.columns)):
            one, other = map(shown, listing.columns)
            raise N2BError(
                f"{source}: the columns {one} and {other} seem to be two kinds of node, but both have "
                f"{shown(listing.names[int(shared.argmax())])}\n"
                "pass --bipartite to keep them apart, or --no-bipartite if they are the same node"
            )
        return listing, None
    if two_kinds:
        return separate(listing), "the columns are named for two kinds of node, and share no name"
    if _has_many_cycles(listing):
        reason = "no node is both a source and a target, in spite of many cycles"
        return separate(listing) if listing.columns else replace(listing, sides=second.view(np.uint8)), reason
    return listing, None


def separate(listing: Listing) -> Listing:
    """Give each column its own nodes, those of the first column first."""
    first, second = _members(listing)
    left = int(first.sum())
    edges = np.empty(listing.edges.shape, np.int32, order="F")
    edges[:, 0] = (np.cumsum(first, dtype=np.int32) - 1)[listing.edges[:, 0]]
    edges[:, 1] = (np.cumsum(second, dtype=np.int32) + (left - 1))[listing.edges[:, 1]]
    names = [listing.names[node] for side in (first, second) for node in np.flatnonzero(side).tolist()]
    return replace(listing, names=names, edges=edges, sides=(np.arange(len(names)) >= left).astype(np.uint8))


def components(graph: Graph) -> NDArray[np.int32]:
    """Each node's connected component."""
    from scipy.sparse import csgraph, csr_array

    matrix = csr_array((np.ones(len(graph.indices)), graph.indices, graph.indptr), (graph.node_count,) * 2)
    # Both directions are there, so the strong components are the same, and are found without a transpose.
    return csgraph.connected_components(matrix, connection="strong")[1]


def _members(listing: Listing) -> NDArray[np.bool_]:
    """For each end of the edges, the nodes that are found there."""
    members = np.zeros((2, len(listing.names)), bool)
    for end in 0, 1:
        members[end][listing.edges[:, end]] = True
    return members


def _has_many_cycles(listing: Listing) -> bool:
    nodes = len(listing.names)
    enough = max(MIN_CYCLES, MIN_CYCLES_PER_NODE * nodes)
    graph = Graph.from_edges(listing.names, listing.edges)
    # Independent cycles number edges - nodes + components.
    spare = graph.edge_count - nodes
    return bool(spare + 1 >= enough or (graph.edge_count and spare + components(graph).max() + 1 >= enough))


def _colour(source: str, listing: Listing) -> NDArray[np.uint8]:
    import igraph

    graph = igraph.Graph(len(listing.names), listing.edges.tolist())
    possible, types = graph.is_bipartite(return_types=True)
    if not possible:
        raise N2BError(f"{source} is not bipartite: it has a loop or a cycle of odd length; leave out --bipartite")
    if sum(size > 1 for size in graph.connected_components().sizes()) > 1:
        raise N2BError(f"cannot tell the two sides of {source} apart; give each node a `bipartite` attribute, 0 or 1")
    return np.array(types, np.uint8)
