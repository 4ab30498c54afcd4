"""The last step of training: putting the arrays in storage order, as a model's data."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head, ModelData
from n2b_edge.embed.embedding import Embedding
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.head.classes import fit_class_head
from n2b_edge.head.probe import Nodes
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
    codes_only: bool = False

    def logits(self, sources: NDArray[np.int32], targets: NDArray[np.int32]) -> NDArray[np.float32]:
        places = self.trained.places
        return self.trained.model.logits(places[sources], places[targets], codes_only=self.codes_only)

    def top_k(self, sources: NDArray[np.int32], k: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        top, logits = self.trained.model.top_k(
            self.trained.places[sources], k, self.threads, codes_only=self.codes_only
        )
        return np.where(top < 0, -1, self.trained.order[top]), logits


def with_classes(heads: Sequence[Head], codes: NDArray[np.uint8], labels: Labels | None) -> tuple[Head, ...]:
    if labels is None:
        return tuple(heads)
    return tuple(
        replace(head, classes=fit_class_head(codes[:, : head.bits // 8], labels, head.shift)) for head in heads
    )


def model_data(
    graph: Graph, nodes: Nodes, heads: tuple[Head, ...], labels: Labels | None, notes: Mapping[str, Any]
) -> ModelData:
    """The graph and the nodes are in storage order already."""
    return replace(
        nodes.data(graph, heads),
        names=graph.names,
        class_names=() if labels is None else labels.classes,
        notes=notes,
    )
