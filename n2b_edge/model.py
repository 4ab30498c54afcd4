"""The model on a host: the device's binding, plus numpy arrays and threads."""

import os
from array import array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import addressof, c_char
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firmware_export.errors import N2BError
from firmware_export.files import write_file
from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b

_FEW = 32  # up to here, Python's own conversions beat numpy's fixed costs
_PAIRS_AT_ONCE = 1 << 15  # their converted indices and scores stay in cache
_INT64, _FLOAT32 = np.dtype(np.int64), np.dtype(np.float32)
_NODES_PER_THREAD = 1 << 22  # scanned; less work than this does not repay starting a thread


def load(path: str | os.PathLike[str] = "model.n2b") -> "Model":
    return Model(path)


class Model(n2b.Model):
    """By name: `score`, `recommend`, `check`, `classify`. By arrays of indices: `logits`, `top_k`, `class_logits`."""

    def __init__(self, source: str | os.PathLike[str] | bytes) -> None:
        super().__init__(source)
        self._top_k_many = self.c.n2b_top_k_many

    def __repr__(self) -> str:
        return f"<n2b_edge.Model: {self.nodes:,} nodes, {self.bits} bits, {self.size:,} bytes>"

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        return Model, (self.file.raw,)

    @cached_property
    def file(self) -> ModelFile:
        return ModelFile(self)

    @cached_property
    def names(self) -> list[str]:
        """Node index to name. Indices follow the graph's communities, not the order of the input."""
        return self.file.names or [f"@{node}" for node in range(self.nodes)]

    @property
    def codes(self) -> NDArray[np.uint8]:
        """nodes x bits/8, read-only."""
        return self.file.codes

    @property
    def sides(self) -> NDArray[np.uint8] | None:
        """For a bipartite graph: 0 for each node of the first column, 1 for the second."""
        return self.file.sides

    def save(self, path: str | os.PathLike[str] = "model.n2b") -> None:
        write_file(path, self.file.raw)

    def _indices(self, given: ArrayLike) -> NDArray[np.uint32]:
        nodes = np.asarray(given)
        if nodes.size and nodes.dtype.kind not in "iu":
            raise N2BError(f"node indices must be integers, not {nodes.dtype}; model.index(name) gives a name's")
        # The runtime checks the upper bound; this catches only what the cast would wrap.
        if nodes.size and not 0 <= np.bitwise_or.reduce(nodes, axis=None) <= n2b.NO_NODE:
            self.fail(n2b.BAD_INDEX)
        return nodes.astype(np.uint32, order="C", copy=False)

    def _score_pairs(self, sources: ArrayLike, targets: ArrayLike, threads: int, unit: np.generic) -> NDArray[Any]:
        first, second = np.asarray(sources), np.asarray(targets)
        if first.shape != second.shape:
            try:
                first, second = np.broadcast_arrays(first, second)
            except ValueError:
                raise N2BError(f"sources and targets differ in shape: {first.shape} and {second.shape}") from None
        result = np.empty(first.shape, unit.dtype)
        first, second, out = first.reshape(-1), second.reshape(-1), result.reshape(-1)

        def score(start: int, end: int) -> None:
            for at in range(start, end, _PAIRS_AT_ONCE):
                part = slice(at, min(at + _PAIRS_AT_ONCE, end))
                left, right = self._indices(first[part]), self._indices(second[part])
                scores = np.empty(len(left), np.int32)
                arrays = left.ctypes.data, right.ctypes.data, len(left), scores.ctypes.data
                self.call(self.c.n2b_score_pairs, self.handle, *arrays)
                np.multiply(scores, unit, out=out[part], dtype=unit.dtype)

        _share(score, len(out), threads, nodes_each=32)
        return result

    def scores(self, sources: ArrayLike, targets: ArrayLike, threads: int = 1) -> NDArray[np.int32]:
        """The integer scores of pairs of indices: the same on every device. The two arrays broadcast."""
        return self._score_pairs(sources, targets, threads, np.int32(1))

    def logits(self, sources: ArrayLike, targets: ArrayLike, threads: int = 1) -> NDArray[np.float32]:
        return self._score_pairs(sources, targets, threads, np.float32(self.logit(1)))

    def probabilities(self, logits: ArrayLike) -> NDArray[np.float32]:
        """What a device would report for these logits."""
        exact = np.asarray(logits, np.float64)
        distinct, places = np.unique(np.clip(exact, -16, 16) * 2**self.shift, return_inverse=True)
        table = np.array([self.probability(int(score)) for score in distinct], np.float32)
        return table[places].reshape(exact.shape)

    def top_k(self, sources: ArrayLike, k: int = 10, threads: int = 1) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Each source's best targets and their logits, best first, without itself and its known links.

        `k` is cut to the number of other nodes. A row with fewer targets ends in index -1 and logit -inf.
        """
        if not (type(k) is int and 0 < k < self.nodes):
            k = self.clamp(k)
        nodes = self._packed(sources)
        count = len(nodes) // 4
        both = bytearray(12 * count * k or 1)  # one buffer, since taking an array's address costs a tenth of a search
        indices = addressof(c_char.from_buffer(both))
        logits = indices + 8 * count * k
        if threads == 1 or count == 1:
            if status := self._top_k_many(self.handle, nodes, count, k, indices, logits):
                self.fail(status)
        else:
            self._top_k_on_threads(nodes, k, indices, logits, threads)
        return np.ndarray((count, k), _INT64, both), np.ndarray((count, k), _FLOAT32, both, logits - indices)

    def _top_k_on_threads(self, nodes: bytes, k: int, indices: int, logits: int, threads: int) -> None:
        def search(start: int, end: int) -> None:
            rows = indices + 8 * k * start, logits + 4 * k * start
            self.call(self._top_k_many, self.handle, nodes[4 * start : 4 * end], end - start, k, *rows)

        _share(search, len(nodes) // 4, threads, nodes_each=self.nodes + 16_000)

    def _packed(self, sources: Any) -> bytes:
        try:
            if len(sources) <= _FEW and (type(sources) is list or sources.dtype.kind in "iu"):
                return array("I", sources if type(sources) is list else sources.tolist()).tobytes()
        except (AttributeError, TypeError, OverflowError):
            pass  # the general way gives the right result or error
        return self._indices(sources).tobytes()

    def class_logits(self, nodes: ArrayLike) -> NDArray[np.float32]:
        """len(nodes) x len(self.classes)."""
        rows = [self.raw_classes(node) for node in self._indices(nodes).ravel().tolist()]
        return np.array(rows, np.float32).reshape(len(rows), len(self.classes)) * np.float32(self.logit(1))


def _share(work: Callable[[int, int], None], count: int, threads: int, nodes_each: int) -> None:
    """Run `work` over ranges that cover `count` items. ctypes lets go of the GIL, so the threads do run together."""
    if threads < 1:
        raise N2BError(f"threads must be at least 1, not {threads}")
    threads = min(threads, count, count * nodes_each // _NODES_PER_THREAD)
    if threads <= 1:
        return work(0, count)
    (_, own_end), *others = pairwise(count * part // threads for part in range(threads + 1))
    with ThreadPoolExecutor(len(others)) as pool:
        running = [pool.submit(work, *bounds) for bounds in others]
        work(0, own_end)
    for job in running:
        job.result()
