"""Golden vectors: questions, with this machine's answers, that a board's self-test asks again.

templates/checks/n2b_questions.h gives the layout of each record.
"""

import functools
import tempfile
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from firmware_export.footprint.workload import LinkLoad
from firmware_export.model import budget
from firmware_export.model.data import ALARM_RATES
from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b

MAGIC = int.from_bytes(b"N2G2", "little")
BATCH = 64
_WORD = 0xFFFFFFFF
# The links that each group of questions may read. They keep a dense graph's self-test to a minute or two on a Pico,
# where one pair of its hubs alone can take 20 s.
_SEARCH_LINKS, _SEARCH_LINKS_WITHOUT_MEMORY, _PAIR_LINKS = 40_000, 2_000, 100_000


class Kind(IntEnum):
    PAIRS = 0
    SEARCH = auto()
    SEARCH_WITHOUT_MEMORY = auto()
    SIMILAR = auto()
    FILTER = auto()
    NEWCOMER = auto()
    REASONS = auto()
    REMOVED = auto()
    JOURNAL = auto()
    NAME = auto()
    CLASSES = auto()
    ALARMS = auto()


Record = tuple[Kind, list[int]]
Pair = tuple[int, int]
T = TypeVar("T")


def golden_bytes(file: ModelFile, names: Sequence[str] | None) -> bytes:
    """`names` are the nodes' own, which a model with hashed names cannot tell."""
    # The binding takes nodes by name. Among hashed names, "@7" may be another node's than that of index 7.
    is_hashed = budget.name_form(file) == "hashed"
    asked = (budget.apply(file, budget.Cut(file.bits, "none", block_index=False)) if is_hashed else file).runtime
    default = _Examiner(file, asked, codes_only=False)
    chapters = [(False, default.scores()), (False, default.facts(names))]
    if file.head.link:
        chapters.append((True, _Examiner(file, asked, codes_only=True).scores()))
    words = [MAGIC, file.size, file.runtime.checksum]
    for codes_only, records in chapters:
        for kind, fields in records:
            words += [kind, codes_only, len(fields), *(field & _WORD for field in fields)]
    words.append(functools.reduce(lambda total, word: (total * 31 + word) & _WORD, words, 0))
    return np.array(words, "<u4").tobytes()


def is_golden_for(golden: bytes, file: ModelFile) -> bool:
    return golden.startswith(np.array([MAGIC, file.size, file.runtime.checksum], "<u4").tobytes())


class _Examiner:
    def __init__(self, file: ModelFile, model: n2b.Model, codes_only: bool) -> None:
        self.file, self.model, self.codes_only = file, model, codes_only
        self.link_head = None if codes_only else file.head.link
        self.load = LinkLoad(file) if self.link_head else None
        self.random, self.living = np.random.default_rng(0), np.flatnonzero(file.live)
        # The ends of the table are where a vector kernel meets a part-filled block, and a hub has the longest lists.
        hub = self.living[file.biases[self.living].argmax()]
        self.nodes = [int(self.living[0]), int(self.living[-1]), *self._sample(13), int(hub)]

    def scores(self) -> Iterator[Record]:
        """All that depends on which head scores."""
        nodes, near = self._affordable_nodes(_SEARCH_LINKS), []
        without_memory = self._affordable_nodes(_SEARCH_LINKS_WITHOUT_MEMORY)[:3]
        for number, node in enumerate(nodes):
            k = (10, 10, 1, BATCH, 10, 25)[number % 6]
            hits = self._search(node, k)
            near += [(node, target) for target, _ in hits[:2]]
            yield Kind.SEARCH, [node, k, *_hits(hits)]
            if node in without_memory:
                yield Kind.SEARCH_WITHOUT_MEMORY, [node, k, *_hits(hits)]
        first, last = self.nodes[:2]
        far = self._affordable_pairs(
            [(first, last), (last, last), *zip(self._sample(62), self._sample(62), strict=True)]
        )
        near = self._affordable_pairs(near + [(target, source) for source, target in near])
        yield self._pairs(far)
        yield self._pairs(near)
        for number, node in enumerate(nodes[:4]):
            yield self._filter(node, among=number % 2 * 40)
            yield self._newcomer(node, neighbours=(0, 1, 3, 12)[number])
        if self.link_head:
            yield self._reasons(near[:16] + far[:8])
        if self.model.parts & n2b.HAS_LINKS:
            yield from self._journal(nodes)
        # Near pairs for "plausible", far ones for "unusual", and next-door indices, which are often "known".
        next_door = [(node, int(self.living[np.searchsorted(self.living, node) - 1])) for node in nodes[:8]]
        links = self._affordable_pairs(near[:4] + far[:6] + next_door)
        for rate, threshold in enumerate((self.link_head or self.file.head).thresholds):
            if threshold is not None:
                yield self._alarms(rate, links)

    def facts(self, names: Sequence[str] | None) -> Iterator[Record]:
        """All the rest."""
        yield from (self._similar(node) for node in self.nodes[:4])
        for node in np.flatnonzero(~self.file.live)[:4].tolist():
            yield Kind.REMOVED, [node, self.nodes[0]]
        if names and budget.name_form(self.file) != "none":
            yield from self._names(names, self.nodes[:12])
        if classes := len(self.file.class_names):
            yield from (self._classes(node) for node in self.nodes[: max(1, min(8, 256 // classes))])

    def _affordable_nodes(self, links: int) -> list[int]:
        return _cheapest(self.nodes, self.load.spread[self.nodes].tolist(), links) if self.load else self.nodes

    def _affordable_pairs(self, pairs: list[Pair]) -> list[Pair]:
        return _cheapest(pairs, [self.load.pair(*pair) for pair in pairs], _PAIR_LINKS) if self.load else pairs

    def _sample(self, count: int) -> list[int]:
        return self.random.choice(self.living, count).tolist()

    def _search(self, node: int, k: int, model: n2b.Model | None = None, **filters: Any) -> list[Any]:
        name, side = self.model.name(node), self.model.side_of(node)
        return (model or self.model).search(name, k, side=side, codes_only=self.codes_only, **filters)

    def _named(self, nodes: Sequence[int]) -> list[str]:
        return [self.model.name(node) for node in nodes]

    def _pairs(self, pairs: list[Pair]) -> Record:
        fields = _columns(pairs)
        for pair in pairs:
            score = self.model.raw_score(*pair, codes_only=self.codes_only)
            fields += [score, round(self.model.probability(score) * n2b.PROBABILITY_ONE)]
        return Kind.PAIRS, fields

    def _similar(self, node: int) -> Record:
        side = self.model.side_of(node)
        alike = self.model.similar(self.model.name(node), 10, side=side)
        hits = [(self.model.index(name, side), round(share * self.file.bits)) for name, share in alike]
        return Kind.SIMILAR, [node, 10, *_hits(hits)]

    def _filter(self, node: int, among: int) -> Record:
        best = [target for target, _ in self._search(node, 6)]
        others = [other for other in self._sample(among) if self.model.can_link(node, other)]
        blocked, candidates = sorted(best[::2]), sorted({*best, *others} if among else ())
        hits = self._search(node, 10, exclude=self._named(blocked), among=self._named(candidates) or None)
        return Kind.FILTER, [node, 10, *_list(blocked), *_list(candidates), *_hits(hits)]

    def _newcomer(self, like: int, neighbours: int) -> Record:
        side, k = self.model.side_of(like), min(10, self.file.nodes - 1)
        near = sorted([target for target, _ in self._search(like, BATCH)][:neighbours])
        hits = self.model.search(k=k, neighbours=self._named(near), side=side, codes_only=self.codes_only)
        return Kind.NEWCOMER, [n2b.SIDES.index(side), k, *_list(near), *_hits(hits)]

    def _reasons(self, pairs: list[Pair]) -> Record:
        fields, reasons = _columns(pairs), np.empty((len(pairs), 5), np.uint32)
        arguments = *_packed(pairs), len(pairs), reasons.ctypes.data
        self.model.call(self.model.c.n2b_explain_many, self.model.handle, *arguments)
        for shared, count, *via in reasons.tolist():
            fields += [shared, *_list(via[:count])]
        return Kind.REASONS, fields

    def _journal(self, nodes: list[int]) -> Iterator[Record]:
        """Links a node to its best three, and takes one of them back."""
        left = [node for node in nodes if self.model.side_of(node) == "left"]  # as `learn` takes a source to be
        for node in left[:1]:
            added, name = [target for target, _ in self._search(node, 3)], self.model.name(node)
            with tempfile.TemporaryDirectory() as scratch:
                learner = n2b.Model(self.model.memory[:], journal=Path(scratch, "journal"))
                learner.learn_pairs((name, target) for target in self._named(added))
                learner.learn_pairs(((name, target) for target in self._named(added[:1])), remove=True)
                hits = self._search(node, 10, learner)
            yield Kind.JOURNAL, [*_list(added), *_list(added[:1]), node, 10, *_hits(hits)]

    def _names(self, names: Sequence[str], nodes: list[int]) -> Iterator[Record]:
        for node in nodes:
            yield Kind.NAME, [node, n2b.SIDES.index(self.model.side_of(node)), *_text(names[node])]
        for stranger in (names[nodes[0]] + "?", "0" + names[nodes[0]], "no such node"):
            if self.file.runtime.find(stranger) is None:
                yield Kind.NAME, [n2b.NO_NODE, 0, *_text(stranger)]

    def _classes(self, node: int) -> Record:
        scores = self.model.raw_classes(node)
        best = scores.index(max(scores))
        return Kind.CLASSES, [node, *scores, best, *_text(self.file.class_names[best])]

    def _alarms(self, rate: int, pairs: list[Pair]) -> Record:
        sources, targets = _packed(pairs)
        verdicts = self.model.raw_verdicts(sources, targets, ALARM_RATES[rate], codes_only=self.codes_only)
        return Kind.ALARMS, [rate, *_columns(pairs), *verdicts]


def _cheapest(questions: list[T], costs: list[int], allowance: int) -> list[T]:
    """As many as the allowance pays for, and at least one, in their own order."""
    order = np.argsort(costs, kind="stable")
    count = max(1, np.count_nonzero(np.cumsum(np.sort(costs)) <= allowance))
    return [questions[at] for at in np.sort(order[:count])]


def _packed(pairs: list[Pair]) -> list[bytes]:
    return [ends.tobytes() for ends in np.array(pairs, np.uint32).T]


def _list(items: Sequence[int]) -> list[int]:
    return [len(items), *items]


def _columns(pairs: list[Pair]) -> list[int]:
    return _list([source for source, _ in pairs]) + _list([target for _, target in pairs])


def _hits(hits: list[Pair]) -> list[int]:
    return _list([node for node, _ in hits]) + [score for _, score in hits]


def _text(text: str) -> list[int]:
    encoded = text.encode()
    return [len(encoded), *np.frombuffer(encoded + bytes(-len(encoded) % 4), "<u4").tolist()]
