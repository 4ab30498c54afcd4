"""Training from nothing: embed without some edges, fit the head on those, then embed with them all."""

from dataclasses import replace
from typing import Any

import numpy as np

from firmware_export.model.encode import encode
from n2b_edge.embed import refined
from n2b_edge.embed.community_tree import community_tree
from n2b_edge.embed.embedding import EmbedOptions, Progress
from n2b_edge.embed.methods import load_method
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.graph.renumber import reordered
from n2b_edge.graph.split import Split, random_split, time_split
from n2b_edge.head.fit import can_measure, described_nodes, fit_heads
from n2b_edge.head.references import references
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
_LATEST_SHARE = 0.2  # of a timed log: about as far ahead as a model is asked to see


def train_fresh(graph: Graph, method: str, options: EmbedOptions, labels: Labels | None, progress: Progress) -> Trained:
    embed = load_method(method)
    begun = 0.0
    if labels is not None and method == "refined":
        begun = 0.5
        options = replace(options, settings=settings_for_classes(graph, labels, options, part(progress, 0, begun)))
    progress = part(progress, begun, 1)
    split = held_out(graph, options.seed)
    embedding = embed(split.known, options, part(progress, 0, 0.4))
    scale, nodes, fitted = fit_heads(embedding, split, options.seed)
    notes: dict[str, Any] = {"method": method, "edges": graph.edge_count, "held_out": len(fitted.shown.positives)}
    if can_measure(split):
        notes["references"] = references(embedding, nodes, fitted.heads[-1], fitted.shown)
    embedding = embed(graph, options, part(progress, 0.6, 0.95), embedding)

    nodes = described_nodes(graph, embedding, scale)
    heads = with_classes(fitted.heads_for(nodes, graph), nodes.codes, labels)
    state = embedding.state
    tree = state.tree if isinstance(state, refined.State) else community_tree(graph, 1)
    order = storage_order(tree[:1], nodes.codes, nodes.biases[:, -1], heads[-1], graph.sides)
    stored = reordered(replace(graph, weights=None, times=None, history=None, out_shares=None), order)
    if can_measure(split):
        notes["rivals"] = rival_notes(fitted.shown, stored)
    if embedding.floats is not None:
        notes["float_dimensions"] = embedding.floats.shape[1]
    if options.settings:
        notes["settings"] = {name: np.asarray(value).item() for name, value in sorted(options.settings.items())}
    return Trained(Model(encode(model_data(stored, nodes.rows(order), heads, labels, notes))), embedding, order)


def held_out(graph: Graph, seed: int) -> Split:
    """The latest links of a timed log, and else a random sample."""
    links = graph.link_count
    if graph.history is not None:
        return time_split(graph, int(_LATEST_SHARE * links), seed, max_pairs=MAX_HELD_OUT)
    count = int(np.clip(_HELD_OUT_SHARE * links, min(_ENOUGH, _MOST_SHARE * links), MAX_HELD_OUT))
    return random_split(graph, count, seed, spare_share=0.5)
