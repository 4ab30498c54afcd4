"""Options that the commands which ask a model questions share."""

import csv
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from firmware_export.errors import N2BError
from firmware_export.runtime import n2b


class Side(StrEnum):
    left = "left"
    right = "right"


Source = Annotated[str | None, typer.Argument(metavar="A", help="A node's name.")]
Target = Annotated[
    str | None, typer.Argument(metavar="B", help="Another; in a bipartite graph, from the second column.")
]
Node = Annotated[str | None, typer.Argument(metavar="NODE", help="A node's name.")]
OneNode = Annotated[str, typer.Argument(metavar="NODE", help="A node's name.")]
Pairs = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of pairs, or - for standard input.")]
Nodes = Annotated[Path | None, typer.Option(metavar="FILE", help="A list of nodes, or - for standard input.")]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="The node column of --nodes.")]
All = Annotated[bool, typer.Option("--all", help="Every node; in a bipartite graph, every node of --side.")]
NodeSide = Annotated[Side, typer.Option(help="In a bipartite graph: the node is from the first or the second column.")]
Count = Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many to list.")]
Exclude = Annotated[str | None, typer.Option(metavar="A,B,C", help="Never list these.")]
Among = Annotated[str | None, typer.Option(metavar="A,B,C", help="Consider only these.")]
CodesOnly = Annotated[bool, typer.Option("--codes-only", help="Count no paths: faster, and finds fewer links.")]
JournalPath = Annotated[Path | None, typer.Option(metavar="FILE", help="Take in what `learn` has written here.")]


def open_model(path: Path, journal: Path | None = None, *, to_learn: bool = False) -> n2b.Model:
    """For a single question, which should not wait for numpy."""
    try:
        return n2b.Model(path, journal=journal if to_learn else existing(journal))
    except n2b.OlderFormatError:
        from n2b_edge.model import Model

        return Model(path, journal=journal)


def existing(journal: Path | None) -> Path | None:
    """A mistyped name must not pass for a journal with nothing in it."""
    if journal is not None and not journal.exists():
        raise N2BError(f"there is no journal {journal}; `learn` makes one, and an empty file is a new one")
    return journal


def need_one(usage: str, *given: object) -> None:
    if sum(choice is not None and choice is not False for choice in given) != 1:
        raise N2BError(f"give {usage}")


def need_pair(source: str | None, target: str | None, pairs: Path | None) -> None:
    for end in (source, target):
        need_one("either two nodes or --pairs FILE", end, pairs)


def name_list(text: str | None) -> list[str] | None:
    """`a,b,"c,d"`: one row of CSV."""
    return (
        None
        if text is None
        else [name for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row if name]
    )
