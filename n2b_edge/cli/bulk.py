"""Answering whole files of pairs or nodes, a batch at a time, without a Python object per row."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from firmware_export.csv_text import FORMULA, unguard
from firmware_export.runtime import n2b
from n2b_edge.cli.output import NEEDS_QUOTES, Output, csv_cell, score_cells, via_cell
from n2b_edge.cli.query_options import existing
from n2b_edge.model import Model
from n2b_edge.readers.queries import read_nodes, read_pairs
from n2b_edge.readers.tables.arrow import from_buffers, from_numpy, from_strings, text_buffers

Indices = NDArray[np.uint32]
_NO_SCORE = -(2**31)
_HITS_PER_BATCH = 1 << 18
_SPECIAL_BYTES = b' ",\r\n\t=+-@'  # a name without these is written as it is


def _take(strings: pa.Array, places: NDArray[np.integer]) -> pa.Array:
    return strings.take(from_numpy(places))


def _ranks(count: int) -> pa.Array:
    return from_strings([str(rank + 1) for rank in range(count)])


def _text(strings: pa.Array) -> memoryview:
    return text_buffers(strings)[1].data


def _csv_cells(names: pa.Array) -> pa.Array:
    text = bytes(_text(names))
    if not any(byte in text for byte in _SPECIAL_BYTES):
        return names
    is_special = pc.match_substring_regex(names, f"{FORMULA}|{NEEDS_QUOTES}")
    distinct = names.filter(is_special).dictionary_encode()
    cells = from_strings([csv_cell(name) for name in distinct.dictionary.to_pylist()]).take(distinct.indices)
    return pc.replace_with_mask(names, is_special, cells)


def _has(model: n2b.Model, name: str) -> bool:
    return any(model.find(name, side) is not None for side in n2b.SIDES)


def knows(model: n2b.Model, name: str) -> bool:
    return _has(model, name) or _has(model, unguard(name))


def meant(model: n2b.Model, given: pa.Array) -> pa.Array:
    """The names as asked, but without the guard that our own CSV puts on some."""
    if not pc.starts_with(given, "'").true_count:
        return given
    return from_strings([name if _has(model, name) else unguard(name) for name in given.to_pylist()])


class Answers:
    def __init__(
        self,
        path: Path,
        output: Output,
        journal: Path | None = None,
        codes_only: bool = False,
        threads: int | None = None,
    ) -> None:
        self.model, self.output, self.codes_only = Model(path, journal=existing(journal)), output, codes_only
        self.threads = threads or os.cpu_count() or 1
        self._score_cells = cache(lambda score: score_cells(self.model, None if score == _NO_SCORE else score))

    def _knows(self, name: str) -> bool:
        return knows(self.model, name)

    def _find(self, names: pa.Array, side: str, *, strict: bool = True) -> Indices:
        """Unless `strict`, an unknown name gives NO_NODE."""
        model, nodes = self.model, np.full(len(names), n2b.NO_NODE, np.uint32)
        if model.parts & (n2b.HAS_NAMES | n2b.HAS_NAME_HASHES):
            offsets, text = text_buffers(names)
            arguments = text.ctypes.data, offsets.ctypes.data, len(nodes), n2b.SIDES.index(side), nodes.ctypes.data
            model.call(model.c.n2b_find_many, model.handle, *arguments)
        for row in np.flatnonzero(nodes == n2b.NO_NODE).tolist():  # a guarded name from our own CSV, or an @index
            node = (model.index if strict else model.find)(unguard(names[row].as_py()), side)
            nodes[row] = n2b.NO_NODE if node is None else node
        return nodes

    @cached_property
    def _stored_names(self) -> pa.Array:
        text = self.model.file.name_text
        return from_buffers(*text) if text else from_strings(self.model.names[: self.model.stored_nodes])

    def _names(self, nodes: NDArray[np.integer]) -> pa.Array:
        learned = [self.model.name(node) for node in range(self.model.stored_nodes, self.model.nodes)]
        names = self._stored_names
        return _take(pa.concat_arrays([names, from_strings(learned).cast(names.type)]) if learned else names, nodes)

    def _write(self, labels: list[pa.Array], scores: NDArray[np.int32], after: Sequence[pa.Array] = ()) -> None:
        """Rows of names, then a logit and a probability, then any further cells."""
        distinct, places = np.unique(scores, return_inverse=True)
        cells = [self._score_cells(score) for score in distinct.tolist()]
        if self.output.is_terminal:
            numbers = [_take(from_strings(column), places) for column in zip(*cells, strict=True)]
            return self.output.write(zip(*(column.to_pylist() for column in (*labels, *numbers, *after)), strict=True))
        comma, nothing, line_end = from_strings([",", "", "\n"])
        ending = "" if after else "\n"  # most output is spared a second pass
        joined = _take(from_strings([f"{logit},{probability}{ending}" for logit, probability in cells]), places)
        lines = pc.binary_join_element_wise(*map(_csv_cells, labels), joined, *map(_csv_cells, after), comma)
        self.output.write_csv(_text(pc.binary_join_element_wise(lines, line_end, nothing) if after else lines))

    def _scores(self, sources: Indices, targets: Indices) -> NDArray[np.int32]:
        return self.model.scores(sources, targets, self.threads, codes_only=self.codes_only)

    def _pairs(
        self, path: Path, columns: str | None, *, strict: bool
    ) -> Iterator[tuple[list[pa.Array], list[Indices]]]:
        for names in read_pairs(path, knows=self._knows, columns=columns):
            self.model.refresh()
            if len(names[0]):
                yield list(names), [self._find(*end, strict=strict) for end in zip(names, n2b.SIDES, strict=True)]
        self.output.write()

    def _labels(self, given: pa.Array) -> pa.Array:
        return meant(self.model, given)

    def score(self, path: Path, columns: str | None, skip_unknown: bool) -> None:
        skipped = 0
        for names, nodes in self._pairs(path, columns, strict=not skip_unknown):
            known = np.flatnonzero((nodes[0] != n2b.NO_NODE) & (nodes[1] != n2b.NO_NODE))
            if len(known) < len(nodes[0]):
                skipped += len(nodes[0]) - len(known)
                names, nodes = [_take(end, known) for end in names], [end[known] for end in nodes]
            if len(known):
                self._write(list(map(self._labels, names)), self._scores(nodes[0], nodes[1]))
        if skipped:
            print(f"skipped {skipped:,} pairs with an unknown node", file=sys.stderr)

    def check(self, path: Path, columns: str | None, false_alarms: float) -> None:
        for names, (sources, targets) in self._pairs(path, columns, strict=False):
            known = (sources != n2b.NO_NODE) & (targets != n2b.NO_NODE)
            verdicts, scores = np.full(len(known), len(n2b.VERDICTS)), np.full(len(known), _NO_SCORE, np.int32)
            pairs = sources[known], targets[known]
            verdicts[known] = self.model.verdicts(*pairs, false_alarms, self.threads, codes_only=self.codes_only)
            if (sides := self.model.sides) is not None:  # two nodes of one side cannot link, however alike they are
                known[known] = sides[sources[known]] != sides[targets[known]]
            scores[known] = self._scores(sources[known], targets[known])
            self._write([*map(self._labels, names), _take(from_strings([*n2b.VERDICTS, "unknown"]), verdicts)], scores)

    def sources(
        self, path: Path | None, column: str | None, side: str, each: int
    ) -> Iterator[tuple[pa.Array, Indices]]:
        """Batches of the file's nodes, or of all on `side`, sized for `each` rows of output a node."""
        size = max(1, _HITS_PER_BATCH // each)
        if path is None:
            is_wanted, sides = ~self.model.removed, self.model.sides
            chosen = np.flatnonzero(is_wanted if sides is None else is_wanted & (sides == (side == "right")))
            batches = iter([(self._names(chosen), chosen.astype(np.uint32))])
        else:
            found = ((names, self._find(names, side)) for names in read_nodes(path, knows=self._knows, column=column))
            batches = ((self._labels(names), nodes) for names, nodes in found)
        for names, nodes in batches:
            for start in range(0, len(nodes), size):
                yield names[start : start + size], nodes[start : start + size]
        self.output.write()

    def _reasons(self, sources: Indices, targets: NDArray[np.int64]) -> list[pa.Array]:
        shared, via = self.model.reasons(sources, targets)
        listed = via >= 0
        distinct, places = np.unique(via[listed], return_inverse=True)
        names = from_strings([via_cell([name]) for name in self._names(distinct).to_pylist()])
        starts = from_numpy(np.r_[0, np.cumsum(listed.sum(axis=1))].astype(np.int32))
        cells = pc.binary_join(pa.ListArray.from_arrays(starts, _take(names, places)), from_strings(["|"])[0])
        return [from_numpy(shared).cast(cells.type), cells]

    def recommend(self, path: Path | None, column: str | None, side: str, k: int, why: bool) -> None:
        k = self.model.clamp(k)
        ranks = _ranks(k)
        for names, nodes in self.sources(path, column, side, k):
            targets, logits = self.model.top_k(nodes, k, self.threads, codes_only=self.codes_only)
            rows, places = np.nonzero(targets >= 0)
            if len(rows):
                labels = [_take(names, rows), _take(ranks, places), self._names(targets[rows, places])]
                scores = (logits[rows, places] * 2**self.model.shift).astype(np.int32)
                self._write(labels, scores, self._reasons(nodes[rows], targets[rows, places]) if why else ())

    def classify(self, path: Path | None, column: str | None, side: str, k: int) -> None:
        classes = self.model.classes
        for names, nodes in self.sources(path, column, side, len(classes) or 1):
            scores = self.model.class_scores(nodes)
            best = scores.argmax(axis=1)[:, None] if k == 1 else np.argsort(-scores, axis=1, kind="stable")[:, :k]
            rows, places = np.indices(best.shape).reshape(2, -1)
            labels = [
                _take(names, rows),
                _take(_ranks(best.shape[1]), places),
                _take(from_strings(classes), best.ravel()),
            ]
            self._write(labels, scores[rows, best.ravel()])
