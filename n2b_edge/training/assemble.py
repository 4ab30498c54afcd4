"""The last step of training: putting the arrays in storage order, as a model's data."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import NEWCOMER_STEPS, Head, Links, ModelData
from n2b_edge.embed.embedding import Embedding
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.head.classes import fit_class_head
from n2b_edge.model import Model


@dataclass(frozen=True)
class Trained:
    model: Model
    embedding: Embedding  # its rows follow the graph's node indices, not the model's
    order: NDArray[np.int32]  # the graph's node at each of the model's indices; -1 for one that the graph has lost

    @cached_property
    def places(self) -> NDArray[np.int32]:
        """The model's index of each of the graph's nodes."""
        return np.argsort(self.order)[-len(self.embedding.codes) :].astype(np.int32)

    def floats_archive(self) -> bytes:
        """An .npz file of `names` and `floats`, in the model's order. A node that the graph has lost gets zeros."""
        assert self.embedding.floats is not None
        floats = self.embedding.floats[self.order]
        floats[self.order < 0] = 0
        content = io.BytesIO()
        np.savez(content, names=np.array(self.model.names), floats=floats)
        return content.getvalue()


@dataclass(frozen=True)
class ByGraphIndex:
    """A trained model as a scorer over the graph's node indices."""

    trained: Trained
    threads: int = 1

    def logits(self, sources: NDArray[np.int32], targets: NDArray[np.int32]) -> NDArray[np.float32]:
        return self.trained.model.logits(self.trained.places[sources], self.trained.places[targets])

    def top_k(self, sources: NDArray[np.int32], k: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        top, logits = self.trained.model.top_k(self.trained.places[sources], k, self.threads)
        return np.where(top < 0, -1, self.trained.order[top]), logits


def with_classes(heads: Sequence[Head], codes: NDArray[np.uint8], labels: Labels | None) -> tuple[Head, ...]:
    if labels is None:
        return tuple(heads)
    return tuple(
        replace(head, classes=fit_class_head(codes[:, : head.bits // 8], labels, head.shift)) for head in heads
    )


def newcomer_biases(biases: NDArray[np.uint8], degrees: NDArray[np.int64]) -> tuple[int, ...]:
    """The mean bias of the nodes with 1, 2-3, 4-7, ... links; a class with no node follows those beside it."""
    classes = np.minimum(np.log2(degrees[degrees > 0]).astype(int), NEWCOMER_STEPS - 1)
    counts, sums = np.bincount(classes), np.bincount(classes, biases[degrees > 0])
    present = np.flatnonzero(counts)
    return tuple(round(mean) for mean in np.interp(range(NEWCOMER_STEPS), present, sums[present] / counts[present]))


def model_data(
    graph: Graph,
    codes: NDArray[np.uint8],
    biases: NDArray[np.uint8],
    heads: tuple[Head, ...],
    labels: Labels | None,
    notes: Mapping[str, Any],
) -> ModelData:
    """The graph and the arrays are in storage order already."""
    links = Links(graph.indptr, graph.indices)
    classes = () if labels is None else labels.classes
    newcomers = np.repeat(np.array(newcomer_biases(biases, graph.degrees), np.uint8)[:, None], 2, axis=1)
    return ModelData(codes, biases, heads, graph.names, links, graph.sides, classes, newcomers, notes)
