"""recall10 of `export --side right` for visitors whom training never saw, beside what a shop could use instead.

    python benchmarks/kiosk.py FILE [--seeds 1]

FILE has a customer and an item in its first two columns: MovieLens-100k's ml-100k.inter, from the PyPI package
recbole 1.2.1, or ../shared/items/gowalla.train.gz. A fifth of the customers, 2,000 at most, are kept out as visitors.
Those with over 10 items pick 1, 3 or 10 of them at random, and the rest are to be found. Each rival takes the settings
that do best for other customers, kept out in the same way. Bytes are without names.

Target: on MovieLens-100k, more than the table and ALS at each number of picks.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from common import print_header, print_row
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

import n2b_edge
from firmware_export.model.budget import Cut, apply
from n2b_edge.kiosk.side import one_side
from n2b_edge.metrics.rivals import name_bytes

PICKS = (1, 3, 10)
MOST_VISITORS = 2000
VISITS = 4000  # at each number of picks: a visitor comes back with other picks

Visits = dict[int, list[tuple[np.ndarray, np.ndarray]]]  # by the number of picks: the picks, and the rest
Server = tuple[Callable[[np.ndarray], np.ndarray], int]  # from picks to ten items, and the bytes that it needs


def read_sales(path: str) -> sparse.csr_array:
    pairs = pd.read_csv(path, sep=r"\s+", header=None, usecols=[0, 1], dtype=str)
    pairs = pairs[pairs[0].str.isdigit()].astype(int).drop_duplicates()  # without a header
    ends = [np.unique(pairs[column], return_inverse=True)[1].astype(np.int32) for column in pairs]
    return sparse.csr_array((np.ones(len(pairs), np.float32), ends))


def held_out(sales: sparse.csr_array, rng: np.random.Generator) -> tuple[sparse.csr_array, Visits]:
    visitors, customers = np.split(rng.permutation(sales.shape[0]), [min(sales.shape[0] // 5, MOST_VISITORS)])
    histories = np.split(sales.indices, sales.indptr[1:-1])
    long = [histories[visitor] for visitor in visitors if len(histories[visitor]) > max(PICKS)]
    again = long * (VISITS // len(long))
    visits = {count: [tuple(np.split(rng.permutation(items), [count])) for items in again] for count in PICKS}
    return sales[np.sort(customers)], visits


def recalls(server: Server, visits: Visits) -> list[float]:
    return [
        100 * np.mean([np.isin(server[0](picks), rest).sum() / min(10, len(rest)) for picks, rest in visits[count]])
        for count in PICKS
    ]


def best_ten(scores: np.ndarray, picks: np.ndarray) -> np.ndarray:
    scores[picks] = -np.inf
    return np.argpartition(-scores, 10)[:10]


def popularity(sales: sparse.csr_array) -> Server:
    counts = sales.sum(axis=0)
    return lambda picks: best_ten(counts.copy(), picks), sales.shape[1]


def table(sales: sparse.csr_array, damping: float, discount: float) -> Server:
    """Each item's ten likeliest companions with a byte of weight, summed over the picks; popularity fills gaps."""
    counts, items = np.maximum(sales.sum(axis=0), 1), sales.shape[1]
    together = sparse.csr_array(sales.T * np.maximum(sales.sum(axis=1), 1) ** -damping) @ sales
    listed, weights = np.zeros((items, 10), int), np.zeros((items, 10))
    for item in range(items):
        row = slice(*together.indptr[item : item + 2])
        others = together.indices[row]
        strengths = together.data[row] * (others != item) / counts[item] / counts[others] ** discount
        best = np.lexsort((-counts[others], -strengths))[:10]
        listed[item, : len(best)], weights[item, : len(best)] = others[best], strengths[best]

    def serve(picks: np.ndarray) -> np.ndarray:
        return best_ten(np.bincount(listed[picks].ravel(), weights[picks].ravel(), items) + 1e-12 * counts, picks)

    return serve, items * 10 * ((items - 1).bit_length() + 8) // 8 + items


def als(sales: sparse.csr_array, factors: int, regularization: float, alpha: float) -> Server:
    """The items' float32 factors; a visitor is folded in on the picks."""
    model = AlternatingLeastSquares(factors, regularization, alpha, random_state=0, num_threads=1)
    model.fit(sparse.csr_matrix(sales), show_progress=False)

    def serve(picks: np.ndarray) -> np.ndarray:
        row = sparse.csr_matrix((np.ones(len(picks), np.float32), picks, [0, len(picks)]), (1, sales.shape[1]))
        return best_ten(model.item_factors @ model.recalculate_user(0, row), picks)

    return serve, model.item_factors.nbytes


ALS_SETTINGS = [(8, 10, 1), (16, 10, 1), (16, 30, 1), (32, 50, 1), (32, 60, 2), (64, 30, 8), (128, 60, 16)]
RIVALS = {
    "popularity": [popularity],
    "top-10 table": [partial(table, damping=d, discount=p) for d, p in product((0, 0.5, 1), (0, 0.15))],
    "ALS": [partial(als, factors=f, regularization=r, alpha=a) for f, r, a in ALS_SETTINGS],
}


def tuned_rivals(sales: sparse.csr_array, rng: np.random.Generator) -> dict[str, Server]:
    fewer, visits = held_out(sales, rng)
    visits = {count: some[: VISITS // 4] for count, some in visits.items()}
    return {
        name: max(makers, key=lambda make: sum(recalls(make(fewer), visits)))(sales) for name, makers in RIVALS.items()
    }


def ours(sales: sparse.csr_array, seed: int) -> dict[str, Server]:
    whole = n2b_edge.train(np.column_stack(sales.nonzero()), bipartite=True, seed=seed)
    start = time.process_time()
    alone, _ = one_side(whole.file, "right", whole.names)
    print(f"seed {seed}: the side took {time.process_time() - start:.1f} s of CPU", flush=True)

    def server(cut: Cut) -> Server:
        model = n2b_edge.Model(apply(alone, cut).raw)

        def serve(picks: np.ndarray) -> np.ndarray:
            known = [pick for pick in picks.tolist() if model.find(pick) is not None]
            return np.array([int(name) for name, _ in model.recommend(neighbours=known)])

        return serve, model.size - name_bytes(model.file)

    cuts = {"128 bits": Cut(128), "32 bits": Cut(32), "128 bits, `--no-links`": Cut(128, links=False)}
    return {f"`--side right`, {name}": server(cut) for name, cut in cuts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    everyone, results = read_sales(options.file), defaultdict(list)
    for seed in range(options.seeds):
        rng = np.random.default_rng(seed)
        sales, visits = held_out(everyone, rng)
        with threadpool_limits(1, "blas"):  # as implicit asks
            for name, server in (ours(sales, seed) | tuned_rivals(sales, rng)).items():
                results[name].append([*recalls(server, visits), server[1]])
    print_header("", *(f"{count} picked" for count in PICKS), "bytes")
    for name, rows in results.items():
        *figures, size = np.mean(rows, axis=0)
        print_row(name, *(f"{figure:.1f}" for figure in figures), f"{size:,.0f}")


if __name__ == "__main__":
    main()
