"""What only callers in C can do: slices, raw filters, callbacks that fail."""

import ctypes
import subprocess
from ctypes import byref

import numpy as np
import pytest

from firmware_export.model.encode import encode
from firmware_export.runtime import n2b, sources
from tests import oracle
from tests.support import need_tools, random_model

DATA = random_model(9001, 128)
RAW = encode(DATA)
C = n2b.library()


def begin(handle, node, k=10, blocked=(), among=None):
    search, hits = n2b._Search(), (ctypes.c_int32 * (2 * k))()
    status = C.n2b_search_begin(byref(search), handle, node, hits, k)
    lists = n2b._words(blocked), n2b._words(among or ())
    candidates = None if among is None else ctypes.addressof(lists[1])
    node_filter = n2b._Filter(ctypes.addressof(lists[0]), candidates, *map(len, lists))
    search.filter, search.keep, search.hits = ctypes.addressof(node_filter), (lists, node_filter), hits
    return search, status


def found(search):
    return [tuple(search.hits[2 * rank : 2 * rank + 2]) for rank in range(search.found)]


class Card:
    """A model behind a read callback that counts its bytes and can fail once."""

    def __init__(self, buffer_size=4096):
        self.reads = self.bytes_read = 0
        self.failing_read = None
        self.callback, self.model = n2b._Transfer(self.read), n2b._Model()
        self.buffer = ctypes.create_string_buffer(buffer_size)
        assert C.n2b_open_reader(byref(self.model), self.callback, None, self.buffer, buffer_size) == n2b.OK

    def read(self, _context, offset, out, size):
        self.reads, self.bytes_read = self.reads + 1, self.bytes_read + size
        ctypes.memmove(out, bytes(size) if self.reads == self.failing_read else RAW[offset : offset + size], size)
        return self.reads == self.failing_read


@pytest.mark.parametrize("ram", [None, 720])
@pytest.mark.parametrize("nodes", [1, 32, 100, 1000, 5000])
def test_slices_give_the_same_hits_whatever_runs_between_them(ram, nodes):
    model = n2b.Model(RAW, ram)
    search, _ = begin(model.handle, 4321)
    steps = 1
    while C.n2b_search_step(byref(search), nodes) == n2b.MORE:
        steps += 1
        model.raw_score(steps, 17)
    assert found(search) == oracle.top_k(DATA, 4321, 10)
    assert steps == -(-282 // -(-nodes // 32))  # 9001 nodes are 282 blocks


def test_filters_may_be_unsorted_and_repeat():
    model, best = n2b.Model(RAW), [node for node, _ in oracle.top_k(DATA, 70, 30)]
    blocked, among = best[:9:2][::-1] * 2, [*best[::-1], 73, 70, *best]
    search, _ = begin(model.handle, 70, blocked=blocked, among=among)
    assert C.n2b_search_step(byref(search), 1000) == n2b.OK
    assert found(search) == oracle.top_k(DATA, 70, 10, blocked, among)


def test_a_candidate_out_of_range_is_an_error():
    model = n2b.Model(RAW)
    search, _ = begin(model.handle, 70, among=[5, 9001])
    assert C.n2b_search_step(byref(search), 1000) == n2b.BAD_INDEX
    assert search.found == 0


def test_no_failed_read_goes_unreported():
    for failing in range(1, 1000):
        card = Card()
        card.failing_read = card.reads + failing
        search, status = begin(byref(card.model), 4321)
        status = status or C.n2b_search_step(byref(search), 10**6)
        if card.reads < card.failing_read:
            break
        assert status == n2b.IO_FAILED
        assert C.n2b_search_step(byref(search), 10**6) > n2b.MORE
        search, _ = begin(byref(card.model), 4321)
        assert C.n2b_search_step(byref(search), 10**6) == n2b.OK
        assert found(search) == oracle.top_k(DATA, 4321, 10)
    assert failing > 5


def test_the_block_index_spares_most_reads_of_clustered_codes():
    card = Card()
    card.bytes_read = 0
    search, _ = begin(byref(card.model), 4321)
    assert C.n2b_search_step(byref(search), 10**6) == n2b.OK
    assert card.bytes_read < 0.9 * DATA.codes.nbytes


def test_probabilities_follow_the_logistic_curve():
    model = n2b.Model(RAW)
    scores = np.r_[-(2**31), np.arange(-14000, 14000, 7), 2**31 - 1]
    probabilities = np.array([model.probability(score) for score in scores.tolist()])
    assert np.abs(probabilities - (1 + np.tanh(scores / 2**model.shift / 2)) / 2).max() < 1e-3
    assert (np.diff(probabilities) >= 0).all()
    assert 0 < probabilities[0] < probabilities[-1] < 1


@pytest.mark.parametrize("compiler", [["gcc", "-std=c99"], ["clang", "-std=c99"], ["g++", "-xc++"]])
def test_the_single_source_file_compiles_cleanly_and_the_binding_has_room_for_its_structs(tmp_path, compiler):
    need_tools(compiler[0])
    files = sources.runtime_files()
    sizes = " && ".join(f"sizeof(n2b_{name}) <= {ctypes.sizeof(n2b._Opaque)}" for name in ("model", "search", "patch"))
    (tmp_path / "n2b.h").write_text(files["n2b.h"])
    (tmp_path / "n2b.c").write_text(f"{files['n2b.c']}\ntypedef char fits[{sizes} ? 1 : -1];\n")
    subprocess.run(
        [*compiler, "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror", "-c", "n2b.c"], cwd=tmp_path, check=True
    )
