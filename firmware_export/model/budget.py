"""Cutting a model to a number of bytes, without retraining."""

from dataclasses import astuple, dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model import layout, name_table
from firmware_export.model.blocks import block_index, index_size
from firmware_export.model.data import Head, Quality
from firmware_export.model.encode import Sections, assemble
from firmware_export.model.file import ModelFile
from firmware_export.model.heads import pack_heads
from firmware_export.model.work import MOST_LINKS
from firmware_export.runtime import n2b

NAME_FORMS = ("full", "hashed", "none")
_NAME_SECTIONS = {"full": ("name_table", "names"), "hashed": ("name_table", "name_hashes"), "none": ()}
_ALWAYS_KEPT = ("biases", "source_biases", "sides", "removed", "class_names", "notes")
_SEED_TRIES = 64


@dataclass(frozen=True)
class Cut:
    """What to keep of a model."""

    bits: int
    names: str = "full"
    links: bool = True
    block_index: bool = True  # only speeds a search up, so it goes before any bits do


def name_form(file: ModelFile) -> str:
    parts = file.runtime.parts
    return "full" if parts & n2b.HAS_NAMES else "hashed" if parts & n2b.HAS_NAME_HASHES else "none"


def _form_kept(file: ModelFile, asked: str) -> str:
    """What a model has lost cannot come back."""
    if asked not in NAME_FORMS:
        raise N2BError(f"names must be full, hashed or none, not {asked!r}")
    return max(asked, name_form(file), key=NAME_FORMS.index)


def _heads(file: ModelFile, cut: Cut) -> list[Head]:
    return [head if cut.links else replace(head, link=None) for head in file.heads if head.bits <= cut.bits]


def _copied(file: ModelFile, cut: Cut) -> list[str]:
    """The sections that a cut keeps as they are."""
    with_links = (*layout.LINK_SECTIONS, "traits") if cut.links else ()
    return [*_ALWAYS_KEPT, *_NAME_SECTIONS[_form_kept(file, cut.names)], *with_links]


def _rewritten(file: ModelFile, cut: Cut) -> Sections:
    """The small sections that depend on the cut. Traits serve only the link head."""
    return pack_heads(_heads(file, cut)) | {"newcomers": file.newcomers[:, : None if cut.links else 2].tobytes()}


def size_of(file: ModelFile, cut: Cut) -> int:
    """The size of `apply(file, cut)`, without making it."""
    stored = file.section_sizes() | {"name_hashes": 4 * file.nodes}
    sizes = [stored["header"], file.nodes * cut.bits // 8, *(stored[name] for name in _copied(file, cut))]
    index = index_size(file.nodes, cut.bits) if cut.block_index and stored["block_codes"] else 0
    return sum(map(layout.aligned, [*sizes, *map(len, _rewritten(file, cut).values())])) + index


def apply(file: ModelFile, cut: Cut) -> ModelFile:
    names, codes = _form_kept(file, cut.names), np.ascontiguousarray(file.codes[:, : cut.bits // 8])
    sections = {name: file.section(name).tobytes() for name in _copied(file, cut)}
    sections |= _rewritten(file, cut) | {"codes": codes.tobytes()}
    if cut.block_index and len(file.section("block_codes")):
        sections["block_codes"], sections["block_reaches"] = block_index(
            codes, file.biases, _heads(file, cut)[-1], file.block_codes, file.removed
        )
    header = {name: file.header[name] for name in layout.HEADER.names or ()} | {"bits": cut.bits}
    if not cut.links:
        header |= {"traits": 0, "most_links": MOST_LINKS}
    if names != "full":
        header["number_bits"] = 0
    if names == "none":
        header |= {"parts": header["parts"] & n2b.IS_ONE_SIDE, "name_seed": 0, "name_slots": 0}
    if names == "hashed" != name_form(file):
        return _with_hashed_names(file, header, sections)
    return ModelFile(assemble(header, sections))


def _with_hashed_names(file: ModelFile, header: dict[str, Any], sections: Sections) -> ModelFile:
    """Tries seeds until the runtime finds every name's own node."""
    assert file.name_text is not None
    text, offsets = file.name_text
    starts, found = offsets.astype(np.uint32), np.empty((2, file.nodes), np.uint32)
    room, nodes = len(sections["name_table"]), np.flatnonzero(file.live)
    for seed in range(_SEED_TRIES):
        table = name_table.pack_table(name_table.hash_names(text, offsets, seed), int(header["name_slots"]), file.live)
        if len(table) > room:
            continue
        hashes = name_table.hash_names(text, offsets, seed ^ 0xFFFFFFFF).astype("<u4") * file.live
        sections |= {"name_table": table.ljust(room, b"\0"), "name_hashes": hashes.tobytes()}
        hashed = ModelFile(assemble(header | {"name_seed": seed}, sections))
        for side, row in enumerate(found):
            arguments = text.ctypes.data, starts.ctypes.data, file.nodes, side, row.ctypes.data
            hashed.runtime.call(hashed.runtime.c.n2b_find_many, hashed.runtime.handle, *arguments)
        if (found[0 if file.sides is None else file.sides[nodes], nodes] == nodes).all():
            return hashed
    raise N2BError("the names' hashes collide under every seed tried; keep the names with --names full")


def is_cut_of(file: ModelFile, checksum: int) -> bool:
    """Whether some budget and options make a model with this checksum out of `file`."""
    cuts = product(NAME_FORMS, (True, False), (True, False), file.heads)
    return any(
        apply(file, Cut(head.bits, names, links, index)).runtime.checksum == checksum
        for names, links, index, head in cuts
    )


def quality_of(file: ModelFile, cut: Cut) -> Quality | None:
    return _heads(file, cut)[-1].default_quality


def best_cut(file: ModelFile, budget: int, names: str, links: bool) -> Cut | None:
    """The whole width if it fits. Else the width with the best held-out figures, or the widest where there are none."""
    cuts = (Cut(head.bits, names, links, index) for head in reversed(file.heads) for index in (True, False))
    fitting = [cut for cut in cuts if size_of(file, cut) <= budget]
    if fitting and fitting[0] == Cut(file.bits, names, links):
        return fitting[0]
    return max(fitting, key=lambda cut: _merit(quality_of(file, cut)), default=None)


def _merit(quality: Quality | None) -> float:
    """The sum of the three figures, since recall alone is noisy by about a point."""
    return sum(astuple(quality)) if quality else 0.0


def fit(file: ModelFile, budget: int | None, names: str = "full", links: bool = True) -> ModelFile:
    """The best model that fits. Names and known links are only ever dropped on request."""
    cut = best_cut(file, layout.MAX_SIZE if budget is None else budget, names, links)
    if cut is None:
        raise N2BError(_shortfall(file, budget or 0, Cut(file.heads[0].bits, names, links, block_index=False)))
    is_whole = (cut.bits, size_of(file, cut), _form_kept(file, names)) == (file.bits, file.size, name_form(file))
    return file if is_whole else apply(file, cut)


def _shortfall(file: ModelFile, budget: int, least: Cut) -> str:
    size = size_of(file, least)
    message = (
        f"the model needs {size:,} bytes even at {least.bits} bits: {size - budget:,} over the budget of {budget:,}."
    )
    remedies: dict[tuple[str, ...], int] = {}
    for links in dict.fromkeys((least.links, False)):
        for names in NAME_FORMS[NAME_FORMS.index(least.names) :]:
            options = (f"--names {names}",) * (names != least.names) + ("--no-links",) * (links != least.links)
            if (cut := best_cut(file, budget, names, links)) and cut.bits > max(
                (bits for earlier, bits in remedies.items() if set(earlier) < set(options)), default=0
            ):
                remedies[options] = cut.bits
    if remedies:
        return f"{message}\nIt fits with " + ", or ".join(f"{' '.join(o)} ({b} bits)" for o, b in remedies.items())
    bare = size_of(file, replace(least, names="none", links=False))
    return (
        f"{message}\nNo option is enough: with --names none --no-links it needs {bare:,}. Use a graph with fewer nodes."
    )


def _figures(quality: Quality, before: Quality | None = None) -> str:
    return ", ".join(
        f"{name} {value:.1f}" + (f" (was {vars(before)[name]:.1f})" if before else "")
        for name, value in vars(quality).items()
    )


def _without_links(original: ModelFile, cut: ModelFile, budget: int) -> list[str]:
    other = best_cut(original, budget, name_form(cut), links=False)
    if not cut.head.link or other is None or (quality := quality_of(original, other)) is None:
        return []
    return [f"with --no-links these bytes would hold {other.bits} bits, and give {_figures(quality)}"]


def describe(original: ModelFile, cut: ModelFile, budget: int | None = None) -> list[str]:
    """What a cut cost, for the user."""
    notes, lost_links = [], original.runtime.parts & ~cut.runtime.parts & n2b.HAS_LINKS
    if cut.bits != original.bits:
        notes.append(f"cut from {original.bits} to {cut.bits} bits a node: {cut.size:,} bytes")
    if (cut.bits != original.bits or (lost_links and original.head.link)) and (now := cut.head.default_quality):
        notes.append(f"held-out quality at {cut.bits} bits: {_figures(now, original.head.default_quality)}")
        notes += _without_links(original, cut, budget or cut.size)
    if name_form(cut) == "hashed" != name_form(original):
        table = name_table.unpack_table(cut.section("name_table"), cut.nodes)
        rate = name_table.false_match_rate(table, int(cut.header["name_slots"]))
        notes.append(
            f"names are hashed: none collide, an unknown name matches with chance {rate:.1e}, results are indices"
        )
        if (extra := len(cut.section("name_hashes")) - len(original.section("names"))) > 0:
            notes.append(f"these names are shorter than their hashes: --names full takes {extra:,} fewer bytes")
    if name_form(cut) == "none" != name_form(original):
        notes.append("names are left out: nodes go by index")
    if lost_links:
        notes.append("known links are left out: scores go by the codes alone, and a search may return a known link")
    if len(original.section("block_codes")) and not len(cut.section("block_codes")):
        notes.append("the block index is left out: a search gives the same answers, but reads every code")
    return notes
