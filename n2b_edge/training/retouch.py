"""New codes and biases for new nodes, and for old nodes only the changes that matter most."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head
from firmware_export.model.file import ModelFile
from n2b_edge.embed import refined
from n2b_edge.embed.community_tree import community_tree, tree_rows
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.embed.refiner import ROW_SIZE, Refiner, packed
from n2b_edge.embed.settings import RefinedSettings
from n2b_edge.embed.weights import tempered
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import linked
from n2b_edge.head.features import node_features
from n2b_edge.head.probe import Nodes
from n2b_edge.head.traits import node_traits

# The share of the old code bytes, and of the old biases, that may change for each share of the edges that has. Five
# times as many gain the link head 0.2 of recall10 at most.
_CODE_ALLOWANCE = 0.3
_BIAS_ALLOWANCE = 1.0
_WARM_EPOCHS = 6  # in which a bias comes most of the way from its start
_RATE = 0.4  # against a fresh training's; more would stir bits that the new edges have no bearing on
_REACH = 3  # links across which a change stirs other nodes
_DECAY = 0.8  # of the stir across each of those
_STILL = 0.08  # a node stirred less than this keeps its code


def stored_nodes(file: ModelFile) -> Nodes:
    biases = np.column_stack([column for column in (file.source_biases, file.biases) if column is not None])
    return Nodes(file.codes, biases, np.empty((file.nodes, 0), np.uint8) if file.traits is None else file.traits)


@dataclass(frozen=True)
class Earlier:
    """The model that an update starts from."""

    graph: Graph
    nodes: Nodes
    heads: tuple[Head, ...]

    def graph_over(self, later: Graph) -> Graph:
        """Its links, with the later graph's new nodes as well."""
        indptr = np.pad(self.graph.indptr, (0, later.node_count - self.graph.node_count), "edge")
        return Graph(later.names, indptr, self.graph.indices, sides=later.sides, arcs=self.graph.arcs)


def retouch(graph: Graph, earlier: Earlier, options: EmbedOptions, progress: Progress) -> tuple[Embedding, Nodes]:
    """The graph is over the old indices and then the new."""
    old, count = earlier.nodes, earlier.graph.node_count
    novelty, changed_share = novelty_of(graph, earlier)
    stirred = _spread(graph, novelty)
    embedding = _relearned(graph, old.codes, stirred < _STILL, options, progress)
    assert embedding.floats is not None
    stirred = (stirred * (graph.degrees > 0))[:count, None]

    flipped = np.unpackbits(embedding.codes[:count] ^ old.codes, axis=1, bitorder="little")
    worth = (np.abs(embedding.floats[:count]) * flipped).reshape(count, -1, 8).sum(axis=2) * stirred
    np.copyto(embedding.codes[:count], old.codes, where=~_largest(worth, _CODE_ALLOWANCE * changed_share))

    nodes = _on_earlier_scale(graph, embedding, earlier, novelty)
    if graph.history is None:  # or else every node's activity has aged, and its bias with it
        worth = np.abs(nodes.biases[:count] - old.biases.astype(np.float32)) * np.sqrt(stirred)
        changed = _largest(worth, _BIAS_ALLOWANCE * changed_share) | (graph.degrees[:count, None] == 0)
        np.copyto(nodes.biases[:count], old.biases, where=~changed)
    return embedding, nodes


def novelty_of(graph: Graph, earlier: Earlier) -> tuple[NDArray[np.float64], float]:
    """The share of each node's edges, old and new, that has changed; and all changes, as a share of the old edges."""
    before = earlier.graph_over(graph)
    is_old = linked(replace(before, arcs=None), np.column_stack([graph.rows, graph.indices]))
    kept = np.bincount(graph.rows, is_old, graph.node_count)
    changes = graph.degrees + before.degrees - 2 * kept
    return changes / np.maximum(changes + kept, 1), changes.sum() / max(len(before.indices), 1)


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
    tree = community_tree(graph, 1)
    plan = refined.plan_for(graph, tree[0], RefinedSettings(**options.settings))
    rows = tree_rows(tree, options.bits, options.seed) * np.float32(0.01)  # so faint that a new node follows its links
    rows[: len(old_codes)] = np.unpackbits(old_codes, axis=1, bitorder="little") * np.float32(2 * ROW_SIZE) - ROW_SIZE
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


def _on_earlier_scale(graph: Graph, embedding: Embedding, earlier: Earlier, novelty: NDArray[np.float64]) -> Nodes:
    """The old biases are a mix of the nodes' features, so the nodes that have changed least give that mix back."""
    traits, count = node_traits(graph), earlier.graph.node_count
    design = np.column_stack([node_features(graph, embedding, traits).values, np.ones(graph.node_count)])
    trust = (earlier.graph.degrees > 0) * (1.001 - novelty[:count]) ** 4
    biases = np.zeros((graph.node_count, earlier.nodes.biases.shape[1]), np.uint8)
    sides = np.zeros(graph.node_count) if graph.sides is None else graph.sides
    for side in np.unique(sides):  # each has a mix of its own
        members = (sides == side) & (graph.degrees > 0)
        weighted = design[:count].T * (trust * members[:count])
        ridge = 1e-3 * np.eye(design.shape[1])  # features can be constant
        mix = np.linalg.solve(weighted @ design[:count] + ridge, weighted @ earlier.nodes.biases)
        biases[members] = np.rint(design[members] @ mix).clip(1, 255)
    return Nodes(embedding.codes, biases, traits)


def _largest(worth: NDArray[np.floating], share: float) -> NDArray[np.bool_]:
    """That share of the entries, the largest first, leaving out zeros."""
    candidates = np.flatnonzero(worth)
    chosen = np.zeros(worth.size, bool)
    chosen[candidates[np.argsort(-worth.ravel()[candidates], kind="stable")[: int(share * worth.size)]]] = True
    return chosen.reshape(worth.shape)
