"""A table with a link in each row."""

import re
import shlex
from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firmware_export.errors import N2BError
from n2b_edge.readers import headings
from n2b_edge.readers.arrow import from_numpy, from_strings, text_buffers
from n2b_edge.readers.columns import node_columns, parse_columns
from n2b_edge.readers.delimited import BLANKS, SEPARATORS
from n2b_edge.readers.faults import shown
from n2b_edge.readers.files import TABLES, open_table
from n2b_edge.readers.grid import is_grid, read_grid
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing
from n2b_edge.readers.measures import Measures
from n2b_edge.readers.names import compact, index_names, without_points
from n2b_edge.readers.options import ReadOptions
from n2b_edge.readers.sides import separate
from n2b_edge.readers.stream import Input
from n2b_edge.readers.table import NUMBER, Batch, Table, holds, is_word
from n2b_edge.readers.text_table import TextTable

STYLES = ("headerless", "comments", "matrix", *SEPARATORS)  # words of --format that say how to read a table
UNITS_OR_TOTAL = re.compile(r"(?i)[(\[].*[)\]]|:?-+:?|(grand )?(totals?|sum):?")


def read_file(source: Input, options: ReadOptions, format: str) -> Listing:
    style = (options.format or "").split(",")
    table = open_table(
        source,
        format,
        None if "headerless" in style else headings.looks_like_header,
        [name for name in (*parse_columns(options.columns), options.weight, options.time) if name is not None],
        separator=next((SEPARATORS[word] for word in style if word in SEPARATORS), None),
        comments="comments" in style,
        uneven=options.columns is not None,
    )
    if not isinstance(table, TextTable):
        return read_table(table, options, TABLES[format])
    if table.width == 1 and table.sample:
        fault = f"only one field in {shown(table.sample[0][0])}; put a comma, a tab or a space between two names"
        raise N2BError(f"{table.where(next(table.rows()).line)}: {fault}")
    if table.ragged:  # a row of another width says more than any doubt about the columns
        next(table.batches([0]))
    separated = next(f" separated by {name}" for name, mark in SEPARATORS.items() if mark == table.separator)
    listing = read_table(table, options, TABLES[format] + separated * (format == "table"))
    if listing.columns and "headerless" not in style and not listing.too_light:
        _check_outer_rows(table, listing)
    if table.header and table.width == 2 and not options.columns and {*table.header} <= {*chain(*table.sample)}:
        remedy = f"pass --columns {shlex.quote(','.join(table.header))} for a header, or --format headerless for a link"
        raise N2BError(f"{table.name}: cannot tell whether the first row is a header or a link\n{remedy}")
    return listing


def read_konect(source: Input, options: ReadOptions) -> Listing:
    """The first line says `% sym`, `% asym` or `% bip`. Columns 3 and 4 are weight and time."""
    kind = found[1] if (found := re.match(rb"%\s*(\w+)", source.head)) else None
    table = TextTable(source, None, separator=BLANKS, comments=True, uneven=True)
    table.header = ["", "", "weight", "time", *[""] * table.width][: table.width]
    listing = read_table(table, replace(options, columns=options.columns or "1,2"), "KONECT")
    listing = replace(listing, directed={b"asym": True, b"sym": False}.get(kind or b""))
    return separate(listing) if kind == b"bip" and options.bipartite is not False else listing


def read_table(table: Table, options: ReadOptions, format: str) -> Listing:
    if not table.sample or table.width < 2:
        raise N2BError(f"{table.name} has no links; each row should name two nodes")
    if is_grid(table, options):
        return read_grid(table, options)
    keys = {}  # networkx ends each row with a dictionary of attributes
    if not table.header and table.sample[0][-1].startswith("{"):
        keys = {name: key for name in ("weight", "time") if is_word(key := str(getattr(options, name) or ""))}
        options = replace(options, **dict.fromkeys(keys, table.width))  # type: ignore[arg-type]
    taken = [table.find(name) for name in (options.weight, options.time) if name is not None]
    ends = node_columns(table, parse_columns(options.columns), taken)
    measures = Measures.choose(table, options, ends)
    if len(keys) > 1:
        raise N2BError(f"{table.name} has its attributes in dictionaries; save the weight and the time as columns")

    parts: list[list[pa.Array]] = [[] for _ in (*ends, *measures.wanted)]
    starts, places, skipped = [0], [], Counter[str]()
    for batch in map(_with_nodes, table.batches([*ends, *measures.wanted])):
        for position, values in enumerate(batch.columns):
            named = position < len(ends)
            parts[position].append(compact(values, table, batch.places) if named else values)
        starts.append(starts[-1] + len(batch.places))
        places.append(batch.places)
        skipped += batch.skipped
        check_size(table.name, edges=starts[-1])
    if not starts[-1]:
        raise N2BError(f"{table.name} has no links; each row should name two nodes")

    def where(row: int) -> str:
        return table.where(places[at := bisect_right(starts, row) - 1][row - starts[at]])

    columns = {index: pa.chunked_array(chunks) for index, chunks in zip(measures.wanted, parts[2:], strict=True)}
    for name, key in keys.items():
        columns[table.width - 1] = _attribute(table, columns[table.width - 1], key, absent="1" * (name == "weight"))
    both = without_points(parts[0]) + without_points(parts[1])
    parts.clear()
    names, indices, notes = index_names(table.name, both)
    titles = table.title(ends[0]), table.title(ends[1])
    listing = Listing(format, names, indices.reshape(2, -1).T, columns=titles, skipped=skipped, notes=notes)
    listing = measures.apply(listing, columns, where)
    if listing.too_light:  # as if those rows had never been in the table
        used, edges = np.unique(listing.edges, return_inverse=True)
        listing = replace(listing, names=[names[node] for node in used.tolist()], edges=edges.reshape(-1, 2))
    return listing


def _with_nodes(batch: Batch) -> Batch:
    """Without the rows that name neither node, as where an export lists nodes and links in one table."""
    if any(values.type != pa.string() or np.diff(text_buffers(values)[0]).all() for values in batch.columns[:2]):
        return batch
    kept = np.flatnonzero(sum(np.diff(text_buffers(values)[0]) for values in batch.columns[:2]))
    skipped = batch.skipped + Counter({"row| with no nodes": len(batch.places) - len(kept)})
    return Batch(
        [values.take(from_numpy(kept)) for values in batch.columns],
        [batch.places[row] for row in kept.tolist()],
        skipped,
    )


def _attribute(table: Table, dictionaries: pa.ChunkedArray, key: str, absent: str) -> pa.Array:
    found = pc.extract_regex(dictionaries, rf"'{re.escape(key)}': ?(?:np\.\w+\(|')?(?P<value>[^,')}}]*)")
    if found.null_count == len(found):
        raise N2BError(f"the links of {table.name} have no attribute {shown(key)}")
    return from_strings([match["value"] if match else absent for match in found.to_pylist()])


def _check_outer_rows(table: TextTable, listing: Listing) -> None:
    """A first or last row whose names are in no other row may be no link: a header, units, counts or a total."""
    edges, names = listing.edges, listing.names
    if re.fullmatch(r"\([^()]*|\[[^][]*", names[edges[0, 0]]) and names[edges[0, 1]].endswith((")", "]")):
        raise N2BError(f"{table.name} has its rows in brackets; remove them")
    numbered = holds(names[:200], NUMBER)
    for row in (0, -1) if len(edges) > 1 else ():
        pair = [names[node] for node in edges[row]]
        if not (suspect := any(map(is_word, pair))) and (row or pair[1] != str(len(edges) - 1)):
            continue
        alone = [np.count_nonzero(edges == node) == 1 + (pair[0] == pair[1]) for node in edges[row]]
        fault = None
        if not suspect and pair[0].isdecimal() and 3 < int(pair[0]) <= len(names) <= int(pair[0]) + 2:
            fault = "is a link or the counts of nodes and links; remove the counts, or pass --format metis for METIS"
        elif alone[0] and UNITS_OR_TOTAL.fullmatch(pair[0]):
            fault = "is a link, or units or a total; remove such a row"
        elif row == 0 and not table.header and all(alone) and all(map(is_word, table.sample[0][:2])):
            if numbered or not (headings.has_siblings(pair, table.sample[1:]) or len(names) == 2 * len(edges)):
                columns = shlex.quote(",".join(pair)) if "".join(pair).isprintable() else "A,B"
                fault = f"is a header or a link; for a header, pass --columns {columns}"
        elif suspect and numbered and all(alone) and sum(map(is_word, names[:200])) <= 2 < len(names) - 2:
            fault = "is a link, since the other nodes are numbers; remove such a row"
        if fault:
            place = f"{table.name}, {'last' if row else 'first'} row"
            keep = "delete the header and " * bool(table.header) + "pass --format headerless"
            raise N2BError(f"{place}: cannot tell whether {shown(','.join(pair))} {fault}\nfor a link, {keep}")
