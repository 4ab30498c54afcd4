"""Holds docs/format.md to the code, and released files to every later reader."""

import re
import struct
from dataclasses import replace

import numpy as np
import pytest
import xxhash

from firmware_export.errors import N2BError
from firmware_export.model import budget, layout
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from tests import oracle
from tests.support import ROOT, linked_model, random_model

SPEC = (ROOT / "docs/format.md").read_text(encoding="utf-8")
DATA = random_model(4200, 64, classes=2, left=1000)
RAW = encode(DATA)


def chapter(title):
    return SPEC.split(f"## {title}\n")[1].split("\n## ")[0]


def fields(title):
    rows = re.findall(r"^\| (\d+) \| (\d+) \| `(\w+)`", chapter(title), re.MULTILINE)
    return {name: (int(offset), int(size)) for offset, size, name in rows}


def number(raw, title, name):
    offset, size = fields(title)[name]
    return int.from_bytes(raw[offset : offset + size], "little", signed=name == "intercept")


def section(raw, name):
    index = re.findall(r"^\| `(\w+)`", chapter("Sections"), re.MULTILINE).index(name)
    start, end = struct.unpack_from("<2I", raw, fields("Header")["offsets"][0] + 4 * index)
    assert start % 16 == 0
    return raw[start:end]


def varint(raw, at):
    if raw[at] < 128:
        return raw[at], at + 1
    high, end = varint(raw, at + 1)
    return raw[at] & 127 | high << 7, end


def record(raw, index):
    length, (at,) = 0, struct.unpack_from("<I", raw, index // 16 * 4)
    for _ in range(index % 16 + 1):
        length, at = varint(raw, at + length)
    return raw[at : at + length]


def bits_of(raw):
    """A function that takes the next so many bits."""
    rest = [int.from_bytes(raw, "little")]

    def take(count):
        value, rest[0] = rest[0] % 2**count, rest[0] >> count
        return value

    return take


def listed(raw, node, is_directed):
    offset, *lengths, shift = struct.unpack_from("<I16B", section(raw, "link_index"), node // 16 * 20)
    take, level = (
        bits_of(section(raw, "links")[offset + (sum(lengths[: node % 16]) << shift) :]),
        section(raw, "degrees")[node],
    )
    dropped = max(level // 8 - 1, 0)
    degree = (level - 8 * dropped << dropped) + take(dropped)
    widths, gaps, directions = section(raw, "link_widths")[4 * (degree.bit_length() - 1) :], [], []
    while len(gaps) < degree:
        count = (degree - len(gaps) - 1) % 16 + 1
        tags = [take(2) for _ in range(count)]
        directions += [take(2) for _ in range(count * is_directed)]
        gaps += [take(widths[tag] % 128) for tag in tags]
    if widths[0] >= 128:
        gaps[0] = node + (gaps[0] >> 1 ^ -(gaps[0] & 1))
    return (np.cumsum(gaps) + np.arange(degree)).tolist(), directions


@pytest.mark.parametrize(
    ("title", "dtype"), [("Header", layout.HEADER), ("Head", layout.HEAD), ("Link head", layout.LINK_HEAD)]
)
def test_the_tables_list_every_field_where_it_is(title, dtype):
    assert fields(title) == {name: (offset, kind.itemsize) for name, (kind, offset) in dtype.fields.items()}
    assert tuple(re.findall(r"^\| `(\w+)`", chapter("Sections"), re.MULTILINE)) == layout.SECTIONS


def test_the_checksum_is_xxh32():
    assert number(RAW, "Header", "checksum") == xxhash.xxh32_intdigest(RAW[16:], seed=len(RAW))


def test_the_spec_is_enough_to_score_a_pair():
    weight, bias_weight, intercept = (
        number(section(RAW, "heads"), "Head", name) for name in ("weight", "bias_weight", "intercept")
    )
    codes, biases = np.frombuffer(section(RAW, "codes"), "<u8"), section(RAW, "biases")
    agreement = 64 - int(codes[5] ^ codes[4000]).bit_count()
    assert weight * agreement + bias_weight * (biases[5] + biases[4000]) + intercept == oracle.scores(DATA, 5, 4000)


@pytest.mark.parametrize("data", [DATA, linked_model(3000, degree=40, directed=True)], ids=["plain", "directed hubs"])
def test_the_spec_is_enough_to_list_links(data):
    raw, links = encode(data), data.links
    for node in (0, 5, 15, 17, 1001):
        row = slice(*links.indptr[node : node + 2])
        wanted = links.indices[row].tolist(), [] if links.arcs is None else links.arcs[row].tolist()
        assert listed(raw, node, links.arcs is not None) == wanted


def test_the_spec_is_enough_to_find_a_name():
    scope = {}
    exec(chapter("Names").split("```python")[1].split("```")[0], scope)
    hashed = budget.fit(ModelFile(RAW), None, names="hashed").raw
    for raw in (RAW, hashed):
        seed, take = number(raw, "Header", "name_seed"), bits_of(section(raw, "name_table"))
        table = [take(13) for _ in range(6000)]
        home = scope["name_hash"](b"n77", seed) * number(raw, "Header", "name_slots") >> 32
        assert 78 in table[home : table.index(0, home)]
    assert record(section(RAW, "names"), 77) == b"n77"
    assert np.frombuffer(section(hashed, "name_hashes"), "<u4")[77] == scope["name_hash"](b"n77", ~seed % 2**32)


@pytest.mark.parametrize("nodes", [1, 2, 16, 17, 65535, 65536])
def test_a_model_reads_back_whole(nodes):
    names = [f"{'é' * (node % 150)} {node}" for node in range(nodes)]
    data = random_model(nodes, 96, classes=2, names=names)
    file = ModelFile(encode(data))
    assert encode(file.data()) == file.raw
    assert file.names == names
    assert file.runtime.index(names[-1]) == nodes - 1
    assert (file.links.indices == data.links.indices).all()
    assert sum(file.section_sizes().values()) == len(file.raw)


@pytest.mark.parametrize("names", [["a", "a"], ["a", ""], ["a", "b\0c"], ["a", "x" * 1025]])
def test_names_that_could_not_be_found_again_are_refused(names):
    with pytest.raises(N2BError):
        encode(replace(random_model(2), names=names))


@pytest.mark.parametrize("largest", [2, 999, 2**32, 10**19 - 1])
def test_whole_numbers_are_stored_as_numbers(largest):
    names = ["0", "1", str(largest)]
    file = ModelFile(encode(random_model(3, names=names)))
    assert file.header["number_bits"] == largest.bit_length()
    assert file.names == [file.runtime.name(node) for node in range(3)] == names
    assert [file.runtime.find(name) for name in (*names, "01", "", "-0", str(largest + 2**64))] == [
        0,
        1,
        2,
        *[None] * 4,
    ]


@pytest.mark.parametrize("odd", ["007", "-1", "1.5", str(10**19), "٣"])
def test_one_name_that_is_not_its_numbers_digits_keeps_all_as_text(odd):
    file = ModelFile(encode(random_model(3, names=["7", "1", odd])))
    assert (file.header["number_bits"], file.names, file.runtime.index(odd)) == (0, ["7", "1", odd], 2)


def test_direction_traits_and_removed_nodes_read_back_whole():
    data = replace(linked_model(5000, directed=True, traits=3, removed=0.05), names=list(map(str, range(5000))))
    file = ModelFile(encode(data))
    assert encode(file.data()) == file.raw
    assert (file.links.arcs == data.links.arcs).all() and (file.removed == data.removed).all()
    assert (file.traits == data.traits * file.live[:, None]).all()
    assert file.names == [name * is_live for name, is_live in zip(data.names, file.live.tolist(), strict=True)]
    assert all((a.link.weights == b.link.weights).all() for a, b in zip(file.heads, data.heads, strict=True))
