"""Continuing from an earlier model on a newer graph, changing few of its bytes so that a patch is small."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model.data import ModelData
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.head.fit import Fitted
from n2b_edge.metrics.rivals import rival_notes
from n2b_edge.model import Model
from n2b_edge.training.assemble import Trained, model_data, with_classes
from n2b_edge.training.changes import aligned, known_graph
from n2b_edge.training.progress import part
from n2b_edge.training.refit import refitted
from n2b_edge.training.retouch import Earlier, novelty_of, retouch

# The share of the edges that may change, over any number of updates, before all is learned again. Without that, a graph
# that grows fourfold loses half of its recall.
_STALE = 0.25
_FIGURES = ("held_out", "rivals", "references")  # notes that were true of the earlier model only


def check_continuable(old: ModelFile, bits: int | None, method: str) -> None:
    if old.names is None or old.links is None:
        raise N2BError("--from needs a model with its names and known links: use the one from before they were cut")
    if bits not in (None, old.bits):
        raise N2BError(f"--from keeps the earlier model's {old.bits} bits; leave out --bits, or train afresh")
    if method != "refined":
        raise N2BError("--from always continues with the method refined; leave out --method, or train afresh")


def train_update(
    graph: Graph, file: ModelFile, options: EmbedOptions, labels: Labels | None, progress: Progress
) -> Trained:
    old = file.data()
    if old.notes.get("method") == "refined":  # such as a walk length that labels chose
        options = replace(options, settings={**old.notes.get("settings", {}), **options.settings})
    known = known_graph(old)
    if known.history is not None and graph.history is None:
        raise N2BError("the earlier model was trained with times; name their column with --time, or train afresh")
    places, stored = aligned(graph, known)
    order = np.full(stored.node_count, -1, np.int32)
    order[places] = np.arange(graph.node_count)

    earlier = Earlier.of(file, known)
    changed = old.notes.get("changed", 0) + novelty_of(stored, earlier)[1]
    gains_times = known.history is None and stored.history is not None
    earlier = replace(earlier, is_stale=changed > _STALE or gains_times or file.head.link is None)
    fitted = refitted(stored, earlier, options, part(progress, 0, 0.5))
    embedding, nodes = retouch(stored, earlier, options, part(progress, 0.5, 0.95))
    heads = with_classes(fitted.heads_for(nodes, stored), nodes.codes[places], labels)

    data = model_data(stored, nodes, heads, labels, _notes(old, fitted, stored, 0 if earlier.is_stale else changed))
    data = replace(data, class_names=data.class_names or old.class_names, removed=order < 0, packing=old.packing)
    assert embedding.floats is not None
    in_graph_order = Embedding(nodes.codes[places], None, embedding.floats[places], embedding.losses)
    return Trained(Model(encode(data)), in_graph_order, order)


def _notes(old: ModelData, fitted: Fitted, stored: Graph, changed: float) -> Mapping[str, Any]:
    notes = {name: value for name, value in old.notes.items() if name not in _FIGURES}
    notes |= {"edges": stored.edge_count, "changed": round(changed, 6)}
    if fitted.heads[-1].quality is None:
        return notes
    return notes | {"held_out": len(fitted.shown.positives), "rivals": rival_notes(fitted.shown, stored)}
