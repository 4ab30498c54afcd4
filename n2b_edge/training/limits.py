"""Refusing, before any work, what cannot be trained."""

import os
from pathlib import Path

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph

_LEAST_NODE_BYTES = 5
_CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def memory_needed(nodes: int, edges: int, bits: int) -> int:
    """The whole command's peak, in bytes, from above."""
    return 350 * 2**20 + nodes * (400 + 5 * bits) + edges * 250


def memory_limit() -> int:
    """The machine's memory, or its container's share."""
    limits = (path.read_text().strip() for path in _CGROUP_LIMITS if os.access(path, os.R_OK))
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *map(int, filter(str.isdigit, limits))])


def check_trainable(graph: Graph, bits: int) -> None:
    if not graph.edge_count:
        raise N2BError("the graph has no edge between two different nodes, so there is nothing to learn from")
    needed, limit = memory_needed(graph.node_count, graph.edge_count, bits), memory_limit()
    if needed > limit:
        fits = [
            width for width in range(32, bits, 32) if memory_needed(graph.node_count, graph.edge_count, width) <= limit
        ]
        remedy = f"--bits {fits[-1]} would fit" if fits else "use a smaller graph or a larger machine"
        raise N2BError(
            f"training {graph.node_count:,} nodes and {graph.edge_count:,} edges at {bits} bits needs about "
            f"{needed / 2**30:.1f} GiB of memory, and this machine has {limit / 2**30:.1f}; {remedy}"
        )


def check_budget(graph: Graph, budget: int | None) -> None:
    """Only what is plain before training; the exact size, and the options that would fit, are known after it."""
    least = graph.node_count * _LEAST_NODE_BYTES
    if budget is not None and budget < least:
        raise N2BError(
            f"codes and biases alone need {least:,} bytes even at 32 bits: {least - budget:,} over the budget of "
            f"{budget:,}. Raise the budget, or use a graph with fewer nodes."
        )
