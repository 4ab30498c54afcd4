"""The operations that a report costs: which questions stand for each, and counting their work on a model."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.footprint.counting import Work, count_stretches
from firmware_export.footprint.cross_build import TEMPLATES, CrossBuild
from firmware_export.model.file import ModelFile
from firmware_export.model.work import spread_of
from firmware_export.toolchains.boards import FlashCache

# Only a model that reads its links has the worst cases, and the codes alone apart.
OPERATIONS = {
    "open": "open the model",
    "pair": "one pair",
    "pair_worst": "one pair, worst",
    "pair_codes": "one pair, codes alone",
    "top10": "one top-10",
    "top10_worst": "one top-10, worst",
    "top10_codes": "one top-10, codes alone",
}
_PAIR_COUNTS, _SEARCH_COUNTS = (32, 256), (4, 64)
# Each takes a few seconds to emulate.
_SCANNED_BITS, _READ_LINKS = 1 << 31, 1 << 21
_HEAVY_NODES, _WORST_TRIES = 8, 3  # links read only roughly rank the work, so the top few are all tried
_GOLDEN_RATIO = 0.6180339887498949


@dataclass(frozen=True)
class Question:
    is_search: bool
    codes_only: bool
    node: int
    other: int = 0


Nodes = NDArray[np.intp]
Plan = Mapping[str, Sequence[Question]]


class LinkLoad:
    """About how many links a link head reads to answer, which predicts its work."""

    def __init__(self, file: ModelFile) -> None:
        assert file.links and file.head.link
        most = int(file.header["most_links"])
        self.own = np.minimum(np.diff(file.links.indptr), most)
        self.spread = spread_of(file.links, most)
        self.listed = file.head.link.shortlist + file.head.link.nominees

    def pair(self, node: int, other: int, has_memory: bool = False) -> int:
        """From the end with fewer links. Without memory, the far end's list is read again for each of them."""
        near, far = sorted((node, other), key=self.own.__getitem__)
        return int(self.spread[near] + self.own[far] * (1 if has_memory else self.own[near]))


def plan(file: ModelFile, searches: int | None = None) -> Plan:
    """The same on every core. The nodes are spread evenly over the model."""
    living = np.flatnonzero(file.live)
    sides = [living] * 2 if file.sides is None else [living[file.sides[living] == side] for side in (0, 1)]
    sources, targets = (side if len(side) else living for side in sides)
    links = file.work.mean_pair if file.work else 0
    pair_count = _within(_READ_LINKS / (links + 1), _PAIR_COUNTS)
    search_count = searches or _within(
        min(_SCANNED_BITS / file.codes.size / 8, _READ_LINKS / 8 / (links + 1)), _SEARCH_COUNTS
    )
    ends = zip(_spaced(sources, pair_count), _spaced(targets, 2 * pair_count)[::-1], strict=False)
    means = {
        "pair": [Question(False, False, node, other) for node, other in ends],
        "top10": [Question(True, False, node) for node in _spaced(living, search_count)],
    }
    if not file.head.link:
        return means
    by_codes = {f"{key}_codes": [replace(asked, codes_only=True) for asked in means[key]] for key in means}
    return means | by_codes | _heaviest(LinkLoad(file), living, sources, targets)


def _within(count: float, limits: tuple[int, int]) -> int:
    return int(np.clip(count, *limits))


def _spaced(nodes: Nodes, count: int) -> list[int]:
    return nodes[(np.arange(1, count + 1) * _GOLDEN_RATIO % 1 * len(nodes)).astype(int)].tolist()


def _heaviest(load: LinkLoad, living: Nodes, sources: Nodes, targets: Nodes) -> dict[str, list[Question]]:
    def top(nodes: Nodes, count: int) -> set[int]:
        first = max(len(nodes) - count, 0)
        return {
            int(node) for links in (load.spread, load.own) for node in nodes[links[nodes].argpartition(first)[first:]]
        }

    pairs = [
        pair for pair in itertools.product(top(sources, _HEAVY_NODES), top(targets, _HEAVY_NODES)) if len({*pair}) > 1
    ]
    pairs.sort(key=lambda pair: load.pair(*pair))
    return {
        "pair_worst": [Question(False, False, *pair) for pair in pairs[-_WORST_TRIES:]],
        "top10_worst": [Question(True, False, node) for node in top(living, _WORST_TRIES - 1)],
    }


def count_each(build: CrossBuild, file: ModelFile, asked: Plan, cache: FlashCache | None) -> dict[str, list[Work]]:
    """The work of opening, and of every question."""
    rows = (", ".join(str(int(field)) for field in astuple(question)) for question in itertools.chain(*asked.values()))
    (build.folder / "questions.inc").write_text("".join(f"{{{row}}},\n" for row in rows), encoding="ascii")
    counts = iter(count_stretches(build, TEMPLATES / "workload.c", file, {}, cache)[::2])
    return {"open": [next(counts)]} | {key: list(itertools.islice(counts, len(asked[key]))) for key in asked}


def summarise(each: Mapping[str, Sequence[Work]]) -> dict[str, Work]:
    """In the order of OPERATIONS: a mean, or the worst of all the questions of its kind."""

    def summary(key: str) -> Work:
        if key.endswith("_worst"):
            return max([*each[key], *each[key.removesuffix("_worst")]], key=lambda work: work.instructions)
        return Work(*np.mean([astuple(work) for work in each[key]], axis=0).tolist())

    return {key: summary(key) for key in OPERATIONS if key in each}
