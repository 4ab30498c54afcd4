"""Graph in, model out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numba
from threadpoolctl import threadpool_limits

from firmware_export.errors import N2BError
from firmware_export.model import budget as budgets
from firmware_export.model.data import check_bits
from firmware_export.runtime.n2b import parse_size
from n2b_edge.embed.embedding import EmbedOptions, Progress
from n2b_edge.embed.methods import load_method
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.model import Model
from n2b_edge.readers.labels import read_labels
from n2b_edge.readers.read import read_graph
from n2b_edge.training.assemble import Trained
from n2b_edge.training.fresh import train_fresh
from n2b_edge.training.limits import check_budget, check_trainable
from n2b_edge.training.update import check_continuable, train_update

DEFAULT_BITS = 128


def train(
    graph: Any,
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
    previous: Model | str | os.PathLike[str] | None = None,
    budget: int | str | None = None,
    names: str = "full",
    links: bool = True,
    progress: Progress | None = None,
    **settings: Any,
) -> Model:
    """Train on a file, an edge array, a DataFrame, or a scipy, igraph or networkx graph.

    The arguments are those of `n2b-edge train`. `bits` is 128 unless `previous`, a model to continue from, sets it.
    `settings` go to the method, as `epochs=40`. `progress` is told the share done; nothing is printed.
    """
    check_options(bits, method, seed, threads, settings)
    size = budget_bytes(budget, names)
    read = read_graph(graph, columns=columns, bipartite=bipartite, weight=weight, format=format)
    check_budget(read, size)
    if labels is not None:
        labels = read_labels(labels, read, label_column)
    old = None if previous is None else previous if isinstance(previous, Model) else Model(previous)
    model = fit(
        read,
        bits=bits,
        method=method,
        seed=seed,
        threads=threads,
        labels=labels,
        previous=old,
        progress=progress,
        **settings,
    ).model
    cut = budgets.fit(model.file, size, names, links)
    return model if cut is model.file else Model(cut.raw)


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
            trained = train_update(graph, previous.file, options, labels, report)
    report(1.0)
    return trained


def check_options(bits: int | None, method: str, seed: int, threads: int | None, settings: dict[str, Any]) -> None:
    for name, value, least in (("bits", bits, 0), ("seed", seed, 0), ("threads", threads, 1)):
        if (value is not None or name == "seed") and not (isinstance(value, Integral) and least <= int(value) < 2**62):
            raise N2BError(f"{name} must be a whole number{f' from {least}' * (name != 'bits')}, not {value!r}")
    if bits is not None:
        check_bits(bits)
    load_method(method, settings)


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
