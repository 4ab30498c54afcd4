"""Refusing, before any work, what cannot be trained."""

import os
from functools import partial
from pathlib import Path

import psutil

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import Graph

_LEAST_NODE_BYTES = 5  # a code of 32 bits, and a bias
_OTHER_METHODS_NODE_BYTES = 2000  # their own tables, beside the codes
_CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def memory_needed(nodes: int, edges: int, bits: int, method: str = "refined", continuing: bool = False) -> int:
    """About the whole command's peak, in bytes. Most of it is a float for each bit of each node."""
    per_node = 100 + (15 if continuing else 5) * bits + (0 if method == "refined" else _OTHER_METHODS_NODE_BYTES)
    return 300 * 2**20 + nodes * per_node + edges * 200


def memory_limit() -> int:
    """The machine's memory, or its container's share."""
    limits = (path.read_text().strip() for path in _CGROUP_LIMITS if os.access(path, os.R_OK))
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdigit, limits))])


def check_trainable(graph: Graph, bits: int, method: str, continuing: bool) -> None:
    if not graph.edge_count:
        raise N2BError("the graph has no edge between two different nodes, so there is nothing to learn from")
    needed = partial(memory_needed, graph.node_count, graph.edge_count, method=method, continuing=continuing)
    limit = memory_limit()
    if needed(bits) > limit:
        fits = [width for width in range(32, bits, 32) if needed(width) <= limit and not continuing]
        remedy = f"--bits {fits[-1]} would fit" if fits else "use a smaller graph or a larger machine"
        raise N2BError(
            f"training {graph.node_count:,} nodes and {graph.edge_count:,} edges at {bits} bits needs about "
            f"{needed(bits) / 2**30:.1f} GiB of memory, and this machine has {limit / 2**30:.1f}; {remedy}"
        )


def check_budget(graph: Graph, budget: int | None) -> None:
    """Only what is plain before training; the exact size, and the options that would fit, are known after it."""
    least = graph.node_count * _LEAST_NODE_BYTES
    if budget is not None and budget < least:
        raise N2BError(
            f"codes and biases alone need {least:,} bytes even at 32 bits: {least - budget:,} over the budget of "
            f"{budget:,}. Raise the budget, or use a graph with fewer nodes."
        )
