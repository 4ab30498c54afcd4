"""Users and items, beside the ALS of `implicit`."""

from functools import partial

import numpy as np
from common import GRAPHS
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from n2b_edge import read_graph
from n2b_edge.evaluate.holdout import hold_out
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split, linked
from n2b_edge.metrics.links import recall
from n2b_edge.metrics.rivals import rivals
from n2b_edge.training.assemble import ByGraphIndex
from n2b_edge.training.train import fit
from quality_tables.measuring import Rows, Run, means

# Factors, regularisation and the weight of a link. ALS is shown at the best of these on the test links.
ALS_SETTINGS = ((16, 10, 1), (32, 10, 1), (64, 10, 2), (64, 30, 3))
LARGE_ALS_SETTINGS = ((64, 0.05, 10), (64, 10, 40))


def als_top(graph: Graph, users: np.ndarray, k: int, settings: tuple[int, float, float], seed: int) -> np.ndarray:
    from implicit.cpu.als import AlternatingLeastSquares

    left, right = (np.flatnonzero(graph.sides == side) for side in (0, 1))
    matrix = csr_matrix((np.ones(len(graph.indices), np.float32), graph.indices, graph.indptr))[left][:, right]
    rows = np.searchsorted(left, users)
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(*settings, random_state=seed)
        model.fit(matrix, show_progress=False)
        return right[model.recommend(rows, matrix[rows], N=k)[0]]


def gowalla(seed: int) -> Split:
    """The split of He et al. 2020. Every user with a test item is asked."""
    train, test = (np.loadtxt(GRAPHS.parent / f"items/gowalla.{part}.gz", np.int32) for part in ("train", "test"))
    users, items = np.vstack([train, test]).max(axis=0) + 1
    names = [str(node) for count in (users, items) for node in range(count)]
    sides = np.repeat(np.uint8([0, 1]), [users, items])
    known, hidden = (Graph.from_edges(names, rows + np.int32([0, users]), sides=sides) for rows in (train, test))
    none = np.empty((0, 2), np.int32)
    return Split(known, hidden, none, none, none, np.unique(test[:, 0]))


def movielens(path: str, time: str | None, seed: int) -> Split:
    graph = read_graph(path, columns="1,2", bipartite=True, time=time)
    return hold_out(graph, "time" if time else "random", 0.2, seed)


def recall_of_all(top: np.ndarray, split: Split, k: int) -> float:
    """As recommender papers count it: over all of a user's test items, even if they are more than k."""
    hits = linked(split.hidden, np.column_stack([np.repeat(split.queries, k), top.ravel()])).reshape(top.shape)
    return 100 * float(np.mean(hits.sum(axis=1) / split.hidden.degrees[split.queries]))


def beside_als(run: Run) -> Rows:
    yield "data", "n2b-edge", "the codes alone", "ALS", "three-step paths", "popularity"
    cases = []
    if run.among(["gowalla"]):
        cases.append(("Gowalla, recall@20", gowalla, 20, recall_of_all, LARGE_ALS_SETTINGS, run.seeds[:1]))
    if run.movielens and run.among(["movielens"]):
        for title, time in (("MovieLens-100k, recall10", None), ("the same, by time", "4")):
            cases.append((title, partial(movielens, run.movielens, time), 10, recall, ALS_SETTINGS, run.seeds))
    for title, make_split, k, score, settings, seeds in cases:
        rows = []
        for seed in seeds:
            split = make_split(seed)
            model = fit(split.known, seed=seed)
            *_, popularity, paths = (rival.scorer for rival in rivals(split.known))  # recent popularity, if timed
            scorers = ByGraphIndex(model), ByGraphIndex(model, codes_only=True), paths, popularity
            row = [score(scorer.top_k(split.queries, k)[0], split, k) for scorer in scorers]
            row.insert(2, max(score(als_top(split.known, split.queries, k, each, seed), split, k) for each in settings))
            rows.append(row)
        yield title, *means(rows)
