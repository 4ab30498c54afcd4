import csv

import pandas as pd
import pytest

from firmware_export.errors import N2BError
from n2b_edge.readers.labels import read_labels
from n2b_edge.readers.listing import ReadOptions
from n2b_edge.readers.queries import read_pairs
from n2b_edge.readers.read import read_graph
from tests.readers.named import linked, links, measures
from tests.support import shared

FRAME = pd.DataFrame({"at": pd.to_datetime([60, 90], unit="s"), "source": ["007", "NA"], "target": [7, 8]})
WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
    "json": lambda frame, path: frame.to_json(path, orient="records", date_format="iso"),
    "xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1, index=False),
    "csv": lambda frame, path: frame.to_csv(path),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_gives_the_graph_of_the_dataframe_that_it_was_saved_from(tmp_path, kind):
    WRITERS[kind](FRAME, path := tmp_path / f"[links].{kind}")
    for source in path, FRAME:
        assert measures(read_graph(source, time="at"), "times") == {"007-7": 60, "8-NA": 90}


@pytest.mark.parametrize("kind", ["parquet", "jsonl", "xlsx"])
def test_pairs_and_labels_come_in_the_same_kinds_of_file(tmp_path, kind):
    WRITERS[kind](FRAME, path := tmp_path / f"pairs.{kind}")
    ((sources, targets),) = read_pairs(path, knows=bool)
    assert (sources.to_pylist(), targets.to_pylist()) == (["007", "NA"], ["7", "8"])
    WRITERS[kind](pd.DataFrame({"node": ["007", "NA"], "class": [1, 2]}), path)
    assert read_labels(path, read_graph(FRAME)).classes == ["1", "2"]


@pytest.mark.parametrize("users", [[1, 2, 3], [5, 1, 2], ["ann", "bob", "cy"]])
def test_parquet_keeps_the_index_that_pandas_stored(tmp_path, users):
    frame = pd.DataFrame({"user": users, "item": [10, 11, 10], "n": [1, 2, 3]}).set_index("user")
    frame.to_parquet(path := tmp_path / "links.parquet")
    assert links(read_graph(path)) == links(read_graph(frame)) == linked(*zip(users, frame["item"], strict=True))


def test_a_workbook_of_several_tables_needs_the_number_of_its_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        FRAME.to_excel(book, sheet_name="May")
        FRAME[:1].to_excel(book, sheet_name="June")
    with pytest.raises(N2BError, match=r"sheet1 \('May'\), sheet2 \('June'\)\n.*--format sheet2"):
        read_graph(path)
    assert links(read_graph(path, format="sheet2")) == linked("007-7")


def test_a_sheet_of_notes_is_no_table(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Read me": ["Exported in May"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Links")
    assert links(read_graph(path)) == linked("007-7", "NA-8")


def test_ids_that_a_float_has_rounded_are_refused(saved):
    with pytest.raises(N2BError, match=r"row 1 .* was rounded"):
        read_graph(pd.DataFrame({"source": [1.0, 2.0**60 + 1], "target": [2, 3]}))
    with pytest.raises(N2BError, match="was rounded"):
        read_graph(saved(f'{{"source": {2**63 + 1}, "target": 1}}\n', "links.jsonl"))


def test_a_pivot_table_is_refused_until_it_is_called_a_matrix():
    pivot = pd.crosstab(pd.Series([*"aabc"], name="user"), pd.Series([*"xyyz"], name="film"))
    with pytest.raises(N2BError, match="--format matrix"):
        read_graph(pivot)
    assert links(read_graph(pivot, format="matrix")) == linked("a-x", "a-y", "b-y", "c-z")


def test_files_that_were_once_misread_give_their_counts_or_stop():
    folder = shared("faults")
    with (folder / "INDEX.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert len(rows) >= 16
    for row in rows:
        asked = dict([row["options"][2:].split()] if row["options"] else [])
        for options in asked, {}:
            try:
                graph = read_graph(folder / row["file"], ReadOptions(**options))
            except N2BError:
                assert not options and row["must_load"] == "no", row
            else:
                assert (graph.node_count, graph.edge_count) == (int(row["nodes"]), int(row["edges"])), row


def test_a_matrix_with_its_columns_in_another_order():
    path = shared("faults/adjacency-columns-reordered.csv")
    for source in path, pd.read_csv(path), pd.read_csv(path, index_col=0):
        assert (read_graph(source).node_count, read_graph(source).edge_count) == (20, 40)
