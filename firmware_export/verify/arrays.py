"""Comparing the ONNX and numpy exports with the runtime, on pairs that take in every node."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b
from firmware_export.verify.outcome import Passed, VerifyError

_BYTES_PER_BATCH = 1 << 22
_ROUNDS = 3
_NODES_CLASSIFIED = 200

Nodes = NDArray[np.uint32]


def verify_onnx(path: Path, file: ModelFile) -> Passed:
    import onnxruntime  # slow to import

    session = onnxruntime.InferenceSession(path.read_bytes(), providers=["CPUExecutionProvider"])
    for sources, targets, scores in _host_scores(file):
        inputs = {"source": sources.astype(np.int64), "target": targets.astype(np.int64)}
        logits, probabilities = session.run(["logit", "probability"], inputs)
        _require_equal(path, "scores", logits, (scores / 2**file.head.shift).astype(np.float32))
        _require_equal(path, "probabilities", probabilities, _probabilities(file.runtime, scores))
    return Passed(path.name, "host", "native")


def verify_npz(path: Path, file: ModelFile) -> Passed:
    raise NotImplementedError


def _host_scores(file: ModelFile) -> Iterator[tuple[Nodes, Nodes, NDArray[np.int32]]]:
    model, random, batch = file.runtime, np.random.default_rng(0), _BYTES_PER_BATCH * 8 // file.bits
    for _ in range(_ROUNDS):
        partners = random.permutation(file.nodes).astype(np.uint32)
        for start in range(0, file.nodes, batch):
            targets = partners[start : start + batch]
            sources, scores = np.arange(start, start + len(targets), dtype=np.uint32), np.empty(len(targets), np.int32)
            arguments = sources.ctypes.data, targets.ctypes.data, len(targets), scores.ctypes.data
            model.call(model.c.n2b_score_pairs, model.handle, *arguments)
            yield sources, targets, scores


def _probabilities(model: n2b.Model, scores: NDArray[np.int32]) -> NDArray[np.float32]:
    distinct, positions = np.unique(scores, return_inverse=True)
    return np.array([model.probability(score) for score in distinct.tolist()], np.float32)[positions]


def _require_equal(path: Path, what: str, found: NDArray[np.generic], expected: NDArray[np.generic]) -> None:
    if not np.array_equal(found, expected):
        raise VerifyError(f"{path.name} gives other {what} than the host")
