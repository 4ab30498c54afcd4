"""Exact top-k through the Python API beside faiss IndexBinaryFlat on the same trained codes, and pair scoring beside
numpy. faiss ranks by Hamming distance alone; we also add the biases and leave out known links.

    python benchmarks/search.py [GRAPH ...] [--bits 32 64] [-k 100] [--kernel avx2] [--threads 2] [--no-skipping]

Targets at 128 bits with AVX-512: 3x for single queries, 6x for batches, 10x on com-dblp and road-usa-fla, and 2x
numpy for pairs. Everywhere else: never slower than faiss.
"""

import argparse
import os

import numpy as np
from common import best_seconds, model_path, print_header, print_row

import n2b_edge
from firmware_export.model import budget

GRAPHS = ["blogcatalog", "dblp", "youtube", "soc-epinions1", "com-dblp", "road-usa-fla"]
QUERIES, PAIRS = 256, 1_000_000


def search_cells(model: n2b_edge.Model, k: int, threads: int) -> list[str]:
    import faiss  # only now, after main has chosen its vector path

    faiss.omp_set_num_threads(threads)
    index = faiss.IndexBinaryFlat(model.bits)
    index.add(model.codes)
    sources = np.random.default_rng(0).integers(0, model.nodes, QUERIES)
    codes = model.codes[sources]
    one_source, one_code = list(sources[:, None]), list(codes[:, None])
    seconds = best_seconds(
        lambda: [model.top_k(source, k, threads) for source in one_source],
        lambda: [index.search(code, k) for code in one_code],
        lambda: model.top_k(sources, k, threads),
        lambda: index.search(codes, k),
        rounds=max(5, min(40, 10**6 // model.nodes)),
        pause=0.1 * (threads > 1),  # faiss's idle threads spin for a while, on the cores that we need
    )
    micros = [1e6 * time / QUERIES for time in seconds]
    return [f"{ours:.1f} / {peer:.1f} = {peer / ours:.1f}x" for ours, peer in (micros[:2], micros[2:])]


def pair_cell(model: n2b_edge.Model) -> str:
    sources, targets = np.random.default_rng(0).integers(0, model.nodes, (2, PAIRS))
    words = model.codes.view(np.uint32 if model.bits % 64 else np.uint64)
    head, unit = model.file.head, np.float32(2.0**-model.shift)
    gains = head.bias_weight * model.file.biases.astype(np.int32)

    def with_numpy() -> np.ndarray:
        counts = np.bitwise_count(words.take(sources, axis=0) ^ words.take(targets, axis=0))
        scores = gains.take(sources) + gains.take(targets) + np.int32(head.intercept + head.weight * head.bits)
        distances = counts[:, 0].astype(np.int32)
        for column in counts.T[1:]:  # quicker than a sum along so short an axis
            distances += column
        return (scores - head.weight * distances).astype(np.float32) * unit

    assert (with_numpy() == model.logits(sources, targets)).all()
    ours, peer = (1e9 * time / PAIRS for time in best_seconds(lambda: model.logits(sources, targets), with_numpy))
    return f"{ours:.1f} / {peer:.1f} = {peer / ours:.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=GRAPHS)
    parser.add_argument("--bits", type=int, nargs="+", default=[128])
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--kernel", choices=["avx2"], help="hold both sides to this vector path")
    parser.add_argument("--no-skipping", action="store_true", help="leave the block index out")
    options = parser.parse_args()
    if options.kernel:
        os.environ["FAISS_OPT_LEVEL"] = os.environ["FAISS_SIMD_LEVEL"] = options.kernel.upper()
    print_header("graph", "nodes", "bits", "single, us: ours / faiss", "batch, us a query", "pair, ns: ours / numpy")
    for graph in options.graphs:
        for bits in options.bits:
            model = n2b_edge.load(model_path(graph, bits))
            if options.no_skipping:
                model = n2b_edge.Model(budget.apply(model.file, budget.Cut(bits, block_index=False)).raw)
            model.kernel = options.kernel or model.kernel
            cells = search_cells(model, options.k, options.threads)
            print_row(graph, f"{model.nodes:,}", bits, *cells, pair_cell(model))


if __name__ == "__main__":
    main()
