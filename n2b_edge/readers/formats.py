"""The reader of each format of graph file."""

from collections.abc import Callable
from dataclasses import replace

from firmware_export.errors import N2BError
from n2b_edge.readers import adjacency, arrays, documents, edge_list
from n2b_edge.readers.faults import shown
from n2b_edge.readers.files import TABLES, format_of
from n2b_edge.readers.listing import Listing
from n2b_edge.readers.options import ReadOptions
from n2b_edge.readers.stream import Input

READERS: dict[str, Callable[[Input, ReadOptions], Listing]] = {
    "konect": edge_list.read_konect,
    "adjlist": adjacency.read_adjacency_list,
    "metis": adjacency.read_metis,
    "mtx": arrays.read_matrix_market,
    "mat": arrays.read_matlab,
    "npz": arrays.read_npz,
    "npy": arrays.read_npy,
    "graphml": documents.read_graphml,
    "gexf": documents.read_gexf,
    "gml": documents.read_gml,
    "pajek": documents.read_pajek,
    "json": documents.read_node_link,
}
ALIASES = dict.fromkeys(("csv", "tsv", "txt", "edgelist", "edges", "ncol"), "table") | {"net": "pajek"}


def read_file(source: Input, options: ReadOptions) -> Listing:
    words = [ALIASES.get(word, word) for word in (options.format or "").lower().replace(",", " ").split()]
    known = [*TABLES, *edge_list.STYLES, *READERS]
    if unknown := [word for word in words if word not in known]:
        raise N2BError(f"there is no format {shown(unknown[0])}; choose from {', '.join(known)}")
    format = next((word for word in words if word not in edge_list.STYLES), None) or format_of(source, bool(words))
    options = replace(options, format=",".join(words))
    return edge_list.read_file(source, options, format) if format in TABLES else READERS[format](source, options)
