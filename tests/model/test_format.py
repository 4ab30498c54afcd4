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
from tests.support import ROOT, random_model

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


@pytest.mark.parametrize(("title", "dtype"), [("Header", layout.HEADER), ("Head", layout.HEAD)])
def test_the_tables_list_every_field_where_it_is(title, dtype):
    assert fields(title) == {name: (offset, kind.itemsize) for name, (kind, offset) in dtype.fields.items()}
    assert tuple(re.findall(r"^\| `(\w+)`", chapter("Sections"), re.MULTILINE)) == layout.SECTIONS


def test_the_checksum_is_xxh32():
    assert number(RAW, "Header", "checksum") == xxhash.xxh32_intdigest(RAW[16:], seed=len(RAW))


def test_the_spec_is_enough_to_score_a_pair_and_list_links():
    weight, bias_weight, intercept = (
        number(section(RAW, "heads"), "Head", name) for name in ("weight", "bias_weight", "intercept")
    )
    codes, biases = np.frombuffer(section(RAW, "codes"), "<u8"), section(RAW, "biases")
    agreement = 64 - int(codes[5] ^ codes[4000]).bit_count()
    assert weight * agreement + bias_weight * (biases[5] + biases[4000]) + intercept == oracle.scores(DATA, 5, 4000)
    for node in (5, 1001):
        gaps = record(section(RAW, "links"), node)
        zigzag, at = varint(gaps, 0)
        neighbours = [node + (zigzag >> 1 ^ -(zigzag & 1))]
        while at < len(gaps):
            gap, at = varint(gaps, at)
            neighbours.append(neighbours[-1] + gap)
        assert neighbours == DATA.links.indices[DATA.links.indptr[node] : DATA.links.indptr[node + 1]].tolist()


def test_the_spec_is_enough_to_find_a_name():
    scope = {}
    exec(chapter("Names").split("```python")[1].split("```")[0], scope)
    hashed = budget.fit(ModelFile(RAW), None, names="hashed").raw
    for raw in (RAW, hashed):
        seed, table = number(raw, "Header", "name_seed"), np.frombuffer(section(raw, "name_table"), "<u2").tolist()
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
