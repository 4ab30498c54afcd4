"""Queries through the Python API, each beside what one would use instead, in one run.

    python benchmarks/search.py [GRAPH ...] [--bits 32 64] [-k 100] [--kernel avx2] [--threads 2] [--only codes]

codes   top k by the codes alone, beside faiss IndexBinaryFlat on the same codes. faiss ranks by Hamming distance
        alone; we also add the biases and leave out known links.
pairs   `logits` by the codes alone, beside the same sum in numpy, and the cost of the full score.
paths   the full top k, beside weighted three-step paths in scipy.sparse, whichever way is faster for the graph.
als     the full top k on Gowalla, beside `recommend` of implicit's ALS with 64 factors.

Targets, at 128 bits with AVX-512 and one thread. codes: 5x at 10,000 nodes and 12x at 300,000, and nowhere under 1x.
pairs: over 1x at every size. paths: 4x on dblp and blogcatalog, 2x on com-dblp. als: 2x.
"""

import argparse
import os
from collections.abc import Callable
from functools import partial

import numpy as np
from common import GRAPHS, MODELS, best_seconds, model_path, print_header, print_row
from scipy import sparse
from threadpoolctl import threadpool_limits

import n2b_edge
from firmware_export.model import budget

DEFAULT_GRAPHS = ["blogcatalog", "dblp", "youtube", "soc-epinions1", "com-dblp", "road-usa-fla"]
GOWALLA = GRAPHS.parent / "items/gowalla.train.gz"
QUERIES = 256
PAIR_COUNTS = (1, 10, 100, 1_000_000)
Search = Callable[[np.ndarray], object]


def ratio(ours: float, peer: float) -> str:
    return f"{ours:,.1f} / {peer:,.1f} = {peer / ours:.1f}x"


def race(ours: Search, our_queries: np.ndarray, peers: list[Search], queries: np.ndarray, **timing: float) -> list[str]:
    """Microseconds a query, one at a time and then in one batch, beside the fastest of `peers`."""

    def singly(search: Search, each: list[np.ndarray]) -> None:
        for query in each:
            search(query)

    singles = (
        partial(singly, ours, list(our_queries[:, None])),
        *(partial(singly, p, list(queries[:, None])) for p in peers),
    )
    batches = partial(ours, our_queries), *(partial(peer, queries) for peer in peers)
    micros = (1e6 / len(queries) * np.array(best_seconds(*jobs, **timing)) for jobs in (singles, batches))
    return [ratio(times[0], times[1:].min()) for times in micros]


def beside_faiss(model: n2b_edge.Model, k: int, threads: int) -> list[str]:
    import faiss  # only now, after main has chosen its vector path

    faiss.omp_set_num_threads(threads)
    index = faiss.IndexBinaryFlat(model.bits)
    index.add(model.codes)
    sources = np.random.default_rng(0).integers(0, model.nodes, QUERIES)
    return race(
        lambda nodes: model.top_k(nodes, k, threads, codes_only=True),
        sources,
        [lambda codes: index.search(codes, k)],
        model.codes[sources],
        rounds=max(5, min(40, 10**6 // model.nodes)),
        pause=0.1 * (threads > 1),  # faiss's idle threads spin for a while, on the cores that we need
    )


def beside_numpy(model: n2b_edge.Model, _k: int, _threads: int) -> list[str]:
    words = model.codes.view(np.uint32 if model.bits % 64 else np.uint64)
    head, unit = model.file.head, np.float32(2.0**-model.shift)
    gains, base = head.bias_weight * model.file.biases.astype(np.int32), head.intercept + head.weight * head.bits

    def with_numpy(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        counts = np.bitwise_count(words.take(sources, axis=0) ^ words.take(targets, axis=0))
        distances = counts[:, 0].astype(np.int32)
        for column in counts.T[1:]:  # quicker than a sum along so short an axis
            distances += column
        return (gains.take(sources) + gains.take(targets) + base - head.weight * distances).astype(np.float32) * unit

    def nanoseconds(count: int, *scorers: Callable[..., np.ndarray]) -> np.ndarray:
        sources, targets = np.random.default_rng(0).integers(0, model.nodes, (2, count))
        calls = range(max(1, 1000 // count))
        jobs = [lambda scorer=scorer: [scorer(sources, targets) for _ in calls] for scorer in scorers]
        return 1e9 / count / len(calls) * np.array(best_seconds(*jobs))

    by_codes = partial(model.logits, codes_only=True)
    sample = np.random.default_rng(1).integers(0, model.nodes, (2, 1000))
    assert (with_numpy(*sample) == by_codes(*sample)).all()
    cells = [ratio(*nanoseconds(count, by_codes, with_numpy)) for count in PAIR_COUNTS]
    return [*cells, f"{nanoseconds(20_000, model.logits)[0]:,.0f}"]


def adjacency(model: n2b_edge.Model) -> sparse.csr_matrix:
    links = model.file.links
    return sparse.csr_matrix((np.ones(len(links.indices), np.float32), links.indices, links.indptr), (model.nodes,) * 2)


def beside_paths(model: n2b_edge.Model, k: int, threads: int) -> list[str]:
    links = adjacency(model)
    damping = sparse.diags(np.maximum(np.diff(links.indptr), 1).astype(np.float32) ** -0.5)
    middle = (damping @ links @ damping).tocsr()

    def by_sparse_rows(nodes: np.ndarray) -> list[np.ndarray]:
        known = links[nodes]
        paths, best = known @ middle @ links, []
        for row, node in enumerate(nodes):
            span = slice(*paths.indptr[row : row + 2])
            ends, own = paths.indices[span], known.indices[known.indptr[row] : known.indptr[row + 1]]
            is_left_out[own] = is_left_out[node] = True
            costs = np.where(is_left_out[ends], 0, -paths.data[span])
            is_left_out[own] = is_left_out[node] = False
            top = np.argpartition(costs, k)[:k] if len(ends) > k else np.arange(len(ends))
            best.append(ends[top[np.argsort(costs[top])]])
        return best

    def by_dense_rows(nodes: np.ndarray) -> np.ndarray:
        known = links[nodes]
        costs = -np.ascontiguousarray((links @ (known @ middle).toarray().T).T)
        costs[known.nonzero()] = costs[np.arange(len(nodes)), nodes] = 0
        top = np.argpartition(costs, k)[:, :k]
        return np.take_along_axis(top, np.take_along_axis(costs, top, 1).argsort(), 1)

    is_left_out = np.zeros(model.nodes, bool)
    sources = np.random.default_rng(0).integers(0, model.nodes, QUERIES)
    peers = [by_sparse_rows, by_dense_rows] if model.nodes < 100_000 else [by_sparse_rows]  # or rows are nearly empty
    return race(lambda nodes: model.top_k(nodes, k, threads), sources, peers, sources, rounds=3)


def beside_als(bits: int, k: int, threads: int) -> list[str]:
    from implicit.als import AlternatingLeastSquares

    threadpool_limits(threads, "blas")  # only now, when implicit has loaded its own
    path = MODELS / f"gowalla-{bits}.n2b"
    if not path.exists():
        MODELS.mkdir(exist_ok=True)
        n2b_edge.train(GOWALLA, bits=bits, bipartite=True).save(path)
    model = n2b_edge.load(path)
    users = np.flatnonzero(model.sides == 0)
    visits = adjacency(model)[users][:, model.sides == 1].tocsr()
    # The time of a query does not depend on how long the factors were trained.
    als = AlternatingLeastSquares(factors=64, iterations=2, num_threads=threads, random_state=0)
    als.fit(visits, show_progress=False)
    rows = np.random.default_rng(0).integers(0, len(users), QUERIES)
    known = {row: visits[row] for row in rows.tolist()}  # sliced beforehand, so that only ALS itself is timed
    all_known = visits[rows]

    def recommend(asked: np.ndarray) -> object:
        return als.recommend(asked, all_known, k) if len(asked) > 1 else als.recommend(asked[0], known[asked[0]], k)

    return race(lambda nodes: model.top_k(nodes, k, threads), users[rows], [recommend], rows, rounds=5)


TABLES = {
    "codes": (beside_faiss, "single, us: ours / faiss", "batch, us a query"),
    "pairs": (beside_numpy, *(f"{count:,} pairs, ns each: ours / numpy" for count in PAIR_COUNTS), "full score, ns"),
    "paths": (beside_paths, "single, us: ours / scipy", "batch, us a query"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=DEFAULT_GRAPHS)
    parser.add_argument("--bits", type=int, nargs="+", default=[128])
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--kernel", choices=["avx2"], help="hold us and faiss to this vector path")
    parser.add_argument("--no-skipping", action="store_true", help="leave the block index out")
    parser.add_argument("--only", nargs="+", choices=[*TABLES, "als"], default=[*TABLES, "als"])
    options = parser.parse_args()
    if options.kernel:
        os.environ["FAISS_OPT_LEVEL"] = os.environ["FAISS_SIMD_LEVEL"] = options.kernel.upper()
    for measure, *columns in (TABLES[name] for name in options.only if name in TABLES):
        print_header("graph", "nodes", "bits", *columns)
        for graph in options.graphs:
            for bits in options.bits:
                model = n2b_edge.load(model_path(graph, bits))
                if options.no_skipping:
                    model = n2b_edge.Model(budget.apply(model.file, budget.Cut(bits, block_index=False)).raw)
                model.kernel = options.kernel or model.kernel
                print_row(graph, f"{model.nodes:,}", bits, *measure(model, options.k, options.threads))
    if "als" in options.only:
        print_header("graph", "bits", "single, us: ours / ALS", "batch, us a query")
        for bits in options.bits:
            print_row("gowalla", bits, *beside_als(bits, options.k, options.threads))


if __name__ == "__main__":
    main()
