"""The model on a host: the device's binding, plus numpy arrays and threads."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import addressof, c_char
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firmware_export.errors import N2BError
from firmware_export.files import write_file
from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b

_PAIRS_AT_ONCE = 1 << 15  # their converted indices and scores stay in cache
_FEW_PAIRS = 1024  # up to here, copying the indices costs less than taking their address and converting them
_INT64, _FLOAT32 = np.dtype(np.int64), np.dtype(np.float32)
# What each kind of work costs, in nodes that could be scanned meanwhile. A search also scans the model's own.
_CODES_PAIR_COST, _PATHS_PAIR_COST = 32, 2000
_CODES_SEARCH_COST, _PATHS_SEARCH_COST = 16_000, 200_000
_NODES_PER_THREAD = 1 << 22  # scanned; less work than this does not repay starting a thread


def load(path: str | os.PathLike[str] = "model.n2b", *, journal: str | os.PathLike[str] | None = None) -> "Model":
    return Model(path, journal=journal)


class _SingleSearch:
    """A top k of one source, with its buffers and arguments made once: that work costs as much as a short search."""

    def __init__(self, model: n2b.Model, k: int, codes_only: bool) -> None:
        self.k, self.codes_only = k, codes_only
        source, self.indices, self.logits = (
            np.zeros(1, np.uint32),
            np.empty((1, k), np.int64),
            np.empty((1, k), np.float32),
        )
        self.source = source.data
        rows = self.indices.ctypes.data, self.logits.ctypes.data
        values = model.handles[codes_only], source.ctypes.data, 1, k, *rows, model.scratch.address
        arguments = (
            kind.from_param(value) for kind, value in zip(model.c.n2b_top_k_many_in.argtypes, values, strict=True)
        )
        self.run = partial(model.c["n2b_top_k_many_in"], *arguments)  # indexing gives it without the conversions


class _PerThread(threading.local):
    last_search: _SingleSearch | None = None


class Model(n2b.Model):
    """By name: `score`, `recommend`, `check`, `classify`. By arrays of indices: `logits`, `top_k`, `class_logits`."""

    def __init__(
        self, source: str | os.PathLike[str] | bytes, *, journal: str | os.PathLike[str] | None = None
    ) -> None:
        self._is_migrated = False
        try:
            super().__init__(source, journal=journal)
        except n2b.OlderFormatError:
            super().__init__(
                (ModelFile(source) if isinstance(source, bytes) else ModelFile.open(source)).raw, journal=journal
            )
            self._is_migrated = True
        self._per_thread, self._logits = _PerThread(), self.c.n2b_logits

    def __repr__(self) -> str:
        return f"<n2b_edge.Model: {self.nodes:,} nodes, {self.bits} bits, {self.size:,} bytes>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return partial(Model, journal=self.journal.path if self.journal else None), (self.file.raw,)

    @cached_property
    def file(self) -> ModelFile:
        """Without what a journal adds."""
        file = ModelFile(self if self.journal is None else self.memory[:])
        file.migrated = self._is_migrated
        return file

    @cached_property
    def _stored_names(self) -> list[str]:
        return self.file.names or [f"@{node}" for node in range(self.stored_nodes)]

    @property
    def names(self) -> list[str]:
        """Node index to name. Indices follow the graph's communities, not the order of the input."""
        learned = [self.name(node) for node in range(self.stored_nodes, self.nodes)]
        return self._stored_names + learned if learned else self._stored_names

    @property
    def codes(self) -> NDArray[np.uint8]:
        """nodes x bits/8, read-only."""
        return self.file.codes

    @property
    def sides(self) -> NDArray[np.uint8] | None:
        """For a bipartite graph: 0 for each node of the first column, 1 for the second."""
        learned = [n2b.SIDES.index(self.side_of(node)) for node in range(self.stored_nodes, self.nodes)]
        sides = self.file.sides
        return np.append(sides, np.array(learned, np.uint8)) if learned and sides is not None else sides

    @property
    def removed(self) -> NDArray[np.bool_]:
        """True for each index whose node an update has removed."""
        return np.pad(~self.file.live, (0, self.nodes - self.stored_nodes))

    def save(self, path: str | os.PathLike[str] = "model.n2b") -> None:
        write_file(path, self.file.raw)

    def _reads_links(self, codes_only: bool) -> bool:
        return bool(self.parts & n2b.HAS_LINK_HEAD) and not codes_only

    def _indices(self, given: ArrayLike) -> NDArray[np.uint32]:
        nodes = np.asarray(given)
        if nodes.size and nodes.dtype.kind not in "iu":
            raise N2BError(f"node indices must be integers, not {nodes.dtype}; model.index(name) gives a name's")
        # The runtime checks the upper bound; this catches only what the cast would wrap.
        if nodes.size and not 0 <= np.bitwise_or.reduce(nodes, axis=None) <= n2b.NO_NODE:
            self.fail(n2b.BAD_INDEX)
        return nodes.astype(np.uint32, order="C", copy=False)

    def _flat_pairs(self, sources: ArrayLike, targets: ArrayLike) -> list[NDArray[np.uint32]]:
        return [ends.flatten() for ends in _broadcast(self._indices(sources), self._indices(targets))]

    def _score_pairs(
        self, sources: ArrayLike, targets: ArrayLike, threads: int, codes_only: bool, unit: np.generic
    ) -> NDArray[Any]:
        first, second = _broadcast(np.asarray(sources), np.asarray(targets))
        result = np.empty(first.shape, unit.dtype)
        first, second, out = first.reshape(-1), second.reshape(-1), result.reshape(-1)

        def score(start: int, end: int) -> None:
            for at in range(start, end, _PAIRS_AT_ONCE):
                part = slice(at, min(at + _PAIRS_AT_ONCE, end))
                left, right = self._indices(first[part]), self._indices(second[part])
                scores = np.empty(len(left), np.int32)
                arrays = left.ctypes.data, right.ctypes.data, len(left), scores.ctypes.data
                self.require(self.c.n2b_score_pairs(self.handles[codes_only], *arrays))
                np.multiply(scores, unit, out=out[part], dtype=unit.dtype)

        with self.turn():
            _share(
                score,
                len(out),
                threads,
                nodes_each=_PATHS_PAIR_COST if self._reads_links(codes_only) else _CODES_PAIR_COST,
            )
        return result

    def scores(
        self, sources: ArrayLike, targets: ArrayLike, threads: int = 1, *, codes_only: bool = False
    ) -> NDArray[np.int32]:
        """The integer scores of pairs of indices: the same on every device. The two arrays broadcast."""
        return self._score_pairs(sources, targets, threads, codes_only, np.int32(1))

    def logits(
        self, sources: ArrayLike, targets: ArrayLike, threads: int = 1, *, codes_only: bool = False
    ) -> NDArray[np.float32]:
        if (
            type(sources) is np.ndarray
            and type(targets) is np.ndarray
            and sources.dtype is targets.dtype is _INT64
            and 0 < sources.size <= _FEW_PAIRS
            and (shape := sources.shape) == targets.shape
            and threads == 1
            and self.journal is None
        ):
            logits = np.empty(shape, _FLOAT32)
            out = addressof(c_char.from_buffer(logits))  # type: ignore[arg-type]
            handle = self.handles[codes_only]
            if status := self._logits(handle, sources.tobytes(), targets.tobytes(), sources.size, out):
                self.fail(status)
            return logits
        return self._score_pairs(sources, targets, threads, codes_only, np.float32(self.logit(1)))

    def verdicts(
        self,
        sources: ArrayLike,
        targets: ArrayLike,
        false_alarms: float = 0.01,
        threads: int = 1,
        *,
        codes_only: bool = False,
    ) -> NDArray[np.uint8]:
        """`check` for pairs of indices: 0 is known, 1 plausible and 2 unusual."""
        first, second = self._flat_pairs(sources, targets)
        verdicts = np.empty(len(first), np.uint8)

        def check(start: int, end: int) -> None:
            pairs = first[start:end].tobytes(), second[start:end].tobytes()
            verdicts.data[start:end] = self.raw_verdicts(*pairs, false_alarms, codes_only=codes_only)

        _share(check, len(verdicts), threads, nodes_each=_PATHS_PAIR_COST)
        return verdicts

    def reasons(self, sources: ArrayLike, targets: ArrayLike) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """`why` for pairs of indices: the shared neighbours' count, and three indices a pair, padded with -1."""
        first, second = self._flat_pairs(sources, targets)
        rows = np.zeros((len(first), 5), np.uint32)  # n2b_reasons
        arrays = first.ctypes.data, second.ctypes.data, len(first), rows.ctypes.data
        self.call(self.c.n2b_explain_many, self.handle, *arrays, absent=n2b.NO_REASONS)
        return rows[:, 0].copy(), np.where(np.arange(3) < rows[:, 1:2], rows[:, 2:].astype(np.int64), -1)

    def inputs(self, sources: ArrayLike, targets: ArrayLike, threads: int = 1) -> NDArray[np.int16]:
        """For training: a row of a link head's inputs for each pair. Runs of one source are much faster."""
        first, second = self._flat_pairs(sources, targets)
        rows = np.empty((len(first), self.c.n2b_input_count(self.handle)), np.int16)

        def describe(start: int, end: int) -> None:
            arrays = first[start:].ctypes.data, second[start:].ctypes.data, end - start, rows[start:].ctypes.data
            self.require(self.c.n2b_inputs(self.handle, *arrays))

        _share(describe, len(rows), threads, nodes_each=_PATHS_PAIR_COST)
        return rows

    def newcomer_inputs(self, neighbours: ArrayLike, targets: ArrayLike) -> NDArray[np.int16]:
        """For training: the same from a new node with these neighbours, of which it has at least one."""
        known, asked = self._indices(neighbours).ravel(), self._indices(targets).ravel()
        code, newcomer = np.empty(self.bits // 32, np.uint32), np.empty(8, np.uint64)
        side = bool(self.parts & n2b.IS_BIPARTITE) and self.side_of(int(known[0])) == "left"
        derived = known.ctypes.data, len(known), side, code.ctypes.data, newcomer.ctypes.data
        self.require(self.c.n2b_derive(self.handle, *derived))
        rows = np.empty((len(asked), self.c.n2b_input_count(self.handle)), np.int16)
        arrays = newcomer.ctypes.data, asked.ctypes.data, len(asked), rows.ctypes.data
        self.require(self.c.n2b_newcomer_inputs(self.handle, *arrays))
        return rows

    def shortlists(self, sources: ArrayLike, width: int, threads: int = 1) -> NDArray[np.int32]:
        """For training: the nodes that a top 10 gives to the link head, in rows of `width` that end in -1."""
        nodes = self._indices(sources).ravel()
        rows = np.empty((len(nodes), width), np.int32)

        def search(start: int, end: int) -> None:
            arrays = nodes[start:].ctypes.data, end - start, width, rows[start:].ctypes.data
            self.require(self.c.n2b_shortlists(self.handle, *arrays, self.scratch.address))

        _share(search, len(rows), threads, nodes_each=self.nodes + _CODES_SEARCH_COST)
        return rows

    def probabilities(self, logits: ArrayLike) -> NDArray[np.float32]:
        """What a device would report for these logits."""
        exact = np.asarray(logits, np.float64)
        distinct, places = np.unique(np.clip(exact, -16, 16) * 2**self.shift, return_inverse=True)
        table = np.array([self.probability(int(score)) for score in distinct], np.float32)
        return table[places].reshape(exact.shape)

    def top_k(
        self, sources: ArrayLike, k: int = 10, threads: int = 1, *, codes_only: bool = False
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Each source's best targets and their logits, best first, without itself and its known links.

        `k` is cut to the number of other nodes. A row with fewer targets ends in index -1 and logit -inf.
        """
        if not (type(k) is int and 0 < k < self.nodes):
            k = self.clamp(k)
        if type(sources) is np.ndarray:
            source = sources.item() if sources.size == 1 else None
        else:
            source = sources[0] if type(sources) is list and len(sources) == 1 else None
            source = int(source) if isinstance(source, np.integer) else source
        if type(source) is not int or not 0 <= source < self.nodes or self.journal is not None:
            return self._top_k_of_many(self._indices(sources).ravel(), k, threads, codes_only)
        search = self._per_thread.last_search
        if search is None or search.k != k or search.codes_only != codes_only:
            search = self._per_thread.last_search = _SingleSearch(self, k, codes_only)
        search.source[0] = source
        if status := search.run():
            self.fail(status)
        return search.indices.copy(), search.logits.copy()

    def _top_k_of_many(
        self, nodes: NDArray[np.uint32], k: int, threads: int, codes_only: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        indices, logits = np.empty((len(nodes), k), np.int64), np.empty((len(nodes), k), np.float32)
        sources_at, indices_at, logits_at = nodes.ctypes.data, indices.ctypes.data, logits.ctypes.data

        def search(start: int, end: int) -> None:
            rows = indices_at + 8 * k * start, logits_at + 4 * k * start
            arguments = sources_at + 4 * start, end - start, k, *rows, self.scratch.address
            self.require(self.c.n2b_top_k_many_in(self.handles[codes_only], *arguments))

        with self.turn():
            cost = _PATHS_SEARCH_COST if self._reads_links(codes_only) else _CODES_SEARCH_COST
            _share(search, len(nodes), threads, nodes_each=self.nodes + cost)
        return indices, logits

    def class_scores(self, nodes: ArrayLike) -> NDArray[np.int32]:
        """len(nodes) x len(self.classes) integer scores."""
        if not self.classes:
            raise N2BError(n2b.NO_CLASSES)
        indices = self._indices(nodes).ravel()
        scores = np.empty((len(indices), len(self.classes)), np.int32)
        self.call(self.c.n2b_classify_many, self.handle, indices.ctypes.data, len(indices), scores.ctypes.data)
        return scores

    def class_logits(self, nodes: ArrayLike) -> NDArray[np.float32]:
        return self.class_scores(nodes).astype(np.float32) * np.float32(self.logit(1))


def _broadcast(first: NDArray[Any], second: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    try:
        return (first, second) if first.shape == second.shape else np.broadcast_arrays(first, second)
    except ValueError:
        raise N2BError(f"sources and targets differ in shape: {first.shape} and {second.shape}") from None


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
