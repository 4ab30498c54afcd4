import ctypes
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import n2b_edge
from firmware_export.errors import N2BError, NodeIndexError, UnknownNodeError
from firmware_export.model.encode import encode
from firmware_export.runtime import n2b, sources
from tests import oracle
from tests.support import ROOT, linked_model, need_tools, random_model

DATA = random_model(101, 128, classes=3)
MODEL = n2b_edge.Model(encode(DATA))


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("256KiB", 262144),
        ("1.5MB", 1_500_000),
        ("200k", 200_000),
        ("1 mib", 2**20),
        ("4096", 4096),
        ("64B", 64),
        (9, 9),
    ],
)
def test_sizes_are_read_as_people_write_them(text, size):
    assert n2b.parse_size(text) == size


@pytest.mark.parametrize("text", ["", "-1", "1,5MB", "lots", "1e9", "5ki b"])
def test_other_sizes_are_refused(text):
    with pytest.raises(N2BError, match="256KiB"):
        n2b.parse_size(text)


def test_an_unknown_name_is_an_error():
    for call in (lambda: MODEL.score("n1", "N2"), lambda: MODEL.recommend("n1 "), lambda: MODEL.recommend("@3")):
        with pytest.raises(UnknownNodeError, match="unknown node"):
            call()


@pytest.mark.parametrize("index", [-1, 101, 2**32, 2**32 + 1, -(2**32), 2**63 - 1])
@pytest.mark.parametrize("count", [1, 100])
def test_an_index_out_of_range_is_an_error(index, count):
    nodes = np.array([0] * (count - 1) + [index])
    for call in (lambda: MODEL.logits(nodes, 0), lambda: MODEL.top_k(nodes), lambda: MODEL.name(index)):
        with pytest.raises(NodeIndexError):
            call()


@pytest.mark.parametrize("nodes", [[1.5], ["n1"], np.array([True, False])])
def test_indices_must_be_integers(nodes):
    for call in (lambda: MODEL.logits(nodes, nodes), lambda: MODEL.top_k(nodes)):
        with pytest.raises(N2BError, match="integers"):
            call()


def test_k_above_the_node_count_gives_a_shorter_list():
    wanted = oracle.top_k(DATA, 5, 10**9)
    assert [name for name, _ in MODEL.recommend("n5", k=10**12)] == [f"n{node}" for node, _ in wanted]
    indices, logits = MODEL.top_k([5], k=10**12)
    assert indices.shape == (1, 100)
    assert (indices[0, len(wanted) :] == -1).all()
    assert np.isneginf(logits[0, len(wanted) :]).all()
    with pytest.raises(N2BError, match="at least 1"):
        MODEL.top_k([5], k=0)


def test_arrays_may_be_empty_strided_or_broadcast():
    assert MODEL.logits([], []).shape == (0,)
    assert MODEL.top_k([])[0].shape == (0, 10)
    nodes = np.arange(100, dtype=np.uint32)[::2]
    assert MODEL.logits(nodes, 3).dtype == np.float32
    assert (MODEL.scores(nodes[:, None], nodes) == oracle.scores(DATA, nodes[:, None], nodes)).all()
    assert (MODEL.top_k(nodes)[0] == MODEL.top_k(nodes.tolist())[0]).all()


def test_a_model_survives_saving_and_pickling(tmp_path):
    MODEL.save(tmp_path / "a.n2b")
    for copy in (n2b_edge.load(tmp_path / "a.n2b"), pickle.loads(pickle.dumps(MODEL))):
        assert copy.names == DATA.names
        assert (copy.codes == DATA.codes).all()
        assert copy.recommend("n3") == MODEL.recommend("n3")


def test_user_7_is_not_item_7():
    model = n2b_edge.Model(encode(random_model(20, left=8, names=[*map(str, range(8)), *map(str, range(12))])))
    assert (model.index(7), model.index(7, "right")) == (7, 15)
    assert model.score(7, 7) == model.probability(model.raw_score(7, 15))
    assert all(node >= 8 for node, _ in model.search(7))
    assert all(node < 8 for node, _ in model.search(7, side="right"))
    assert all(node >= 8 for node, _ in model.search(neighbours=[11]))
    with pytest.raises(UnknownNodeError, match="left side"):
        model.recommend(11)


def test_a_new_node_takes_the_majority_of_its_neighbours():
    code = np.packbits(np.unpackbits(DATA.codes[[1, 60, 100]], axis=1).sum(axis=0) >= 2)
    grown = replace(DATA, codes=np.vstack([DATA.codes, code]), biases=np.r_[DATA.biases, 40], links=None)
    model, neighbours = MODEL, ["n1", "n60", "n100"]
    assert model.search(neighbours=neighbours) == oracle.top_k(grown, 101, 10, exclude=[1, 60, 100])
    assert model.score_new(neighbours, "n7") == model.probability(int(oracle.scores(grown, 101, 7)))


def test_a_new_node_without_neighbours_gets_the_most_popular():
    hits = MODEL.recommend(neighbours=[])
    assert [name for name, _ in hits] == [f"n{node}" for node in np.argsort(255 - DATA.biases, kind="stable")[:10]]
    assert len(MODEL.recommend(neighbours=[], k=999)) == 101
    assert hits[0][1] == MODEL.score_new([], hits[0][0])


def test_a_link_is_known_plausible_unusual_or_unknown():
    known = set(DATA.links.indices[: DATA.links.indptr[1]].tolist())
    scores = oracle.scores(DATA, 0, np.arange(101))
    wanted = ["known" if n in known else "unusual" if score < -1000 else "plausible" for n, score in enumerate(scores)]
    assert [MODEL.check("n0", name, 0.05) for name in DATA.names] == wanted
    assert set(wanted) == {"known", "plausible", "unusual"}
    assert MODEL.check("n0", "stranger") == "unknown"
    with pytest.raises(N2BError, match="too few links"):
        MODEL.check("n0", "n1", 0.001)


def test_class_scores_match_their_formula():
    head = DATA.heads[-1].classes
    agreement = 128 - np.bitwise_count(head.planes ^ DATA.codes[9]).sum(axis=2, dtype=np.int64)
    wanted = head.intercepts + head.steps * (agreement @ [1, 2, 4, 8])
    assert (MODEL.class_logits([9])[0] * 1024).tolist() == wanted.tolist()
    assert MODEL.classify("n9")[0][0] == f"class {wanted.argmax()}"


@pytest.mark.parametrize("three", [3.0, np.float32(3), np.float64(3), np.int8(3), "3.0", b"3"], ids=repr)
def test_a_whole_number_is_one_name_whatever_its_type(three):
    model = n2b_edge.Model(encode(random_model(20, names=[*map(str, range(19)), "19.0"])))
    assert model.check(three, 6) == "known"
    assert model.recommend(9, 99, exclude=[three]) == model.recommend(9, 99, exclude=["3"]) != model.recommend(9, 99)
    assert (model.find(19.0), model.find(3.5), model.find(float("nan"))) == (19, None, None)


LINKED_DATA = linked_model(directed=True, traits=2)
LINKED = n2b_edge.Model(encode(LINKED_DATA))


@pytest.mark.parametrize("count", [1, 100, 3000])
def test_the_link_head_is_the_default_and_the_codes_are_a_choice(count):
    targets = np.random.default_rng(0).integers(6, 301, count)
    sources, with_links = np.full(count, 5), oracle.LinkOracle(LINKED_DATA)
    for wanted, options in (
        (with_links.scores(5, targets), {}),
        (oracle.scores(LINKED_DATA, sources, targets), {"codes_only": True}),
    ):
        assert (LINKED.logits(sources, targets, **options) * 2**LINKED.shift == wanted).all()
        assert LINKED.score("n5", f"n{targets[0]}", **options) == LINKED.probability(int(wanted[0]))
    assert LINKED.top_k([5])[0].tolist() == [[node for node, _ in with_links.top_k(5, 10)]]
    assert LINKED.top_k([5], codes_only=True)[0].tolist() == [[node for node, _ in oracle.top_k(LINKED_DATA, 5, 10)]]


def test_a_single_search_is_not_changed_by_the_next():
    asked = [(5, 10, False), (6, 10, False), (6, 3, False), (6, 3, True)]
    singles = [LINKED.top_k([node], k, codes_only=by_codes) for node, k, by_codes in asked]
    for single, (node, k, by_codes) in zip(singles, asked, strict=True):
        assert np.array_equal(single, np.array(LINKED.top_k([node, 0], k, codes_only=by_codes))[:, :1])


def test_threads_search_side_by_side():
    wanted = [LINKED.search(name) for name in LINKED.names]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(LINKED.search, LINKED.names * 3)) == wanted * 3
    nodes = np.arange(301).repeat(3)
    assert (LINKED.top_k(nodes, threads=3)[0] == LINKED.top_k(nodes)[0]).all()


def test_reasons_count_the_shared_neighbours_and_name_them_first():
    data = linked_model()
    model, own = n2b_edge.Model(encode(data)), {f"n{node}" for node in oracle.neighbours(data, 5)}
    rows = model.recommend("n5", 300, why=True)
    for name, _, shared, via in rows:
        mutual = own & {f"n{node}" for node in oracle.neighbours(data, model.index(name))}
        assert shared == len(mutual)
        assert set(via[:shared]) <= mutual and set(via) <= own
        assert model.why("n5", name) == (shared, via)
    assert any(shared for _, _, shared, _ in rows)


def test_similar_lists_the_same_side_by_equal_bits():
    data = linked_model(left=100)
    alike = oracle.agreement(data, 200, np.arange(301)) / 64
    best = sorted(set(range(100, 301)) - {200}, key=lambda node: (-alike[node], node))[:10]
    assert n2b_edge.Model(encode(data)).similar("n200") == [(f"n{node}", alike[node]) for node in best]


def test_an_unknown_pick_is_skipped_and_counted():
    with pytest.warns(n2b.SkippedNamesWarning, match="1 unknown of 2"):
        assert LINKED.recommend(neighbours=["n1", "zed"]) == LINKED.recommend(neighbours=["n1"])
    with pytest.raises(UnknownNodeError, match="zed"):
        LINKED.recommend(neighbours=["zed"])


@pytest.mark.parametrize("ram", [None, "4KiB"])
def test_the_device_says_what_to_do_with_a_format_1_file(ram):
    with pytest.raises(N2BError, match="older format; convert it on the host"):
        n2b.Model(ROOT / "tests/model/released/v1-indexed.n2b", ram)


@pytest.fixture
def on_card(tmp_path):
    MODEL.save(tmp_path / "model.n2b")
    model = n2b.Model(tmp_path / "model.n2b", ram="1KiB")
    yield model
    model.close()


def test_forked_processes_read_one_file_even_if_forked_during_a_call(on_card):
    wanted = [MODEL.recommend(name) for name in DATA.names]

    def ask():
        sys.exit([on_card.recommend(name) for name in DATA.names] != wanted)

    children = [multiprocessing.get_context("fork").Process(target=ask, daemon=True) for _ in range(3)]
    children[0].start()
    children[1].start()
    on_card._run(lambda: children[2].start() or n2b.OK)
    for child in children:
        child.join(60)
    assert [child.exitcode for child in children] == [0, 0, 0]


@pytest.mark.parametrize("content", [b"", encode(random_model(101, 128, classes=3, seed=1))], ids=["cut", "other"])
def test_a_file_changed_in_use_gives_the_old_answer_or_an_error(on_card, tmp_path, content):
    path = tmp_path / "model.n2b"
    loaded, before = n2b.Model(path), path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert loaded.score("n1", "n90") == MODEL.score("n1", "n90")
    with pytest.raises(N2BError, match="changed while in use"):
        on_card.score("n1", "n90")


def test_ctrl_c_during_a_read_interrupts_and_spoils_nothing(on_card, monkeypatch):
    pread = os.pread
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "pread", lambda *where: signal.raise_signal(signal.SIGINT) or pread(*where))
        on_card.raw_score(1, 90)
    assert on_card.raw_score(1, 90) == MODEL.raw_score(1, 90)


def test_reading_needs_no_pread(on_card, monkeypatch):
    monkeypatch.delattr(os, "pread")
    assert on_card.recommend("n3") == MODEL.recommend("n3")


def test_the_bindings_memory_and_structs_are_what_the_header_asks_for(tmp_path):
    need_tools("cc")
    claims = [
        f"N2B_HOST_SEARCH_MEMORY == {MODEL.scratch.size}",
        f"N2B_MAX_NAME == {n2b.MAX_NAME_BYTES}",
        f"N2B_FULL == {n2b.FULL}",
    ]
    structs = {"model": n2b._Model, "search": n2b._Search, "filter": n2b._Filter, "journal": n2b._JournalState}
    for name, struct in {**structs, "patch": n2b._Opaque, "newcomer": n2b._Opaque}.items():
        claims.append(f"sizeof(n2b_{name}) <= {ctypes.sizeof(struct)}")
        public = [field for field, _ in struct._fields_[:-1]]
        claims += [f"offsetof(n2b_{name}, {field}) == {getattr(struct, field).offset}" for field in public]
    (tmp_path / "claims.c").write_text("".join(f'_Static_assert({claim}, "");\n' for claim in claims))
    subprocess.run(["cc", "-fsyntax-only", "-include", sources.FOLDER / "n2b.h", tmp_path / "claims.c"], check=True)


def test_the_binding_needs_only_the_standard_library(tmp_path):
    MODEL.save(tmp_path / "model.n2b")
    program = f"import sys; sys.path.append({str(sources.FOLDER)!r}); import n2b\n"
    program += "print(n2b.Model('model.n2b').score('n1', 'n2'))"
    done = subprocess.run([sys.executable, "-IS", "-c", program], cwd=tmp_path, capture_output=True, check=True)
    assert float(done.stdout) == MODEL.score("n1", "n2")
