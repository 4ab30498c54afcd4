"""Comparing the ONNX and numpy exports with the runtime's scores by the codes alone, on pairs of every node."""

from collections.abc import Iterable, Iterator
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
Scores = NDArray[np.int32]


def verify_onnx(path: Path, file: ModelFile) -> Passed:
    questions = (({"source": sources, "target": targets}, scores) for sources, targets, scores in _host_scores(file))
    return _ask_onnx(path, file, questions)


def verify_classify_onnx(path: Path, file: ModelFile) -> Passed:
    living = _living(file)
    nodes = living[np.linspace(0, len(living) - 1, _NODES_CLASSIFIED).astype(int)]
    scores = np.array([file.runtime.raw_classes(node) for node in nodes.tolist()], np.int32)
    return _ask_onnx(path, file, [({"node": nodes}, scores)])


def verify_npz(path: Path, file: ModelFile) -> Passed:
    with np.load(path) as archive:
        saved = dict(archive)
    codes, biases = saved["codes"], saved["biases"].astype(np.int64)
    for sources, targets, scores in _host_scores(file):
        agreement = np.bitwise_count(~(codes[sources] ^ codes[targets])).sum(axis=1, dtype=np.int64)
        bias = saved["bias_weight"] * (saved["source_biases"][sources] + biases[targets])
        logits = (saved["weight"] * agreement + bias + saved["intercept"]) / 2 ** saved["shift"]
        _require_equal(path, "scores", logits, scores / 2**file.head.shift)
    _require_equal(path, "removed nodes", saved.get("removed", np.zeros(file.nodes, bool)), ~file.live)
    if file.names is not None and saved["names"].tolist() != file.names:
        raise VerifyError(f"{path.name} has other names than the model")
    return Passed(path.name, "host", "native")


def _ask_onnx(path: Path, file: ModelFile, questions: Iterable[tuple[dict[str, Nodes], Scores]]) -> Passed:
    import onnxruntime  # slow to import

    session = onnxruntime.InferenceSession(path.read_bytes(), providers=["CPUExecutionProvider"])
    for inputs, scores in questions:
        indices = {name: nodes.astype(np.int64) for name, nodes in inputs.items()}
        logits, probabilities = session.run(["logit", "probability"], indices)
        _require_equal(path, "scores", logits, (scores / 2**file.head.shift).astype(np.float32))
        _require_equal(path, "probabilities", probabilities, _probabilities(file.runtime, scores))
    return Passed(path.name, "host", "native")


def _host_scores(file: ModelFile) -> Iterator[tuple[Nodes, Nodes, Scores]]:
    model, random, batch = file.runtime, np.random.default_rng(0), _BYTES_PER_BATCH * 8 // file.bits
    living, by_codes = _living(file), model.handles[True]
    for _ in range(_ROUNDS):
        partners = random.permutation(living)
        for start in range(0, len(living), batch):
            sources, targets = living[start : start + batch], partners[start : start + batch]
            scores = np.empty(len(targets), np.int32)
            arguments = sources.ctypes.data, targets.ctypes.data, len(targets), scores.ctypes.data
            model.call(model.c.n2b_score_pairs, by_codes, *arguments)
            yield sources, targets, scores


def _living(file: ModelFile) -> Nodes:
    return np.flatnonzero(file.live).astype(np.uint32)


def _probabilities(model: n2b.Model, scores: Scores) -> NDArray[np.float32]:
    distinct, positions = np.unique(scores, return_inverse=True)
    return np.array([model.probability(score) for score in distinct.tolist()], np.float32)[positions]


def _require_equal(path: Path, what: str, found: NDArray[np.generic], expected: NDArray[np.generic]) -> None:
    if not np.array_equal(found, expected):
        raise VerifyError(f"{path.name} gives other {what} than the host")
