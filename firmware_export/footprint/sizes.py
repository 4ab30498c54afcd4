"""A model's bytes by section, and what it would take at other widths and in other forms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from firmware_export.model import budget as budgets
from firmware_export.model.data import Quality
from firmware_export.model.file import ModelFile
from firmware_export.model.layout import LINK_SECTIONS

METRICS = ("auc", "auc_hard", "recall10")
FLOAT32 = "float32"
_PARTS = {
    "codes": ("codes",),
    "biases": ("biases", "source_biases"),
    "block index": ("block_codes", "block_reaches"),
    "heads": ("heads", "link_heads", "newcomers"),
    "node traits": ("traits",),
    "class heads": ("class_heads", "class_names"),
    "names": ("names", "name_hashes"),
    "name index": ("name_table",),
    "known links": LINK_SECTIONS,
    "header, notes": ("header", "sides", "removed", "notes"),
}


@dataclass(frozen=True)
class Section:
    name: str
    bytes: int
    float32_bytes: int


@dataclass(frozen=True)
class Option:
    """One way to score this graph's links: a point in the plot of quality against bytes."""

    name: str
    bits: int | None  # None unless it is one of the model's widths
    bytes: int
    quality: dict[str, float] | None  # those of METRICS that were measured


def sections(file: ModelFile) -> list[Section]:
    """They add up to the file's size. The float32 model has a float for each bit and each bias, and no block index."""
    sizes = file.section_sizes()
    roles = 1 if file.source_biases is None else 2
    floats = {"codes": 4 * file.nodes * file.bits, "biases": 4 * roles * file.nodes, "block index": 0}
    grouped = {name: sum(sizes[member] for member in members) for name, members in _PARTS.items()}
    return [Section(name, size, floats.get(name, size)) for name, size in grouped.items() if size]


def widths(original: ModelFile, file: ModelFile) -> list[Option]:
    """Every width of `original`, with the names and links that its cut, `file`, keeps."""
    cut = budgets.Cut(file.bits, budgets.name_form(file), links=bool(_link_bytes(file)))
    options = []
    for head in original.heads:
        width = replace(cut, bits=head.bits)
        size = file.size if head.bits == file.bits else budgets.size_of(original, width)
        options.append(Option(f"{head.bits} bits", head.bits, size, _rated(budgets.quality_of(original, width))))
    return options


def _rated(quality: Quality | None) -> dict[str, float] | None:
    return vars(quality) if quality else None


def references(original: ModelFile, file: ModelFile) -> list[Option]:
    """The codes alone, float32 embeddings and the rivals that training measured, each with the same names as `file`."""
    notes = original.notes
    dimensions = notes.get("float_dimensions", original.bits)  # a cut leaves the floats' quality as it was
    floats = sum(part.float32_bytes for part in sections(file)) + 4 * file.nodes * (dimensions - file.bits)
    names = file.size - budgets.size_of(file, budgets.Cut(file.bits, names="none"))
    bare = budgets.size_of(file, budgets.Cut(file.bits, links=False))
    return [
        *([Option("codes alone (--no-links)", None, bare, _rated(file.head.quality))] if file.head.link else []),
        Option(f"{FLOAT32} x {dimensions}", None, floats, _quality(notes.get("references", {}).get(FLOAT32, ()))),
        *(Option(name, None, size + names, _quality(figures)) for name, (*figures, size) in _rivals(original).items()),
    ]


def _rivals(file: ModelFile) -> dict[str, list[Any]]:
    """By name: METRICS, then bytes. A model from format 1 has figures for one rival, which reads its lists."""
    paths, lists = file.notes.get("references", {}).get("adjacency"), _link_bytes(file)
    name = "mutual friends, weighted" if file.sides is None else "three-step paths"
    return dict(file.notes.get("rivals", {name: [*paths, lists]} if paths and lists else {}))


def _link_bytes(file: ModelFile) -> int:
    return sum(len(file.section(name)) for name in LINK_SECTIONS)


def _quality(figures: Sequence[float | None]) -> dict[str, float] | None:
    return {metric: value for metric, value in zip(METRICS, figures, strict=False) if value is not None} or None
