"""The work of a question without running it: from the calibration table, and the lengths of the model's lists."""

import math
from functools import cached_property

import numpy as np

from firmware_export.footprint import calibration
from firmware_export.footprint.counting import Work
from firmware_export.footprint.workload import LinkLoad, Plan, Question
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import FlashCache
from firmware_export.toolchains.cores import Core

_PLACES_PER_LIST = 3  # a list is reached through its degree and its index


def estimate_each(core: Core, file: ModelFile, asked: Plan, cache: FlashCache | None) -> dict[str, list[Work]]:
    """As `count_each` gives them. A search is a full scan, since what it can skip shows only by running it."""
    estimator = _Estimator(core, file, cache)
    opening = Work(calibration.CORES[core.name].open_byte * file.size, file.size / cache.line if cache else 0)
    return {"open": [opening]} | {key: [estimator.work(question) for question in asked[key]] for key in asked}


def link_terms(load: LinkLoad, question: Question, core: Core) -> list[float]:
    """What a link head adds to a question's instructions is a calibrated multiple of each of these."""
    node, listed = question.node, load.listed
    if not question.is_search:
        return [1, load.pair(node, question.other, has_memory=core.memory is None)]
    own, spread = int(load.own[node]), int(load.spread[node])
    # Candidates have about as many links as neighbours do. In 4 KiB, both ends' lists are taken a few at a time.
    return [listed, listed * spread / max(own, 1), listed * own, listed * spread, spread]


class _Estimator:
    def __init__(self, core: Core, file: ModelFile, cache: FlashCache | None) -> None:
        self.core, self.file, self.cache, self.row = core, file, cache, calibration.CORES[core.name]

    @cached_property
    def load(self) -> LinkLoad:
        return LinkLoad(self.file)

    def work(self, question: Question) -> Work:
        work = self._search(question.node) if question.is_search else self._pair()
        if question.codes_only or not self.file.head.link:
            return work
        rates = self.row.link_search if question.is_search else self.row.link_pair
        instructions = np.dot(rates, link_terms(self.load, question, self.core))
        return Work(work.instructions + float(instructions), work.misses + self._list_misses(question))

    def _at_width(self, counts: tuple[float, ...]) -> float:
        return float(np.interp(self.file.bits, calibration.WIDTHS, counts))

    def _share_absent(self, size: int) -> float:
        """Of a table that is read at random."""
        return max(0, 1 - self.cache.size / size) if self.cache else 0

    def _pair(self) -> Work:
        lines = 2 * (1 + math.ceil(self.file.bits / 8 / self.cache.line)) if self.cache else 0
        return Work(self._at_width(self.row.pair), lines * self._share_absent(self.file.codes.size + self.file.nodes))

    def _search(self, node: int) -> Work:
        file = self.file
        searched = file.nodes if file.sides is None else int(np.count_nonzero(file.sides != file.sides[node]))
        start = self._at_width(self.row.search_start) * min(1, searched / calibration.START_NODES)
        scanned = searched * (file.bits // 8 + 1)
        misses = scanned / self.cache.line if self.cache and scanned > self.cache.size else 0
        return Work(start + self._at_width(self.row.search_node) * searched, misses)

    def _list_misses(self, question: Question) -> float:
        if not (self.cache and self.file.links):
            return 0
        own, node = self.load.own, question.node
        if question.is_search:
            lists, links = own[node] + self.load.listed, sum(link_terms(self.load, question, self.core)[1::3])
        else:
            lists, links = 2 + min(own[node], own[question.other]), self.load.pair(node, question.other, True)
        size = len(self.file.section("links"))
        lines = _PLACES_PER_LIST * lists + links * size / len(self.file.links.indices) / self.cache.line
        return float(lines * self._share_absent(self.file.size))
