"""The default method: start from the community tree, then learn from the edges (see descent.py)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.community_tree import community_tree, modularity, tree_rows
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.embed.lanes import LANES
from n2b_edge.embed.refiner import Plan, Refiner, packed
from n2b_edge.embed.settings import RefinedSettings
from n2b_edge.embed.weights import tempered
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.renumber import reordered

LOSS = "missed links"  # 1 - probability, as a mean over positives
START_BIAS = -2.0  # most pairs are non-links; from 0, the codes of a small graph spend bits on saying so
# The neighbours' weight against a node's own row is 1, but for users and items: there the full weight costs 0.8 of
# recall10 on MovieLens.
_BIPARTITE_SMOOTHING = 0.5
_START_SHARE = 0.25  # of the progress bar


class State(NamedTuple):
    tree: NDArray[np.int32]
    plan: Plan


def embed(graph: Graph, options: EmbedOptions, progress: Progress, resume: Embedding | None = None) -> Embedding:
    """Resuming takes over the earlier result's floats, which can be most of the memory in use."""
    graph, settings = tempered(graph, options.seed), RefinedSettings(**options.settings)
    begun = 0.0 if resume else _START_SHARE
    resume = resume or _start(graph, options, settings)
    assert resume.floats is not None and resume.biases is not None
    rows, (tree, plan), losses = resume.floats, resume.state, list(resume.losses[LOSS])
    order = np.lexsort(tree[::-1])  # in which a walk finds most of what it reads in the cache
    refiner = Refiner(_discounted(reordered(graph, order), settings.hub_discount), options.seed)
    _reorder(rows, order)
    for epoch, (nodes, loss) in enumerate(refiner.epochs(rows, resume.biases[order], plan, len(losses)), 1):  # noqa: B007
        losses.append(loss)
        progress(begun + (1 - begun) * epoch / plan.epochs)
    for _ in range(settings.smoothing):
        finish(refiner, rows)
    places = np.argsort(order)
    _reorder(rows, places)
    return replace(resume, codes=packed(rows), biases=nodes.biases[places], losses={LOSS: losses})


def finish(refiner: Refiner, rows: NDArray[np.float32]) -> None:
    """Averaging with the neighbours takes out much of a row's sampling noise."""
    refiner.smooth(rows, 1.0 if refiner.walks.hops == 1 else _BIPARTITE_SMOOTHING)


def plan_for(graph: Graph, communities: NDArray[np.int32], settings: RefinedSettings) -> Plan:
    """A sparse graph needs long walks. Where communities are weak, a sharp score would fit the noise in the links.

    One sharpness for all graphs costs 3 points of recall10 on co-authors. Large graphs give up a third of their epochs
    for speed, which costs next to nothing.
    """
    branching = len(graph.indices) / np.count_nonzero(graph.degrees) - 1
    return Plan(
        epochs=settings.epochs or round(np.interp(graph.edge_count, (100_000, 500_000), (30, 20))),
        rate=float(settings.rate),
        walk_length=settings.walk_length or 1 + min(7, 6 / max(branching, 0.1)),
        sharpness=float(settings.sharpness or np.interp(modularity(graph, communities), (0.45, 0.9), (3.5, 7.5))),
        negatives=int(settings.negatives),
        repulsion=float(settings.repulsion),
        shorten=not settings.walk_length,
    )


def _start(graph: Graph, options: EmbedOptions, settings: RefinedSettings) -> Embedding:
    tree = community_tree(graph, settings.depth)
    from_tree = settings.start == "tree"
    rows = tree_rows(tree, options.bits, options.seed) if from_tree else _node2binary_rows(graph, options)
    Refiner(graph, options.seed).smooth(rows, 1.0)
    biases = np.full(graph.node_count, START_BIAS, np.float32)
    return Embedding(packed(rows), biases, rows, {LOSS: []}, State(tree, plan_for(graph, tree[0], settings)))


def _reorder(rows: NDArray[np.float32], order: NDArray[np.intp]) -> None:
    """In place, a word at a time, so as not to hold the rows twice."""
    for word in np.split(rows, rows.shape[1] // LANES, axis=1):
        word[:] = word[order]


def _discounted(graph: Graph, power: float) -> Graph:
    if not power:
        return graph
    discounts = np.maximum(graph.degrees, 1).astype(np.float32)[graph.indices] ** np.float32(-power)
    return replace(graph, weights=discounts if graph.weights is None else discounts * graph.weights)


def _node2binary_rows(graph: Graph, options: EmbedOptions) -> NDArray[np.float32]:
    """Centred, since most of the paper's bits are 0 and agreement on those says nothing."""
    from n2b_edge.embed import node2binary

    codes = node2binary.embed(graph, replace(options, settings={}), lambda done: None).codes
    rows = np.unpackbits(codes, axis=1, bitorder="little").astype(np.float32)
    rows -= rows.mean(axis=0, dtype=np.float64).clip(0.01, 0.99)
    return rows
