import io

import numpy as np
import pytest

from firmware_export.errors import N2BError
from firmware_export.exporters import npz
from firmware_export.model import budget
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from tests.support import linked_model, random_model


def arrays_of(file):
    return dict(np.load(io.BytesIO(npz.npz_bytes(file)), allow_pickle=False))


def test_the_arrays_are_enough_to_score_and_classify():
    file = ModelFile(encode(random_model(60, 96, classes=3)))
    model = arrays_of(file)
    codes, biases = model["codes"], model["biases"]
    agreement = np.bitwise_count(~(codes[7] ^ codes)).sum(axis=1, dtype=int)
    scores = model["weight"] * agreement + model["bias_weight"] * biases[7] + model["bias_weight"] * biases
    assert (scores + model["intercept"]).tolist() == [file.runtime.raw_score(7, node) for node in range(60)]
    levels = np.bitwise_count(~(codes[7] ^ model["class_planes"])).sum(axis=2, dtype=int) @ [1, 2, 4, 8]
    assert (model["class_steps"] * levels + model["class_intercepts"]).tolist() == file.runtime.raw_classes(7)
    assert (model["shift"], model["class_names"].tolist()) == (file.head.shift, file.class_names)


def test_names_sides_and_links_are_kept_exactly():
    names = ["007", "7", "=1+1", "a b ", "日本", "x\ny", *(f"n{node}" for node in range(30))]
    data = random_model(len(names), names=names, left=10)
    model = arrays_of(ModelFile(encode(data)))
    assert model["names"].tolist() == names
    assert np.array_equal(model["sides"], data.sides)
    assert np.array_equal(model["links_indptr"], data.links.indptr)
    assert np.array_equal(model["links_indices"], data.links.indices)


def test_a_directed_models_links_go_from_source_to_target_and_its_removed_nodes_are_marked():
    data = linked_model(60, directed=True, removed=0.1)
    file = ModelFile(encode(data))
    model, living = arrays_of(file), np.flatnonzero(~data.removed).tolist()
    assert np.array_equal(model["removed"], data.removed)
    for node, targets in enumerate(np.split(model["links_indices"], model["links_indptr"][1:-1])):
        known = [other for other in living if file.runtime.check(f"n{node}", f"n{other}") == "known"]
        assert targets.tolist() == known


def test_parts_that_were_cut_are_absent():
    bare = budget.fit(ModelFile(encode(random_model())), None, "hashed", links=False)
    assert set(arrays_of(bare)) == {
        "codes",
        "biases",
        "source_biases",
        "bits",
        "weight",
        "bias_weight",
        "intercept",
        "shift",
    }


def test_one_long_name_cannot_blow_up_the_file(monkeypatch):
    monkeypatch.setattr(npz, "MAX_NAME_ARRAY_BYTES", 100_000)
    with pytest.raises(N2BError, match="--names none"):
        npz.npz_bytes(ModelFile(encode(random_model(names=["x" * 1000, *map(str, range(100))]))))
