"""New codes and biases for new nodes, and for old nodes only the changes that matter most."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.file import ModelFile
from n2b_edge.embed import refined
from n2b_edge.embed.community_tree import community_tree, tree_rows
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.embed.refiner import Refiner, packed
from n2b_edge.embed.settings import RefinedSettings
from n2b_edge.embed.weights import tempered
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import linked
from n2b_edge.head.features import node_features
from n2b_edge.head.traits import node_traits

# Bytes that may change, as a share of the model, for each share of the edges that has changed.
_CODE_ALLOWANCE = 0.75
_BIAS_ALLOWANCE = 0.1
_WARM_EPOCHS = 6
_RATE = 0.4  # against a fresh training's; more would stir bits that the new edges have no bearing on
_OLD_SIZE = 0.7
_REACH = 3  # links across which a change stirs other nodes
_DECAY = 0.8
_STILL = 0.08  # a node stirred less than this keeps its code


def retouch(
    graph: Graph, before: Graph, old: ModelFile, options: EmbedOptions, progress: Progress
) -> tuple[Embedding, NDArray[np.uint8]]:
    """Both graphs are over the old indices and then the new. Returns the embedding and the bias bytes."""
    kept = np.bincount(graph.rows, linked(before, np.column_stack([graph.rows, graph.indices])), graph.node_count)
    changes = graph.degrees + before.degrees - 2 * kept
    novelty = changes / np.maximum(changes + kept, 1)  # the share of a node's links, old and new, that has changed
    # The links' own patch grows with their section, and leaves that much less for the codes.
    room = (old.size - 0.7 * len(old.section("links"))) * changes.sum() / max(len(before.indices), 1)

    stirred = _spread(graph, novelty)
    embedding = _relearned(graph, old.codes, stirred < _STILL, options, progress)
    assert embedding.floats is not None
    codes = embedding.codes
    flipped = np.unpackbits(codes[: old.nodes] ^ old.codes, axis=1, bitorder="little")
    worth = (np.abs(embedding.floats[: old.nodes]) * flipped).reshape(old.nodes, -1, 8).sum(axis=2)
    worth *= (stirred * (graph.degrees > 0))[: old.nodes, None]
    np.copyto(codes[: old.nodes], old.codes, where=~_largest(worth, int(_CODE_ALLOWANCE * room)))

    biases = _biases_on_old_scale(graph, embedding, old.biases, novelty)
    worth = np.abs(biases[: old.nodes] - old.biases.astype(np.float32)) * np.sqrt(stirred[: old.nodes])
    changed = _largest(worth, int(_BIAS_ALLOWANCE * room)) | (graph.degrees[: old.nodes] == 0)
    np.copyto(biases[: old.nodes], old.biases, where=~changed)
    return embedding, biases


def _spread(graph: Graph, novelty: NDArray[np.float64]) -> NDArray[np.float64]:
    """A node with few links has to follow a neighbour that moves."""
    rows = graph.rows
    for _ in range(_REACH):
        around = np.bincount(rows, novelty[graph.indices], graph.node_count) / np.maximum(graph.degrees, 1)
        novelty = np.maximum(novelty, _DECAY * around)
    return novelty


def _relearned(
    graph: Graph, old_codes: NDArray[np.uint8], still: NDArray[np.bool_], options: EmbedOptions, progress: Progress
) -> Embedding:
    """The refinement, started from the old codes, with the nodes that are `still` held in place."""
    graph = tempered(graph, options.seed)
    tree = community_tree(graph, 1, options.seed)
    plan = refined.plan_for(graph, tree[0], RefinedSettings(**options.settings))
    rows = tree_rows(tree, options.bits, options.seed) * np.float32(0.01)
    rows[: len(old_codes)] = np.unpackbits(old_codes, axis=1, bitorder="little") * np.float32(2 * _OLD_SIZE) - _OLD_SIZE
    held_rows, held_words = rows[still], packed(rows[still]).view(np.uint32)
    refiner = Refiner(graph, options.seed)

    # A model keeps no learned biases, so they are found again first, with the codes at rest.
    biases = np.full(graph.node_count, refined.START_BIAS, np.float32)
    for nodes, _ in refiner.epochs(rows, biases, replace(plan, epochs=_WARM_EPOCHS, rate=0.0), 0):
        biases = nodes.biases
    losses = []
    for nodes, loss in refiner.epochs(rows, biases, replace(plan, rate=_RATE * plan.rate), _WARM_EPOCHS):
        nodes.words[still] = held_words
        losses.append(loss)
        progress(len(losses) / plan.epochs)
    rows[still] = held_rows
    refined.finish(refiner, rows)
    rows[still] = held_rows
    return Embedding(packed(rows), nodes.biases, rows, {refined.LOSS: losses})


def _biases_on_old_scale(
    graph: Graph, embedding: Embedding, old: NDArray[np.uint8], novelty: NDArray[np.float64]
) -> NDArray[np.uint8]:
    """The old bytes are a mix of the nodes' features, so the nodes that have changed least give that mix back."""
    design = np.column_stack([node_features(graph, embedding, node_traits(graph)).values, np.ones(graph.node_count)])
    trust = ((old > 0) & (graph.degrees[: len(old)] > 0)) * (1.001 - novelty[: len(old)]) ** 4
    weighted = design[: len(old)].T * trust
    mix = np.linalg.solve(weighted @ design[: len(old)] + 1e-3 * np.eye(design.shape[1]), weighted @ old)
    return np.where(graph.degrees > 0, np.rint(design @ mix).clip(1, 255), 0).astype(np.uint8)


def _largest(worth: NDArray[np.floating], count: int) -> NDArray[np.bool_]:
    """The `count` largest entries, leaving out zeros."""
    candidates = np.flatnonzero(worth)
    chosen = np.zeros(worth.size, bool)
    chosen[candidates[np.argsort(-worth.ravel()[candidates], kind="stable")[:count]]] = True
    return chosen.reshape(worth.shape)
