from dataclasses import replace

import numpy as np
import pytest

from firmware_export.errors import N2BError
from firmware_export.model.encode import encode
from firmware_export.runtime import n2b
from n2b_edge import Model
from tests import oracle
from tests.runtime.support import each_kernel, rows
from tests.support import random_model

WIDTHS = [32, 64, 96, 128, 160, 224, 256, 288, 512, 544, 1024, 8192]


@pytest.mark.parametrize("bits", WIDTHS)
@pytest.mark.parametrize("nodes", [2, 31, 33, 257, 4099])
def test_every_kernel_matches_the_oracle(bits, nodes):
    data = random_model(nodes, bits, seed=bits + nodes)
    model = Model(encode(data))
    sources, targets = np.random.default_rng(0).integers(0, nodes, (2, 40))
    sources[:2] = 0, nodes - 1
    wanted = [oracle.top_k(data, source, 40) for source in sources]
    for kernel in each_kernel(model):
        assert model.scores(sources, targets).tolist() == oracle.scores(data, sources, targets).tolist(), kernel
        for k in (1, 10, 40):
            assert rows(model, sources, k) == [row[:k] for row in wanted], kernel


@pytest.mark.parametrize("bits", [32, 128, 256])
def test_the_most_extreme_keys_do_not_overflow_a_lane(bits):
    data = random_model(200, bits)
    rng = np.random.default_rng(0)
    extreme = replace(
        data,
        codes=np.repeat(rng.choice([0, 255], (200, 1)).astype(np.uint8), bits // 8, axis=1),
        biases=rng.choice([0, 255], 200).astype(np.uint8),
        heads=(replace(data.heads[-1], weight=127, bias_weight=127),),
    )
    model = Model(encode(extreme))
    for _ in each_kernel(model):
        for k in (3, 120, 190):
            assert rows(model, [0, 77], k) == [oracle.top_k(extreme, source, k) for source in (0, 77)]


def test_equal_scores_come_in_index_order():
    data = random_model(5000, 64)
    flat = replace(data, codes=np.zeros_like(data.codes), biases=np.zeros_like(data.biases), links=None)
    model = Model(encode(flat))
    for _ in each_kernel(model):
        assert model.top_k([2, 4000], 4)[0].tolist() == [[0, 1, 3, 4], [0, 1, 2, 3]]


@pytest.mark.parametrize("left", [1, 32, 2500, 8999])
def test_a_bipartite_search_returns_only_the_other_side(left):
    data = random_model(9001, 128, left=left)
    sources = [0, left - 1, left, 9000]
    assert rows(Model(encode(data)), sources, 10) == [oracle.top_k(data, source, 10) for source in sources]


def test_sides_may_alternate_as_they_do_after_updates():
    data = random_model(6000, 128)
    data = replace(
        data, sides=(np.searchsorted([0, 10, 20, 3000, 5800, 5990], np.arange(6000), "right") % 2).astype("u1")
    )
    sources = [0, 15, 25, 2999, 3000, 5900, 5999]
    assert rows(Model(encode(data)), sources, 300) == [oracle.top_k(data, source, 300) for source in sources]


def test_threads_and_tiles_change_nothing():
    data = random_model(70_001, 128)
    model, sources = Model(encode(data)), np.arange(0, 70_001, 997)
    assert rows(model, sources, 10, threads=3) == [oracle.top_k(data, source, 10) for source in sources]


@pytest.mark.parametrize("bits", [32, 96, 128, 1024])
@pytest.mark.parametrize("spare", [0, 1000, 100_000])
def test_a_ram_budget_gives_the_same_answers(tmp_path, bits, spare):
    data = random_model(5003, bits, classes=3, left=2000 if bits == 96 else None)
    path = tmp_path / "model.n2b"
    path.write_bytes(encode(data))
    whole, streamed = n2b.Model(path), n2b.Model(path, ram=n2b.library().n2b_min_buffer(bits) + spare)
    for name in ("n0", "n2500", "n5002"):
        assert streamed.search(name, 12) == oracle.top_k(data, int(name[1:]), 12)
        assert streamed.recommend(name) == whole.recommend(name)
        assert streamed.score(name, "n7") == whole.score(name, "n7")
        assert streamed.check(name, "n3") == whole.check(name, "n3")
        assert streamed.classify(name, 3) == whole.classify(name, 3)
        assert streamed.recommend(neighbours=[name]) == whole.recommend(neighbours=[name])
    streamed.close()


def test_too_little_ram_says_how_much_is_needed():
    with pytest.raises(N2BError, match="needs 720"):
        n2b.Model(encode(random_model()), ram=719)


def test_a_failed_read_is_an_error_not_an_answer(tmp_path):
    path = tmp_path / "model.n2b"
    path.write_bytes(encode(random_model(5003)))
    model = n2b.Model(path, ram="1KiB")
    path.write_bytes(b"")
    with pytest.raises(N2BError, match="cannot read"):
        model.recommend("n5")
    model.close()


@pytest.mark.parametrize("seed", range(5))
def test_filters_apply_during_the_scan(seed):
    rng = np.random.default_rng(seed)
    data = random_model(5000, 128, seed)
    model, source = Model(encode(data)), int(rng.integers(5000))
    blocked = [node for node, _ in oracle.top_k(data, source, 60)[::2]]
    among = [source, (source + 3) % 5000, *blocked[:5], *rng.integers(0, 5000, 200)]
    names = np.array(data.names)
    assert model.search(names[source], exclude=names[blocked]) == oracle.top_k(data, source, 10, blocked)
    found = model.search(names[source], exclude=names[blocked], among=[*names[among], "stranger"])
    assert found == oracle.top_k(data, source, 10, blocked, among)
    assert model.search(names[source], among=[]) == []
