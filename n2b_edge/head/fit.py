"""Both heads of every width, from held-out links: fitted, measured, and carried over to the whole graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import HEAD_FRACTION, Head, nested_widths
from n2b_edge.embed.embedding import Embedding
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Pairs, Split, linked, non_edges
from n2b_edge.head.alarms import expected_bridges, with_earlier
from n2b_edge.head.calibrate import calibrated_head
from n2b_edge.head.features import node_features
from n2b_edge.head.inputs import at_width, codes_line
from n2b_edge.head.link_head import Learned, learn, stranger_level
from n2b_edge.head.mix import fit_mix
from n2b_edge.head.probe import Nodes, pair_inputs, probe_model
from n2b_edge.head.rounding import BiasScale, as_network
from n2b_edge.head.sample import SHOWN_QUERIES, sampled
from n2b_edge.head.traits import node_traits
from n2b_edge.head.trial import Inputs, Trial, trials

MIN_MEASURED = 20  # held-out links; a figure from fewer would be noise
_STRANGERS = 2000


@dataclass(frozen=True)
class Fitted:
    """Heads, with what it takes to keep them true once the held-out links have joined the graph."""

    heads: tuple[Head, ...]
    shown: Split  # what their quality was measured on
    levels: tuple[tuple[float, float], ...]  # of random non-links under each width's two heads
    seed: int

    def heads_for(self, nodes: Nodes, graph: Graph) -> tuple[Head, ...]:
        """More training moves unseen links and non-links together, so the intercepts follow the non-links."""
        strangers = _strangers(graph, self.seed)
        inputs = pair_inputs(probe_model(nodes, self.heads[-1], graph), strangers)
        moved = []
        for head, before in zip(self.heads, self.levels, strict=True):
            by_codes, by_links = np.subtract(
                before, _levels(head, nodes, at_width(inputs, nodes.cut(head.bits), strangers))
            )
            moved.append(shifted(head, by_codes, by_links))
        return tuple(moved)


def shifted(head: Head, by_codes: float, by_links: float) -> Head:
    """With these logits added to the score of the codes alone, and to that of the link head."""
    assert head.link is not None
    intercepts = head.link.intercepts.copy()
    intercepts[0] += round(by_links * 2**HEAD_FRACTION)
    link = replace(head.link, intercepts=intercepts)
    return replace(head, intercept=head.intercept + round(by_codes * 2**head.shift), link=link)


def can_measure(split: Split) -> bool:
    return min(len(split.positives), len(split.uniform), len(split.hard)) >= MIN_MEASURED


def described_nodes(graph: Graph, embedding: Embedding, scale: BiasScale) -> Nodes:
    traits = node_traits(graph)
    return Nodes(embedding.codes, scale.to_bytes(node_features(graph, embedding, traits)), traits)


def fit_heads(embedding: Embedding, split: Split, seed: int) -> tuple[BiasScale, Nodes, Fitted]:
    """The embedding is of the split's known links."""
    traits = node_traits(split.known)
    features = node_features(split.known, embedding, traits)
    scale = BiasScale.spanning(
        fit_mix(embedding.codes, features, replace(split, queries=sampled(split, seed).queries)), features
    )
    nodes = Nodes(embedding.codes, scale.to_bytes(features), traits)
    strangers = np.vstack([split.uniform, _held_out_strangers(split, seed)])
    widths = nested_widths(8 * nodes.codes.shape[1])
    heads = [calibrated_head(nodes.cut(bits), scale.step, split.positives, strangers) for bits in widths]
    return scale, nodes, refit_heads(heads, nodes, split, seed)


def refit_heads(heads: Sequence[Head], nodes: Nodes, split: Split, seed: int) -> Fitted:
    """Learns a link head for each width that has none, then measures both heads and sets their thresholds.

    The codes must not have seen the split's hidden links. With too few of those, earlier figures stay.
    """
    split = sampled(split, seed)
    shown = replace(split, queries=split.queries[:SHOWN_QUERIES])
    fitted, levels = [], []
    learned: Learned | None = None
    for trial in trials(
        heads[::-1], nodes, split, shown, expected_bridges(split, seed), _held_out_strangers(split, seed)
    ):
        head = trial.head
        if head.link is None:
            learned = learn(trial, nodes, learned, seed)
            head = replace(head, link=learned.link)
        if can_measure(split):
            head = _measured(head, nodes, trial, shown, 0 if learned is None else learned.flattery)
        fitted.append(head)
        levels.append(_levels(head, nodes, trial.strangers))
    return Fitted(tuple(fitted[::-1]), shown, tuple(levels[::-1]), seed)


def _strangers(graph: Graph, seed: int) -> Pairs:
    """Random non-links. Graphs that differ in a few links get nearly the same ones."""
    pool = np.flatnonzero(graph.degrees).astype(np.int32)
    return non_edges(graph, pool, _STRANGERS, np.random.default_rng([seed, 6]))


def _held_out_strangers(split: Split, seed: int) -> Pairs:
    strangers = _strangers(split.known, seed)
    return strangers[~linked(split.hidden, strangers)]


def _levels(head: Head, nodes: Nodes, strangers: Inputs) -> tuple[float, float]:
    assert head.link is not None
    return stranger_level(codes_line(head, nodes), strangers), stranger_level(as_network(head.link), strangers)


def _measured(head: Head, nodes: Nodes, trial: Trial, shown: Split, flattery: NDArray[np.float32] | float) -> Head:
    assert head.link is not None
    quality, thresholds = trial.judged(as_network(head.link), head.link.shortlist, shown, flattery)
    link = replace(head.link, quality=quality, thresholds=with_earlier(thresholds, head.link.thresholds))
    quality, thresholds = trial.judged(codes_line(head, nodes), head.link.shortlist, shown)
    return replace(head, quality=quality, thresholds=with_earlier(thresholds, head.thresholds), link=link)
