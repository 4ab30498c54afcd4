"""Training from nothing: embed without some edges, fit the head on those, then embed with them all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head, nested_widths
from firmware_export.model.encode import encode
from n2b_edge.embed import refined
from n2b_edge.embed.community_tree import community_tree
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.embed.methods import load_method
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.graph.renumber import reordered
from n2b_edge.graph.split import Pairs, Split, non_edges, random_split
from n2b_edge.head.alarms import expected_bridges
from n2b_edge.head.calibrate import calibrated_head, can_measure, measured_head, stranger_level
from n2b_edge.head.features import node_features
from n2b_edge.head.mix import fit_mix
from n2b_edge.head.references import references
from n2b_edge.head.rounding import BiasScale
from n2b_edge.metrics.rivals import rival_notes
from n2b_edge.model import Model
from n2b_edge.training.assemble import Trained, model_data, with_classes
from n2b_edge.training.order import storage_order
from n2b_edge.training.progress import part
from n2b_edge.training.walk_choice import settings_for_classes

_HELD_OUT_SHARE = 0.1
_MOST_SHARE = 0.2  # in a small graph, to come nearer to enough
_ENOUGH = 400
MAX_HELD_OUT = 20_000
_MIN_STRANGERS = 2000


@dataclass(frozen=True)
class Fitted:
    scale: BiasScale
    heads: tuple[Head, ...]
    notes: Mapping[str, Any]
    strangers: Pairs
    levels: tuple[int, ...]  # of the strangers under each head, when it was fitted

    def heads_for(self, codes: NDArray[np.uint8], biases: NDArray[np.uint8]) -> list[Head]:
        """The heads, for codes that have been trained further."""
        return [
            replace(head, intercept=head.intercept + level - stranger_level(head, codes, biases, self.strangers))
            for head, level in zip(self.heads, self.levels, strict=True)
        ]


def train_fresh(graph: Graph, method: str, options: EmbedOptions, labels: Labels | None, progress: Progress) -> Trained:
    embed = load_method(method)
    begun = 0.0
    if labels is not None and method == "refined":
        begun = 0.5
        options = replace(options, settings=settings_for_classes(graph, labels, options, part(progress, 0, begun)))
    progress = part(progress, begun, 1)
    count = int(np.clip(_HELD_OUT_SHARE * graph.edge_count, min(_ENOUGH, _MOST_SHARE * graph.edge_count), MAX_HELD_OUT))
    split = random_split(graph, count, options.seed, spare_share=0.5)
    embedding = embed(split.known, options, part(progress, 0, 0.5))
    fitted = fit_heads(embedding, split, options.seed)
    embedding = embed(graph, options, part(progress, 0.55, 0.95), embedding)

    biases = fitted.scale.to_bytes(node_features(graph, embedding), graph.degrees)
    heads = with_classes(fitted.heads_for(embedding.codes, biases), embedding.codes, labels)
    state = embedding.state
    tree = state.tree if isinstance(state, refined.State) else community_tree(graph, 1, options.seed)
    order = storage_order(tree[:1], embedding.codes, biases, heads[-1], graph.sides)
    stored = reordered(replace(graph, weights=None), order)
    notes = {"method": method, "edges": graph.edge_count, **fitted.notes}
    if can_measure(split):
        notes["rivals"] = rival_notes(split, stored)
    if embedding.floats is not None:
        notes["float_dimensions"] = embedding.floats.shape[1]
    if options.settings:
        notes["settings"] = {name: np.asarray(value).item() for name, value in sorted(options.settings.items())}
    data = model_data(stored, embedding.codes[order], biases[order], heads, labels, notes)
    return Trained(Model(encode(data)), embedding, order)


def fit_heads(embedding: Embedding, split: Split, seed: int) -> Fitted:
    graph, codes = split.known, embedding.codes
    features = node_features(graph, embedding)
    scale = BiasScale.spanning(fit_mix(codes, features, split), features[graph.degrees > 0])
    biases = scale.to_bytes(features, graph.degrees)
    strangers = split.uniform
    if len(strangers) < _MIN_STRANGERS:
        whole = Graph.from_edges(graph.names, np.vstack([graph.edges(), split.hidden.edges()]), sides=graph.sides)
        pool = np.flatnonzero(graph.degrees).astype(np.int32)
        strangers = non_edges(whole, pool, _MIN_STRANGERS, np.random.default_rng(seed))
    prefixes = (codes[:, : bits // 8] for bits in nested_widths(8 * codes.shape[1]))
    unmeasured = (calibrated_head(prefix, biases, scale.step, split, strangers) for prefix in prefixes)
    bridges = expected_bridges(split, seed)
    heads = tuple(measured_head(head, codes, biases, split, bridges) for head in unmeasured)
    levels = tuple(stranger_level(head, codes, biases, strangers) for head in heads)
    notes: dict[str, Any] = {"held_out": len(split.positives)}
    if can_measure(split):
        notes["references"] = references(embedding, biases, heads[-1], split)
    return Fitted(scale, heads, notes, strangers, levels)
