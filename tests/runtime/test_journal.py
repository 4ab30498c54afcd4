"""The journal as firmware uses it: a log in flash, and fixed memory."""

import ctypes
from ctypes import byref
from dataclasses import replace

import numpy as np
import pytest

from firmware_export.model.data import Links
from firmware_export.model.encode import encode
from firmware_export.model.links import unpack_links
from firmware_export.runtime import n2b
from n2b_edge import Model
from n2b_edge.graph.graph import Graph
from tests import oracle
from tests.runtime.support import Guarded, each_kernel, rows, sliced
from tests.support import linked_model

C = n2b.library()
DATA = linked_model(300, degree=20)
RAW = encode(DATA)


def promised_memory(links, nodes, name_size, bits):
    return (56 * links + -(-nodes // 32) * 32 * (bits // 8 + 13) + nodes * (23 + name_size)) // 15 * 16 + 64


class Device:
    """With `erased`, its log is a slot of flash; otherwise a file that grows."""

    def __init__(self, log=b"", raw=RAW, erased=None, capacity=4096, memory=1 << 17, most_nodes=64):
        self.model, self.erased, self.memory = Model(raw), erased, Guarded(memory)
        self.log = bytearray(log if erased is None else log.ljust(capacity, erased))
        self.fails, self._callback = False, n2b._Transfer(self._write)
        given = bytes(self.log), len(self.log), capacity, self._callback, None, self.memory.address, memory, most_nodes
        self.state = n2b._JournalState(*given)
        self.status = self._run(C.n2b_journal_open, self.model.handle)

    def _write(self, _context, offset, data, size):
        is_new = (
            offset == len(self.log) if self.erased is None else self.log[offset : offset + size] == self.erased * size
        )
        if self.fails or not is_new:
            return 1
        self.log[offset : offset + size] = ctypes.string_at(data, size)
        return 0

    def _run(self, function, *arguments):
        status = function(byref(self.state), *arguments)
        self.model._follow_journal()
        assert self.memory.is_intact()
        return status

    def link(self, source, target, remove=False):
        return self._run(C.n2b_remove_link if remove else C.n2b_add_link, int(source), int(target))

    def node(self, name, side=0):
        node = ctypes.c_uint32()
        return self._run(C.n2b_add_node, name.encode(), len(name.encode()), side, byref(node)) or node.value

    def merge(self, log):
        return self._run(C.n2b_journal_merge, bytes(log), len(log))

    def links(self):
        links, name = unpack_links(self.model), self.model.name
        sources = np.repeat(np.arange(self.model.nodes), np.diff(links.indptr))
        out = slice(None) if links.arcs is None else links.arcs & 1 > 0
        names = [name(node) for node in range(self.model.nodes)]
        return {(names[a], names[b]) for a, b in zip(sources[out], links.indices[out], strict=True)}


def busy(device, steps, seed=0, prefix="new"):
    """Random lessons. Returns the links that should be left, by name."""
    rng, links, name = np.random.default_rng(seed), device.links(), device.model.name
    for step in range(steps):
        if step % 16 == 0:
            assert device.node(f"{prefix} {step}") == device.model.nodes - 1
        remove = step % 3 == 2
        ends = [device.model.index(end) for end in sorted(links)[rng.integers(len(links))]]
        if not remove:
            ends = rng.choice([*range(12), *range(device.model.nodes - 12, device.model.nodes)], 2, replace=False)
        assert device.link(*ends, remove) == n2b.OK
        pair = {
            (name(ends[0]), name(ends[1])),
            *[(name(ends[1]), name(ends[0]))] * (not device.model.parts & n2b.IS_DIRECTED),
        }
        links = links - pair if remove else links | pair
    return links


@pytest.mark.parametrize("directed", [False, True])
def test_links_are_as_taught_and_a_replay_gives_the_same_answers(directed):
    raw = encode(linked_model(300, degree=20, directed=directed, traits=2))
    device = Device(raw=raw)
    assert busy(device, 300) == device.links()
    again, sources = Device(device.log, raw), [0, 5, 150, 299, 300, device.model.nodes - 1]
    assert (again.status, again.state.skipped, again.state.entries) == (n2b.OK, 0, device.state.entries)
    assert rows(again.model, sources, 10) == rows(device.model, sources, 10)
    for source, hits in zip(sources, rows(device.model, sources, 10), strict=True):
        assert hits == [(node, device.model.raw_score(source, node)) for node, _ in hits]
        assert hits == sliced(device.model, source, memory=0) == sliced(device.model, source, memory=900, nodes=32)


@pytest.mark.parametrize("directed", [False, True])
def test_learned_links_count_as_stored_ones_do(directed):
    data, rng = linked_model(500, degree=40, directed=directed), np.random.default_rng(1)
    device = Device(raw=encode(data), capacity=1 << 16)
    for source, target in rng.choice(500, (1500, 2)):
        device.link(source, target)
    for source in range(0, 500, 7):
        assert device.link(source, oracle.neighbours(data, source)[0], remove=True) == n2b.OK
    graph = Graph.from_edges(
        data.names, np.array([[int(end[1:]) for end in pair] for pair in device.links()]), directed=directed
    )
    expected, stored = (
        oracle.LinkOracle(replace(data, links=Links(graph.indptr, graph.indices, graph.arcs))),
        oracle.LinkOracle(data),
    )
    expected.root, expected.inverse = stored.root, stored.inverse  # a stored node keeps its weight inside a path
    for _ in each_kernel(device.model):
        for source in (0, 7, 250):
            assert (
                device.model.scores(source, np.arange(500)).tolist() == expected.scores(source, np.arange(500)).tolist()
            )


def test_a_new_node_is_checked_and_offered_once_it_has_a_link():
    device = Device()
    model, node = device.model, device.node("visitor")
    assert (node, device.node("visitor"), device.node("n7")) == (300, 300, 7)
    assert model.check("visitor", "n7") in ("plausible", "unusual")
    assert node not in model.top_k([7], 300, codes_only=True)[0]
    assert model.recommend("visitor") == model.recommend(neighbours=[])
    assert device.link(node, 7) == device.link(node, 8) == n2b.OK
    assert model.check("n7", "visitor") == "known"
    assert (
        model.search("visitor", codes_only=True)
        == [hit for hit in model.search(neighbours=["n7", "n8"], k=11, codes_only=True) if hit[0] != node][:10]
    )
    assert node in model.top_k([9], 300)[0]
    assert "visitor" in dict(model.similar("n7"))


@pytest.mark.parametrize("erased", [None, b"\xff", b"\0"])
def test_a_cut_at_any_byte_loses_at_most_the_last_entry_and_learning_goes_on(erased):
    whole, sizes, states = Device(), [0], [Device().links()]
    for step in (
        lambda: whole.link(1, 207),
        lambda: whole.node("é" * 140),
        lambda: whole.link(300, 2),
        lambda: whole.link(1, 207, True),
    ):
        step()
        sizes.append(whole.state.used)
        states.append(whole.links())
    for cut in [*range(sizes[1] + 6), *range(sizes[2] - 3, sizes[-1] + 1)]:
        device, kept = Device(bytes(whole.log[:cut]), erased=erased), np.searchsorted(sizes, cut, "right") - 1
        assert (device.status, device.state.entries, device.links()) == (n2b.OK, kept, states[kept]), cut
        assert device.link(device.node("later"), 5) == n2b.OK
        assert Device(bytes(device.log), erased=erased).links() == states[kept] | {("later", "n5"), ("n5", "later")}


def test_damage_to_a_nodes_entry_does_not_give_its_links_to_another_node():
    device = Device()
    device.link(device.node("first"), 5)
    device.node("second")
    device.link(300, 6)
    device.log[11] ^= 1
    again = Device(bytes(device.log))
    assert (again.links(), again.state.skipped) == (Device().links(), 4)


@pytest.mark.parametrize("limit", [{"capacity": 60}, {"memory": 700, "most_nodes": 0}])
def test_a_full_journal_says_so_and_loses_nothing(limit):
    device, target = Device(**limit), 100
    while (status := device.link(250, target)) == n2b.OK:
        target += 1
    assert (status, device.node("no room")) == (n2b.FULL, n2b.FULL)
    assert device.model.check("n250", f"n{target}") != device.model.check("n250", f"n{target - 1}") == "known"
    assert Device(bytes(device.log), **limit).links() == device.links()


def test_the_headers_formula_gives_enough_memory():
    device = Device(raw=encode(linked_model(900)), memory=promised_memory(400, 40, 9, 64), most_nodes=40)
    assert [device.node(f"node {number:4}") for number in range(40)] == list(range(900, 940))
    assert {device.link(node, 939 - node) for node in range(400)} == {n2b.OK}


def test_what_cannot_be_learned_or_is_known_takes_no_room():
    device = Device(raw=encode(linked_model(100, left=40)))
    known = unpack_links(device.model).indices[0]
    assert [device.link(0, target) for target in (0, 1, 100, known)] == [
        n2b.BAD_ARGUMENT,
        n2b.BAD_ARGUMENT,
        n2b.BAD_INDEX,
        n2b.OK,
    ]
    assert device.node("") == device.node("a\0b") == device.node("x" * 1025) == n2b.BAD_ARGUMENT
    assert not device.log


def test_a_link_that_could_not_be_logged_is_not_learned():
    device = Device()
    device.fails = True
    assert device.link(1, 207) == n2b.IO_FAILED
    device.fails = False
    assert (device.link(1, 207), device.links()) == (n2b.IO_FAILED, Device().links())


def test_another_models_log_is_refused():
    device = Device()
    device.link(1, 207)
    other = Device(bytes(device.log), encode(linked_model(300, seed=1)))
    assert (other.status, other.link(1, 207), Device(RAW).status) == (n2b.WRONG_BASE, n2b.BAD_ARGUMENT, n2b.NOT_A_MODEL)
    assert Device(b"source,target\n").status == n2b.NOT_A_MODEL


def test_a_log_from_the_host_merges_by_name_and_a_damaged_one_not_at_all():
    device, host = Device(), Device()
    device.link(device.node("local"), device.node("both"))
    host.link(host.node("remote"), host.node("both"))
    host.link(301, 5)
    before = device.links()
    assert (device.merge(host.log[:-1]), device.links()) == (n2b.DAMAGED, before)
    assert (device.merge(host.log), device.links()) == (n2b.OK, before | host.links())
    assert Device(bytes(device.log)).links() == device.links()


@pytest.mark.parametrize(("nodes", "size"), [(300, 4), (2**19, 6)])
def test_a_link_takes_at_most_six_bytes_up_to_half_a_million_nodes(nodes, size):
    bare = replace(DATA, codes=np.zeros((nodes, 4), np.uint8), biases=np.zeros(nodes, np.uint8), names=None, links=None)
    device = Device(raw=encode(replace(bare, heads=(replace(DATA.heads[0], link=None),))))
    assert (device.link(nodes - 1, nodes - 2), len(device.log)) == (n2b.OK, 8 + size)
    assert Device(bytes(device.log), device.model.file.raw).model.check(f"@{nodes - 2}", f"@{nodes - 1}") == "known"


def test_entries_after_a_wiped_byte_are_not_written_over():
    device = Device()
    assert device.link(1, 207) == device.link(2, 207) == device.link(3, 207) == n2b.OK
    device.log[12] = 0
    assert Device(bytes(device.log)).status == Device().merge(device.log) == n2b.DAMAGED
