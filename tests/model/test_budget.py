import re
from dataclasses import replace

import numpy as np
import pytest

from firmware_export.errors import N2BError, UnknownNodeError
from firmware_export.model import budget, name_table
from firmware_export.model.data import Quality
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from tests import oracle
from tests.support import linked_model, random_model

FILES = [
    ModelFile(encode(random_model(*shape, **options)))
    for shape, options in [((301, 256), {"classes": 3}), ((4500, 128), {}), ((77, 1024), {"left": 30})]
] + [ModelFile(encode(linked_model(400, 128, directed=True, traits=2, removed=0.1)))]


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("seed", range(4))
def test_a_budget_is_never_exceeded_and_leaves_no_room_for_a_wider_code(file, seed):
    rng = np.random.default_rng(seed)
    names, links = budget.NAME_FORMS[seed % 3], seed < 2
    least = {h.bits: budget.apply(file, budget.Cut(h.bits, names, links, block_index=False)).size for h in file.heads}
    for limit in [*rng.integers(0, file.size * 1.1, 15).tolist(), *least.values(), *(s - 1 for s in least.values())]:
        fitting = [bits for bits, size in least.items() if size <= limit]
        if not fitting:
            with pytest.raises(N2BError, match=f"{least[32] - limit:,} over"):
                budget.fit(file, limit, names, links)
            continue
        cut = budget.fit(file, limit, names, links)
        assert len(cut.raw) <= limit
        assert cut.bits == max(fitting)
        assert (budget.name_form(cut), cut.links is not None) == (names, links)


def test_a_model_that_fits_is_unchanged():
    assert all(budget.fit(file, file.size).raw == file.raw for file in FILES)


def test_a_cut_model_scores_with_the_prefix_and_its_own_head():
    file = FILES[1]
    cut = budget.apply(file, budget.Cut(64))
    assert (cut.codes == file.codes[:, :8]).all()
    assert cut.head == file.heads[1]
    assert cut.runtime.search("n9") == oracle.top_k(cut.data(), 9, 10)
    assert "auc 95.0 (was 97.0)" in budget.describe(file, cut)[1]


def test_the_options_that_a_refusal_names_do_fit():
    file = FILES[1]
    limit = budget.size_of(file, budget.Cut(32, block_index=False)) - 100
    with pytest.raises(N2BError) as refusal:
        budget.fit(file, limit)
    remedies = re.findall(r"(?:--names (\w+) )?(--no-links )?\((\d+) bits\)", str(refusal.value))
    assert len(remedies) >= 3
    for names, no_links, bits in remedies:
        assert budget.fit(file, limit, names or "full", not no_links).bits == int(bits)


def test_hashed_names_find_their_nodes_and_no_others():
    file = FILES[1]
    cut = budget.fit(file, None, names="hashed")
    assert [cut.runtime.index(name) for name in file.names] == list(range(file.nodes))
    assert not any(cut.runtime.find(f"stranger {number}") is not None for number in range(5000))
    assert cut.runtime.recommend("n5")[0][0] == f"@{file.runtime.search('n5')[0][0]}"
    assert re.search(r"chance \d.\de-09", budget.describe(file, cut)[0])


def test_colliding_hashes_get_another_seed(monkeypatch):
    real = name_table.hash_names
    monkeypatch.setattr(name_table, "hash_names", lambda *given: real(*given) * (given[2] != 0xFFFFFFFF))
    cut = budget.fit(FILES[0], None, names="hashed")
    assert cut.header["name_seed"] > 0
    assert cut.runtime.index("n300") == 300


def test_without_names_a_bare_number_is_not_taken_for_an_index():
    model = budget.fit(FILES[0], None, names="none").runtime
    assert model.index("@7") == 7
    with pytest.raises(UnknownNodeError, match="@0 to @300"):
        model.index("7")


def test_a_budget_takes_the_width_with_the_best_held_out_figures_and_says_what_no_links_would_give():
    data = linked_model(400, 128)
    best = replace(data.heads[1], link=replace(data.heads[1].link, quality=Quality(99, 95, 70)))
    file = ModelFile(encode(replace(data, heads=(data.heads[0], best, *data.heads[2:]))))
    cut = budget.fit(file, file.size - 1)
    assert (cut.bits, budget.fit(file, file.size).bits) == (64, 128)
    assert cut.runtime.search("n9") == oracle.LinkOracle(cut.data()).top_k(9, 10)
    _, now, without = budget.describe(file, cut, file.size - 1)
    assert "recall10 70.0 (was 59.0)" in now
    assert "128 bits" in without and "recall10 48.0" in without


def test_without_links_a_model_stays_directed_and_scores_by_its_codes():
    whole, cut = FILES[3], budget.fit(FILES[3], None, links=False)
    first, second = np.flatnonzero(whole.live)[:2].tolist()
    assert (cut.head.link, cut.traits) == (None, None)
    assert cut.runtime.raw_score(first, second) == whole.runtime.raw_score(first, second, codes_only=True)
    assert cut.runtime.raw_score(first, second) != cut.runtime.raw_score(second, first)
    picks = {"neighbours": [whole.names[first], whole.names[second]]}
    assert cut.runtime.search(**picks) == whole.runtime.search(**picks, codes_only=True)


@pytest.mark.parametrize(("prefix", "is_told"), [("", True), ("customer ", False)])
def test_hashes_that_outgrow_the_names_are_pointed_out(prefix, is_told):
    file = ModelFile(encode(random_model(500, names=[f"{prefix}{node}" for node in range(500)])))
    hashed = budget.fit(file, None, names="hashed")
    note = f"--names full takes {hashed.size - file.size:,} fewer bytes"
    assert any(note in line for line in budget.describe(file, hashed)) == is_told
