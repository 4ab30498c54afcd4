import contextlib
import ctypes
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from firmware_export.errors import N2BError
from firmware_export.model import budget
from firmware_export.model.data import Links
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.model.patch import diff
from firmware_export.runtime import n2b
from n2b_edge.graph.graph import Graph
from tests.support import linked_model, random_model


def changed(file, seed, new_nodes=3, lost_share=0.01):
    """A few more nodes, 5% more links, some links gone and some bits flipped."""
    rng, data = np.random.default_rng(seed), file.data()
    names = [*data.names, *(f"new {number}" for number in range(new_nodes))]
    edges = Graph(data.names, data.links.indptr, data.links.indices).edges()
    edges = np.vstack([edges[rng.random(len(edges)) >= lost_share], rng.integers(0, len(names), (len(edges) // 20, 2))])
    graph = Graph.from_edges(names, edges)
    codes = np.vstack([data.codes, data.codes[:new_nodes]])
    codes ^= rng.random(codes.shape) < 0.005
    biases, links = np.r_[data.biases, data.biases[:new_nodes]], Links(graph.indptr, graph.indices)
    return ModelFile(encode(replace(data, codes=codes, biases=biases, names=names, links=links)))


OLD = ModelFile(encode(random_model(60, 64)))
NEW = changed(OLD, 0)
PATCH = diff(OLD, NEW)


@pytest.mark.parametrize("seed", range(8))
def test_a_patch_rebuilds_the_new_model_exactly(seed):
    old = ModelFile(encode(random_model([17, 300, 5000, 20_000][seed % 4], 128, seed)))
    new = changed(old, seed, new_nodes=2 * seed, lost_share=seed / 20)
    assert old.runtime.patched(diff(old, new)) == new.raw
    assert new.runtime.patched(diff(new, old)) == old.raw


def test_any_model_can_be_patched_into_any_other():
    files = [OLD, budget.fit(OLD, None, "none", False), ModelFile(encode(random_model(200, 96, 1, classes=2, left=9)))]
    for old in files:
        for new in files:
            assert old.runtime.patched(diff(old, new)) == new.raw


def test_a_small_change_gives_a_small_patch():
    old = ModelFile(encode(random_model(5000)))
    new = changed(old, 0, lost_share=0)
    assert len(diff(old, new)) < 0.08 * new.size


def test_a_patch_for_another_model_is_refused():
    with pytest.raises(N2BError, match="another model"):
        NEW.runtime.patched(PATCH)


def test_a_flipped_byte_never_gives_a_wrong_model():
    results = []
    for at in range(len(PATCH)):
        with contextlib.suppress(N2BError):
            results.append(OLD.runtime.patched(PATCH[:at] + bytes([PATCH[at] ^ 0x11]) + PATCH[at + 1 :]))
    assert set(results) <= {NEW.raw}
    assert len(results) < 70  # widths that no list uses, and a last operation that copies more than is needed


def test_a_cut_at_any_byte_leaves_the_old_model_usable_and_the_new_slot_refused():
    base, slot, state, page = n2b.Model(OLD.raw, ram=600), bytearray(b"\xff" * NEW.size), n2b._Opaque(), bytes(48)

    def write(_context, offset, data, size):
        assert offset % len(page) == 0
        slot[offset : offset + size] = ctypes.string_at(data, size)
        return 0

    callback, page = n2b._Transfer(write), ctypes.create_string_buffer(48)
    assert (
        base.c.n2b_patch_begin(ctypes.byref(state), base.handle, callback, None, len(slot), page, len(page)) == n2b.OK
    )
    statuses = []
    while not statuses or statuses[-1] == n2b.MORE:
        with pytest.raises(N2BError):
            n2b.Model(bytes(slot))
        assert base.recommend("n1") == OLD.runtime.recommend("n1")
        statuses.append(base.c.n2b_patch_feed(ctypes.byref(state), PATCH[len(statuses) :], 1))
    assert (statuses[-1], len(statuses), slot) == (n2b.OK, len(PATCH), NEW.raw)


@pytest.mark.parametrize("seed", range(4))
def test_directed_links_and_removed_nodes_patch_exactly_and_cheaply(seed):
    old, rng = (
        ModelFile(encode(linked_model(2000, seed=seed, directed=True, traits=1, degree=60))),
        np.random.default_rng(seed),
    )
    data, removed = old.data(), rng.random(2000) < 0.003
    arcs = Graph(data.names, data.links.indptr, data.links.indices, arcs=data.links.arcs).links()
    arcs = np.vstack([arcs[rng.random(len(arcs)) > 0.005], arcs[::300, ::-1], rng.integers(0, 2000, (600, 2))])
    graph = Graph.from_edges(data.names, arcs[~removed[arcs].any(axis=1)], directed=True)
    new = ModelFile(encode(replace(data, links=Links(graph.indptr, graph.indices, graph.arcs), removed=removed)))
    assert old.runtime.patched(patch := diff(old, new)) == new.raw
    assert len(patch) < 0.2 * new.size
    assert new.runtime.patched(diff(new, old)) == old.raw


def test_no_patch_crosses_formats():
    older = ModelFile.open(Path(__file__).with_name("released") / "v1-indexed.n2b")
    for pair in ((older, NEW), (NEW, older)):
        with pytest.raises(N2BError, match="format 1"):
            diff(*pair)
