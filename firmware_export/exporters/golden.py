"""Golden vectors: questions, with this machine's answers, that templates/checks/n2b_selftest.h asks again on a board.

That header gives the layout of each record.
"""

import functools
from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np

from firmware_export.model.data import ALARM_RATES
from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b

MAGIC = int.from_bytes(b"N2BG", "little")
BATCH = 64
_WORD = 0xFFFFFFFF


class Kind(IntEnum):
    PAIRS = 0
    TOP_K = 1
    FILTER = 2
    NEWCOMER = 3
    NAME = 4
    CLASSES = 5
    ALARMS = 6


Record = tuple[Kind, list[int]]


def golden_bytes(file: ModelFile, names: Sequence[str] | None) -> bytes:
    """`names` are the nodes' own, which a model with hashed names cannot tell."""
    words = [MAGIC, file.size, file.runtime.checksum]
    for kind, fields in _Examiner(file).records(names):
        words += [kind, len(fields), *(field & _WORD for field in fields)]
    words.append(functools.reduce(lambda total, word: (total * 31 + word) & _WORD, words, 0))
    return np.array(words, "<u4").tobytes()


def is_golden_for(golden: bytes, file: ModelFile) -> bool:
    return golden.startswith(np.array([MAGIC, file.size, file.runtime.checksum], "<u4").tobytes())


class _Examiner:
    def __init__(self, file: ModelFile) -> None:
        self.file, self.model = file, file.runtime
        self.random = np.random.default_rng(0)

    def records(self, names: Sequence[str] | None) -> Iterator[Record]:
        # The ends of the table are where a vector kernel meets a part-filled block.
        nodes = [0, self.file.nodes - 1, *self._sample(22)]
        pairs = [(nodes[0], nodes[1]), (nodes[1], nodes[1]), *zip(self._sample(126), self._sample(126), strict=True)]
        for number, node in enumerate(nodes):
            k = (10, 10, 1, BATCH, 10, 25)[number % 6]
            node, name, side = self._as_asked(node)
            hits = self.model.search(name, k, side=side)
            pairs += [(node, target) for target, _ in hits[:2]]
            yield Kind.TOP_K, [node, k, *_hits(hits)]
        for at in range(0, len(pairs), BATCH):
            yield self._pairs(pairs[at : at + BATCH])
        for number, node in enumerate(nodes[:4]):
            yield self._filter(node, among=number % 2 * 40)
            yield self._newcomer(node, neighbours=(0, 1, 3, 12)[number])
        if names and self.model.parts & (n2b.HAS_NAMES | n2b.HAS_NAME_HASHES):
            yield from self._names(names, nodes[:12])
        if self.file.class_names:
            yield from (self._classes(node) for node in nodes[: max(1, min(8, 256 // len(self.file.class_names)))])
        # Near pairs for "plausible", far ones for "unusual", and next-door indices, which are often "known".
        links = [*pairs[:8], *pairs[-4:], *((node, max(node - 1, 0)) for node in nodes[:8])]
        for rate, threshold in enumerate(self.file.head.thresholds):
            if threshold is not None:
                yield self._alarms(rate, links)

    def _sample(self, count: int) -> list[int]:
        return self.random.integers(0, self.file.nodes, count).tolist()

    def _as_asked(self, node: int) -> tuple[int, str, str]:
        """The binding searches by name; this is the node that it will take the name for."""
        name, side = self.model.name(node), self.model.side_of(node)
        return self.model.index(name, side), name, side

    def _targets(self, nodes: list[int], source_side: str) -> tuple[list[str], list[int]]:
        side = n2b.SIDES[1 - n2b.SIDES.index(source_side)]
        names = [self.model.name(node) for node in nodes]
        return names, sorted({node for name in names if (node := self.model.find(name, side)) is not None})

    def _pairs(self, pairs: list[tuple[int, int]]) -> Record:
        fields = _columns(pairs)
        for pair in pairs:
            score = self.model.raw_score(*pair)
            fields += [score, round(self.model.probability(score) * n2b.PROBABILITY_ONE)]
        return Kind.PAIRS, fields

    def _filter(self, node: int, among: int) -> Record:
        node, name, side = self._as_asked(node)
        best = [target for target, _ in self.model.search(name, 6, side=side)]
        excluded, blocked = self._targets(best[::2], side)
        allowed, candidates = self._targets([*best, *self._sample(among)] if among else [], side)
        hits = self.model.search(name, 10, exclude=excluded, among=allowed if candidates else None, side=side)
        return Kind.FILTER, [node, 10, *_list(blocked), *_list(candidates), *_hits(hits)]

    def _newcomer(self, like: int, neighbours: int) -> Record:
        _, name, side = self._as_asked(like)
        near = [target for target, _ in self.model.search(name, BATCH, side=side)][:neighbours]
        names, nodes = self._targets(near, side)
        k = min(10, self.file.nodes - 1)
        hits = self.model.search(k=k, neighbours=names, side=side)
        return Kind.NEWCOMER, [n2b.SIDES.index(side), k, *_list(nodes), *_hits(hits)]

    def _names(self, names: Sequence[str], nodes: list[int]) -> Iterator[Record]:
        for node in nodes:
            yield Kind.NAME, [node, n2b.SIDES.index(self.model.side_of(node)), *_text(names[node])]
        for stranger in (names[0] + "?", "no such node"):
            if self.model.find(stranger) is None:
                yield Kind.NAME, [n2b.NO_NODE, 0, *_text(stranger)]

    def _classes(self, node: int) -> Record:
        scores = self.model.raw_classes(node)
        best = scores.index(max(scores))
        return Kind.CLASSES, [node, *scores, best, *_text(self.file.class_names[best])]

    def _alarms(self, rate: int, pairs: list[tuple[int, int]]) -> Record:
        sources, targets = (np.array(ends, np.uint32).tobytes() for ends in zip(*pairs, strict=True))
        verdicts = self.model.raw_verdicts(sources, targets, ALARM_RATES[rate])
        return Kind.ALARMS, [rate, *_columns(pairs), *verdicts]


def _list(items: Sequence[int]) -> list[int]:
    return [len(items), *items]


def _columns(pairs: list[tuple[int, int]]) -> list[int]:
    return _list([source for source, _ in pairs]) + _list([target for _, target in pairs])


def _hits(hits: list[tuple[int, int]]) -> list[int]:
    return _list([node for node, _ in hits]) + [score for _, score in hits]


def _text(text: str) -> list[int]:
    encoded = text.encode()
    return [len(encoded), *np.frombuffer(encoded + bytes(-len(encoded) % 4), "<u4").tolist()]
