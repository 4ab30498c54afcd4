"""`export --side`: what it serves, what it refuses, and that no customer can be read back."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import n2b_edge
from firmware_export.model.budget import Cut, apply
from firmware_export.model.data import Links
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import TARGETS
from firmware_export.verify.verify import verify
from n2b_edge import Model, N2BError
from n2b_edge.graph.graph import Graph
from n2b_edge.kiosk.side import one_side
from tests.exporters.support import contents
from tests.support import cli, need_tools, random_model

AISLES, SHELF = 6, 12
SECRETS = [f"secret-{letter}" for letter in "acegikmo"]  # only one customer has these
ODDITIES = [f"secret-{letter}" for letter in "bdfhjlnp"]  # and each of these has one of its own
SHARED_BY_TWO = ["pair-a", "pair-b"]


def sales(customers=240):
    rng = np.random.default_rng(0)
    bought = [
        (f"customer-{number}", f"aisle{number % AISLES}-{place}")
        for number in range(customers)
        for place in rng.choice(SHELF, 5, replace=False)
    ]
    bought += [("customer-0", item) for item in [*SECRETS, *SHARED_BY_TWO, "aisle3-0"]]
    bought += [("customer-1", item) for item in SHARED_BY_TWO]
    return bought + [(f"customer-{number}", item) for number, item in enumerate(ODDITIES, 2)]


def shop_of(bought):
    """Only the links and names matter, so the codes are random."""
    customers, items = (list(dict.fromkeys(column)) for column in zip(*bought, strict=True))
    names = customers + items
    data = random_model(len(names), bits=64, left=len(customers), names=names)
    graph = Graph.from_edges(names, np.array([[names.index(end) for end in pair] for pair in bought]))
    return Model(encode(replace(data, links=Links(graph.indptr, graph.indices))))


def side_of(shop, side="right"):
    return Model(one_side(shop.file, side, shop.names)[0].raw)


@cache
def trained():
    return n2b_edge.train(np.array(sales()), bits=64, bipartite=True)


@cache
def kiosk():
    return side_of(trained())


@pytest.fixture
def fitted_once(monkeypatch):
    """For tests that export the shop's side again and again."""
    heads = kiosk().file.heads
    monkeypatch.setattr("n2b_edge.kiosk.side.fitted_heads", lambda *_: heads)


@pytest.fixture
def model_path(tmp_path):
    trained().save(tmp_path / "shop.n2b")
    return tmp_path / "shop.n2b"


def names_in(hits):
    return [hit[0] for hit in hits]


def links_of(model, name):
    links, node = model.file.links, model.index(name)
    return {model.name(int(other)) for other in links.indices[links.indptr[node] : links.indptr[node + 1]]}


@pytest.mark.parametrize("codes_only", [False, True])
def test_a_visitor_is_served_from_the_aisle_of_their_picks(codes_only):
    for aisle in range(AISLES):
        picks = [f"aisle{aisle}-1", f"aisle{aisle}-2"]
        shown = names_in(kiosk().recommend(neighbours=picks, codes_only=codes_only))
        assert set(shown) == {f"aisle{aisle}-{place}" for place in range(SHELF)} - set(picks)


@pytest.mark.parametrize("codes_only", [False, True])
def test_asking_about_one_item_offers_its_companions_with_their_pairs_scores(codes_only):
    hits = kiosk().recommend("aisle2-3", codes_only=codes_only)
    assert all(name.startswith("aisle2-") for name, _ in hits)
    assert hits == [(name, kiosk().score("aisle2-3", name, codes_only=codes_only)) for name, _ in hits]
    assert hits == kiosk().recommend(neighbours=["aisle2-3"], codes_only=True)
    with pytest.raises(N2BError, match="one side cannot check"):
        kiosk().check("aisle2-3", "aisle2-4")


def test_training_does_not_continue_from_one_side():
    with pytest.raises(N2BError, match="update the whole model"):
        n2b_edge.train([("aisle1-0", "aisle2-0")], previous=kiosk(), add=True)


def test_why_names_the_pick_that_counted():
    picks = {"aisle1": "aisle1-0", "aisle2": "aisle2-0"}
    for item, _, _, via in kiosk().recommend(neighbours=picks.values(), why=True):
        assert via == [picks[item.split("-")[0]]]


@pytest.mark.usefixtures("fitted_once")
def test_a_pair_that_is_rarer_than_chance_gets_no_link():
    bought = [(f"baker-{number}", item) for number in range(20) for item in ("flour", "yeast")]
    bought += [(f"camper-{number}", item) for number in range(20) for item in ("tent", "torch")]
    bought += [(f"baker-{number}", "tent") for number in range(4)]
    assert links_of(side_of(shop_of(bought)), "flour") == {"yeast"}


def test_two_items_score_higher_if_they_go_together():
    together = [kiosk().score(f"aisle{aisle}-1", f"aisle{aisle}-2") for aisle in range(AISLES)]
    apart = [kiosk().score(f"aisle{aisle}-1", f"aisle{(aisle + 1) % AISLES}-2") for aisle in range(AISLES)]
    assert min(together) > 0.5 > max(apart)


def test_similar_items_share_an_aisle():
    assert all(name.startswith("aisle4") for name in names_in(kiosk().similar("aisle4-0", SHELF - 1)))


def test_the_model_holds_every_item_and_answers_for_no_customer():
    assert sorted(kiosk().names) == sorted({item for _, item in sales()})
    assert not any(kiosk().find(customer) is not None for customer, _ in sales())


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.usefixtures("fitted_once")
def test_no_file_holds_a_customers_name_or_code(target, tmp_path):
    shop = trained()
    codes = [code.tobytes() for code in shop.codes[shop.sides == 0]]

    def leaks(folder):
        found = b"".join(contents(folder).values())
        return b"customer-" in found, any(code in found for code in codes)

    n2b_edge.export(shop, target, tmp_path, names="none", prebuilt=False)
    assert leaks(tmp_path) == (True, True)
    n2b_edge.export(shop, target, tmp_path, side="right", prebuilt=False)
    assert leaks(tmp_path) == (False, False)
    assert (tmp_path / "model.n2b").read_bytes() == kiosk().file.raw


def test_nothing_depends_on_the_trained_codes_or_on_the_customers_names():
    data = trained().file.data()
    names = [name.replace("customer", "someone") for name in data.names]
    other = replace(data, codes=~data.codes[::-1], biases=data.biases[::-1].copy(), names=names, notes={})
    assert side_of(Model(encode(other))).file.raw == kiosk().file.raw


def test_one_customers_rare_items_do_not_lead_to_each_other():
    assert set(names_in(trained().similar(SECRETS[0], 5, side="right"))) <= {*SECRETS, *SHARED_BY_TWO}
    rare = [*SECRETS, *ODDITIES, *SHARED_BY_TWO]
    for item in rare:
        assert not links_of(kiosk(), item)
        assert kiosk().similar(item, 1)[0][1] < 0.8
        assert not set(names_in(kiosk().recommend(neighbours=[item]))) & set(rare)
    assert kiosk().names[-len(rare) :] == sorted(rare)
    assert not kiosk().file.biases[-len(rare) :].any()


@pytest.mark.usefixtures("fitted_once")
def test_who_has_a_rare_item_changes_no_code_link_or_bias():
    moved = [("customer-9" if item in SECRETS[::2] else customer, item) for customer, item in sales()]
    one, other = (side_of(shop_of(bought)).file for bought in (sales(), moved))
    for section in ("codes", "biases", "links", "names"):
        assert one.section(section).tobytes() == other.section(section).tobytes()


@pytest.mark.parametrize(("customers", "is_linked"), [(1, False), (2, False), (3, True)])
@pytest.mark.usefixtures("fitted_once")
def test_a_link_needs_three_customers(customers, is_linked):
    tea = [(f"customer-{number}", "tea") for number in range(6)]
    jam = [(f"customer-{number - customers}", "jam") for number in range(6, 12)]
    assert ("jam" in links_of(side_of(shop_of(sales() + tea + jam)), "tea")) == is_linked


@pytest.mark.parametrize(("customers", "is_linked"), [(4, False), (5, True)])
@pytest.mark.usefixtures("fitted_once")
def test_an_item_needs_five_customers(customers, is_linked):
    both = [(f"customer-{AISLES * number}", item) for number in range(customers) for item in ("aisle0-0", "new")]
    assert bool(links_of(side_of(shop_of(sales() + both)), "new")) == is_linked


@pytest.mark.usefixtures("fitted_once")
def test_the_left_side_is_the_mirror_image():
    mirrored = side_of(shop_of([(item, customer) for customer, item in sales()]), "left")
    assert mirrored.names == kiosk().names
    assert links_of(mirrored, "aisle2-3") == links_of(kiosk(), "aisle2-3")


def test_a_shop_too_small_to_fit_on_still_serves_and_claims_no_quality():
    bought = [(f"c{number}", item) for number in range(5) for item in "ab"] + [("c5", "z")]
    small = side_of(shop_of(bought))
    assert names_in(small.recommend(neighbours=["a"])) == ["b", "z"]
    assert small.file.head.default_quality is None


def test_the_command_exports_and_the_folder_serves_reports_and_verifies(model_path, tmp_path):
    need_tools("cc")
    folder = tmp_path / "out"
    assert (
        "18 of its 90 nodes" in cli("export", "-m", model_path, "--target", "c", "--side", "right", "-o", folder).stderr
    )
    served = cli("recommend", "--neighbours", "aisle1-0,customer-1", "--why", cwd=folder)
    assert "skipped 1 unknown of 2" in served.stderr
    assert [line.split(",")[-1] for line in served.stdout.splitlines()[1:]] == ["aisle1-0"] * 10
    assert f"model,total,{kiosk().size}," in cli("report", cwd=folder).stdout
    assert verify(folder)


@pytest.mark.usefixtures("fitted_once")
def test_a_budget_hashed_names_and_no_links_apply_to_the_side(tmp_path):
    options = {"side": "right", "names": "hashed", "links": False}
    wide = n2b_edge.export(trained(), "npz", tmp_path, **options).file
    cut = n2b_edge.export(trained(), "npz", tmp_path, budget=wide.size - 1, **options).file
    assert (wide.bits, cut.bits, cut.links) == (64, 32, None)
    assert "customer" not in (tmp_path / "names.csv").read_text()
    best = Model(cut.raw).search(neighbours=["aisle3-1"], k=1)[0][0]
    assert kiosk().names[best].startswith("aisle3")
    assert verify(tmp_path)


@pytest.mark.usefixtures("fitted_once")
def test_an_export_without_names_gives_the_same_side(tmp_path):
    n2b_edge.export(trained(), "npz", tmp_path / "whole", names="none")
    done = n2b_edge.export(tmp_path / "whole/model.n2b", "npz", tmp_path / "side", side="right")
    assert done.file.raw == kiosk().file.raw


@pytest.mark.parametrize(
    ("model", "side", "cause"),
    [
        (lambda: ModelFile(encode(random_model())), "right", "train with --bipartite"),
        (lambda: apply(trained().file, Cut(64, links=False)), "right", "known links"),
        (lambda: apply(trained().file, Cut(64, names="hashed")), "right", "names"),
        (lambda: shop_of([("ann", "tea"), ("ann", "jam"), ("bob", "tea")]), "right", "could recommend nothing"),
        (trained, "items", "left or right"),
    ],
)
def test_what_cannot_give_a_side_is_refused(model, side, cause, tmp_path):
    with pytest.raises(N2BError, match=cause):
        n2b_edge.export(model(), "c", tmp_path / "out", side=side)
    assert not (tmp_path / "out").exists()


def test_a_folder_that_would_keep_customers_is_refused(model_path, tmp_path):
    with pytest.raises(N2BError, match=r"shop\.n2b may hold the other side"):
        n2b_edge.export(model_path, "c", tmp_path, side="right")
    folder = n2b_edge.export(model_path, "c", tmp_path / "whole").folder
    (folder / "n2b_model.o").write_bytes(trained().file.raw)
    with pytest.raises(N2BError, match=r"n2b_model\.o may hold the other side"):
        n2b_edge.export(model_path, "c", folder, side="right")


@pytest.mark.usefixtures("fitted_once")
def test_a_folder_that_was_built_from_this_side_can_be_exported_to_again(model_path, tmp_path):
    folder = n2b_edge.export(model_path, "c", tmp_path / "side", side="right").folder
    (folder / "n2b_model.o").touch()
    assert n2b_edge.export(model_path, "c", folder, side="right", links=False).file.links is None
