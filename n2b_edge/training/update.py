"""Continuing from an earlier model on a newer graph, changing few of its bytes so that a patch is small."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model.data import ModelData, Packing
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.runtime.n2b import IS_ONE_SIDE
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.head.fit import Fitted
from n2b_edge.metrics.rivals import rival_notes
from n2b_edge.model import Model
from n2b_edge.training.assemble import Trained, model_data, with_classes
from n2b_edge.training.changes import aligned, is_timed, known_graph
from n2b_edge.training.fresh import train_fresh
from n2b_edge.training.progress import part
from n2b_edge.training.refit import refitted
from n2b_edge.training.retouch import Earlier, novelty_of, retouch, stored_nodes

# The share of the edges that may change, over any number of updates, before the codes and heads are learned afresh.
# Without that, recall falls further behind a fresh training's with every update.
_STALE = 0.25
_FIGURES = ("held_out", "rivals", "references")  # notes that were true of the earlier model only


def check_continuable(old: ModelFile, bits: int | None, method: str) -> None:
    if old.runtime.parts & IS_ONE_SIDE:
        raise N2BError("--from cannot continue a model of one side: update the whole model, and export it with --side")
    if old.names is None or old.links is None:
        raise N2BError("--from needs a model with its names and known links: use the one from before they were cut")
    if bits not in (None, old.bits):
        raise N2BError(f"--from keeps the earlier model's {old.bits} bits; leave out --bits, or train afresh")
    if method != "refined":
        raise N2BError("--from always continues with the method refined; leave out --method, or train afresh")


def train_update(
    graph: Graph, previous: Model, options: EmbedOptions, labels: Labels | None, progress: Progress
) -> Trained:
    old = previous.file.data()
    if old.notes.get("method") == "refined":  # such as a walk length that labels chose
        options = replace(options, settings={**old.notes.get("settings", {}), **options.settings})
    earlier = Earlier(known_graph(old), stored_nodes(previous.file), old.heads)
    was_timed, has_times = is_timed(old), graph.history is not None
    if was_timed and not has_times:
        raise N2BError("the earlier model was trained with times; name their column with --time, or train afresh")
    places, stored = aligned(graph, earlier.graph)
    order = np.full(stored.node_count, -1, np.int32)
    order[places] = np.arange(graph.node_count)

    changed = old.notes.get("changed", 0) + novelty_of(stored, earlier)[1]
    if changed > _STALE or has_times != was_timed or old.heads[-1].link is None:  # the last is of format 1
        fresh = train_fresh(graph, "refined", options, labels, progress)
        embedding, file = fresh.embedding, fresh.model.file
        nodes, heads, notes = stored_nodes(file).rows(fresh.places[order]), file.heads, file.notes
        if labels is None and old.class_names:
            heads = with_classes(heads, nodes.codes, _earlier_classes(previous, order, options.seed))
        packing = Packing()
    else:
        fitted = refitted(stored, earlier, options, part(progress, 0, 0.5))
        embedding, nodes = retouch(stored, earlier, options, part(progress, 0.5, 0.95))
        assert embedding.floats is not None
        embedding = Embedding(nodes.codes[places], None, embedding.floats[places], embedding.losses)
        heads = with_classes(fitted.heads_for(nodes, stored), embedding.codes, labels)
        notes, packing = _notes(old, fitted, stored) | {"changed": round(changed, 6)}, old.packing
    data = model_data(stored, nodes, heads, labels, notes)
    data = replace(data, class_names=data.class_names or old.class_names, removed=order < 0, packing=packing)
    return Trained(Model(encode(data)), embedding, order)


def _earlier_classes(previous: Model, order: NDArray[np.int32], seed: int) -> Labels:
    """Labels drawn with the earlier model's probabilities, so that heads for new codes can learn what it knew."""
    nodes = np.flatnonzero(order[: previous.file.nodes] >= 0).astype(np.int32)
    logits = previous.class_logits(nodes)
    return Labels(previous.classes, nodes, logits > np.random.default_rng([seed, 8]).logistic(size=logits.shape))


def _notes(old: ModelData, fitted: Fitted, stored: Graph) -> dict[str, Any]:
    notes = {name: value for name, value in old.notes.items() if name not in _FIGURES} | {"edges": stored.edge_count}
    if fitted.heads[-1].quality is None:
        return notes
    return notes | {"held_out": len(fitted.shown.positives), "rivals": rival_notes(fitted.shown, stored)}
