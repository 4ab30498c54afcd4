"""Graph in, model out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numba
from threadpoolctl import threadpool_limits

from firmware_export.errors import N2BError
from firmware_export.files import check_output, write_file
from firmware_export.model import budget as budgets
from firmware_export.model.data import check_bits
from firmware_export.runtime.n2b import parse_size
from n2b_edge.embed.embedding import EmbedOptions, Progress
from n2b_edge.embed.methods import METHODS, check_settings
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.model import Model
from n2b_edge.readers.labels import load_labels
from n2b_edge.readers.listing import ReadOptions
from n2b_edge.readers.read import load_graph
from n2b_edge.training.assemble import Trained
from n2b_edge.training.changes import check_loss, is_timed, journal_changes, known_graph, with_changes, with_journal
from n2b_edge.training.fresh import train_fresh
from n2b_edge.training.likely_times import with_likely_times
from n2b_edge.training.limits import check_budget, check_trainable
from n2b_edge.training.progress import Tell
from n2b_edge.training.summary import summary, update_summary
from n2b_edge.training.update import check_continuable, train_update

DEFAULT_BITS = 128


def train(
    graph: Any = None,
    *,
    bits: int | None = None,
    method: str = "refined",
    seed: int = 0,
    threads: int | None = None,
    labels: Any = None,
    label_column: str | None = None,
    columns: str | None = None,
    bipartite: bool | None = None,
    weight: str | None = None,
    format: str | None = None,
    directed: bool | None = None,
    time: str | None = None,
    min_weight: float | None = None,
    previous: Model | str | os.PathLike[str] | None = None,
    add: bool = False,
    allow_removals: bool = False,
    journal: str | os.PathLike[str] | None = None,
    budget: int | str | None = None,
    names: str = "full",
    links: bool = True,
    save_floats: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    tell: Tell = lambda line: None,
    **settings: Any,
) -> Model:
    """Train on a file, an edge array, a DataFrame, or a scipy, igraph or networkx graph.

    The arguments are those of `n2b-edge train`. `bits` is 128 unless `previous`, a model to continue from, sets it.
    `settings` go to the method, as `epochs=40`. Nothing is printed: `progress` gets the share done, and `tell` the
    text that the command would show.
    """
    check_options(bits, method, seed, threads, settings)
    size = budget_bytes(budget, names)
    if save_floats is not None:
        inputs = (Path(given) for given in (graph, labels, previous, journal) if isinstance(given, str | os.PathLike))
        check_output(Path(save_floats), *inputs)
        if not METHODS[method].has_floats:
            raise N2BError(f"{method} learns bits directly, so it has no floats to save")
    reading = ReadOptions(columns, bipartite, weight, format, directed, time, min_weight)
    if graph is None and journal is None:
        raise N2BError("name a graph to train on")
    if previous is None:
        if add or allow_removals or journal is not None:
            raise N2BError("--add, --allow-removals and --journal change an earlier model; name it with --from")
        old, whole = None, _read(graph, reading, tell)
    else:
        old = previous if isinstance(previous, Model) else Model(previous)
        check_continuable(old.file, bits, method)
        whole = _updated_graph(old, graph, reading, journal, tell, add=add, allow_removals=allow_removals)
        old = Model(old.file.raw) if old.journal else old
    check_budget(whole, size)
    classes = None if labels is None else _classes(labels, whole, label_column, tell)

    trained = fit(
        whole,
        bits=bits,
        method=method,
        seed=seed,
        threads=threads,
        labels=classes,
        previous=old,
        progress=progress,
        **settings,
    )
    uncut = trained.model.file
    cut = budgets.fit(uncut, size, names, links)
    if save_floats is not None:
        write_file(save_floats, trained.floats_archive())
    lines = [
        *(f"note: {note}" for note in budgets.describe(uncut, cut, size)),
        *summary(cut, is_update=old is not None),
    ]
    if old is not None:
        lines += update_summary(old, trained)
    tell("\n".join(lines))
    return trained.model if cut is uncut else Model(cut.raw)


def _read(source: Any, reading: ReadOptions, tell: Tell) -> Graph:
    loaded = load_graph(source, reading)
    tell("\n".join([loaded.summary(), *(f"note: {note}" for note in loaded.notes)]))
    return loaded.graph


def _updated_graph(
    old: Model,
    source: Any,
    reading: ReadOptions,
    journal: str | os.PathLike[str] | None,
    tell: Tell,
    *,
    add: bool,
    allow_removals: bool,
) -> Graph:
    """The whole graph that the new model is to know."""
    lessons = _lessons(old, journal)
    data = old.file.data()
    known = known_graph(data)
    if is_timed(data) and data.traits is not None and (add or source is None):
        known = with_likely_times(known, data.traits)
    whole = known
    if source is not None:
        whole = _read(source, _like(known, reading), tell)
        if add and whole.history is not None and known.history is None:
            raise N2BError("the earlier model knows no times; leave out --time, or give the whole log without --add")
        if add:
            whole = with_changes(known, whole)
        elif not allow_removals:
            check_loss(known, whole)
    return whole if lessons is None else with_changes(whole, *lessons)


def _lessons(old: Model, journal: str | os.PathLike[str] | None) -> tuple[Graph, Graph] | None:
    """From the journal that is named, or else the one that the model was opened with."""
    if journal is None:
        return None if old.journal is None else journal_changes(old)
    if not Path(journal).exists():
        raise N2BError(f"there is no journal {journal}")
    return journal_changes(with_journal(old.file, Path(journal)))


def _like(known: Graph, reading: ReadOptions) -> ReadOptions:
    """What the user leaves open follows the earlier model: a few new rows are too little to tell by."""
    return replace(
        reading,
        bipartite=known.sides is not None if reading.bipartite is None else reading.bipartite,
        directed=known.directed if reading.directed is None else reading.directed,
    )


def _classes(source: Any, graph: Graph, column: str | None, tell: Tell) -> Labels:
    found = load_labels(source, graph, column)
    counts = f"labels: {len(found.labels.classes):,} classes on {len(found.labels.nodes):,} nodes"
    tell("; ".join([counts, *found.remarks()]))
    return found.labels


def fit(
    graph: Graph,
    *,
    bits: int | None = None,
    method: str = "refined",
    seed: int = 0,
    threads: int | None = None,
    labels: Labels | None = None,
    previous: Model | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Trained:
    """As `train` on a graph that is read already, keeping the embedding (losses, floats) beside the model."""
    check_options(bits, method, seed, threads, settings)
    if previous is not None:
        check_continuable(previous.file, bits, method)
        bits = previous.bits
    options = EmbedOptions(int(bits or DEFAULT_BITS), int(seed), settings)
    check_trainable(graph, options.bits, method, continuing=previous is not None)
    report = progress or (lambda done: None)
    with _using(threads):
        if previous is None:
            trained = train_fresh(graph, method, options, labels, report)
        else:
            trained = train_update(graph, previous, options, labels, report)
    report(1.0)
    return trained


def check_options(bits: int | None, method: str, seed: int, threads: int | None, settings: dict[str, Any]) -> None:
    for name, value, least in (("bits", bits, 0), ("seed", seed, 0), ("threads", threads, 1)):
        if (value is not None or name == "seed") and not (isinstance(value, Integral) and least <= int(value) < 2**62):
            raise N2BError(f"{name} must be a whole number{f' from {least}' * (name != 'bits')}, not {value!r}")
    if bits is not None:
        check_bits(bits)
    check_settings(method, settings)


def budget_bytes(budget: int | str | None, names: str) -> int | None:
    if names not in budgets.NAME_FORMS:
        raise N2BError(f"names must be full, hashed or none, not {names!r}")
    return None if budget is None else parse_size(budget)


@contextmanager
def _using(threads: int | None) -> Iterator[None]:
    """Methods ask numba how many threads to use. BLAS gets one, since its sums depend on the count."""
    before = numba.get_num_threads()
    numba.set_num_threads(min(threads or before, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        numba.set_num_threads(before)
