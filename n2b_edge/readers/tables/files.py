"""What kind of file this is, by its own signature or else its extension, and the table in it if it is one."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import parsing, shown
from n2b_edge.readers.limits import check_sheet, check_size, checked_archive
from n2b_edge.readers.tables.arrow import from_numpy, name_of
from n2b_edge.readers.tables.delimited import SEPARATORS
from n2b_edge.readers.tables.objects import frame_table
from n2b_edge.readers.tables.stream import Input
from n2b_edge.readers.tables.table import Table
from n2b_edge.readers.tables.text import Text

TABLES = {"table": "text", "xlsx": "spreadsheet", "parquet": "Parquet", "jsonl": "JSON Lines"}
SHEET = re.compile(r"sheet\d+")  # as a word of --format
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
    rb"\x89N2": "a model or a patch of ours; give the graph that it was made from",
    rb"\x80[\x02-\x05]": "a pickle; load it in Python, and pass the graph to n2b_edge.train",
    rb"MATLAB 7\.3|\x89HDF": "an HDF5 file; from MATLAB, save it with -v7",
    rb"version https://git-lfs": "only a Git LFS pointer; fetch the file itself with git lfs pull",
    rb"(?i)\s*(<(!doctype|html|\?xml)|\{\\rtf)": "a web page or a document; download the raw file, or save it as CSV",
    rb'(//.*+\s++)*+\s*(strict\s+)?(di)?graph(\s+("[^"]*"|\w+))?\s*\{': "Graphviz DOT; convert it with gv2gml",
    rb"(c\b.*+\s++)*+p [a-z]+ +\d+ +\d+\s": "a DIMACS file; keep only the lines of edges, and pass --columns 2,3",
    rb"(?i)dl[\s,]+n\s*=|nodedef>": "a UCINET DL or GDF file; export it as GraphML or CSV",
}


def format_of(source: Input, is_table: bool = False) -> str:
    head, suffix = source.head[: 1 << 16], Path(re.sub(r"\.(gz|bz2|xz)$", "", source.name.lower())).suffix
    if suffix in (".jsonl", ".ndjson"):
        return "jsonl"
    if format := next((name for name, start in SIGNATURES.items() if re.match(start, head)), None):
        return format
    if suffix in SUFFIXES and not is_table:
        return SUFFIXES[suffix]
    if what := next((what for start, what in REFUSED.items() if re.match(start, head)), None):
        raise N2BError(f"{source.name} is {what}")
    return "table"


def open_table(source: Input, format: str, words: Sequence[str] = (), separator: str | None = None) -> Table | Text:
    """`words` are those of --format. Parquet and JSON Lines name their columns; text has its header yet to find."""
    if format not in ("xlsx", "parquet", "jsonl"):
        separator = next((SEPARATORS[word] for word in words if word in SEPARATORS), separator)
        return Text(source.name, source.blocks(), separator, "comments" in words)
    from pyarrow import json, parquet

    with parsing(source.name, TABLES[format]):
        if format == "xlsx":
            sheet = _sheet_as_csv(source, next(filter(SHEET.fullmatch, words), None))
            return Text(source.name, iter([sheet]), ",", "comments" in words)
        if format == "jsonl":
            return frame_table(json.read_json(pa.BufferReader(source.raw())), source.name)
        file = parquet.ParquetFile(pa.BufferReader(source.raw()))
        check_size(source.name, edges=file.metadata.num_rows)
        return frame_table(_index_first(file.read()), source.name)


def _index_first(table: pa.Table) -> pa.Table:
    """pandas stores its index after the columns, or only as a range. As in `frame_table`, row numbers are left out."""
    for level in reversed((table.schema.pandas_metadata or {}).get("index_columns", [])):
        if isinstance(level, str):
            name, values, table = re.sub(r"__index_level_\d+__", "", level), table[level], table.drop_columns(level)
            if name or not pa.types.is_integer(values.type):
                table = table.add_column(0, name, values)
        elif level["name"]:
            bounds = level["start"], level["stop"], level["step"]
            if len(range(*bounds)) != len(table):
                raise ValueError(f"its index claims {len(range(*bounds)):,} rows, but it has {len(table):,}")
            table = table.add_column(0, str(level["name"]), from_numpy(np.arange(*bounds)))
    return table


def _sheet_as_csv(source: Input, asked: str | None) -> str:
    """A sheet has titles and blank rows just as the text that is saved from it does."""
    from python_calamine import CalamineWorkbook

    archive = checked_archive(source.name, data := source.raw())
    for part in archive.namelist():
        check_sheet(source.name, archive.read(part))
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    filled = {f"sheet{number}": sheet for number, sheet in enumerate(sheets, 1) if sheet.height}
    tables = [sheet for sheet in filled.values() if sheet.width > 1]  # a sheet of notes has one column
    sheets = [sheet for word, sheet in filled.items() if word == asked] if asked else tables or [*filled.values()]
    if len(sheets) != 1 or not sheets[0].start:
        choice = ", ".join(f"{word} ({shown(sheet.name)})" for word, sheet in filled.items()) or "none"
        remedy = "save the one that you mean by itself or, for a graph, name it as in --format sheet2"
        raise N2BError(f"cannot tell which sheet of {source.name} to read; those with data are {choice}\n{remedy}")
    text, rows, left = io.StringIO(newline=None), sheets[0].to_python(skip_empty_area=False), sheets[0].start[1]
    csv.writer(text).writerows([name_of(cell).strip() for cell in row[left:]] for row in rows)
    return text.getvalue()
