"""Graph in, evaluation out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from numbers import Integral
from typing import Any

import numba

from firmware_export.errors import N2BError
from firmware_export.model import budget as budgets
from n2b_edge.embed.embedding import Progress
from n2b_edge.evaluate.classes import LabelSplit, measure_class_baselines, measure_heads
from n2b_edge.evaluate.findings import findings, notes
from n2b_edge.evaluate.holdout import hold_out, hub_probes
from n2b_edge.evaluate.links import adjacency_bytes, measure_model, measure_rivals
from n2b_edge.evaluate.results import ClassResult, Evaluation, NodeMap, Setup, SplitKind
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.metrics.rivals import CODES_ALONE
from n2b_edge.model import Model
from n2b_edge.readers.labels import read_labels
from n2b_edge.readers.listing import ReadOptions
from n2b_edge.readers.read import load_graph
from n2b_edge.training.assemble import ByGraphIndex, Trained
from n2b_edge.training.limits import check_budget
from n2b_edge.training.train import budget_bytes, check_options, fit

MAX_K = 1000


def evaluate(
    graph: Any,
    *,
    methods: str | Sequence[str] = "refined",
    bits: int = 128,
    budget: int | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    k: int = 10,
    hidden: float = 0.2,
    keep_connected: bool = False,
    labels: Any = None,
    label_column: str | None = None,
    ratios: Sequence[float] = (0.1, 0.3, 0.5, 0.7, 0.9),
    maps: bool = False,
    columns: str | None = None,
    bipartite: bool | None = None,
    weight: str | None = None,
    time: str | None = None,
    format: str | None = None,
    directed: bool | None = None,
    min_weight: float | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Hide some of a graph's edges and labels, train each method on the rest, and measure it beside the rivals.

    The graph is anything that `train` takes, and the arguments are those of `n2b-edge evaluate`. `maps` adds a t-SNE
    map for each method. `settings` go to every method, as {"epochs": 40}. Nothing is printed.
    """
    methods, tuning = list(dict.fromkeys([methods] if isinstance(methods, str) else methods)), dict(settings or {})
    _check(methods, k, hidden, ratios, keep_connected and time is not None)
    for method in methods:
        check_options(bits, method, seed, threads, tuning)
    size = budget_bytes(budget, "full")
    loaded = load_graph(graph, ReadOptions(columns, bipartite, weight, format, directed, time, min_weight))
    whole = loaded.graph
    labelled = None if labels is None else LabelSplit.draw(read_labels(labels, whole, label_column), ratios, seed)
    kind: SplitKind = "time" if time is not None else "connected" if keep_connected else "random"
    split = hold_out(whole, kind, hidden, seed)
    probes = hub_probes(split, seed)
    check_budget(split.known, size)
    turns, total = count(), len(methods) * (1 if labelled is None else 2)

    def train(method: str, source: Graph, classes: Labels | None) -> Trained:
        turn = next(turns)
        report = None if progress is None else lambda done: progress((turn + done) / total)
        trained = fit(
            source, bits=bits, method=method, seed=seed, threads=threads, labels=classes, progress=report, **tuning
        )
        return replace(trained, model=Model(budgets.fit(trained.model.file, size).raw))

    links, alone, losses = [], [], {}
    classes: list[ClassResult] = []
    drawn: dict[str, NodeMap] = {}
    for method in methods:
        trained = train(method, split.known, None)
        scorer = ByGraphIndex(trained, threads or numba.get_num_threads())
        links.append(measure_model(method, scorer, split, probes, k))
        title = CODES_ALONE if len(methods) == 1 else f"{method}, {CODES_ALONE}"
        alone.append(measure_model(title, replace(scorer, codes_only=True), split, probes, k))
        losses[method] = _curves(trained)
        link_model = trained.model
        if labelled is not None:
            trained = train(method, whole, labelled.core)
            classes += measure_heads(method, trained, labelled)
        if maps:
            drawn[method] = _map(trained, split.known if labelled is None else whole, labelled, seed)
    links += alone + measure_rivals(split, probes, k, link_model)
    if labelled is not None:
        classes += measure_class_baselines(whole, labelled, adjacency_bytes(trained.model))

    setup = Setup(
        nodes=whole.node_count,
        edges=whole.link_count,
        bipartite=whole.sides is not None,
        directed=whole.directed,
        weighted=whole.weights is not None,
        bits=link_model.bits,
        budget=size,
        seed=int(seed),
        k=int(k),
        settings=tuning,
        split=kind,
        known_nodes=split.known.node_count,
        known_edges=split.known.link_count,
        hidden_edges=split.hidden.link_count,
        unseen_edges=whole.link_count - split.known.link_count - split.hidden.link_count,
        scored_edges=len(split.positives),
        queries=len(split.queries),
        labelled_nodes=0 if labelled is None else len(labelled.labels.nodes),
        classes=0 if labelled is None else len(labelled.labels.classes),
    )
    remarks = [f"Read {loaded.summary()}.", *loaded.notes, *notes(setup)]
    return Evaluation(setup, links, classes, losses, drawn, findings(setup, links, classes), remarks)


def _check(methods: Sequence[str], k: int, hidden: float, ratios: Sequence[float], two_splits: bool) -> None:
    if not methods:
        raise N2BError("name at least one method")
    if not (isinstance(k, Integral) and 1 <= k <= MAX_K):
        raise N2BError(f"k must be a whole number from 1 to {MAX_K:,}, not {k!r}")
    if not 0 < hidden < 1:
        raise N2BError(f"the hidden share must lie between 0 and 1, as 0.2 for a fifth, not {hidden:g}")
    if not len(ratios) or not all(0 < ratio < 1 for ratio in ratios):
        raise N2BError("each training ratio must lie between 0 and 1, as in 0.1,0.5,0.9")
    if two_splits:
        raise N2BError("--time hides the latest edges whatever they connect, so leave out --keep-connected")


def _curves(trained: Trained) -> dict[str, list[float]]:
    return {
        name: [float(loss) for loss in curve if math.isfinite(loss)] for name, curve in trained.embedding.losses.items()
    }


def _map(trained: Trained, graph: Graph, labelled: LabelSplit | None, seed: int) -> NodeMap:
    from n2b_edge.evaluate.node_map import map_nodes  # scikit-learn takes a second to import

    return map_nodes(graph, trained.model.codes[trained.places], None if labelled is None else labelled.unseen, seed)
