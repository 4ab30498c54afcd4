"""Text with a node's neighbours on each line: adjacency lists, and METIS."""

import re
from itertools import chain

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_numpy, from_strings
from n2b_edge.readers.dialect import MARKS
from n2b_edge.readers.fields import SPACES, Row, split_rows
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.names import compact, index_names
from n2b_edge.readers.sides import separate
from n2b_edge.readers.stream import Input
from n2b_edge.readers.values import read_weights

METIS_SIZES = re.compile(r"\s*(\d{1,18})\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,3}))?)?\s*", re.ASCII)


def _lines(source: Input) -> list[list[str]]:
    return [line.split() for line in source.sample if not line.startswith(MARKS)]


def _rows(source: Input) -> list[Row]:
    lines = [line for line in source.sample if line.strip() and not line.startswith(MARKS)]
    marks = [mark for mark in "\t,;" if sum(mark in line for line in lines) > len(lines) / 2]
    text = source.text().decode()
    if lines and all(re.match(r"[^\s:]+:(\s|$)", line) for line in lines):  # ann: bob, cy
        text = re.sub(r"(?m)^([^\s:]+):", rf"\1{(marks or ',' if ',' in text else ' ')[0]}", text)
        marks = marks or ([","] if "," in text else [])
    rows = split_rows(text, (marks or [SPACES])[0])
    return [(line, [*filter(None, fields)]) for line, raw, fields in rows if any(fields) and not raw.startswith(MARKS)]


def is_adjacency_list(source: Input) -> bool:
    """Rows of many lengths, each for another node, whose neighbours have rows too."""
    lines = [fields for fields in _lines(source) if fields]
    if len({len(fields) for fields in lines}) < 3 or len({fields[0] for fields in lines}) < len(lines):
        return False
    rows = [fields for _, fields in _rows(source)]
    heads, neighbours = {fields[0] for fields in rows}, {name for fields in rows for name in fields[1:]}
    return len({len(row) for row in rows}) > 2 and len(heads) == len(rows) and bool(neighbours) and neighbours <= heads


def read_adjacency_list(source: Input, request: Request) -> Listing:
    request.refuse(source.name, "an adjacency list", "columns", "weight", "time")
    rows = _rows(source)
    if not rows:
        raise N2BError(f"{source.name} has no links; each row should name a node and then its neighbours")
    lengths = np.array([len(fields) for _, fields in rows])
    starts = np.cumsum(lengths) - lengths
    check_size(source.name, edges=int(lengths.sum()) - len(rows))
    fields = compact(
        from_strings(list(chain.from_iterable(fields for _, fields in rows))),
        lambda at: f"{source.name}, line {rows[np.searchsorted(starts, at, 'right') - 1][0]}",
    )
    names, indices, _ = index_names(source.name, [fields])
    edges = np.column_stack([np.repeat(indices[starts], lengths - 1), np.delete(indices, starts)])
    listing = Listing("adjacency list", names, edges)
    # Rows for users alone list items, which have ids of their own; rows for both sides list each link twice.
    one_way = request.bipartite and not _is_symmetric(edges) and lengths.min() > 1
    return separate(listing) if one_way else listing


def _is_symmetric(edges: np.ndarray) -> bool:
    first, second = edges.astype(np.int64).T
    return np.array_equal(np.sort(first << 32 | second), np.sort(second << 32 | first))


def is_metis(source: Input) -> bool:
    """Its first line looks like a link, so the whole file has to bear it out."""
    lines = _lines(source)
    if not lines or not METIS_SIZES.fullmatch(" ".join(lines[0])):
        return False
    widths = {len(fields) for fields in lines if fields}
    if len(widths) == 1 and lines[0][0] != lines[0][1] and source.suffix not in (".graph", ".metis"):
        return False
    try:
        read_metis(source, Request())
    except N2BError:
        return len(widths) > 2 and source.suffix == ".graph"  # a damaged one: let its reader say so
    return True


def read_metis(source: Input, request: Request) -> Listing:
    """Line i after `nodes edges [flags [count]]` lists the neighbours of node i.

    The three flags announce a size and `count` weights before them, and a weight after each.
    """
    request.refuse(source.name, "a METIS file", "columns", "time")
    first, *lines = [line for line in source.text().split(b"\n")[:-1] if not line.startswith(b"%")] or [b""]
    fault = f"cannot read {source.name} as METIS: "
    if not (sizes := METIS_SIZES.fullmatch(first.decode())):
        raise N2BError(fault + "its first line should give the numbers of nodes and edges")
    nodes, links, flags = int(sizes[1]), int(sizes[2]), (sizes[3] or "").zfill(3)
    check_size(source.name, nodes, links)
    if not 0 < nodes <= len(lines) + 1 or any(map(bytes.strip, lines[nodes:])):
        raise N2BError(fault + f"it announces {nodes:,} nodes, but has {len(lines):,} lines for them")
    skip, step = int(flags[0]) + int(flags[1]) * int(sizes[4] or 1), 1 + int(flags[2])
    rows = [line.split()[skip:] for line in lines[:nodes]]
    try:
        entries = np.array(list(map(int, chain.from_iterable(rows))), np.int64).reshape(-1, step)
        edges = np.column_stack([np.repeat(range(len(rows)), [len(row) // step for row in rows]), entries[:, 0] - 1])
    except (ValueError, OverflowError):
        raise N2BError(fault + "its lines should hold whole numbers, as its flags announce") from None
    if len(edges) != 2 * links or not links or not _is_symmetric(edges) or not 0 <= edges.min() <= edges.max() < nodes:
        raise N2BError(fault + f"it should list each of its {links:,} edges at both ends")
    once, weights = edges[:, 0] <= edges[:, 1], None
    if step == 1:
        request.refuse(source.name, "a METIS file without weights", "weight")
    elif request.weight is not None:
        weights = read_weights(from_numpy(entries[once, 1]), lambda at: f"{source.name}, node {edges[once][at, 0] + 1}")
    names = [str(node + 1) for node in range(nodes)]
    return Listing("METIS", names, edges[once], weights, ignored=["weight"] if step > 1 and weights is None else [])
