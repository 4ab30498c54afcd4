import ctypes
import os
import struct
import subprocess

import numpy as np
import pytest

import n2b_edge
from firmware_export.errors import N2BError
from firmware_export.model import blocks, budget
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.runtime import n2b, sources
from tests.support import ROOT, need_tools, random_model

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


def test_the_host_decodes_or_refuses_whatever_has_a_valid_checksum():
    rng, refused = np.random.default_rng(0), 0
    for at in range(16, len(SMALL)):
        try:
            ModelFile(resealed(SMALL[:at] + rng.bytes(1) + SMALL[at + 1 :])).data()
        except N2BError:
            refused += 1
    assert 0 < refused < len(SMALL)


def test_fuzzing_finds_no_fault(tmp_path, monkeypatch):
    """Set N2B_FUZZ_RUNS for a longer run."""
    need_tools("clang")
    monkeypatch.setattr(blocks, "MIN_NODES", 32)
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    seeds = [SMALL, encode(random_model(70, 128, left=40)), encode(random_model(130, 32)), encode(random_model(33, 96))]
    seeds.append(budget.fit(ModelFile(SMALL), None, names="hashed").raw)
    for number, raw in enumerate(seeds):
        (corpus / str(number)).write_bytes(raw)
    flags = ["-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", f"-I{sources.FOLDER}"]
    files = [ROOT / "tests/runtime/fuzz.c", sources.FOLDER / "n2b.c"]
    subprocess.run(["clang", *flags, *files, "-o", tmp_path / "fuzz"], check=True)
    runs = os.environ.get("N2B_FUZZ_RUNS", "20000")
    command = [tmp_path / "fuzz", "-seed=1", f"-runs={runs}", "-timeout=20", corpus]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-4000:]
    assert f"Done {runs} runs" in done.stderr
