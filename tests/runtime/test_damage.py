import ctypes
import os
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import n2b_edge
from firmware_export.errors import N2BError
from firmware_export.model import blocks, budget, layout
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b, sources
from tests.runtime.support import Guarded
from tests.support import ROOT, linked_model, need_tools, random_model

SMALL = encode(random_model(21, 64, classes=2))


def damaged_copies():
    for at in range(len(SMALL)):
        yield SMALL[:at]
        for flip in (0x01, 0x80, 0xFF):
            yield SMALL[:at] + bytes([SMALL[at] ^ flip]) + SMALL[at + 1 :]


def resealed(raw):
    return raw[:12] + struct.pack("<I", n2b.library().n2b_checksum(raw, len(raw))) + raw[16:]


def open_in_c(raw, offset=0):
    memory, model = ctypes.create_string_buffer(bytes(offset) + raw), ctypes.create_string_buffer(256)
    status = n2b.library().n2b_open(model, ctypes.addressof(memory) + offset, len(raw))
    return status, n2b.library().n2b_score(model, 0, 1, ctypes.byref(ctypes.c_int32()))


def test_every_truncation_and_flipped_byte_is_refused():
    assert open_in_c(SMALL) == (n2b.OK, n2b.OK)
    for raw in damaged_copies():
        opened, scored = open_in_c(raw)
        assert opened != n2b.OK
        assert scored == n2b.BAD_INDEX  # even for a caller who ignores the refusal
        for ram in (None, 4096):
            with pytest.raises(N2BError):
                n2b.Model(raw, ram)


def test_a_newer_format_says_to_upgrade():
    with pytest.raises(N2BError, match="upgrade"):
        n2b_edge.Model(SMALL[:4] + struct.pack("<I", 3) + SMALL[8:])


@pytest.mark.parametrize("offset", [1, 2, 3])
def test_an_odd_address_is_refused(offset):
    assert open_in_c(SMALL, offset)[0] == n2b.MISALIGNED


def test_a_model_may_lie_in_a_larger_slot():
    assert n2b_edge.Model(SMALL + b"\xff" * 100).file.raw == SMALL


def with_word(raw, section, at, value):
    at += int(ModelFile(raw).header["offsets"][layout.SECTIONS.index(section)])
    return resealed(raw[:at] + struct.pack("<I", value) + raw[at + 4 :])


@pytest.mark.parametrize(
    ("section", "at", "value", "part"),
    [
        ("names", 0, 2**31, "names"),
        ("names", 8, 0x41414100, "names"),
        ("degrees", 0, 0x7F7F7F7F, "known links"),
        ("link_heads", 4, 0xFFFF0000, "heads"),
        ("notes", 0, 0x7B7B7B7B, "notes"),
    ],
)
def test_the_host_names_the_part_that_was_written_wrongly(section, at, value, part):
    raw = encode(replace(linked_model(21), names=[f"node {number}" for number in range(21)]))
    with pytest.raises(N2BError, match=f"model's {part} are damaged"):
        ModelFile(with_word(raw, section, at, value)).data()


def test_whatever_the_host_decodes_has_the_shape_of_a_model():
    raw, rng, decoded = encode(linked_model(21, directed=True, traits=1, removed=0.1)), np.random.default_rng(0), 0
    for at in range(16, len(raw)):
        try:
            data = ModelFile(resealed(raw[:at] + rng.bytes(1) + raw[at + 1 :])).data()
        except N2BError:
            continue
        decoded += 1
        assert {len(part) for part in (data.biases, data.names, data.source_biases) if part is not None} == {
            len(data.codes)
        }
        assert data.links is None or (data.links.indices < len(data.codes)).all()
    assert decoded > len(raw) / 2


def test_an_older_format_says_to_export_again():
    status, _ = open_in_c((ROOT / "tests/model/released/v1-indexed.n2b").read_bytes())
    assert status == n2b.OLDER_FORMAT
    assert b"n2b-edge export" in n2b.library().n2b_status_text(status)


@pytest.mark.parametrize("bits", [32, 128])
@pytest.mark.parametrize("offset", [0, 4, 8, 12])
def test_a_reader_stays_inside_its_buffer_at_every_size_and_alignment(bits, offset):
    raw, c, model = encode(linked_model(400, bits)), n2b.library(), n2b._Model()
    wanted, hits, found = (
        n2b_edge.Model(raw).search("n5", 2, codes_only=True),
        (ctypes.c_int32 * 4)(),
        ctypes.c_uint32(),
    )

    @n2b._Transfer
    def read(_context, at, out, size):
        ctypes.memmove(out, raw[at : at + size], size)
        return 0

    for size in range(0, 3 * c.n2b_min_buffer(bits), 4):
        buffer = Guarded(size, offset)
        status = c.n2b_open_reader(ctypes.byref(model), read, None, buffer.address, size)
        assert status == (n2b.OK if size >= c.n2b_min_buffer(bits) else n2b.SMALL_BUFFER)
        model.codes_only = 1
        if status == n2b.OK and c.n2b_top_k(ctypes.byref(model), 5, hits, 2, ctypes.byref(found)) == n2b.OK:
            assert [tuple(hits[:2]), tuple(hits[2:])] == wanted
        assert buffer.is_intact(), size


@pytest.mark.parametrize("build", ["-DN2B_SMALL=0", "-DN2B_SMALL=1"])
def test_fuzzing_finds_no_fault(tmp_path, monkeypatch, build):
    """Set N2B_FUZZ_RUNS for a longer run."""
    need_tools("clang")
    monkeypatch.setattr(blocks, "MIN_NODES", 32)
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    models = [
        random_model(70, 128, left=40),
        random_model(130, 32, names=[str(7**3 * node) for node in range(130)]),
        linked_model(33, 96, degree=20),
        linked_model(60, 32, directed=True, traits=2, removed=0.1, nominee_links=40),
        linked_model(50, 32, left=20),
    ]
    seeds = [SMALL, budget.fit(ModelFile(SMALL), None, names="hashed").raw, *map(encode, models)]
    for number, raw in enumerate(seeds):
        (corpus / str(number)).write_bytes(raw)
    flags = ["-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", f"-I{sources.FOLDER}"]
    subprocess.run(["clang", *flags, build, ROOT / "tests/runtime/fuzz.c", "-o", tmp_path / "fuzz"], check=True)
    runs = os.environ.get("N2B_FUZZ_RUNS", "3000")
    command = [tmp_path / "fuzz", "-seed=1", f"-runs={runs}", "-timeout=20", corpus]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-4000:]
    assert f"Done {runs} runs" in done.stderr
