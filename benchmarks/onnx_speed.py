"""Nanoseconds per pair by the codes alone, in onnxruntime, beside the C runtime and numpy, on one thread.

python benchmarks/onnx_speed.py model.n2b
"""

import functools
import sys
import time
import timeit

import numpy as np
import onnxruntime

import n2b_edge
from firmware_export.exporters.onnx_graph import onnx_bytes

BATCHES = (1, 100, 10_000, 1_000_000)


def main(path: str) -> None:
    model = n2b_edge.load(path)
    start = time.perf_counter()
    graph = onnx_bytes(model.file)
    print(
        f"{model.nodes:,} nodes, {model.bits} bits: {len(graph):,} bytes, built in {time.perf_counter() - start:.2f} s"
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    head, biases = model.file.head, model.file.biases.astype(np.int32)
    source_biases = biases if model.file.source_biases is None else model.file.source_biases.astype(np.int32)
    in_runtime = functools.partial(model.logits, codes_only=True)
    words = model.codes.view(np.uint32 if model.bits % 64 else np.uint64)

    def in_numpy(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        differing = np.bitwise_count(words.take(sources, 0) ^ words.take(targets, 0)).sum(axis=1, dtype=np.int32)
        score = head.weight * (head.bits - differing) + head.bias_weight * (source_biases[sources] + biases[targets])
        return (score + head.intercept).astype(np.float32) / 2**head.shift

    scorers = {
        "onnxruntime": lambda sources, targets: session.run(None, {"source": sources, "target": targets})[0],
        "Model.logits": in_runtime,
        "numpy": in_numpy,
    }
    print(f"{'batch':>10}" + "".join(f"{name:>14}" for name in scorers))
    living = np.flatnonzero(model.file.live)
    for batch in BATCHES:
        pairs, calls = np.random.default_rng(0).choice(living, (2, batch)), max(1, 10_000 // batch)
        print(f"{batch:>10,}", end="")
        for score in scorers.values():
            assert np.array_equal(score(*pairs), in_runtime(*pairs))
            seconds = min(timeit.repeat(lambda: score(*pairs), repeat=5, number=calls))  # noqa: B023
            print(f"{1e9 * seconds / calls / batch:>14,.1f}", end="")
        print()


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "model.n2b")
