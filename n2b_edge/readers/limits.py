"""How large a graph may be."""

from firmware_export.errors import N2BError
from firmware_export.model.data import MAX_NODES

MAX_EDGES = 500_000_000  # as listed, repeats included
MAX_LINE_BYTES = 16 << 20


def check_size(source: str, nodes: int = 0, edges: int = 0) -> None:
    for what, count, limit in ("nodes", nodes, MAX_NODES), ("edges", edges, MAX_EDGES):
        if count > limit:
            raise N2BError(f"{source} has at least {count:,} {what}, and the limit is {limit:,}; use a part of it")
