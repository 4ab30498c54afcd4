"""The classes of a graph's nodes, from a table, from a graph file's node attributes, or from a mapping."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model.data import MAX_CLASSES
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.readers.faults import counted, losses, shown
from n2b_edge.readers.links.names import index_names, spelling
from n2b_edge.readers.listing import ReadOptions
from n2b_edge.readers.queries import Knows, name_column
from n2b_edge.readers.read import read_file
from n2b_edge.readers.tables import header, headings
from n2b_edge.readers.tables.delimited import BLANKS
from n2b_edge.readers.tables.files import TABLES, format_of, open_table
from n2b_edge.readers.tables.objects import frame_table
from n2b_edge.readers.tables.stream import Input
from n2b_edge.readers.tables.table import Table, is_word


@dataclass(frozen=True)
class LoadedLabels:
    labels: Labels
    column: str | None = None
    strangers: int = 0  # names that are not in the graph
    skipped: Counter[str] = field(default_factory=Counter)
    notes: Sequence[str] = ()  # on the names of the classes

    def remarks(self) -> list[str]:
        strangers = f"{counted(self.strangers, 'name')} not in the graph" if self.strangers else ""
        return [*filter(None, [strangers, losses(self.skipped, "skipped "), *self.notes])]


def read_labels(source: Any, graph: Graph, column: str | None = None) -> Labels:
    return load_labels(source, graph, column).labels


def load_labels(source: Any, graph: Graph, column: str | None = None) -> LoadedLabels:
    """`source` is a path, a DataFrame, rows of node and class, or a mapping from node to class or to classes."""
    if isinstance(source, Labels):
        return LoadedLabels(source)
    known = set(map(spelling, graph.names))
    table, who, what = _read(source, lambda name: spelling(name) in known, column)
    table.load([who, what])
    table.skip({what: ""}, "row| with no class")
    table.skip({who: ""}, "row| with no node")
    table.require_pairs("gives no node a class")
    names, name_of_row, _ = index_names(table.name, [table.column(who)], table.where)
    texts, text_of_row, notes = index_names(table.name, [table.column(what)], table.where)
    index = _index(graph, set(map(spelling, names)), table.name, table.title(who))
    node_of_name = np.array([index.get(spelling(name), -1) for name in names], np.int32)
    if not (found := node_of_name[name_of_row] >= 0).any():
        theirs = f"it has {shown(names[0])}, and the graph {shown(graph.names[0])}"
        raise N2BError(f"{table.name} gives no node of the graph a class: {theirs}")
    used = np.unique(text_of_row[found]).tolist()
    if len(used) > MAX_CLASSES:
        fault = f"has {len(used):,} classes, and the limit is {MAX_CLASSES:,}"
        raise N2BError(f"{table.name} {fault}; choose another column with --label-column")
    used.sort(key=lambda at: (len(texts[at]) if texts[at].isdecimal() else np.inf, texts[at]))
    nodes, rows = np.unique(node_of_name[name_of_row[found]], return_inverse=True)
    membership = np.zeros((len(nodes), len(used)), bool)
    class_of_text = np.zeros(len(texts), np.intp)
    class_of_text[used] = range(len(used))
    membership[rows, class_of_text[text_of_row[found]]] = True
    labels, strangers = Labels([texts[at] for at in used], nodes, membership), int((node_of_name < 0).sum())
    return LoadedLabels(labels, table.title(what), strangers, table.skipped, notes)


def _index(graph: Graph, names: set[str], source: str, heading: str) -> dict[str, int]:
    """Each name's node. Where both sides of a bipartite graph have some of the names, the table is about one side."""
    sides: tuple[dict[str, int], dict[str, int]] = {}, {}
    for node, name in enumerate(graph.names):
        sides[0 if graph.sides is None else graph.sides[node]][spelling(name)] = node
    if not (both := names & sides[0].keys() & sides[1].keys()):
        return sides[0] | sides[1]
    if heading.lower() in ("source", "target"):
        return sides[heading.lower() == "target"]
    complete = [side for side in sides if names == side.keys()] or [side for side in sides if names <= side.keys()]
    if len(complete) == 1:
        return complete[0]
    remedy = (
        "head its column of names `source` if they are from the graph's first column, or `target` if from the second"
    )
    raise N2BError(f"{source}: both sides of the graph have a node {shown(min(both))}\n{remedy}")


def _read(source: Any, knows: Knows, column: str | None) -> tuple[Table, int, int]:
    """A table, its column of names and its column of classes."""
    if isinstance(source, str | os.PathLike):
        return _read_file(Input(source), knows, column)
    if hasattr(source, "columns"):
        numbered = hasattr(source, "iloc") and source.shape[1] == 1 and source.index.dtype.kind in "iu"
        return _with_columns(frame_table(source.reset_index() if numbered else source), knows, column)
    if hasattr(source, "items"):
        return _spread("the labels", (source.dropna() if hasattr(source, "dropna") else source).items())
    if isinstance(source, Iterable) and (rows := list(source)):
        if all(np.ndim(row) == 0 for row in rows):  # a class for each of the nodes 0, 1, 2...
            return _spread("the labels", enumerate(rows))
        if all(np.ndim(row) == 1 and len(row) == 2 for row in rows):
            return _spread("the labels", rows)
    raise N2BError("labels should be a path, a DataFrame, rows of node and class, or a mapping from node to class")


def _spread(source: str, items: Iterable[Any], titles: Sequence[str] = ()) -> tuple[Table, int, int]:
    several = list | tuple | set | frozenset | np.ndarray
    rows = [(name, label) for name, labels in items for label in (labels if isinstance(labels, several) else [labels])]
    return Table(source, list(zip(*rows, strict=True)) or [[], []], titles), 0, 1


def _read_file(file: Input, knows: Knows, column: str | None) -> tuple[Table, int, int]:
    format = format_of(file, is_table=True)
    if format not in TABLES and format != "konect":
        listing = read_file(file, ReadOptions(format=format, min_weight=-np.inf))
        if not listing.nodes:
            raise N2BError(f"{file.name} gives its nodes no classes; give a table of nodes and classes")
        table = Table(file.name, [listing.names, *listing.nodes.values()], ["", *listing.nodes])
        index = table.find(column) if column else _class_column(table, 0)
        return _spread(file.name, zip(listing.names, table.columns[index], strict=True), ["", table.title(index)])

    def is_header(first: list[str], body: list[list[str]]) -> bool:
        strange = not any(map(knows, first[:64])) and all(map(is_word, filter(None, first)))
        return strange or header.is_header(first, body)

    if isinstance(text := open_table(file, format), Table):
        return _with_columns(text, knows, column)
    classes = [cells[1:] for cells in text.top.values()]
    numbers = not column and all(label.isdecimal() for labels in classes for label in labels)
    if numbers and text.separator == BLANKS and len(set(map(len, classes))) > 1:  # node class class...
        return _spread(file.name, ((cells[0], cells[1:] or "") for _, cells in text.rows()))
    return _with_columns(text.table(is_header, [column] if column else []), knows, column)


def _with_columns(table: Table, knows: Knows, column: str | None) -> tuple[Table, int, int]:
    table.require_pairs("should have a node and its class in each row")
    names = name_column(table, knows) if table.width > 2 or not table.header or table.header[0] else 0
    classes = table.find(column) if column else _class_column(table, names)
    if classes == names:
        raise table.doubt(f"column {table.title(names)} of {table.name} names the nodes, not classes")
    return table, names, classes


def _class_column(table: Table, names: int) -> int:
    """The only other column; or, among those whose values repeat, the only one that is headed so or has few."""
    others = [index for index in range(table.width) if index != names and any(table.values(index))]
    if len(others) > 1 and table.header and table.header[0] in ("", "index") and others[0] == 0:  # row numbers
        del others[0]
    rows = len(table.values(0))
    distinct = {index: len(set(table.values(index))) for index in others}
    repeating = [index for index in others if 1 < distinct[index] < rows]
    headed = [index for index in repeating if set(headings.words(table.title(index))) & {*headings.CLASSES}]
    few = [index for index in repeating if distinct[index] <= rows / 5]
    for choice in others, headed, few if not headed else []:
        if len(choice) == 1:
            return choice[0]
    raise table.doubt(f"cannot tell which column of {table.name} holds the classes; name it with --label-column")
