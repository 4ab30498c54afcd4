"""Node classification as both papers measure it: one-vs-rest logistic regression, scored by F1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from firmware_export.errors import N2BError


@dataclass(frozen=True)
class F1:
    """Percentages."""

    micro: float
    macro: float


def bit_features(codes: NDArray[np.uint8]) -> NDArray[np.float32]:
    """One column of 0 and 1 for each bit of packed codes."""
    return np.unpackbits(codes, axis=1, bitorder="little").astype(np.float32)


def class_f1(
    features: NDArray[np.floating], membership: NDArray[np.bool_], ratio: float = 0.5, repeats: int = 10, seed: int = 0
) -> F1:
    """The mean over `repeats` random splits that train on `ratio` of the rows and test on the others.

    Both arrays have one row for each labelled node: `class_f1(bit_features(codes[labels.nodes]), labels.membership)`.
    """
    count = len(features)
    if count < 2:
        raise N2BError("Measuring classes takes at least two labelled nodes: one to train on and one to test.")
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(repeats):
        train, test = np.split(rng.permutation(count), [min(max(round(ratio * count), 1), count - 1)])
        logits = fit_and_predict(features[train], membership[train], features[test])
        results.append(f1_of_scores(logits, membership[test]))
    return F1(float(np.mean([r.micro for r in results])), float(np.mean([r.macro for r in results])))


def f1_of_scores(scores: NDArray[np.number], membership: NDArray[np.bool_]) -> F1:
    """Each node is given as many classes as it truly has, the best scored first.

    A class that is neither present nor predicted counts as 0 in the macro mean, as in scikit-learn.
    """
    ranks = np.argsort(np.argsort(-scores.astype(np.float64), axis=1, kind="stable"), axis=1)
    predicted = ranks < membership.sum(axis=1, keepdims=True)
    hits = 2 * (predicted & membership).sum(axis=0)
    sizes = predicted.sum(axis=0) + membership.sum(axis=0)
    return F1(100 * float(hits.sum() / max(sizes.sum(), 1)), 100 * float(np.mean(hits / np.maximum(sizes, 1))))


def fit_and_predict(
    train: NDArray[np.floating], targets: NDArray[np.bool_], test: NDArray[np.floating]
) -> NDArray[np.float32]:
    """The test rows' logits, one column for each column of `targets`.

    It minimises what liblinear does with C = 1, a penalised intercept included, but fits all classes at once, and in
    the features' principal axes, where L-BFGS needs few steps.
    """
    with threadpool_limits(1):  # sums, and so results, must not depend on the number of threads
        rows = np.column_stack([train, np.ones(len(train), np.float32)]).astype(np.float32)
        axes, variances = _principal_axes(rows)
        rows = rows @ axes
        shares = (targets.sum(axis=0) + 1) / (len(rows) + 2)
        scale = 1 / np.sqrt(1 + np.outer(variances, shares * (1 - shares)))
        signs = np.where(targets, np.float32(-1), np.float32(1))

        def objective(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            weights = flat.reshape(scale.shape) * scale
            wrongness = signs * (rows @ weights.astype(np.float32))
            tail = np.exp(-np.minimum(np.abs(wrongness), 60))
            loss = (np.maximum(wrongness, 0) + np.log1p(tail)).sum(dtype=np.float64) + (weights**2).sum() / 2
            slopes = signs * np.where(wrongness > 0, 1, tail) / (1 + tail)
            return loss, ((rows.T @ slopes + weights) * scale).ravel()

        options = {"maxiter": 300, "ftol": 1e-6, "maxcor": 6}
        found = minimize(objective, np.zeros(scale.size), jac=True, method="L-BFGS-B", options=options)
        weights = (axes @ (found.x.reshape(scale.shape) * scale)).astype(np.float32)
        return test.astype(np.float32, copy=False) @ weights[:-1] + weights[-1]


def _principal_axes(rows: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Orthonormal columns that span the rows, and the rows' sum of squares along each."""
    if len(rows) < rows.shape[1]:
        _, lengths, axes = np.linalg.svd(rows, full_matrices=False)
        return axes.T, lengths**2
    variances, axes = np.linalg.eigh(rows.T @ rows)
    return axes, np.maximum(variances, 0)
