"""Files that are not read, but that people may well try: each is refused by name, so that none is misread."""

import codecs
import re

from firmware_export.errors import N2BError
from n2b_edge.readers.stream import Input

_AS_CSV = "save the table as CSV"
FOREIGN = [
    (rb"(?s)PK\x03\x04.*(\[Content_Types\]|opendocument)|\xd0\xcf\x11\xe0", "a spreadsheet or a document", _AS_CSV),
    (rb"PK\x03\x04|(?s:.{257})ustar[\0 ]", "an archive", "unpack it, and give the file that is inside"),
    (rb"\x28\xb5\x2f\xfd", "compressed with zstd", "unpack it, or pipe it in from zstdcat"),
    (rb"PAR1\x15|ARROW1\0", "a Parquet or Arrow file", f"{_AS_CSV}, or pass it as a DataFrame in Python"),
    (rb"\x80[\x02-\x05]", "a pickle", "load it in Python, and pass the graph to n2b_edge.train"),
    (rb"MATLAB 7\.3|\x89HDF", "an HDF5 file", "from MATLAB, save it with -v7"),
    (rb"SQLite format 3\0", "a database", _AS_CSV),
    (rb"version https://git-lfs", "only a Git LFS pointer", "fetch the file itself with git lfs pull"),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", "download the raw file"),
    (rb"\s*<\?xml", "XML, but neither GraphML nor GEXF", _AS_CSV),
    (rb"\s*\{\\rtf", "rich text", "save it as plain text"),
    (rb'(//.*+\s++)*+\s*(strict\s+)?(di)?graph(\s+("[^"]*"|\w+))?\s*\{', "Graphviz DOT", "convert it with gv2gml"),
    (rb"(c\b.*+\s++)*+p [a-z]+ +\d+ +\d+\s", "a DIMACS file", "keep only the lines of edges, and pass --columns 2,3"),
    (rb"(?i)dl[\s,]+n\s*=", "a UCINET DL file", "export it as GraphML or CSV"),
    (rb"nodedef>", "a GDF file", "export it as GraphML or CSV"),
]


def refuse_foreign(source: Input) -> None:
    head = source.head.removeprefix(codecs.BOM_UTF8)[: 1 << 16]
    for start, what, remedy in FOREIGN:
        if re.match(start, head):
            raise N2BError(f"{source.name} is {what}; {remedy}")
