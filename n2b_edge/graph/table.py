"""Delimited text as columns of strings."""

import gzip
import os
import sys
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
from pyarrow import csv


def read_columns(path: str | os.PathLike[str], is_data: Callable[[str], bool]) -> list[pa.StringArray]:
    data = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    first = data[:4096].decode(errors="replace").splitlines()[0]
    delimiter = next((mark for mark in "\t,;" if mark in first), " ")
    names = [str(index) for index in range(first.count(delimiter) + 1)]
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=names, skip_rows=0 if is_data(first.split(delimiter)[0]) else 1),
        csv.ParseOptions(delimiter=delimiter),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return [column.combine_chunks() for column in table.columns]
