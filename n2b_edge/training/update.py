"""Continuing from an earlier model on a newer graph, changing few of its bytes so that a patch is small."""

from dataclasses import replace

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.graph.split import Split, linked, split_by
from n2b_edge.head.fit import can_measure, refit_heads
from n2b_edge.head.probe import Nodes
from n2b_edge.head.traits import node_traits
from n2b_edge.metrics.rivals import rival_notes
from n2b_edge.model import Model
from n2b_edge.training.assemble import Trained, model_data, with_classes
from n2b_edge.training.changes import aligned, known_graph
from n2b_edge.training.fresh import MAX_HELD_OUT
from n2b_edge.training.progress import part
from n2b_edge.training.retouch import retouch

_MIN_HELD_OUT = 200  # with fewer, the earlier figures say more than new ones would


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
    places, stored = aligned(graph, known_graph(old))
    assert old.links is not None
    indptr = np.pad(old.links.indptr, (0, stored.node_count - file.nodes), "edge")
    before = Graph(stored.names, indptr, old.links.indices)

    heads, notes = old.heads, {**old.notes, "edges": graph.edge_count}
    split = _hold_out_new_edges(stored, before, options.seed)
    if len(split.positives) >= _MIN_HELD_OUT and can_measure(split):
        trial, biases = retouch(split.known, before, file, options, part(progress, 0, 0.45))
        fitted = refit_heads(heads, Nodes(trial.codes, biases[:, None], node_traits(split.known)), split, options.seed)
        heads = fitted.heads
        notes |= {"held_out": len(split.positives), "references": {}, "rivals": rival_notes(fitted.shown, stored)}
        del trial
    embedding, biases = retouch(stored, before, file, options, part(progress, 0.5, 0.95))

    heads = with_classes(heads, embedding.codes[places], labels)
    data = model_data(stored, Nodes(embedding.codes, biases[:, None], node_traits(stored)), heads, labels, notes)
    data = replace(data, class_names=data.class_names or old.class_names, packing=old.packing)
    order = np.full(stored.node_count, -1, np.int32)
    order[places] = np.arange(graph.node_count)
    assert embedding.floats is not None
    in_graph_order = Embedding(embedding.codes[places], None, embedding.floats[places], embedding.losses)
    return Trained(Model(encode(data)), in_graph_order, order)


def _hold_out_new_edges(graph: Graph, before: Graph, seed: int) -> Split:
    """Only new edges can test the model: its codes have seen the others."""
    edges = graph.edges()
    fresh = np.flatnonzero(~linked(before, edges) & (before.degrees[edges] > 0).all(axis=1))
    hide = np.zeros(len(edges), bool)
    hide[np.random.default_rng(seed).permutation(fresh)[: min(MAX_HELD_OUT, len(fresh) // 2)]] = True
    return split_by(graph, hide, seed)
