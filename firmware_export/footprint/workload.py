"""The operations that a report costs, and counting them on a model."""

from firmware_export.footprint.counting import Work, count_stretches
from firmware_export.footprint.cross_build import TEMPLATES, CrossBuild
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import FlashCache

OPERATIONS = {"open": "open the model", "pair": "one pair", "top10": "one top-10"}
PAIRS = 256
_SEARCH_COUNTS = (4, 64)
_SEARCHED_BITS = 1 << 31  # a few seconds of emulation when no block is skipped


def count_work(
    build: CrossBuild, file: ModelFile, cache: FlashCache | None = None, searches: int | None = None
) -> dict[str, Work]:
    """For each operation, the mean over nodes spread across the model."""
    searches = searches or search_count(file)
    totals = count_stretches(build, TEMPLATES / "workload.c", file, {"PAIRS": PAIRS, "SEARCHES": searches}, cache)
    return {
        operation: Work(total.instructions / repeats, total.misses / repeats)
        for operation, total, repeats in zip(OPERATIONS, totals, (1, PAIRS, searches), strict=True)
    }


def search_count(file: ModelFile) -> int:
    """Fewer for a larger model, so that counting stays quick."""
    return min(max(_SEARCHED_BITS // (file.nodes * file.bits), _SEARCH_COUNTS[0]), _SEARCH_COUNTS[1])
