"""A table with a link in each row."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.columns import node_columns
from n2b_edge.readers.dialect import DELIMITERS
from n2b_edge.readers.fields import Kind, kind_of, shown
from n2b_edge.readers.grid import read_grid
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.names import compact, index_names
from n2b_edge.readers.sides import separate
from n2b_edge.readers.stream import Input
from n2b_edge.readers.table import Table
from n2b_edge.readers.text_table import TextTable
from n2b_edge.readers.values import read_times, read_weights


def read_text(source: Input, request: Request, headerless: bool = False) -> Listing:
    named = [name for name in (*request.columns, request.weight, request.time) if name is not None]
    table = TextTable(source, named=named, headerless=headerless)
    table.uneven = bool(request.columns) and not table.header
    if not table.sample:
        raise N2BError(f"{source.name} has no links; each row should name two nodes")
    if not request.columns and (grid := read_grid(table, request)):
        return grid
    if table.width == 1:
        fault = f"only one field in {shown(table.sample[0][0])}; put a comma, a tab or a space between two names"
        raise N2BError(f"{source.name}, line {table.first_line}: {fault}")
    if table.doubt:
        first = ",".join(table.sample[0][index] for index in node_columns(table, request.columns))
        raise N2BError(
            f"{source.name}, line {table.first_line}: cannot tell whether {shown(first)} is a header or a link\n"
            f"pass --columns {shlex.quote(first) if first.isprintable() else 'A,B'} if it is a header, "
            "or --format headerless if it is a link"
        )
    if all(re.fullmatch(r"\([^()]*|\[[^][]*", row[0]) for row in table.sample):
        raise N2BError(f"{source.name}, line {table.first_line}: each row is in brackets; remove them")
    listing = read_table(table, request, f"text separated by {DELIMITERS.get(table.dialect.delimiter, 'a mark')}")
    _check_ends(table, listing)
    if not table.header and not headerless:
        listing = _without_size_row(listing)
    return listing


def read_konect(source: Input, request: Request) -> Listing:
    """`% bip` on the first line says that each column has its own ids. Columns 3 and 4 are weight and time."""
    table = TextTable(source, headerless=True, delimiter=" ")
    table.uneven = True
    table.header = ["", "", "weight", "time", *[""] * table.width][: table.width]
    listing = read_table(table, request, "KONECT")
    two_kinds = re.match(r"%\s*bip\b", source.sample[0]) and request.bipartite is not False
    return separate(listing) if two_kinds else listing


def read_table(table: Table, request: Request, format: str) -> Listing:
    if not table.sample:
        raise N2BError(f"{table.name} has no links; each row should name two nodes")
    weight, time = (None if name is None else table.find(name) for name in (request.weight, request.time))
    measures = [index for index in (weight, time) if index is not None]
    ends = node_columns(table, request.columns, measures)
    if set(ends) & set(measures):
        raise N2BError(f"a column of nodes cannot also be the weight or the time\n{table.overview()}")
    _check_spelling_of_numbers(table, ends)
    sources: list[pa.Array] = []
    targets: list[pa.Array] = []
    weights, times, rows = [], [], 0
    for batch in table.batches([*ends, *measures]):
        rows += len(batch.columns[0])
        check_size(table.name, edges=rows)
        sources.append(compact(batch.columns[0], batch.where))
        targets.append(compact(batch.columns[1], batch.where))
        if weight is not None:
            weights.append(read_weights(batch.columns[2], batch.where))
        if time is not None:
            times.append(read_times(batch.columns[-1], batch.where))
    sources += targets
    targets.clear()
    names, indices, merged = index_names(table.name, sources)
    unused = [index for index in range(table.width) if index not in (*ends, *measures)]
    return Listing(
        format,
        names,
        indices.reshape(2, -1).T,
        np.concatenate(weights) if weights else None,
        np.concatenate(times) if times else None,
        columns=(table.title(ends[0]), table.title(ends[1])),
        ignored=[table.title(index) for index in unused if table.kinds[index] is not Kind.EMPTY],
        notes=[*table.notes, *[f"names merged with one that differs only in its Unicode form: {merged:,}"][:merged]],
    )


def _check_spelling_of_numbers(table: Table, ends: tuple[int, int]) -> None:
    """A gap in a column makes pandas and spreadsheets write its ids as 7.0, which would not be the node 7."""
    for one, other in ends, ends[::-1]:
        values = [value for value in table.values(one) if value]
        if table.kinds[one] is Kind.DECIMAL and table.kinds[other] is Kind.INTEGER:
            odd = [value for value in values if kind_of(value) is Kind.DECIMAL]
            if len(odd) > len(values) / 2:
                raise N2BError(
                    f"{table.name}: column {table.title(one)} has ids such as {odd[0]}, and column "
                    f"{table.title(other)} whole numbers; write both alike, or choose others with --columns"
                )


def _check_ends(table: TextTable, listing: Listing) -> None:
    """Spreadsheets have units below the header, and totals below the rows. Neither is a link."""
    for row, odd in (0, r"[(\[].*[)\]]|:?-+:?"), (-1, r"(?i)(grand )?(totals?|sum):?"):
        nodes = listing.edges[row]
        first, second = (listing.names[node] for node in nodes)
        if not re.fullmatch(odd, first) or np.count_nonzero(listing.edges == nodes[0]) > 1 + (first == second):
            continue
        others = [name for name in listing.names[:100] if name not in (first, second)]
        numbers = sum(kind_of(name) is Kind.INTEGER for name in others)
        sums_words = not numbers and row == -1 and kind_of(second) is not Kind.TEXT
        if others and (numbers == len(others) or sums_words or "--" in first):
            place = "last row" if row else f"line {table.first_line}"
            raise N2BError(f"{table.name}, {place}: {shown(first)} is unlike the other nodes; remove that row")


def _without_size_row(listing: Listing) -> Listing:
    """Some lists start with their numbers of nodes and links. Both must be exact, and the second no node's name."""
    nodes, links = (listing.names[node] for node in listing.edges[0])
    rest = listing.edges[1:]
    if links != str(len(rest)) or not nodes.isdecimal() or not 3 < int(nodes) < len(rest) - 1:
        return listing
    used = np.unique(rest)
    names = [listing.names[node] for node in used]
    if len(names) != int(nodes) or not all(name.isdecimal() and int(name) <= int(nodes) for name in names):
        return listing
    note = f"the first row was taken as the counts of nodes and links, {nodes} and {links}"
    return replace(listing, names=names, edges=np.searchsorted(used, rest), notes=[*listing.notes, note])
