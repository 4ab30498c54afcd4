"""A model's bytes by section, and what it would take at other widths and in other forms."""

from dataclasses import dataclass, replace

from firmware_export.model import budget as budgets
from firmware_export.model.data import Quality
from firmware_export.model.file import ModelFile

ADJACENCY = "adjacency list"
_PARTS = {
    "codes": ("codes",),
    "biases": ("biases",),
    "block index": ("block_codes", "block_reaches"),
    "link heads": ("heads",),
    "class heads": ("class_heads", "class_names"),
    "names": ("names", "name_hashes"),
    "name index": ("name_table",),
    "known links": ("links",),
    "header, notes": ("header", "sides", "notes"),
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
    quality: Quality | None


def sections(file: ModelFile) -> list[Section]:
    """They add up to the file's size. The float32 model has a float for each bit and each bias, and no block index."""
    sizes = file.section_sizes()
    floats = {"codes": 4 * file.nodes * file.bits, "biases": 4 * file.nodes, "block index": 0}
    grouped = {name: sum(sizes[member] for member in members) for name, members in _PARTS.items()}
    return [Section(name, size, floats.get(name, size)) for name, size in grouped.items() if size]


def widths(original: ModelFile, file: ModelFile) -> list[Option]:
    """Every width of `original`, with the names and links that its cut, `file`, keeps."""
    cut = budgets.Cut(file.bits, budgets.name_form(file), links=bool(len(file.section("links"))))
    sizes = {head.bits: budgets.size_of(original, replace(cut, bits=head.bits)) for head in original.heads}
    sizes[file.bits] = file.size
    return [Option(f"{head.bits} bits", head.bits, sizes[head.bits], head.quality) for head in original.heads]


def references(original: ModelFile, file: ModelFile) -> list[Option]:
    """float32 embeddings and the plain adjacency list, with the same names as `file`."""
    notes, kept = original.notes, {part.name: part.bytes for part in sections(file)}
    scored = {name: Quality(*figures) for name, figures in notes.get("references", {}).items()}
    dimensions = notes.get("float_dimensions", original.bits)  # a cut leaves the floats' quality as it was
    floats = sum(part.float32_bytes for part in sections(file)) + 4 * file.nodes * (dimensions - file.bits)
    options = [Option(f"float32 x {dimensions}", None, floats, scored.get("float32"))]
    if "edges" in notes:
        plain = 4 * (file.nodes + 1) + 8 * notes["edges"] + kept.get("names", 0) + kept.get("name index", 0)
        options.append(Option(ADJACENCY, None, plain, scored.get("adjacency")))
    return options
