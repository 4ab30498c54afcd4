import sys
from pathlib import Path
from typing import Annotated

import typer

from firmware_export.errors import N2BError
from firmware_export.files import check_output
from firmware_export.runtime import n2b
from n2b_edge.cli.options import DEFAULT_MODEL, Columns, ModelPath
from n2b_edge.cli.query_options import Pairs, Source, Target, need_one, open_model


def run(
    journal: Annotated[Path, typer.Option(metavar="FILE", help="The journal to make or extend.")],
    source: Source = None,
    target: Target = None,
    model: ModelPath = DEFAULT_MODEL,
    pairs: Pairs = None,
    columns: Columns = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove these links instead.")] = False,
    merge: Annotated[Path | None, typer.Option(metavar="FILE", help="Learn all that another journal holds.")] = None,
) -> None:
    """Add links, and any node that is new, to a journal beside the model. The model's file is only read."""
    for end in (source, target):
        need_one("two nodes, --pairs FILE or --merge FILE", end, pairs, merge)
    if remove and merge:
        raise N2BError("--remove takes two nodes or --pairs FILE, not --merge")
    check_output(journal, model, pairs, merge)
    opened = open_model(model, journal, to_learn=True)
    assert opened.journal
    nodes_before, entries_before = opened.nodes, opened.journal.entries
    if merge:
        opened.merge(merge.read_bytes())
    elif pairs:
        _learn_file(opened, pairs, columns, remove)
    else:
        opened.learn(source, target, remove=remove)
    nodes = opened.nodes - nodes_before
    links = opened.journal.entries - entries_before - nodes
    print(f"links changed: {links}; new nodes: {nodes}; {journal} has {opened.journal.size} bytes", file=sys.stderr)


def _learn_file(model: n2b.Model, path: Path, columns: str | None, remove: bool) -> None:
    from n2b_edge.cli.bulk import knows, meant
    from n2b_edge.readers.queries import read_pairs

    model.learn_pairs([])  # even a file with no rows leaves a journal
    loops = 0
    for batch in read_pairs(path, knows=lambda name: knows(model, name), columns=columns):
        sources, targets = (meant(model, names).to_pylist() for names in batch)
        pairs = list(zip(sources, targets, strict=True))
        if not remove and not model.parts & n2b.SIDES_SHARE_NAMES:  # logs have such rows, and training drops them too
            pairs = [(source, target) for source, target in pairs if source != target]
        loops += len(sources) - len(pairs)
        model.learn_pairs(pairs, remove=remove)
    if loops:
        print(f"rows skipped, as they link a node to itself: {loops}", file=sys.stderr)
