import bz2
import csv
import gzip
import io
import lzma
import random

import pytest

from firmware_export.errors import N2BError
from firmware_export.model.data import MAX_NAME_BYTES
from n2b_edge.readers import limits
from n2b_edge.readers.tables import stream
from tests.readers.named import linked, links, measures

TRIANGLE = linked("ann-bob", "bob-cy", "cy-ann")
CSV = "source,target\nann,bob\nbob,cy\ncy,ann\n"
SAVED_AS = {
    "plain": CSV,
    "no header": "ann,bob\nbob,cy\ncy,ann",
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "double colons": "ann::bob::5\nbob::cy::3\ncy::ann::1\n",
    "aligned": "  ann   bob \nbob\t cy\n\tcy ann\n",
    "tabs and spaces": "ann\tbob\nbob cy\ncy\tann\n",
    "two tabs": "ann\t\tbob\nbob\t\tcy\ncy\t\tann\n",
    "remarks": "ann,bob,old\nbob,cy,new\ncy,ann,old\n",
    "arrows": "ann -> bob\nbob -> cy\ncy -> ann\n",
    "space after commas": CSV.replace(",", ", "),
    "space before quotes": '"ann", "bob"\n"bob" , "cy"\n"cy", "ann"\n',
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "doubled returns": CSV.replace("\n", "\r\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "blank lines": "\n\nsource,target\n\nann,bob\n  \nbob,cy\n,\ncy,ann\n\n",
    "comments": "# Who knows whom, 2024\n% more\n#####\nann bob\n# between\nbob cy # close\ncy ann\n",
    "many comments": "# a long licence\n" * 3000 + CSV,
    "title": "Friends\n" + CSV,
    "title with a comma": "Friends, by year\n\n" + CSV,
    "title without header": "Who knows whom\n\nann bob\nbob cy\ncy ann\n",
    "title as wide as the rows": "Calls of May\n\nwer wen n\nann bob 1\nbob cy 2\ncy ann 1\n",
    "a long remark": f"from,to,note\nann,bob,{'x' * 200_000}\nbob,cy,\ncy,ann,\n",
    "export details": "Exported,2024-01-02\nRows,3\n\n" + CSV,
    "groups over the header": "People,,Details\nuser,friend,n\nann,bob,1\nbob,cy,2\ncy,ann,1\n",
    "excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "code fence": f"```csv\n{CSV}```\n",
    "trailing delimiter": CSV.replace("\n", ",\n"),
    "pandas index": ",x,y\n0,ann,bob\n1,bob,cy\n2,cy,ann\n",
    "pandas index twice": "Unnamed: 0,x,y\n0,ann,bob\n1,bob,cy\n2,cy,ann\n",
    "pandas numbered columns": "0,1\nann,bob\nbob,cy\ncy,ann\n",
    "R write.table": '"V1" "V2"\n"1" "ann" "bob"\n"2" "bob" "cy"\n"3" "cy" "ann"\n',
    "edge ids": "id,who,whom\n1,ann,bob\n2,bob,cy\n3,cy,ann\n",
    "ends further along": "weight,type,To,From\n1,x,ann,bob\n2,x,bob,cy\n3,x,cy,ann\n",
    "commented header": "# weight from to\n1 ann bob\n2 bob cy\n3 cy ann\n",
    "dates from and to": "from,to,x,y\n" + "".join(f"2020-01-01,2021-01-01,{row}\n" for row in CSV.split()[1:]),
    "lists in another column": "from,to,tags\nann,bob,x;y\nbob,cy,x;z\ncy,ann,y;z\n",
    "decimal commas": "ann;bob;0,5\nbob;cy;1,5\ncy;ann;2,5\n",
    "networkx": "ann bob {}\nbob cy {'weight': 2, 'note': 'a, b'}\ncy ann {'weight': 1}\n",
    "joined files": "source,target\nann,bob\n\ufeffsource,target\nbob,cy\ncy,ann\n",
    "lines in another column": 'from,to,note\nann,bob,"one, two\n# three"\nbob,cy,\ncy,ann,x\n',
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_graph(load, form):
    loaded = load(SAVED_AS[form])
    assert (links(loaded), loaded.graph.node_count, loaded.listed) == (TRIANGLE, 3, 3)


def test_a_last_line_without_an_end_counts_like_any_other(load):
    assert links(load("source,target\nann,bob")) == linked("ann-bob")


def test_ids_are_names_and_not_positions(load):
    assert load("1 2\n2 4\n4 9000000000\n").graph.names == ["1", "2", "4", "9000000000"]


@pytest.mark.parametrize(
    "names",
    [
        ["007", "7", "NA", "null", "1e3"],
        ["NA", "null", "nan", "None", "true"],
        ["0x10", "16", "+16", "-16", "016"],
        ["99999999999999999999", "99999999999999999998", "1"],
        ["#one", "#two", "%three", "##ing"],
        ["Ann", "ann", "ANN"],
        ["e\u0301", "名前", "a\u2028b", "a\x0cb"],
        ["x" * MAX_NAME_BYTES, "y", "z"],
    ],
)
@pytest.mark.parametrize("header", ["", "source,target\n"])
def test_names_are_kept_exactly(load, names, header):
    ring = list(zip(names, names[1:] + names[:1], strict=True))
    assert links(load(header + "".join(f"{a},{b}\n" for a, b in ring))) == linked(*ring)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", ",;\t ")
def test_quoted_names_are_kept_exactly(load, quoting, delimiter):
    names = ['say "hi"', "a,b", "a;b", "*/", "??/", "<script>", "=1+1", "O'Neil", '"', "back\\slash", "two  spaces"]
    names += [" padded ", "padded", "# hash"] * (quoting == csv.QUOTE_ALL)
    ring = list(zip(names, names[1:] + names[:1], strict=True))
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(ring)
    assert links(load(text.getvalue())) == linked(*ring)


@pytest.mark.parametrize(("name", "delimiter"), [("Lee, {}", ";"), ("a;{}", "\t")])
def test_names_may_hold_another_delimiter(load, name, delimiter):
    ring = [(name.format(node), name.format((node + 1) % 5)) for node in range(5)]
    assert links(load("\n".join(map(delimiter.join, ring)))) == linked(*ring)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("ann,bob,x;y\nbob,cy,x;z\ncy,ann,y;z\n", {"format": "commas"}),
        ("ann bob 0,5\nbob cy 1,5\ncy ann 2,5\n", {"format": "blanks"}),
        ("ann bob a|b\nbob cy a|b\ncy ann c|d\n", {"format": "blanks"}),
        ("ann,bob,2\nbob,cy\ncy,ann,3\n", {"columns": "1,2"}),
        ("ann bob\nbob cy 0.5\ncy ann\n", {"columns": "1,2"}),
        ("from,to\nann,bob\n# dan,ann\nbob,cy\n#bob,dan\ncy,ann\n", {"format": "comments"}),
    ],
)
def test_text_with_two_readings_stops_with_the_option_that_settles_it(load, text, options):
    ((option, value),) = options.items()
    with pytest.raises(N2BError, match=f"--format {value}" if option == "format" else "--columns"):
        load(text)
    assert links(load(text, **options)) == TRIANGLE


def test_naming_the_columns_does_not_excuse_a_comma_in_a_name(load):
    with pytest.raises(N2BError, match="line 3: 3 fields"):
        load("a,b\nann,bob\nLee, Ann,bob\ncy,bob\n", columns="a,b")


def test_a_quote_inside_a_bare_name_is_part_of_it(load):
    assert links(load('bob,12" single\n12" single,ann\n')) == linked('bob-12" single', 'ann-12" single')


@pytest.mark.parametrize("text", ["from,to\n1,2.0\n2,30.0\n", f"{1:.18e} {2:.18e}\n{2:.18e} {30:.18e}\n"])
def test_a_column_of_whole_floats_names_whole_numbers(load, text):
    assert load(text).graph.names == ["1", "2", "30"]


def test_every_skipped_row_is_counted(load):
    loaded = load("My export\n# note\nfrom,to,x\na,b,c\n\n,,lone\n# more\nfrom,to,x\nb,c,d\n")
    assert loaded.summary().endswith("1 blank row, 2 comments, 1 repeated header, 1 row with no nodes, 1 title row")


@pytest.mark.parametrize("twin", ["O'NEIL", "o'neil.", "\uff4f'neil", "o\u2019neil"])
def test_names_that_look_alike_stay_apart_with_a_note(load, twin):
    loaded = load(f"from,to\no'neil,bob\nbob,{twin}\n")
    assert loaded.graph.node_count == 3
    assert loaded.notes == ["names kept apart from one that differs only in case, width, blanks or punctuation: 1"]


def test_two_unicode_forms_of_a_name_are_one_node(load):
    loaded = load("source,target\nZoë,Ann Lee\nZoe\u0308,bob\nAnn\xa0Lee,bob\n")
    assert links(loaded) == linked("Zoë-Ann Lee", "Zoë-bob", "Ann Lee-bob")
    assert "Unicode" in loaded.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n2 3\n4\n3 1\n", "line 3: only one field"),
        ("4\n1 2\n2 3\n", "line 1: only one field"),
        ("ann\nbob,cy\ncy,dan\n", "line 1: only one field"),
        ("ann,bob\ncy\n", "line 2: only one field"),
        ("ann\nbob\n", "line 1: only one field"),
        ("# note\r\n\r\nsource,target\r\nann,bob\r\n\r\ncy\r\n", "line 6: only one field"),
        ('from,to,note\nann,bob,"a\nb"\ncy\n', "line 4: only one field"),
        ("source,target\nann,bob\n\n,cy\n", "line 4: a node's name is empty"),
        ('source,target\nann,""\n', "line 2: a node's name is empty"),
        ("ann,bob\nbob,c\0y\n", "line 2: .* a NUL"),
        (f"ann,bob\n\nbob,{'é' * 513}\n", "line 3: the name .* has 1,026 bytes"),
        ("ann,bob\nbob,zoë\n".encode("latin-1"), "line 2: not UTF-8"),
        (CSV.encode("utf-16"), "not UTF-8"),
        ("source,target\nann,bob\nLee, Ann,bob\ncy,bob\n", "line 3: 3 fields"),
        ("ann bob\nbob cy\nAnn Lee bob\n", "line 3: 3 fields"),
        ("1 2\n2 3 4\n3 4\n", "line 2: 3 fields(.|\n)*--format adjlist"),
        ("source,target,weight\nann,bob,1\nbob,3\ncy,ann,2\n", "line 3: 2 fields"),
        ('source,target\n"ann,bob\nbob,cy\n', "line 2: a quote is not closed"),
        ('source,target\n"ann,bob\nbob",cy\n', "line 2: .* a line break"),
        ('from\tto\tnote\na\tb\t"so\nb\tc\tthen"\n', "line 2: a quote is not closed"),
        (('"a";' * 60 + '"b"\n') * 2 + '"a";' * 60 + '"b\n', "line 3: a quote is not closed"),
        ("ann,bob\n#ann,cy\nbob,cy\n", "line 2: '#ann,cy' may be a comment"),
        ("from,to\n-,-\n1,2\n2,3\n", "first row: .* units"),
        ("from,to\n(id),(id)\n1,2\n2,3\n", "first row: .* units"),
        ("from,to\n1,2\n2,3\nTotal,5\n", "last row: .*'Total,5'"),
        ("from,to\n1,2\n2,1.23457E+11\n", "line 3: .1.23457E.11. is an id that was rounded"),
        ("from,to\nann,bob\nbob,#N/A\n", "line 3: '#N/A' is a spreadsheet's error"),
        ("from,to\n1,2\n2,3\n#REF!,3\n3,1\n", "line 4: '#REF!' is a spreadsheet's error"),
        ("#a #b 1\n#b #c\n#c #a 2\n", "line 2: 2 fields"),
        ("ann::bob\n% cy::ann\nbob::cy\n", "line 2: .* may be a comment"),
        ("from;to\n1,23457E+11;5\n7;6\n", "line 2: .* was rounded"),
        ("from;to\nann;#WERT!\n", "a spreadsheet's error"),
        ("from,to\n1,2\n2,NULL\n3,NULL\n1,3\n", "line 3: 'NULL' among numbers"),
        ("(1, 2)\n(2, 3)\n", "rows in brackets"),
        ("| from | to |\n|---|---|\n| a | b |\n", "first row: .*'---,---'"),
        ("", "has no links"),
        ("source,target\n", "has no links"),
        (gzip.compress(CSV.encode(), mtime=0)[:-12], "damaged or cut short"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_reported_with_its_place(load, text, message):
    with pytest.raises(N2BError, match=message):
        load(text)


def test_a_fault_far_into_a_file_has_its_line(load):
    with pytest.raises(N2BError, match="line 200001: only one field"):
        load("".join(f"{row} {row + 1}\r\n" for row in range(200_000)) + "7\r\n")


def test_addresses_with_double_colons_are_split_by_blanks_below_a_header(load):
    assert links(load("src dst\nfe80::1 fe80::2\nfe80::2 fe80::3\n")) == linked("fe80::1-fe80::2", "fe80::2-fe80::3")


def test_numbered_nodes_may_have_a_remark(load):
    assert links(load("1 2 old\n2 3 new\n3 1 old\n")) == linked("1-2", "2-3", "3-1")


def test_a_row_that_may_be_commented_out_is_found_far_into_a_file(load):
    with pytest.raises(N2BError, match="line 150001: '#ann,cy' may be"):
        load("ann,bob\nbob,cy\n" * 75_000 + "#ann,cy\n")


def test_names_may_turn_out_to_be_text_far_into_a_file(load):
    graph = load("".join(f"{row} {row + 1}\n" for row in range(150_000)) + "007 7\n").graph
    assert graph.node_count == 150_002
    assert graph.degrees[graph.names.index("7")] == 3


@pytest.mark.parametrize("seed", range(40))
def test_the_block_size_does_not_change_the_result(load, monkeypatch, seed):
    rng = random.Random(seed)
    delimiter, end = rng.choice(",;\t "), rng.choice(["\n", "\r\n", "\r"])
    odd = ['"x y"', '" x"', '"q""r"', 'in"ch', "é", "007", f'"a{delimiter}b"', " pad", "pad\xa0"]
    names = [f"n{node}" for node in range(30)] + rng.sample(odd, 2)
    lines = [rng.choice(names) + delimiter + rng.choice(names) for _ in range(200)]
    for _ in range(seed % 3):
        lines.insert(rng.randrange(200), rng.choice(["", "# note", " "]))
    text = end.join([f"source{delimiter}target", *lines])

    def result():
        graph = load(text).graph
        return graph.names, graph.edges().tolist()

    whole = result()
    monkeypatch.setattr(stream, "BLOCK_BYTES", 101)
    assert result() == whole


def test_what_is_dropped_is_counted(load):
    loaded = load("from,to,w,note\na,b,1,x\nb,a,2,x\nc,c,1,x\na,d,0,x\n", weight="w")
    assert (loaded.listed, loaded.ignored) == (4, ["note"])
    assert (loaded.graph.node_count, measures(loaded)) == (4, {"a-b": 3})
    assert loaded.summary().endswith("1 edge from columns from and to; dropped 1 loop, 1 repeat, 1 zero-weight link")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("a b 0.5\nb c 1e3\n", 3),
        ("from;to;Weight\na;b;0,5\nb;c;1000\n", "weight"),
        ("x:token,y:token,rating:float\na,b,.5\nb,c,1000\n", "rating"),
        ("x,y,strength\na,b,.5\nb,c,1000\n", "strength"),
        ("a b {'weight': np.float64(0.5)}\nb c {'n': 1, 'weight': 1000}\n", "weight"),
        ("% sym posweighted\na b 0.5\nb c 1000\n", "weight"),
    ],
)
def test_weights(load, text, column):
    assert measures(load(text, weight=column)) == {"a-b": 0.5, "b-c": 1000}


@pytest.mark.parametrize("value", ["nan", "inf", "n/a", "", '"1,234"', "1e39"])
def test_a_bad_weight_is_reported_with_its_line(load, value):
    with pytest.raises(N2BError, match="line 3: the weight"):
        load(f"from,to,w\na,b,1\nb,c,{value}\n", weight="w")


@pytest.mark.parametrize(
    "day", ["86400", "1970-01-02", "1970/01/02", "1970-01-02 00:00", "1970-01-02T02:00:00+02:00", "1970-01-02T00:00Z"]
)
def test_times_are_seconds_and_the_earliest_stays(load, day):
    loaded = load(f"from,to,at\nb,a,{day.replace('70', '80').replace('864', '964')}\na,b,{day}\n", time="at")
    assert measures(loaded, "times") == {"a-b": 86400}


def test_a_date_that_may_be_read_two_ways_is_refused(load):
    with pytest.raises(N2BError, match="line 2: the time '01/02/2024'"):
        load("from,to,at\na,b,01/02/2024\n", time="at")


@pytest.mark.parametrize(("limit", "what"), [("MAX_NODES", "nodes"), ("MAX_EDGES", "edges")])
def test_limits(load, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 3)
    assert links(load(CSV)) == TRIANGLE
    with pytest.raises(N2BError, match=f"4 {what}, and the limit is 3"):
        load(CSV + "cy,dan\n")


def test_an_endless_line_is_refused(load):
    with pytest.raises(N2BError, match="line 2: over 16 MiB"):
        load(gzip.compress(b"a b\n" + b"x" * (20 << 20), 1))
