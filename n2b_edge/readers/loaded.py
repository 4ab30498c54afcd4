"""A graph as it was read, with the counts of what was left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from n2b_edge.graph.graph import Graph, pair_keys
from n2b_edge.readers.faults import counted, losses, printable
from n2b_edge.readers.listing import Listing


@dataclass(frozen=True, kw_only=True)
class LoadedGraph(Listing):
    graph: Graph
    source: str
    bipartite: str | None  # the reason

    @property
    def listed(self) -> int:
        return self.graph.link_count + self.dropped.total()

    @cached_property
    def arcs(self) -> int:
        """The distinct ordered pairs that were listed, without loops."""
        if self.directed is not None or not self.dropped["repeat"]:
            return self.graph.link_count
        rows = self.edges[self.edges[:, 0] != self.edges[:, 1]]
        keys = np.sort(pair_keys(rows))
        return int(np.count_nonzero(np.diff(keys))) + 1

    def direction_hint(self) -> str | None:
        edges = self.graph.edge_count
        if self.directed is not None or not edges < self.arcs < 2 * edges:
            return None
        ways = f"{counted(self.arcs - edges, 'pair')} listed both ways and {2 * edges - self.arcs:,} one way"
        return f"{ways}, so pass --directed if direction matters"

    def side_sizes(self) -> list[int] | None:
        return None if self.graph.sides is None else np.bincount(self.graph.sides, minlength=2).tolist()

    def summary(self) -> str:
        """One line, for commands that go on to use the graph."""
        links = counted(self.graph.link_count, "directed link" if self.graph.directed else "edge")
        parts = [f"{counted(self.graph.node_count, 'node')} and {links}"]
        if self.columns and (self.ignored or self.bipartite):
            parts[0] += " from columns {} and {}".format(*map(printable, self.columns))
        if sizes := self.side_sizes():
            parts.append("bipartite, {:,} and {:,}".format(*sizes))
        parts += [losses(self.dropped, "dropped "), losses(self.skipped, "skipped "), self.direction_hint() or ""]
        return f"{self.source}: {'; '.join(filter(None, parts))}"
