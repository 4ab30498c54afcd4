import gzip
import io
import json
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy import sparse

from firmware_export.errors import N2BError
from n2b_edge.readers.read import read_graph


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<i8", "fortran_order": False, "shape": shape})
    return file.getvalue()


def empty_npz(nodes):
    file = io.BytesIO()
    sparse.save_npz(file, sparse.coo_array((nodes, nodes)))
    return file.getvalue()


def parquet_with_an_index_of(rows):
    table = pa.table(pd.DataFrame({"item": [5, 6]}).rename_axis("user"))
    about = table.schema.pandas_metadata
    about["index_columns"][0]["stop"] = rows
    parquet.write_table(table.replace_schema_metadata({"pandas": json.dumps(about)}), file := io.BytesIO())
    return file.getvalue()


CLAIMS = {
    "nodes": lambda: "%%MatrixMarket matrix coordinate pattern general\n99000000 99000000 1\n1 2\n",
    "entries": lambda: "%%MatrixMarket matrix coordinate pattern general\n90000 90000 400000000\n1 2\n",
    "pajek": lambda: "*Vertices 99000000\n*Edges\n1 2\n",
    "npy": lambda: npy_header((400_000_000, 2)),
    "npz": lambda: empty_npz(99_000_000),
    "parquet": lambda: parquet_with_an_index_of(400_000_000),
    "gzip": lambda: gzip.compress(b"<graphml><graph>") + gzip.compress(b'<node id="a"/>' * 100_000) * 1000,
    "entities": lambda: '<?xml version="1.0"?><!DOCTYPE gexf [<!ENTITY a "aaaa">]><gexf>&a;</gexf>',
}


@pytest.mark.parametrize("kind", CLAIMS)
def test_a_small_file_that_claims_much_is_refused_before_the_memory_is_taken(saved, kind):
    path = saved(CLAIMS[kind]())
    tracemalloc.start()
    try:
        with pytest.raises(N2BError, match=r"claims|unpacks|entities"):
            read_graph(path)
        assert tracemalloc.get_traced_memory()[1] < 64 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("cell", ["XFD1048576", "Z900000"])
def test_a_sheet_with_a_stray_cell_far_out_is_refused(tmp_path, cell):
    book = openpyxl.Workbook()
    for row in ("source", "target"), ("a", "b"):
        book.active.append(row)
    book.active[cell].number_format = "0.0"
    book.save(path := tmp_path / "links.xlsx")
    assert read_graph(path).edge_count == 1  # a format alone takes no room
    book.active[cell] = "x"
    book.save(path)
    with pytest.raises(N2BError, match="stray cells"):
        read_graph(path)


def test_json_on_one_long_line_is_ordinary(load):
    document = {
        "nodes": [{"id": "a", "note": "x" * (17 << 20)}, {"id": "b"}],
        "links": [{"source": "a", "target": "b"}],
    }
    assert load(json.dumps(document)).graph.edge_count == 1
