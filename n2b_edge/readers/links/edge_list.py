"""A table with a link in each row."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import shown
from n2b_edge.readers.links.columns import node_columns, parse_columns
from n2b_edge.readers.links.matrices import is_grid, read_grid
from n2b_edge.readers.links.measures import asked_columns, measured, rating_columns
from n2b_edge.readers.links.names import index_names
from n2b_edge.readers.links.sides import separate
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.tables.arrow import from_strings
from n2b_edge.readers.tables.delimited import BLANKS, SEPARATORS
from n2b_edge.readers.tables.files import TABLES, open_table
from n2b_edge.readers.tables.header import MISSING, has_siblings, is_header
from n2b_edge.readers.tables.stream import Input
from n2b_edge.readers.tables.table import NUMBER, Table, holds, is_word
from n2b_edge.readers.tables.text import Text

NO_LINKS = "has no links; each row should name two nodes"
UNITS_OR_TOTAL = re.compile(r"(?i)[(\[].*[)\]]|:?-+:?|(grand )?(totals?|sum):?")


def read_table_file(source: Input, options: ReadOptions, format: str) -> Listing:
    words = options.format_words
    if isinstance(text := open_table(source, format, words), Table):
        return read_table(text, options, TABLES[format])
    named = [name for name in (*parse_columns(options.columns), options.weight, options.time) if name is not None]
    table = text.table(None if "headerless" in words else is_header, named, uneven=options.columns is not None)
    marks = next(name for name, mark in SEPARATORS.items() if mark == text.separator)
    format = f"text separated by {marks}" if format == "table" else TABLES[format]
    return read_table(table, options, format, doubt_rows="headerless" not in words)


def read_konect(source: Input, options: ReadOptions) -> Listing:
    """The first line says `% sym`, `% asym` or `% bip`. Columns 3 and 4 are weight and time."""
    kind = found[1] if (found := re.match(rb"%\s*(\w+)", source.head)) else b""
    table = Text(source.name, source.blocks(), BLANKS, comments=True).table(None, uneven=True)
    table.header = ["", "", "weight", "time", *[""] * table.width][: table.width]
    listing = read_table(table, replace(options, columns=options.columns or "1,2"), "KONECT")
    listing = replace(listing, directed={b"asym": True, b"sym": False}.get(kind))
    return separate(listing) if kind == b"bip" and options.bipartite is not False else listing


def read_table(table: Table, options: ReadOptions, format: str, doubt_rows: bool = False) -> Listing:
    table.require_pairs(NO_LINKS)
    if is_grid(table, options):
        return read_grid(table, options)
    if not table.header and table.values(table.width - 1)[0].startswith("{"):
        table = _with_attributes(table, options)
    ends = node_columns(table, parse_columns(options.columns), asked := asked_columns(table, options))
    table.load([*ends, *asked, *rating_columns(table, options, ends)])
    table.skip(dict.fromkeys(ends, ""), "row| with no nodes")  # as where an export lists nodes and links together
    table.require_pairs(NO_LINKS)
    names, indices, notes = index_names(table.name, [table.column(index) for index in ends], table.where)
    titles = table.title(ends[0]), table.title(ends[1])
    listing = Listing(format, names, indices.reshape(2, -1).T, columns=titles, skipped=table.skipped, notes=notes)
    if doubt_rows:
        if any(table.column(index).type == "string" for index in ends):
            _check_missing_ids(table, listing)
        _check_doubtful_rows(table, listing, options)
    listing = measured(listing, table, options, ends)
    if listing.dropped:  # as if the rows below --min-weight had never been in the table
        used, edges = np.unique(listing.edges, return_inverse=True)
        listing = replace(listing, names=[names[node] for node in used.tolist()], edges=edges.reshape(-1, 2))
    return listing


def _with_attributes(table: Table, options: ReadOptions) -> Table:
    """networkx ends each row with a dictionary. The attributes that matter become columns."""
    table.load(range(table.width))
    columns = [table.column(index) for index in range(table.width)]
    rated = options.min_weight is not None or pc.any(pc.match_substring_regex(columns[-1], "'weight': ?[-n]")).as_py()
    asked = (options.weight or ("weight" if rated else None), "1"), (options.time, "")
    absent = {key: value for key, value in asked if is_word(str(key or ""))}
    if not absent:
        return table
    for key, value in absent.items():
        pattern = rf"'{re.escape(str(key))}': ?(?:np\.\w+\(|')?(?P<value>[^,')}}]*)"
        found = pc.struct_field(pc.extract_regex(columns[table.width - 1], pattern), "value")
        if found.null_count == len(found):
            raise N2BError(f"the links of {table.name} have no attribute {shown(str(key))}")
        columns.append(pc.coalesce(found, from_strings([value])[0]))
    wider = Table(table.name, columns, [*map(str, range(1, table.width + 1)), *absent], table.lines)
    wider.skipped, wider.place = table.skipped, table.place
    return wider


def _check_doubtful_rows(table: Table, listing: Listing, options: ReadOptions) -> None:
    """Stop at a first or last row that may be no link: a header, units, counts or a total."""
    edges, names = listing.edges, listing.names
    top = [list(row) for row in zip(table.values(0), table.values(1), strict=True)]
    if table.header and not options.columns and {*table.header} <= {*table.values(0), *table.values(1)}:
        remedy = f"pass --columns {shlex.quote(','.join(table.header))} for a header, or --format headerless for a link"
        raise N2BError(f"{table.name}: cannot tell whether the first row is a header or a link\n{remedy}")
    if re.fullmatch(r"\([^()]*|\[[^][]*", names[edges[0, 0]]) and names[edges[0, 1]].endswith((")", "]")):
        raise N2BError(f"{table.name} has its rows in brackets; remove them")
    numbered = holds(names[:200], NUMBER)
    for row in (0, -1) if len(edges) > 1 else ():
        pair = [names[node] for node in edges[row]]
        if not (worded := any(map(is_word, pair))) and (row or pair[1] != str(len(edges) - 1)):
            continue
        alone = [np.count_nonzero(edges == node) == 1 + (pair[0] == pair[1]) for node in edges[row]]
        fault = None
        if not worded and pair[0].isdecimal() and 3 < int(pair[0]) <= len(names) <= int(pair[0]) + 2:
            fault = "is a link or the counts of nodes and links; remove the counts, or pass --format metis for METIS"
        elif alone[0] and UNITS_OR_TOTAL.fullmatch(pair[0]):
            fault = "is a link, or units or a total; remove such a row"
        elif row == 0 and not table.header and all(alone) and all(map(is_word, top[0])):
            if numbered or not (has_siblings(pair, top[1:]) or len(names) == 2 * len(edges)):
                columns = shlex.quote(",".join(pair)) if "".join(pair).isprintable() else "A,B"
                fault = f"is a header or a link; for a header, pass --columns {columns}"
        elif worded and numbered and all(alone) and sum(map(is_word, names[:200])) <= 2 < len(names) - 2:
            fault = "is a link, since the other nodes are numbers; remove such a row"
        if fault:
            place = f"{table.name}, {'last' if row else 'first'} row"
            raise N2BError(
                f"{place}: cannot tell whether {shown(','.join(pair))} {fault}\nfor a link, {_to_keep(table)}"
            )


def _check_missing_ids(table: Table, listing: Listing) -> None:
    """Stop where every name is a plain number, but for `NA` or `NULL`."""
    names = listing.names
    if not holds(names[:200], NUMBER):
        return
    words = [name for name in names if not name.isdecimal() or (name.startswith("0") and name != "0")]
    if 0 < len(words) < len(names) - 2 and all(word.lower() in MISSING for word in words):
        place = table.where(int((listing.edges == names.index(words[0])).any(axis=1).argmax()))
        fault = f"{shown(words[0])} among numbers seems to be a missing id"
        raise N2BError(f"{place}: {fault}; for a name, {_to_keep(table)}")


def _to_keep(table: Table) -> str:
    return f"{'delete the header and ' if table.header else ''}pass --format headerless"
