"""The classes of a graph's nodes, from a table, from a graph file's node attributes, or from a mapping."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model.data import MAX_CLASSES, MAX_NAME_BYTES
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.readers import headings
from n2b_edge.readers.arrow import as_text
from n2b_edge.readers.delimited import BLANKS
from n2b_edge.readers.faults import shown
from n2b_edge.readers.files import TABLES, format_of, open_table
from n2b_edge.readers.headings import Knows
from n2b_edge.readers.listing import ReadOptions
from n2b_edge.readers.names import spelling
from n2b_edge.readers.queries import name_column
from n2b_edge.readers.read import read_file
from n2b_edge.readers.stream import Input
from n2b_edge.readers.table import Table, frame_table, is_word


@dataclass(frozen=True)
class LoadedLabels:
    labels: Labels
    column: str | None = None
    strangers: int = 0  # names that are not in the graph


def read_labels(source: Any, graph: Graph, column: str | None = None) -> Labels:
    return load_labels(source, graph, column).labels


def load_labels(source: Any, graph: Graph, column: str | None = None) -> LoadedLabels:
    """`source` is a path, a DataFrame, rows of node and class, or a mapping from node to class or to classes."""
    if isinstance(source, Labels):
        return LoadedLabels(source)
    known = set(map(spelling, graph.names))
    table = _read(source, lambda name: spelling(name) in known, column)
    cells = zip(*(map(spelling, as_text(table.column(at)).to_pylist()) for at in (0, 1)), strict=True)
    pairs = [(name, label) for name, label in cells if label]
    index = _index(graph, {name for name, _ in pairs}, table)
    found = [(index[name], label) for name, label in pairs if name in index]
    if not found:
        theirs = f"it has {shown(pairs[0][0])}, and the graph {shown(graph.names[0])}" if pairs else "it has no classes"
        raise N2BError(f"{table.name} gives no node of the graph a class: {theirs}")
    classes = sorted({label for _, label in found}, key=lambda text: (len(text) if text.isdecimal() else np.inf, text))
    if len(classes) > MAX_CLASSES:
        fault = f"has {len(classes):,} classes, and the limit is {MAX_CLASSES:,}"
        raise N2BError(f"{table.name} {fault}; choose another column with --label-column")
    for label in classes:
        if len(label.encode()) > MAX_NAME_BYTES or "\0" in label:
            raise N2BError(f"{table.name}: the class {shown(label)} has a NUL or is over {MAX_NAME_BYTES:,} bytes")
    position = {label: at for at, label in enumerate(classes)}
    nodes, row = np.unique([node for node, _ in found], return_inverse=True)
    membership = np.zeros((len(nodes), len(classes)), bool)
    membership[row, [position[label] for _, label in found]] = True
    strangers = len({name for name, _ in pairs if name not in index})
    return LoadedLabels(
        Labels(classes, nodes.astype(np.int32), membership), table.title(1) if table.header else None, strangers
    )


def _index(graph: Graph, names: set[str], table: Table) -> dict[str, int]:
    """Each name's node. Where both sides of a bipartite graph have some of the names, the table is about one side."""
    sides: tuple[dict[str, int], dict[str, int]] = {}, {}
    for node, name in enumerate(graph.names):
        sides[0 if graph.sides is None else graph.sides[node]][spelling(name)] = node
    first, second = (names & side.keys() for side in sides)
    if not first & second:
        return sides[0] | sides[1]
    if (heading := table.title(0).lower()) in ("source", "target"):
        return sides[heading == "target"]
    complete = [side for side in sides if names == side.keys()] or [side for side in sides if names <= side.keys()]
    if len(complete) == 1:
        return complete[0]
    raise N2BError(
        f"{table.name}: both sides of the graph have a node {shown(min(first & second))}\n"
        "head its column of names `source` if they are from the graph's first column, or `target` if from the second"
    )


def _read(source: Any, knows: Knows, column: str | None) -> Table:
    """Two columns: a name, and one of its classes."""
    if isinstance(source, str | os.PathLike):
        return _read_file(Input(source), knows, column)
    if hasattr(source, "columns"):
        numbered = hasattr(source, "iloc") and source.shape[1] == 1 and source.index.dtype.kind in "iu"
        return _read_table(frame_table(source.reset_index() if numbered else source), knows, column)
    if hasattr(source, "items"):
        return _spread("the labels", (source.dropna() if hasattr(source, "dropna") else source).items())
    if isinstance(source, Iterable) and (rows := list(source)):
        if all(np.ndim(row) == 0 for row in rows):  # a class for each of the nodes 0, 1, 2...
            return _spread("the labels", enumerate(rows))
        if all(np.ndim(row) == 1 and len(row) == 2 for row in rows):
            return _spread("the labels", rows)
    raise N2BError("labels should be a path, a DataFrame, rows of node and class, or a mapping from node to class")


def _spread(source: str, items: Iterable[Any], header: Sequence[str] = ()) -> Table:
    several = list | tuple | set | frozenset | np.ndarray
    rows = [(name, label) for name, labels in items for label in (labels if isinstance(labels, several) else [labels])]
    return Table(source, list(zip(*rows, strict=True)) or [[], []], header)


def _read_file(file: Input, knows: Knows, column: str | None) -> Table:
    format = format_of(file, is_table=True)
    if format not in TABLES and format != "konect":
        listing = read_file(file, ReadOptions(format=format, min_weight=-np.inf))
        if not (found := listing.node_attributes):
            raise N2BError(f"{file.name} gives its nodes no classes; give a table of nodes and classes")
        table = Table(file.name, [listing.names, *found.values()], ["", *found])
        index = table.find(column) if column else _class_column(table, 0)
        return _spread(file.name, zip(listing.names, table.columns[index], strict=True), ["", table.title(index)])

    def is_header(first: list[str], body: list[list[str]]) -> bool:
        strange = not any(map(knows, first[:64])) and all(map(is_word, filter(None, first)))
        return strange or headings.is_header(first, body)

    if isinstance(text := open_table(file, format), Table):
        return _read_table(text, knows, column)
    classes = [cells[1:] for cells in text.top.values()]
    numbers = not column and all(label.isdecimal() for labels in classes for label in labels)
    if numbers and text.separator == BLANKS and len(set(map(len, classes))) > 1:  # node class class...
        return _spread(file.name, ((cells[0], cells[1:]) for _, cells in text.rows()))
    return _read_table(text.table(is_header, [column] if column else []), knows, column)


def _read_table(table: Table, knows: Knows, column: str | None) -> Table:
    table.require_pairs("should have a node and its class in each row")
    names = name_column(table, knows) if table.width > 2 or not table.header or table.header[0] else 0
    classes = table.find(column) if column else _class_column(table, names)
    if classes == names:
        raise table.doubt(f"column {table.title(names)} of {table.name} names the nodes, not classes")
    table.load([names, classes])
    return Table(table.name, [table.column(names), table.column(classes)], [table.title(names), table.title(classes)])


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
