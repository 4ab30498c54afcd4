"""Text with a node's neighbours on each line: adjacency lists, and METIS."""

import re
from itertools import chain

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.graph.graph import pair_keys
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.links.measures import with_entries
from n2b_edge.readers.links.names import index_names
from n2b_edge.readers.links.sides import separate
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.tables.arrow import as_column, compact, from_strings
from n2b_edge.readers.tables.stream import Input
from n2b_edge.readers.tables.text import Text

METIS_SIZES = re.compile(r"\s*(\d{1,18})\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,3}))?)?\s*", re.ASCII)


def read_adjacency_list(source: Input, options: ReadOptions) -> Listing:
    options.refuse(source.name, "an adjacency list", "columns", "weight", "time", "min_weight")
    text = source.text()
    if re.match(r"[^\s:]+:\s", text):  # ann: bob, cy
        text = re.sub(r"(?m)^([^\s:]+):(?=\s)", r"\1," if "," in text else r"\1", text)
    rows = [(line, [*filter(None, cells)]) for line, cells in Text(source.name, iter([text])).rows()]
    if not rows:
        raise N2BError(f"{source.name} has no links; each row should name a node and then its neighbours")
    lengths = np.array([len(fields) for _, fields in rows])
    starts = np.cumsum(lengths) - lengths
    check_size(source.name, edges=int(lengths.sum()) - len(rows))
    fields, lines = [name for _, names in rows for name in names], np.repeat([line for line, _ in rows], lengths)
    column = as_column(compact(from_strings(fields)))
    names, indices, notes = index_names(source.name, [column], lambda at: f"{source.name}, line {lines[at]}")
    edges = np.column_stack([np.repeat(indices[starts], lengths - 1), np.delete(indices, starts)])
    listing = Listing("adjacency list", names, edges, notes=notes)
    # Rows for users alone list items, which have ids of their own; rows for both sides list each link twice.
    one_way = options.bipartite and not _is_symmetric(edges) and lengths.min() > 1
    return separate(listing) if one_way else listing


def _is_symmetric(edges: np.ndarray) -> bool:
    return np.array_equal(np.sort(pair_keys(edges)), np.sort(pair_keys(edges[:, ::-1])))


def read_metis(source: Input, options: ReadOptions) -> Listing:
    """Line i after `nodes edges [flags [count]]` lists the neighbours of node i.

    The three flags announce a size and `count` weights before them, and a weight after each.
    """
    options.refuse(source.name, "a METIS file", "columns", "time")
    first, *lines = [line for line in source.text().split("\n")[:-1] if not line.startswith("%")] or [""]
    fault, remedy = f"cannot read {source.name} as METIS: ", "\nif it has a link in each row, pass --format table"
    if not (sizes := METIS_SIZES.fullmatch(first)):
        raise N2BError(fault + "its first line should give the numbers of nodes and edges" + remedy)
    nodes, links, flags = int(sizes[1]), int(sizes[2]), (sizes[3] or "").zfill(3)
    check_size(source.name, nodes, links)
    if not 0 < nodes <= len(lines) + 1 or any(map(str.strip, lines[nodes:])):
        raise N2BError(fault + f"it announces {nodes:,} nodes, but has {len(lines):,} lines for them" + remedy)
    skip, step = int(flags[0]) + int(flags[1]) * int(sizes[4] or 1), 1 + int(flags[2])
    rows = [line.split()[skip:] for line in lines[:nodes]]
    try:
        entries = np.array(list(map(int, chain.from_iterable(rows))), np.int64).reshape(-1, step)
        edges = np.column_stack([np.repeat(range(len(rows)), [len(row) // step for row in rows]), entries[:, 0] - 1])
    except (ValueError, OverflowError):
        raise N2BError(fault + "its lines should hold whole numbers, as its flags announce" + remedy) from None
    if len(edges) != 2 * links or not links or not _is_symmetric(edges) or not 0 <= edges.min() <= edges.max() < nodes:
        raise N2BError(fault + f"it should list each of its {links:,} edges at both ends" + remedy)
    once = edges[:, 0] <= edges[:, 1]
    listing = Listing("METIS", [str(node + 1) for node in range(nodes)], edges[once], directed=False)
    if step == 1:
        options.refuse(source.name, "a METIS file without weights", "weight", "min_weight")
        return listing
    return with_entries(source.name, listing, entries[once, 1], options)
