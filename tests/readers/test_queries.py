import os
import subprocess
import sys

import pytest

from firmware_export.errors import N2BError
from n2b_edge.readers.queries import read_nodes, read_pairs

KNOWS = {"ann", "bob", "Ann Lee", "Lee, Ann", "Zoë", "#tag", "0", "1", "2", "source", "node7"}.__contains__


def pairs(path, **options):
    batches = read_pairs(path, knows=KNOWS, **options)
    return [pair for a, b in batches for pair in zip(a.to_pylist(), b.to_pylist(), strict=True)]


def nodes(path, **options):
    return [name for batch in read_nodes(path, knows=KNOWS, **options) for name in batch.to_pylist()]


@pytest.mark.parametrize(
    "text",
    [
        "bob ann\nann ann\nbob ann\n",
        "Source;Target\r\nbob;ann\r\nann;ann\r\nbob;ann",
        "who,whom,n\nbob,ann,1\nann,ann,2\nbob,ann,3\n",
        "source,target,logit,probability\nbob,ann,1.5,0.8\nann,ann,2,0.9\nbob,ann,1.5,0.8\n",
        "source,rank,target,logit,probability\nbob,1,ann,1.5,0.8\nann,1,ann,2,0.9\nbob,2,ann,1.5,0.8\n",
    ],
)
def test_pairs_keep_their_order_and_repeats(saved, text):
    assert pairs(saved(text)) == [("bob", "ann"), ("ann", "ann"), ("bob", "ann")]


@pytest.mark.parametrize("first", [("0", "1"), ("source", "ann"), ("zed", "yan"), ("98", "99"), ("#tag", "ann")])
def test_a_first_pair_is_passed_on_even_if_unknown(saved, first):
    assert pairs(saved(",".join(first) + "\nann,bob\nbob,1\n"))[0] == first


@pytest.mark.parametrize("first", ["mallory,evil", "ghost1,ghost2"])
@pytest.mark.parametrize("rows", ["1,2\n" * 6, "node7,node7\n" * 6, "ann,bob\n"])
def test_two_unknown_names_are_never_taken_for_a_header(saved, first, rows):
    assert pairs(saved(f"{first}\n{rows}"))[0] == tuple(first.split(","))


@pytest.mark.parametrize("text", ["id,src,dst\n1,ann,bob\n", "source,target\nann,bob\n", "Item,n,User\nbob,1,ann\n"])
def test_a_header_picks_its_columns_even_if_a_node_has_one_of_its_names(saved, text):
    assert pairs(saved(text)) == [("ann", "bob")]


def test_other_usual_headings_are_skipped_with_a_note(saved, capsys):
    assert pairs(saved("node_a,node_b\nann,bob\n")) == [("ann", "bob")]
    assert "took 'node_a,node_b'" in capsys.readouterr().err


def test_a_first_row_below_an_empty_column_is_no_header(saved):
    assert pairs(saved(",zed,yan\n,ann,bob\n")) == [("zed", "yan"), ("ann", "bob")]


def test_ids_before_the_names_are_refused(saved):
    with pytest.raises(N2BError, match="which two columns"):
        pairs(saved("7,ann,bob\n8,bob,ann\n"))


def test_chosen_columns(saved):
    assert pairs(saved("x,y,z\nann,1,bob\n"), columns="z,x") == [("bob", "ann")]
    assert nodes(saved("x,y\nann,bob\n"), column="y") == ["bob"]


@pytest.mark.parametrize("text", ["", "\n", "source,target\n", "# nothing\n"])
def test_no_pairs(saved, text):
    assert pairs(saved(text)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0\n2\n0\n", ["0", "2", "0"]),
        ("Ann Lee\nAnn Lee\n", ["Ann Lee"] * 2),
        ('Lee, Ann\n"Lee, Ann"\n bob \n', ["Lee, Ann", "Lee, Ann", "bob"]),
        ("node\nann\n", ["ann"]),
        ("name,\nann,\nbob,\n", ["ann", "bob"]),
        ("source\nann\n", ["source", "ann"]),
        ("To invite\n\nName\nann\n", ["ann"]),
        ("zed\nann\n", ["zed", "ann"]),
        ("node8\nnode7\n", ["node8", "node7"]),
        ("Nobody Here\n", ["Nobody Here"]),
        ("#tag\n# note\nann\n", ["#tag", "ann"]),
        ("Zoe\u0308\nAnn\xa0Lee\n", ["Zoë", "Ann Lee"]),
        ("age,name\n1,Ann Lee\n2,bob\n", ["Ann Lee", "bob"]),
        ("age,user_id\n1,0\n2,1\n", ["0", "1"]),
        ("node,remark\nann,x\nbob,y\n", ["ann", "bob"]),
        (",0\n0,ann\n1,bob\n", ["ann", "bob"]),
        ("source,rank,target\nann,1,bob\nann,2,Zoë\n", ["ann", "ann"]),
        ("", []),
    ],
)
def test_nodes(saved, text, expected):
    assert nodes(saved(text)) == expected


def test_faults(saved):
    with pytest.raises(N2BError, match="line 2: only one field"):
        pairs(saved("ann bob\nann\nbob ann\n"))
    with pytest.raises(N2BError, match="line 1: only one field"):
        pairs(saved("ann\nbob\n"))
    with pytest.raises(N2BError, match="a line of its own"):
        nodes(saved("ann,bob\n"))


def test_a_pipe_is_answered_while_it_is_still_open():
    reader, writer = os.pipe()
    os.write(writer, b"ann,bob\n")
    batches = read_pairs(f"/dev/fd/{reader}", knows=KNOWS)
    assert next(batches)[1].to_pylist() == ["bob"]
    os.write(writer, b"bob,ann\n")
    os.close(writer)
    assert [targets.to_pylist() for _, targets in batches] == [["ann"]]
    os.close(reader)


def test_text_is_read_without_the_heavy_libraries(saved):
    script = """
import sys
from n2b_edge.readers.queries import read_pairs
from n2b_edge.readers.read import read_graph
read_graph(sys.argv[1], weight="w", time="at")
list(read_pairs(sys.argv[1], knows=bool))
print(*{"pandas", "scipy", "igraph", "networkx", "numba"} & sys.modules.keys())
"""
    path = saved('from,to,w,at\na, b,1,2024-01-01\nb,"c",2,2024-01-02\n')
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == ""
