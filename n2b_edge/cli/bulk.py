"""Answering whole files of pairs or nodes, a batch at a time, without a Python object per row."""

import os
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from firmware_export.csv_text import FORMULA, unguard
from firmware_export.runtime import n2b
from n2b_edge.cli.output import NEEDS_QUOTES, Output, csv_cell, score_cells
from n2b_edge.model import Model
from n2b_edge.readers.arrow import from_buffers, from_numpy, from_strings, text_buffers
from n2b_edge.readers.queries import read_nodes, read_pairs

Indices = NDArray[np.uint32]
_NO_SCORE = -(2**31)
_HITS_PER_BATCH = 1 << 18
_SPECIAL_BYTES = b' ",\r\n\t=+-@'  # a name without these is written as it is


def _take(strings: pa.Array, places: NDArray[np.integer]) -> pa.Array:
    return strings.take(from_numpy(places))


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


class Answers:
    def __init__(self, path: Path, output: Output, threads: int | None = None) -> None:
        self.model, self.output, self.threads = Model(path), output, threads or os.cpu_count() or 1
        self._score_cells = cache(lambda score: score_cells(self.model, None if score == _NO_SCORE else score))

    def _has(self, name: str) -> bool:
        return any(self.model.find(name, side) is not None for side in n2b.SIDES)

    def _knows(self, name: str) -> bool:
        return self._has(name) or self._has(unguard(name))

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
    def _names(self) -> pa.Array:
        text = self.model.file.name_text
        return from_buffers(*text) if text else from_strings(self.model.names)

    def _write(self, labels: list[pa.Array], scores: NDArray[np.int32]) -> None:
        """Rows of names, each followed by a logit and a probability."""
        distinct, places = np.unique(scores, return_inverse=True)
        cells = [self._score_cells(score) for score in distinct.tolist()]
        if self.output.is_terminal:
            rows = zip(*(column.to_pylist() for column in labels), strict=True)
            return self.output.write((*row, *cells[place]) for row, place in zip(rows, places, strict=True))
        endings = _take(from_strings([f"{logit},{probability}\n" for logit, probability in cells]), places)
        comma = from_strings([","])[0]
        self.output.write_csv(_text(pc.binary_join_element_wise(*map(_csv_cells, labels), endings, comma)))

    def _pairs(
        self, path: Path, columns: str | None, *, strict: bool
    ) -> Iterator[tuple[list[pa.Array], list[Indices]]]:
        for names in read_pairs(path, knows=self._knows, columns=columns):
            if len(names[0]):
                yield list(names), [self._find(*end, strict=strict) for end in zip(names, n2b.SIDES, strict=True)]
        self.output.write()

    def _labels(self, given: pa.Array) -> pa.Array:
        """The names as asked, but for guarded ones, which would otherwise be guarded twice."""
        if not pc.starts_with(given, "'").true_count:
            return given
        return from_strings([name if self._has(name) else unguard(name) for name in given.to_pylist()])

    def score(self, path: Path, columns: str | None, skip_unknown: bool) -> None:
        skipped = 0
        for names, nodes in self._pairs(path, columns, strict=not skip_unknown):
            known = np.flatnonzero((nodes[0] != n2b.NO_NODE) & (nodes[1] != n2b.NO_NODE))
            if len(known) < len(nodes[0]):
                skipped += len(nodes[0]) - len(known)
                names, nodes = [_take(end, known) for end in names], [end[known] for end in nodes]
            if len(known):
                self._write(list(map(self._labels, names)), self.model.scores(nodes[0], nodes[1]))
        if skipped:
            print(f"skipped {skipped:,} pairs with an unknown node", file=sys.stderr)

    def check(self, path: Path, columns: str | None, false_alarms: float) -> None:
        for names, (sources, targets) in self._pairs(path, columns, strict=False):
            known = (sources != n2b.NO_NODE) & (targets != n2b.NO_NODE)
            verdicts, scores = np.full(len(known), len(n2b.VERDICTS)), np.full(len(known), _NO_SCORE, np.int32)
            found = self.model.raw_verdicts(sources[known].tobytes(), targets[known].tobytes(), false_alarms)
            verdicts[known] = np.frombuffer(found, np.uint8)
            if (sides := self.model.sides) is not None:  # two nodes of one side cannot link, however alike they are
                known[known] = sides[sources[known]] != sides[targets[known]]
            scores[known] = self.model.scores(sources[known], targets[known])
            self._write([*map(self._labels, names), _take(from_strings([*n2b.VERDICTS, "unknown"]), verdicts)], scores)

    def sources(
        self, path: Path | None, column: str | None, side: str, each: int
    ) -> Iterator[tuple[pa.Array, Indices]]:
        """Batches of the file's nodes, or of all on `side`, sized for `each` rows of output a node."""
        size = max(1, _HITS_PER_BATCH // each)
        if path is None:
            sides = self.model.sides
            chosen = np.arange(self.model.nodes) if sides is None else np.flatnonzero(sides == (side == "right"))
            batches = iter([(_take(self._names, chosen), chosen.astype(np.uint32))])
        else:
            found = ((names, self._find(names, side)) for names in read_nodes(path, knows=self._knows, column=column))
            batches = ((self._labels(names), nodes) for names, nodes in found)
        for names, nodes in batches:
            for start in range(0, len(nodes), size):
                yield names[start : start + size], nodes[start : start + size]
        self.output.write()

    def recommend(self, path: Path | None, column: str | None, side: str, k: int) -> None:
        k = self.model.clamp(k)
        ranks = from_strings([str(rank + 1) for rank in range(k)])
        for names, nodes in self.sources(path, column, side, k):
            targets, logits = self.model.top_k(nodes, k, self.threads)
            rows, places = np.nonzero(targets >= 0)
            if len(rows):
                labels = [_take(names, rows), _take(ranks, places), _take(self._names, targets[rows, places])]
                self._write(labels, (logits[rows, places] * 2**self.model.shift).astype(np.int32))
