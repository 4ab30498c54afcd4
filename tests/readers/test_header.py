import random

import networkx as nx
import pytest

from firmware_export.errors import N2BError
from tests.readers.named import linked, links

WORDS = "ann,bob\nbob,cy\ncy,ann\ncy,dan\n"
NUMBERS = "1,2\n2,3\n3,1\n3,4\n"


@pytest.mark.parametrize(
    "header",
    [
        *["Source,Target", "FROM,TO", "src,dst", "node1,node2", "Node A,Node B", "gene_a,gene_b", "u,v", "#one,two"],
        *["character1,character2", "follower_id,followee_id", "person,friend", "parent,child", ":START_ID,:END_ID"],
    ],
)
@pytest.mark.parametrize("body", [WORDS, NUMBERS])
def test_a_header_never_becomes_two_nodes(load, header, body):
    assert load(f"{header}\n{body}").graph.node_count == 4


@pytest.mark.parametrize(
    "text",
    [
        "Absender,Empfänger\n" + NUMBERS,
        "a,b\n" + NUMBERS,
        "0,1,2\n" + NUMBERS.replace("\n", ",0.5\n") * 3,
        "wer,wen,wieviel\n" + WORDS.replace("\n", ",1.5\n"),
        "source,target\n" + WORDS.replace("dan", "target"),
        "word,other,count\n" + WORDS.replace("dan", "word").replace("\n", ",2\n"),
    ],
)
def test_the_rows_below_give_a_header_away(load, text):
    assert load(text).graph.node_count == 4


@pytest.mark.parametrize(
    "text",
    [
        "eve,ann\n" + WORDS,
        "0,1\n" + NUMBERS,
        "8,9\n" + WORDS,
        "hub,1\n" + NUMBERS,
        "node1,node2\nnode3,node4\nnode4,node5\n",
        "Team A,Team B\nTeam C,Team D\nTeam D,Team E\n",
        "a,b\nc,d\nd,e\n",
        "source,a\na,b\nb,sink\n",
        "user,group\nuser,file\ngroup,file\n",
        "ann,bob\ncy,dan\neve,fay\n",
        "eve@x.org,fay@x.org\nann@x.org,bob@x.org\nbob@x.org,cy@x.org\n",
        "eve,fay\nuser,item\nuser,ann\nann,item\nfay,ann\n",
        "ann,bob\n",
        "source1,target1\nsource2,target1\n",
        "eve,fay\n" + WORDS * 60_000 + "fay,ann\n",
    ],
    ids=lambda text: text[:20],
)
def test_a_first_link_is_never_dropped(load, text):
    assert links(load(text)) == linked(*(line.split(",") for line in text.splitlines()))


@pytest.mark.parametrize("first", ["eve,fay", "wer,wen", "NA,null"])
def test_two_words_found_nowhere_else_need_an_option(load, first):
    text = f"{first}\n{WORDS}"
    with pytest.raises(N2BError, match=f"--columns {first}\nfor a link, pass --format headerless"):
        load(text)
    assert load(text, columns=first).graph.node_count == 4
    assert load(text, format="headerless").graph.node_count == 6


def test_two_words_above_names_with_digits_may_be_a_link(load):
    text = "gateway,printer\npc1,pc2\npc2,pc3\npc3,pc1\npc3,pc4\npc4,pc1\n"
    with pytest.raises(N2BError, match="--columns gateway,printer"):
        load(text)
    assert load(text, columns="gateway,printer").graph.node_count == 4


@pytest.mark.parametrize("nodes", [100, 12_000])
@pytest.mark.parametrize(("per_node", "way"), [(1, 1), (2, 1), (2, -1), (8, 1), (8, -1)])
def test_weights_with_the_range_of_the_ids_need_no_option(load, nodes, per_node, way):
    rng = random.Random(0)
    pairs = sorted(edge[::way] for edge in nx.barabasi_albert_graph(nodes, per_node, seed=0).edges)
    assert load("".join(f"{a} {b} {rng.randrange(1, nodes)}\n" for a, b in pairs)).columns == ("1", "2")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("id,doctor_id,ward_id\n1,1,10\n2,1,11\n3,2,10\n", ("doctor_id", "ward_id")),
        ("ann,101,5\nbob,102,3\nann,102,4\ncy,101,1\n", ("1", "2")),
        ("1 2 4\n1 3 2\n1 4 5\n", ("1", "2")),
        ('"from" "to"\n"1" "a" "b"\n"3" "b" "c"\n"4" "c" "a"\n', ("from", "to")),
    ],
)
def test_columns_with_one_reading_need_no_option(load, text, columns):
    assert load(text).columns == columns


def test_full_rows_above_a_header_are_not_dropped_as_a_title(load):
    with pytest.raises(N2BError, match="line 2: this seems to be the header"):
        load("eve,fay\nfrom,to\n" + WORDS)


def test_source_and_target_as_nodes_need_an_option(load):
    with pytest.raises(N2BError, match="header or a link"):
        load("source,target\nsource,a\na,target\n")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("ann\tlikes\tbob\nbob\tknows\tcy\ncy\tlikes\tann\n", "1,3"),
        ("ann,1,bob\nbob,2,cy\ncy,1,ann\n", "1,3"),
        ("".join(f"{row},{row % 7 + 50},{row * 3 % 7 + 50}\n" for row in range(20)), "2,3"),
        ("src_mac,dst_mac,src_ip,dst_ip\na,b,c,d\n", "src_ip,dst_ip"),
        ("".join(f"{row} {(row + 1) % 20} {(row + 2) % 20}\n" for row in range(20)), "1,2"),
        (",Alien,Brazil,Dune\n" + "".join(f"{n},{n % 5},{n * 2 % 5},{n * 3 % 5}\n" for n in range(20)), "Alien,Dune"),
        ("n,head,tail\n" + "".join(f"{row * 5 % 13},{row % 13},{row * 3 % 13}\n" for row in range(20)), "head,tail"),
        ("user_id,visit,item_id\n1,2,70\n2,1,80\n", "user_id,item_id"),
        ("0,2,ann,bob\n1,1,bob,cy\n2,5,cy,ann\n", "3,4"),
        ("Nr;Kunde;Artikel\n1;1;1001\n2;1;1002\n3;2;1001\n", "Kunde,Artikel"),
        ("".join(f"{row + 1} {row * 7 % 20} {row * 3 % 40 + 500}\n" for row in range(30)), "2,3"),
        ("V1,V2,V3\nann,likes,bob\nbob,likes,cy\ncy,knows,ann\n", "V1,V3"),
        ("V1,V2,V3,V4,V5\n0,1,1,0,0\n1,0,0,1,0\n1,0,0,1,0\n0,1,1,0,1\n0,0,0,1,0\n", "V4,V5"),
        ("person,company,from,to\nann,acme,2001,2005\nbob,acme,2003,2009\n", "person,company"),
        ("north,1,2\nsouth,2,3\nnorth,3,1\n", "2,3"),
        ("".join(f"{row * 3} {row * 7 % 20} {row * 11 % 90 + 200}\n" for row in range(40)), "2,3"),
        ("140 1 2\n160 2 3\n180 3 1\n", "2,3"),
        ("".join(f"{1_700_000_000 + row} {row % 7} {row % 5 + 50}\n" for row in range(20)), "2,3"),
        ("".join(f"{row // 2} {row % 13} {row * 5 % 13}\n" for row in range(60)), "2,3"),
        ("1 2 1 10 0\n2 3 1 11 0\n3 4 2 12 1\n4 5 1 13 0\n5 6 3 14 1\n", "1,2"),
    ],
)
def test_unclear_columns_are_shown_with_the_option(load, text, columns):
    with pytest.raises(N2BError, match=r"--columns A,B.*\n.*distinct values.*\n +1 .*\n +2 .*\n +3 "):
        load(text)
    assert load(text, columns=columns).columns == tuple(columns.split(","))


@pytest.mark.parametrize(
    ("columns", "message"), [("a,nope", "no column 'nope'"), ("1,4", "no column '4'"), ("1,a", "twice"), ("a", "two")]
)
def test_wrong_columns(load, columns, message):
    with pytest.raises(N2BError, match=message):
        load("a,b,c\n1,2,3\n", columns=columns)


def test_a_first_row_of_exact_counts_is_no_link(load):
    clique = [(a, b) for a in range(1, 6) for b in range(1, a)]
    rows = "".join(f"{a} {b}\n" for a, b in clique)
    with pytest.raises(N2BError, match="counts of nodes and links"):
        load("5 10\n" + rows)
    assert links(load("5 11\n" + rows)) == linked(*clique, (5, 11))
