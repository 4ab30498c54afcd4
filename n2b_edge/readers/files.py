"""What kind of file this is, by its own signature or else its extension, and the table in it if it is one."""

import csv
import io
import re
import zipfile

import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import name_of
from n2b_edge.readers.faults import parsing
from n2b_edge.readers.limits import check_sheet, check_size
from n2b_edge.readers.stream import Input
from n2b_edge.readers.table import Table, frame_table
from n2b_edge.readers.text import Text

TABLES = {"table": "text", "xlsx": "spreadsheet", "parquet": "Parquet", "jsonl": "JSON Lines"}
_XML = rb"(?s)\s*(?=<).{0,4000}?<(\w+:)?"
SIGNATURES = {
    "konect": rb"%\s*(bip|sym|asym)\b",
    "mtx": rb"(?i)\s*%+MatrixMarket",
    "mat": rb"MATLAB 5\.0 MAT-file",
    "npz": rb"(?s)PK\x03\x04.{26}\w+\.npy",
    "npy": rb"\x93NUMPY",
    "xlsx": rb"(?s)PK\x03\x04.*(\[Content_Types\]|xl/|opendocument\.spreadsheet)",
    "parquet": rb"PAR1\x15",
    "graphml": _XML + rb"graphml[\s>]",
    "gexf": _XML + rb"gexf[\s>]",
    "gml": rb'\s*(?:(?:#[^\r\n]*+|(?!graph\b)\w++[ \t]++(?:"[^"]*+"|[\d.]++))\s++){0,200}+graph\s*\[',
    "pajek": rb"(?i)\s*(%[^\r\n]*+\s++)*+\*(vertices[ \t]+\d|network\b)",
    "jsonl": rb'\s*\{\s*"[^\r\n]*\}[ \t]*[\r\n]\s*\{',
    "json": rb'\s*(\{\s*"[^"]*"\s*:|\[\s*(\{\s*"|\[\s*["\d]))',
}
SUFFIXES = {".adjlist": "adjlist", ".metis": "metis", ".graph": "metis", ".gml": "gml", ".xlsx": "xlsx"}
# Files that people may well try. Some of them would otherwise pass for tables.
REFUSED = {
    rb"PK\x03\x04|(?s:.{257})ustar[\0 ]|\x28\xb5\x2f\xfd": "an archive; unpack it, and give the file that is inside",
    rb"\xd0\xcf\x11\xe0|SQLite format 3|ARROW1\0": "an old spreadsheet or a database; save the table as CSV",
    rb"\x80[\x02-\x05]": "a pickle; load it in Python, and pass the graph to n2b_edge.train",
    rb"MATLAB 7\.3|\x89HDF": "an HDF5 file; from MATLAB, save it with -v7",
    rb"version https://git-lfs": "only a Git LFS pointer; fetch the file itself with git lfs pull",
    rb"(?i)\s*(<(!doctype|html|\?xml)|\{\\rtf)": "a web page or a document; download the raw file, or save it as CSV",
    rb'(//.*+\s++)*+\s*(strict\s+)?(di)?graph(\s+("[^"]*"|\w+))?\s*\{': "Graphviz DOT; convert it with gv2gml",
    rb"(c\b.*+\s++)*+p [a-z]+ +\d+ +\d+\s": "a DIMACS file; keep only the lines of edges, and pass --columns 2,3",
    rb"(?i)dl[\s,]+n\s*=|nodedef>": "a UCINET DL or GDF file; export it as GraphML or CSV",
}


def format_of(source: Input, is_table: bool = False) -> str:
    head = source.head[: 1 << 16]
    if source.suffix in (".jsonl", ".ndjson"):
        return "jsonl"
    if format := next((name for name, start in SIGNATURES.items() if re.match(start, head)), None):
        return format
    if source.suffix in SUFFIXES and not is_table:
        return SUFFIXES[source.suffix]
    if what := next((what for start, what in REFUSED.items() if re.match(start, head)), None):
        raise N2BError(f"{source.name} is {what}")
    return "table"


def open_table(source: Input, format: str, separator: str | None = None, comments: bool = False) -> Table | Text:
    """Parquet and JSON Lines name their columns. In text, the header is yet to be found."""
    if format not in ("xlsx", "parquet", "jsonl"):
        return Text(source, separator, comments)
    with parsing(source.name, TABLES[format]):
        if format == "xlsx":
            return Text(Input(source.name, content=_sheet_as_csv(source)), ",", comments)
        if format == "jsonl":
            from pyarrow import json

            return frame_table(json.read_json(pa.BufferReader(source.raw())), source.name)
        from pyarrow import parquet

        file = parquet.ParquetFile(pa.BufferReader(source.raw()))
        check_size(source.name, edges=file.metadata.num_rows)
        columns = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]  # pandas adds it
        return frame_table(file.read(columns), source.name)


def _sheet_as_csv(source: Input) -> bytes:
    """A sheet has titles and blank rows just as the text that is saved from it does."""
    from python_calamine import CalamineWorkbook

    archive = zipfile.ZipFile(file := source.archive())
    for part in archive.namelist():
        check_sheet(source.name, archive.read(part))
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.getvalue()))
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    sheets = [sheet for sheet in sheets if sheet.height]
    if len(sheets) != 1 or not sheets[0].start:
        raise N2BError(f"{source.name} has {len(sheets)} sheets with data; save the one that you mean by itself")
    text, rows, left = io.StringIO(), sheets[0].to_python(skip_empty_area=False), sheets[0].start[1]
    csv.writer(text).writerows([name_of(cell).strip() for cell in row[left:]] for row in rows)
    return text.getvalue().encode()
