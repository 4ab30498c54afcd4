"""How many links a link head reads, and the limit that keeps a model's hubs under a ceiling."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import LinkHead, Links

MOST_LINKS = 4096  # the format's limit: a path through a node with more links would weigh next to nothing
SPREAD_CEILING = 1 << 20  # milliseconds on a Pi, and more than a microcontroller's flash holds
_RETURNED = 64  # the runtime's length for the list of nodes that link to the source


@dataclass(frozen=True)
class Work:
    """Links read with ample memory. The worst cases are bounds that no node passes."""

    mean_pair: float
    worst_pair: int
    worst_query: int


def work_of(links: Links, head: LinkHead, most_links: int) -> Work:
    degrees = np.diff(links.indptr)
    own = np.minimum(degrees, most_links)
    spread = spread_of(links, most_links)
    listed = head.shortlist + head.nominees + _RETURNED * (links.arcs is not None)
    longest = np.sort(own)[::-1]
    # Leaving out known links, and telling whether a link is returned, read one whole list.
    whole = int(degrees.max())
    return Work(
        float(spread.mean() + own.mean()),
        int(spread.max() + longest[0]) + whole * (links.arcs is not None),
        int(spread.max() + longest[:listed].sum()) + head.nominee_links * bool(head.nominees) + whole,
    )


def hub_limit(links: Links) -> int:
    """The header's most_links: the highest at which no node's paths take more than SPREAD_CEILING links to count."""
    limit = MOST_LINKS
    while spread_of(links, limit).max() > SPREAD_CEILING:
        limit //= 2
    return limit


def spread_of(links: Links, most_links: int) -> NDArray[np.int64]:
    """The links read on each node's side of a pair: its own, and those of its neighbours that are no hubs."""
    degrees = np.diff(links.indptr)
    running = np.concatenate([[0], np.cumsum(np.where(degrees < most_links, degrees, 0)[links.indices])])
    own = np.minimum(degrees, most_links)
    return own + running[links.indptr[:-1] + own] - running[links.indptr[:-1]]
