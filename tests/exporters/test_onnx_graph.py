import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator

from firmware_export.errors import N2BError
from firmware_export.exporters import onnx_graph
from firmware_export.exporters.export import export
from firmware_export.exporters.onnx_graph import classify_onnx_bytes, onnx_bytes
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from tests import oracle
from tests.support import ROOT, linked_model, random_model

onnxruntime.set_default_logger_severity(4)
OUT_OF_RANGE = [-1, -101, -102, 101, 2**31, 2**32, 2**32 + 5, 2**63 - 1, -(2**63)]


def opened(data, **head):
    return ModelFile(encode(replace(data, heads=(*data.heads[:-1], replace(data.heads[-1], **head)))))


def ask(graph, **indices):
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    return session.run(["logit", "probability"], {name: np.array(at, np.int64) for name, at in indices.items()})


def assert_same_bits(file, outputs, scores):
    logits = (np.array(scores) / 2**file.head.shift).astype(np.float32)
    probabilities = np.array([file.runtime.probability(int(score)) for score in np.ravel(scores)], np.float32)
    assert [output.shape for output in outputs] == [logits.shape] * 2
    assert [output.tobytes() for output in outputs] == [logits.tobytes(), probabilities.tobytes()]


@pytest.mark.parametrize("bits", [32, 64, 96, 128, 160, 1024, 8192])
def test_every_pair_scores_as_in_the_runtime(bits):
    data = random_model(37, bits)
    data.codes[:2] = [[0], [255]]
    file, (sources, targets) = opened(data), np.indices((37, 37)).reshape(2, -1)
    scores = [file.runtime.raw_score(*pair) for pair in zip(sources, targets, strict=True)]
    assert_same_bits(file, ask(onnx_bytes(file), source=sources, target=targets), scores)


@pytest.mark.parametrize("shift", range(8, 15))
def test_probabilities_match_over_the_whole_table_and_past_both_ends(shift):
    data = random_model(400, 2048, seed=shift)
    data.codes[:] = np.packbits(np.arange(2048) < np.linspace(0, 2048, 400)[:, None], axis=1)
    sources, targets = np.random.default_rng(0).integers(0, 400, (2, 20_000))
    weight, logits = max(3, 2**shift // 140), []
    for agreement_at_even_odds in (0, 1024, 2200):
        file = opened(data, shift=shift, weight=weight, bias_weight=1, intercept=-weight * agreement_at_even_odds)
        outputs = ask(onnx_bytes(file), source=sources, target=targets)
        assert_same_bits(file, outputs, oracle.scores(file.data(), sources, targets))
        logits += outputs[0].tolist()
    assert set(range(-12, 13)) <= set(np.round(logits))


def test_the_onnx_specification_gives_the_same_answers_as_onnxruntime():
    file, nodes = opened(random_model(101, 96, classes=3)), np.arange(101)
    for graph, inputs in (
        (onnx_bytes(file), {"source": nodes, "target": nodes[::-1].copy()}),
        (classify_onnx_bytes(file), {"node": nodes}),
    ):
        onnx.checker.check_model(graph, full_check=True)
        model = onnx.load_from_string(graph)
        assert {operator.domain for operator in model.graph.node} == {""}
        assert (model.ir_version, [opset.version for opset in model.opset_import]) == (8, [18])
        assert np.array_equal(ReferenceEvaluator(model).run(None, inputs), ask(graph, **inputs))


def test_a_directed_model_with_a_link_head_scores_each_way_by_the_codes_alone():
    file, (sources, targets) = opened(linked_model(37, directed=True)), np.indices((37, 37)).reshape(2, -1)
    scores = [file.runtime.raw_score(*pair, codes_only=True) for pair in zip(sources, targets, strict=True)]
    assert_same_bits(file, ask(onnx_bytes(file), source=sources, target=targets), scores)
    assert not np.array_equal(np.reshape(scores, (37, 37)), np.reshape(scores, (37, 37)).T)


def test_a_removed_node_is_an_error_in_every_role():
    data = replace(random_model(classes=2), links=None, removed=np.arange(101) == 7)
    file = opened(data)
    for graph, inputs in (
        (onnx_bytes(file), {"source": [0, 7], "target": [1, 2]}),
        (onnx_bytes(file), {"source": [1, 2], "target": [7, 0]}),
        (onnx_bytes(file), {"source": [-1], "target": [0]}),
        (classify_onnx_bytes(file), {"node": [0, 7]}),
    ):
        onnx.checker.check_model(graph, full_check=True)
        with pytest.raises(Exception, match="must be from 0 to 100, and not removed"):
            ask(graph, **inputs)
    assert_same_bits(file, ask(classify_onnx_bytes(file), node=[8]), [file.runtime.raw_classes(8)])


def test_a_model_with_classes_keeps_two_inputs_and_two_outputs():
    session = onnxruntime.InferenceSession(onnx_bytes(opened(random_model(classes=3))))
    assert [(value.name, value.type) for value in (*session.get_inputs(), *session.get_outputs())] == [
        ("source", "tensor(int64)"),
        ("target", "tensor(int64)"),
        ("logit", "tensor(float)"),
        ("probability", "tensor(float)"),
    ]


def test_an_empty_batch_gives_empty_outputs():
    file = opened(random_model(classes=3))
    assert [output.shape for output in ask(onnx_bytes(file), source=[], target=[])] == [(0,), (0,)]
    assert [output.shape for output in ask(classify_onnx_bytes(file), node=[])] == [(0, 3), (0, 3)]


@pytest.mark.parametrize("index", OUT_OF_RANGE)
def test_an_index_out_of_range_fails_and_says_the_range(index):
    file = opened(random_model(101, classes=2))
    for graph, inputs, role in (
        (onnx_bytes(file), {"source": [0, index], "target": [1, 2]}, "source"),
        (onnx_bytes(file), {"source": [1, 2], "target": [index, 0]}, "target"),
        (classify_onnx_bytes(file), {"node": [0, index]}, "node"),
    ):
        with pytest.raises(Exception, match=f"{role} must be from 0 to 100"):
            ask(graph, **inputs)


@pytest.mark.parametrize(("sources", "targets"), [(1, 3), (3, 1), (2, 3), (0, 1), (1, 0)])
def test_unequal_lengths_fail_instead_of_broadcasting(sources, targets):
    with pytest.raises(Exception, match="must have one length"):
        ask(onnx_bytes(opened(random_model())), source=range(sources), target=range(targets))


@pytest.mark.parametrize(("bits", "classes"), [(32, 1), (96, 7), (128, 50), (8192, 3)])
def test_classes_score_as_in_the_runtime(bits, classes):
    file = opened(random_model(61, bits, classes=classes))
    graph = classify_onnx_bytes(file)
    assert_same_bits(file, ask(graph, node=range(61)), [file.runtime.raw_classes(node) for node in range(61)])
    metadata = onnxruntime.InferenceSession(graph).get_modelmeta().custom_metadata_map
    assert json.loads(metadata["classes"]) == file.class_names


def test_a_model_without_classes_has_no_class_graph():
    with pytest.raises(N2BError, match="--labels"):
        classify_onnx_bytes(opened(random_model()))


@pytest.mark.parametrize("exporter", [onnx_bytes, classify_onnx_bytes])
def test_a_model_past_the_protobuf_limit_is_refused(exporter, monkeypatch):
    file = opened(random_model(5000, classes=40))
    assert len(exporter(file)) - 5000 * 16 < 2**31 - onnx_graph.MAX_TABLE_BYTES
    monkeypatch.setattr(onnx_graph, "MAX_TABLE_BYTES", 5000 * 16)
    with pytest.raises(N2BError, match=r"2 GiB.*--budget"):
        exporter(file)


def test_the_example_scores_by_name(tmp_path):
    file = opened(random_model())
    export(file, "onnx", tmp_path / "out")
    command = [sys.executable, ROOT / "examples/onnx_scoring.py", tmp_path / "out", "n1", "n2", "n70"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines == [f"n1 - {target}: {file.runtime.score('n1', target):.6f}" for target in ("n2", "n70")]
