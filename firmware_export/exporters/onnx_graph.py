"""Scores by the codes alone, and classes, as ONNX graphs of standard operators: bit for bit as in the runtime."""

import json
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from firmware_export.errors import N2BError
from firmware_export.model.data import CLASS_PLANES
from firmware_export.model.file import ModelFile
from firmware_export.runtime.n2b import PROBABILITY_ONE

OPSET = 18  # the first with bitwise operators
IR_VERSION = 8  # onnx would stamp its own, which older runtimes refuse
MAX_TABLE_BYTES = 2**31 - 2**20  # protobuf ends at 2 GiB, and the graph itself needs a little of that
_STEPS_PER_LOGIT = 256  # the runtime's probability is constant within a step
_LAST_STEP = 11 * _STEPS_PER_LOGIT  # and beyond this one


class _Graph:
    """Collects operators. Each method returns the name of the value that it adds."""

    def __init__(self) -> None:
        self.operators: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: ArrayLike, dtype: DTypeLike = np.int64, name: str = "") -> str:
        name = name or f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def apply(self, operator: str, *inputs: str, output: str = "", name: str = "", **attributes: object) -> str:
        output = output or f"{operator.lower()}_{len(self.operators)}"
        self.operators.append(helper.make_node(operator, inputs, [output], name or output, **attributes))  # type: ignore[arg-type]
        return output

    def cast(self, value: str, to: int) -> str:
        return self.apply("Cast", value, to=to)

    def serialise(self, name: str, inputs: list[str], shape: list[str | int], metadata: dict[str, str]) -> bytes:
        graph = helper.make_graph(
            self.operators,
            name,
            [helper.make_tensor_value_info(value, TensorProto.INT64, ["batch"]) for value in inputs],
            [helper.make_tensor_value_info(value, TensorProto.FLOAT, shape) for value in ("logit", "probability")],
            self.constants,
        )
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="n2b-edge")
        helper.set_model_props(model, metadata)
        return bytes(model.SerializeToString())


def onnx_bytes(file: ModelFile) -> bytes:
    """model.onnx: `source` and `target` node indices in, each pair's `logit` and `probability` out."""
    head, words, graph = file.head, -(-file.bits // 64), _Graph()
    _check_size(file, file.nodes * (8 * words + 3))  # at most, with two biases and the mark of a removed node
    padded = np.pad(file.codes, ((0, 0), (0, 8 * words - file.bits // 8)))
    # A row for each word suits GatherElements, which onnxruntime runs several times as fast as Gather.
    codes = graph.constant(padded.view("<u8").T, np.uint64, "codes")
    biases = graph.constant(file.biases, np.uint8, "biases")
    source_biases = biases if file.source_biases is None else graph.constant(file.source_biases, np.uint8, "as_source")
    checked = _node_check(graph, file)

    def look_up(indices: str, role: str, biases: str) -> tuple[str, str]:
        nodes, rule = checked(indices, role), _range_rule(role, file)
        every_word = graph.apply("Expand", nodes, graph.constant([words, 1]))
        code = graph.apply("GatherElements", codes, every_word, axis=1, name=f"{rule} (code)")
        return code, graph.cast(graph.apply("GatherElements", biases, nodes, name=f"{rule} (bias)"), TensorProto.INT32)

    # Without this, one target would be broadcast over many sources.
    batch = graph.apply("Shape", "source")
    matched = graph.apply("Reshape", "target", batch, allowzero=1, name="source and target must have one length")
    source_code, source_bias = look_up("source", "source", source_biases)
    target_code, target_bias = look_up(matched, "target", biases)
    distance = _count_ones(graph, graph.apply("BitwiseXor", source_code, target_code))

    gain = graph.apply("Mul", graph.apply("Add", source_bias, target_bias), graph.constant(head.bias_weight, np.int32))
    loss = graph.apply("Mul", distance, graph.constant(head.weight, np.int32))
    identical = graph.constant(head.weight * head.bits + head.intercept, np.int32)
    _add_outputs(graph, graph.apply("Add", graph.apply("Sub", gain, loss), identical), file, "GatherElements")
    return graph.serialise("link_score", ["source", "target"], ["batch"], _identity(file) | {"score": "codes alone"})


def classify_onnx_bytes(file: ModelFile) -> bytes:
    """classify.onnx: `node` indices in, a row of each class's `logit` and `probability` out."""
    classes, graph = file.head.classes, _Graph()
    if classes is None:
        raise N2BError("this model has no classes; train it with --labels")
    names = json.dumps(file.class_names)
    _check_size(file, file.codes.nbytes + len(classes.steps) * (file.bits + 12) + len(names))
    codes = graph.constant(file.codes, np.uint8, "codes")
    code = graph.apply("Gather", codes, _node_check(graph, file)("node", "node"), name=_range_rule("node", file))
    bits_of_byte = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    bits = graph.apply("Gather", graph.constant(bits_of_byte, np.uint8), graph.cast(code, TensorProto.INT32))
    bits = graph.apply("Reshape", bits, graph.constant([0, file.bits]))

    # Summed over the planes, a set bit agrees by its level and a clear one by 15 - level: one matrix product.
    levels = sum(np.unpackbits(classes.planes[:, plane], axis=1) << plane for plane in range(CLASS_PLANES))
    clear = 2**CLASS_PLANES - 1 - np.asarray(levels, np.int8)
    gains = graph.apply("MatMulInteger", bits, graph.constant((np.asarray(levels) - clear).T, np.int8, "class_weights"))
    agreement = graph.apply("Add", gains, graph.constant(clear.sum(axis=1), np.int32))
    scaled = graph.apply("Mul", agreement, graph.constant(classes.steps, np.int32, "class_steps"))
    _add_outputs(graph, graph.apply("Add", scaled, graph.constant(classes.intercepts, np.int32)), file, "Gather")
    metadata = _identity(file) | {"classes": names}
    return graph.serialise("classify", ["node"], ["batch", len(classes.steps)], metadata)


def _check_size(file: ModelFile, table_bytes: int) -> None:
    if table_bytes > MAX_TABLE_BYTES:
        raise N2BError(
            f"{file.nodes:,} nodes at {file.bits} bits need {table_bytes:,} bytes, and an ONNX file ends at 2 GiB; "
            "cut the codes with --budget, or use --target c"
        )


def _identity(file: ModelFile) -> dict[str, str]:
    return {"nodes": str(file.nodes), "bits": str(file.bits), "checksum": str(file.runtime.checksum)}


def _node_check(graph: _Graph, file: ModelFile) -> Callable[[str, str], str]:
    """Moves bad indices past the end, where a look-up fails. It would count a negative one from the end."""
    past_end = graph.constant(file.nodes)
    removed = "" if file.removed is None else graph.constant(file.removed, np.bool_, "removed")

    def checked(indices: str, role: str) -> str:
        nodes = graph.apply("Where", graph.apply("Less", indices, graph.constant(0)), past_end, indices)
        if not removed:
            return nodes
        is_removed = graph.apply("GatherElements", removed, nodes, name=f"{_range_rule(role, file)} (mark)")
        return graph.apply("Where", is_removed, past_end, nodes)

    return checked


def _range_rule(role: str, file: ModelFile) -> str:
    """A name for a look-up: onnxruntime quotes it in the error."""
    return f"{role} must be from 0 to {file.nodes - 1}" + ("" if file.removed is None else ", and not removed")


def _count_ones(graph: _Graph, words: str) -> str:
    """The set bits in each column of 64-bit words.

    BitShift takes only unsigned types, and onnxruntime before 1.22 adds only signed ones: hence the casts.
    """

    def shifted(value: str, by: int) -> str:
        moved = graph.apply("BitShift", value, graph.constant(by, np.uint64), direction="RIGHT")
        return graph.cast(moved, TensorProto.INT64)

    def unsigned(value: str) -> str:
        return graph.cast(value, TensorProto.UINT64)

    def masked(value: str, byte: int) -> str:
        return graph.apply("BitwiseAnd", value, graph.constant(byte * 0x0101010101010101))

    pairs = graph.apply("Sub", graph.cast(words, TensorProto.INT64), masked(shifted(words, 1), 0x55))
    nibbles = graph.apply("Add", masked(pairs, 0x33), masked(shifted(unsigned(pairs), 2), 0x33))
    bytes_ = masked(graph.apply("Add", nibbles, shifted(unsigned(nibbles), 4)), 0x0F)
    counts = shifted(unsigned(graph.apply("Mul", bytes_, graph.constant(0x0101010101010101))), 56)
    return graph.apply("ReduceSum", graph.cast(counts, TensorProto.INT32), graph.constant([0]), keepdims=0)


def _add_outputs(graph: _Graph, score: str, file: ModelFile, look_up: str) -> None:
    """`logit`, and `probability` from a table of the runtime's own answers."""
    unit, step = 2.0**-file.head.shift, 2**file.head.shift // _STEPS_PER_LOGIT
    graph.apply("Mul", graph.cast(score, TensorProto.FLOAT), graph.constant(unit, np.float32), output="logit")

    # Negative steps count from the table's end.
    steps = [*range(_LAST_STEP + 1), *range(-_LAST_STEP, 0)]
    answers = [round(PROBABILITY_ONE * file.runtime.probability(at * step)) for at in steps]
    table = graph.cast(graph.constant(answers, np.uint16, "probabilities"), TensorProto.FLOAT)
    table = graph.apply("Mul", table, graph.constant(1 / PROBABILITY_ONE, np.float32))
    # In integers, since ONNX says that Div truncates but not how a Cast from float rounds.
    ends = (graph.constant(end * step, np.int32) for end in (-_LAST_STEP, _LAST_STEP))
    place = graph.apply("Div", graph.apply("Clip", score, *ends), graph.constant(step, np.int32))
    graph.apply(look_up, table, place, output="probability")
