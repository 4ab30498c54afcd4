"""What a model's held-out quality is set beside: the float rows that its codes came from."""

from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head
from n2b_edge.embed.embedding import Embedding
from n2b_edge.graph.split import Split
from n2b_edge.head.probe import Nodes, probe_model
from n2b_edge.metrics.links import measure
from n2b_edge.model import Model

_CHUNK = 4096


@dataclass(frozen=True)
class FloatRows:
    """The codes' head with the rows' angle in place of the codes' agreement. A search re-ranks the model's best."""

    rows: NDArray[np.float32]
    nodes: Nodes
    model: Model
    reranked: int = 50

    def logits(self, sources: Any, targets: Any) -> NDArray[np.float64]:
        cosines = np.empty(len(sources))
        for start in range(0, len(sources), _CHUNK):
            first, second = (self.rows[ends[start : start + _CHUNK]] for ends in (sources, targets))
            lengths = np.sqrt(np.vecdot(first, first) * np.vecdot(second, second))
            cosines[start : start + _CHUNK] = np.vecdot(first, second) / np.maximum(lengths, 1e-20)
        head = self.model.file.head
        agreement = head.bits * (1 - np.arccos(np.clip(cosines, -1, 1)) / np.pi)  # what signs at that angle would have
        score = head.weight * agreement + head.bias_weight * self.nodes.bias_sums(np.column_stack([sources, targets]))
        return (score + head.intercept) / 2**head.shift

    def top_k(self, sources: Any, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        top = self.model.top_k(sources, max(k, self.reranked))[0]
        logits = self.logits(np.repeat(sources, top.shape[1]), top.ravel()).reshape(top.shape)
        logits[top < 0] = -np.inf
        best = np.argsort(-logits, axis=1, kind="stable")[:, :k]
        return np.take_along_axis(top, best, 1), np.take_along_axis(logits, best, 1)


def references(embedding: Embedding, nodes: Nodes, head: Head, split: Split) -> dict[str, list[float]]:
    if embedding.floats is None:
        return {}
    floats = FloatRows(embedding.floats, nodes, probe_model(nodes, replace(head, link=None), split.known))
    return {"float32": [round(value, 1) for value in astuple(measure(floats, split))]}
