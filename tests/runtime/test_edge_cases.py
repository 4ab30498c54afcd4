"""Where hubs, sides, newcomers and journals meet."""

import ctypes
from ctypes import byref

import numpy as np

from firmware_export.model import work
from firmware_export.model.encode import encode
from firmware_export.runtime import n2b
from n2b_edge import Model
from tests import oracle
from tests.runtime.test_journal import RAW, C, Device
from tests.support import linked_model

TWO_SIDES = encode(linked_model(100, left=40))


def derived(model, neighbours):
    code, nodes = (ctypes.c_uint32 * (model.bits // 32))(), n2b._words(neighbours)
    return C.n2b_derive(model.handle, nodes, len(nodes), 0, code, byref(n2b._Opaque())), bytes(code)


def test_a_hub_that_loses_links_is_not_offered_those_that_it_keeps(monkeypatch):
    monkeypatch.setattr(work, "MOST_LINKS", 32)
    data = linked_model(600, degree=10, nominees=32)
    device, hubs = Device(raw=encode(data), capacity=1 << 16), np.flatnonzero(np.diff(data.links.indptr) > 32)
    assert len(hubs)
    for hub in hubs:
        for neighbour in oracle.neighbours(data, hub)[:-31]:
            assert device.link(hub, neighbour, remove=True) == n2b.OK
        offered = [name for name, _ in device.model.recommend(f"n{hub}", 50)]
        assert "known" not in {device.model.check(f"n{hub}", name) for name in offered}


def test_a_name_of_the_other_side_is_not_taken_for_a_new_node():
    assert Device(raw=TWO_SIDES).node("n50", side=0) == n2b.BAD_ARGUMENT


def test_a_log_that_puts_a_name_on_the_other_side_is_refused_whole():
    device, host = Device(raw=TWO_SIDES), Device(raw=TWO_SIDES)
    device.node("x", side=1)
    device.node("y", side=0)
    host.link(1, 77)
    host.link(host.node("x", side=0), host.node("y", side=1))
    before = device.links()
    assert (device.merge(host.log), device.links()) == (n2b.BAD_ARGUMENT, before)


def test_a_log_that_went_on_after_a_power_cut_merges():
    first = Device()
    assert first.link(1, 207) == first.link(2, 207) == n2b.OK
    resumed, other = Device(bytes(first.log[:-2])), Device()
    assert resumed.link(3, 207) == n2b.OK
    assert (other.merge(resumed.log), other.links()) == (n2b.OK, resumed.links())


def test_the_reasons_for_a_known_link_lie_on_other_paths():
    data = linked_model(3000, degree=3)
    model, reasons = Model(encode(data)), 0
    for source in range(1000, 1040):
        for target in oracle.neighbours(data, source):
            ends = {target, *oracle.neighbours(data, target)} - {source}
            for name in model.why(f"n{source}", f"n{target}")[1]:
                assert ends & set(oracle.neighbours(data, model.index(name)))
                reasons += 1
    assert reasons


def test_a_repeated_neighbour_is_refused():
    assert derived(Model(RAW), [5, 6, 5])[0] == n2b.BAD_ARGUMENT


def test_every_neighbour_has_a_say_in_a_newcomers_code(monkeypatch):
    wanted = derived(Model(RAW), range(100))
    monkeypatch.setattr(work, "MOST_LINKS", 16)
    assert derived(Model(encode(linked_model(300, degree=20))), range(100)) == wanted
