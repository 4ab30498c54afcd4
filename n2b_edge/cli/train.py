"""`n2b-edge train`."""

import gc
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from n2b_edge.cli.options import (
    DEFAULT_MODEL,
    Bipartite,
    Columns,
    Format,
    GraphPath,
    KeepLinks,
    LabelColumn,
    LabelsPath,
    NameForm,
    Seed,
    Threads,
    Weight,
)

_METHODS = "refined, node2binary, deepwalk, line, harp-deepwalk, harp-line, hybrid-deepwalk or hybrid-line."


def _setting(text: str) -> Any:
    return typer.Option(help=text, metavar="N", show_default=False)


def _load_libraries() -> None:
    """Loading takes longer than training a small graph, so leave out what two libraries import and training never uses.

    igraph takes pyplot, for drawing, and numba takes scipy.linalg, for compiling matrix products. Both do without.
    """
    unused = [name for name in ("matplotlib", "scipy.linalg") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    gc.disable()
    try:
        import igraph  # noqa: F401
        from numba.core.registry import cpu_target

        cpu_target.target_context.refresh()
    finally:
        for name in unused:
            del sys.modules[name]
        gc.freeze()  # neither later collections nor the one at exit need visit all that
        gc.enable()


def run(
    context: typer.Context,
    graph: GraphPath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model to write.")] = DEFAULT_MODEL,
    bits: Annotated[
        int | None, typer.Option(metavar="N", help="Bits per node: a multiple of 32, up to 8192.  [default: 128]")
    ] = None,
    method: Annotated[str, typer.Option(metavar="NAME", help=_METHODS)] = "refined",
    seed: Seed = 0,
    threads: Threads = None,
    labels: LabelsPath = None,
    label_column: LabelColumn = None,
    columns: Columns = None,
    bipartite: Bipartite = None,
    weight: Weight = None,
    graph_format: Format = None,
    previous: Annotated[
        Path | None, typer.Option("--from", metavar="OLD.n2b", help="Continue from a model, changing few of its bytes.")
    ] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="SIZE", help="The most bytes for the whole model, as 256KiB, 1.5MB or 200k.")
    ] = None,
    names: NameForm = "full",
    links: KeepLinks = True,
    save_floats: Annotated[
        Path | None, typer.Option(metavar="FILE.npz", help="Also write the float rows that the codes came from.")
    ] = None,
    epochs: Annotated[int | None, _setting("refined: passes over the nodes.")] = None,
    start: Annotated[str | None, typer.Option(metavar="NAME", help="refined: start from tree or node2binary.")] = None,
    walk_length: Annotated[
        float | None, _setting("refined: mean steps to a positive. DeepWalk: nodes in a walk.")
    ] = None,
    sharpness: Annotated[float | None, _setting("refined: the logit of equal codes in training.")] = None,
    repulsion: Annotated[float | None, _setting("refined: what one positive's negatives weigh together.")] = None,
    smoothing: Annotated[int | None, _setting("refined: rounds of averaging with the neighbours.")] = None,
    hub_discount: Annotated[float | None, _setting("refined: walks weigh a neighbour by degree^-N.")] = None,
    depth: Annotated[int | None, _setting("refined, node2binary: levels of the community tree.")] = None,
    negatives: Annotated[int | None, _setting("Negatives for each positive pair.")] = None,
    rate: Annotated[float | None, _setting("The learning rate.")] = None,
    alpha: Annotated[float | None, _setting("node2binary: weight of ancestor pairs.")] = None,
    beta: Annotated[float | None, _setting("node2binary: weight of negative pairs.")] = None,
    gamma: Annotated[float | None, _setting("node2binary: weight of siblings.")] = None,
    bias: Annotated[float | None, _setting("node2binary: lets bits with no votes flip.")] = None,
    siblings: Annotated[int | None, _setting("node2binary: siblings sampled for a node; 0 takes all.")] = None,
    max_pairs: Annotated[int | None, _setting("node2binary: cap on ancestor and on sibling pairs.")] = None,
    iterations: Annotated[int | None, _setting("node2binary: rounds of voting and flipping.")] = None,
    dimensions: Annotated[int | None, _setting("DeepWalk, LINE: floats in a row.")] = None,
    walks: Annotated[int | None, _setting("DeepWalk: walks from each node.")] = None,
    window: Annotated[int | None, _setting("DeepWalk: the most steps between a node and its context.")] = None,
    edge_samples: Annotated[int | None, _setting("LINE: samples of each edge.")] = None,
    threshold: Annotated[int | None, _setting("HARP, hybrid: contract until this many nodes have edges.")] = None,
) -> None:
    """Learn a code for each node of a graph, and write the model."""
    _load_libraries()
    from firmware_export.errors import N2BError
    from firmware_export.files import check_output, write_file
    from firmware_export.model import budget as budgets
    from n2b_edge.model import Model
    from n2b_edge.readers.labels import load_labels
    from n2b_edge.readers.read import load_graph
    from n2b_edge.training.limits import check_budget
    from n2b_edge.training.progress import shown
    from n2b_edge.training.summary import summary, update_summary
    from n2b_edge.training.train import budget_bytes, check_options, fit

    declared = [parameter.name or "" for parameter in context.command.params]
    given = {name: context.params[name] for name in declared[declared.index("epochs") :]}
    settings = {name: value for name, value in given.items() if value is not None}
    if walk_length is not None and walk_length.is_integer():
        settings["walk_length"] = int(walk_length)
    check_options(bits, method, seed, threads, settings)
    size = budget_bytes(budget, names)
    check_output(output, graph, labels, previous)
    if save_floats is not None:
        check_output(save_floats, graph, labels, previous)
        if save_floats.resolve() == output.resolve():
            raise N2BError("--save-floats and --output name the same file")
        if method == "node2binary":
            raise N2BError("node2binary learns bits directly, so it has no floats to save")
    old = None if previous is None else Model(previous)

    loaded = load_graph(graph, columns=columns, bipartite=bipartite, weight=weight, format=graph_format)
    print(loaded.summary(), *(f"note: {note}" for note in loaded.notes), sep="\n", file=sys.stderr)
    read, classes = loaded.graph, None
    check_budget(read, size)
    if labels is not None:
        found = load_labels(labels, read, label_column)
        classes = found.labels
        strangers = f"; {found.strangers:,} names are not in the graph" * bool(found.strangers)
        print(f"{labels}: {len(classes.classes):,} classes on {len(classes.nodes):,} nodes{strangers}", file=sys.stderr)
    with shown("training") as progress:
        trained = fit(
            read,
            bits=bits,
            method=method,
            seed=seed,
            threads=threads,
            labels=classes,
            previous=old,
            progress=progress,
            **settings,
        )
    file = budgets.fit(trained.model.file, size, names, links)
    write_file(output, file.raw)
    if save_floats is not None:
        write_file(save_floats, trained.floats_archive())

    for note in budgets.describe(trained.model.file, file):
        print(f"note: {note}", file=sys.stderr)
    model_option = "" if output == DEFAULT_MODEL else f" -m {shlex.quote(str(output))}"
    lines, following = summary(file), f"n2b-edge export{model_option} --target rpi"
    if old is not None:
        lines.append(update_summary(trained, old.nodes))
        following = shlex.join(["n2b-edge", "diff", str(previous), str(output)])
    print(*lines, f"wrote {output}", f"next: {following}", sep="\n", file=sys.stderr)
