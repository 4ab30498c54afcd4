"""The formats of graph files, and how each is recognised: by its content first, since extensions mislead."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from firmware_export.errors import N2BError
from n2b_edge.readers import adjacency, documents, edge_list, matrices
from n2b_edge.readers.fields import shown
from n2b_edge.readers.foreign import refuse_foreign
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.stream import Input


@dataclass(frozen=True)
class Format:
    read: Callable[[Input, Request], Listing]
    start: bytes | None = None  # a pattern for the first bytes
    aliases: tuple[str, ...] = ()


_XML = rb"(?s)\s*(?=<).{0,4000}?<(\w+:)?"
_GML_PREAMBLE = rb'\s*(?:(?:#[^\r\n]*+|(?!graph\b)\w++[ \t]++(?:"[^"]*+"|[\d.]++))\s++){0,200}+'
FORMATS = {
    "table": Format(edge_list.read_text, aliases=("csv", "tsv", "txt", "edgelist", "edges", "ncol", "snap")),
    "headerless": Format(partial(edge_list.read_text, headerless=True)),
    "konect": Format(edge_list.read_konect, rb"%\s*(bip|sym|asym)\b"),
    "adjlist": Format(adjacency.read_adjacency_list, aliases=("adj",)),
    "metis": Format(adjacency.read_metis),
    "mtx": Format(matrices.read_matrix_market, rb"(?i)\s*%+MatrixMarket", ("matrixmarket", "matrix-market", "mm")),
    "mat": Format(matrices.read_matlab, rb"MATLAB 5\.0 MAT-file", ("matlab",)),
    "npz": Format(matrices.read_npz, rb"(?s)PK\x03\x04.{26}\w+\.npy"),
    "npy": Format(matrices.read_npy, rb"\x93NUMPY"),
    "graphml": Format(documents.read_graphml, _XML + rb"graphml[\s>]"),
    "gexf": Format(documents.read_gexf, _XML + rb"gexf[\s>]"),
    "gml": Format(documents.read_gml, _GML_PREAMBLE + rb"graph\s*\["),
    "pajek": Format(documents.read_pajek, rb"(?i)\s*(%[^\r\n]*+\s++)*+\*(vertices[ \t]+\d|network\b)", ("net",)),
    "json": Format(documents.read_node_link, rb'\s*(\{\s*"[^"]*"\s*:|\[\s*(\{\s*"|\[\s*["\d]))', ("node-link",)),
}
# Only for formats that have no sure mark of their own.
SUFFIXES = {".adjlist": "adjlist", ".metis": "metis", ".mat": "mat", ".gml": "gml"}


def marked_format(source: Input) -> str | None:
    head = source.head.removeprefix(codecs.BOM_UTF8)
    return next((name for name, format in FORMATS.items() if format.start and re.match(format.start, head)), None)


def read_file(source: Input, request: Request, format: str | None = None) -> Listing:
    if format is None:
        return FORMATS[_detect(source)].read(source, request)
    for name, known in FORMATS.items():
        if format.lower().lstrip(".") in (name, *known.aliases):
            return known.read(source, request)
    raise N2BError(f"there is no format {shown(format)}; choose from {', '.join(FORMATS)}")


def _detect(source: Input) -> str:
    if name := marked_format(source):
        return name
    refuse_foreign(source)
    if source.suffix in SUFFIXES and (source.suffix != ".mat" or b"\0" in source.head):
        return SUFFIXES[source.suffix]
    if adjacency.is_metis(source):
        return "metis"
    return "adjlist" if adjacency.is_adjacency_list(source) else "table"
