"""Class heads: one-vs-rest logistic regression on the bits of a code, rounded to the 16 levels that a device stores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from firmware_export.model.data import CLASS_PLANES, ClassHead
from n2b_edge.graph.graph import Labels

Floats = NDArray[np.float32]

_MIDDLE = (2**CLASS_PLANES - 1) / 2  # a weight is step * (level - _MIDDLE)
_MAX_SCORE = 2**24 - 1  # so that a score is exact as a float32 logit
_MAX_ROWS = 50_000
_MAX_CELLS = 1 << 26  # rows x bits held as floats
_CLASSES_AT_ONCE = 64
_AXES = 128
_PENALTY = 0.25


@dataclass(frozen=True)
class _Design:
    """The labelled codes as centred +-1 rows, and the directions along which they vary most."""

    rows: Floats
    counts: Floats  # a column: how many labelled nodes each row stands for
    centre: Floats
    axes: Floats  # bits x at most _AXES, orthonormal
    variances: Floats  # sums of squares along the axes
    rest: float  # and the mean of those along all other directions


def fit_class_head(codes: NDArray[np.uint8], labels: Labels, shift: int) -> ClassHead:
    """`codes` has a packed row for each node of the graph. A class's log-odds are its score / 2^shift."""
    bits = 8 * codes.shape[1]
    chosen, counts = _sample(labels.membership, min(_MAX_ROWS, _MAX_CELLS // bits))
    parts = []
    with threadpool_limits(1):  # sums, and so the model's bytes, must not depend on the number of threads
        design = _design(codes[labels.nodes[chosen]], counts)
        for start in range(0, len(labels.classes), _CLASSES_AT_ONCE):
            targets = labels.membership[chosen, start : start + _CLASSES_AT_ONCE]
            weights, intercepts = _fit(design, targets, _PENALTY * bits)
            parts.append(_round(design, weights * 2**shift, intercepts * 2**shift))
    return ClassHead(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def _sample(membership: NDArray[np.bool_], limit: int) -> tuple[NDArray[np.int64], Floats]:
    """About `limit` rows, and how many each stands for. Large classes are thinned first, so rare ones stay whole."""
    if len(membership) <= limit:
        return np.arange(len(membership)), np.ones(len(membership), np.float32)
    rows, classes = np.nonzero(membership)
    rarest = np.full(len(membership), float(len(membership)))
    np.minimum.at(rarest, rows, np.bincount(classes)[classes].astype(float))
    quota = limit / (1 / rarest).sum()
    for _ in range(10):
        chances = np.minimum(quota / rarest, 1)
        quota *= limit / chances.sum()
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    return chosen, (1 / chances[chosen]).astype(np.float32)


def _design(codes: NDArray[np.uint8], counts: Floats) -> _Design:
    rows = np.unpackbits(codes, axis=1, bitorder="little").astype(np.float32)
    centre = 2 * (counts @ rows) / max(counts.sum(), 1) - 1
    rows *= 2
    rows -= 1 + centre
    bits = rows.shape[1]
    few = rows[:: max(1, len(rows) // 4096)]  # the axes only steer the search, so rough ones will do
    axes = np.random.default_rng(0).standard_normal((bits, min(bits, _AXES)), np.float32)
    axes = np.linalg.qr(few.T @ (few @ axes))[0]
    along = few @ axes
    variances, turn = np.linalg.eigh(along.T @ along)
    scale = counts.sum() / max(len(few), 1)
    rest = max(0.0, float(np.vdot(few, few) - variances.sum())) / max(bits - _AXES, 1)
    return _Design(rows, counts[:, None], centre, axes @ turn, np.maximum(variances, 0) * scale, rest * scale)


def _fit(design: _Design, targets: NDArray[np.bool_], penalty: float) -> tuple[Floats, Floats]:
    """Weights (bits x classes) and intercepts, by preconditioned conjugate gradients on every class at once."""
    rows, counts, axes = design.rows, design.counts, design.axes
    # Half a member and half an outsider more keep the odds finite for a class that holds no node or all of them.
    wanted = (targets + 0.5 / max(counts.sum(), 1)).astype(np.float32) / (1 + 1 / max(counts.sum(), 1))
    shares = ((counts * targets).sum(axis=0, dtype=np.float64) + 0.5) / (counts.sum() + 1)
    intercepts = np.log(shares / (1 - shares)).astype(np.float32)
    weights = np.zeros((rows.shape[1], targets.shape[1]), np.float32)
    logits = np.tile(intercepts, (len(rows), 1))
    move, lift, last_slope, last_gain = weights.copy(), 0 * intercepts, weights.copy(), np.inf
    for _ in range(40):
        chances = 0.5 + 0.5 * np.tanh(logits / 2)
        errors, bends = counts * (chances - wanted), counts * chances * (1 - chances)
        slope, tilt, bend = rows.T @ errors + penalty * weights, errors.sum(axis=0), bends.sum(axis=0) + 0.1
        mean_bend = bend / max(counts.sum(), 1)
        flat = 1 / (penalty + design.rest * mean_bend)
        steered = flat * slope + axes @ (
            (1 / (penalty + np.outer(design.variances, mean_bend)) - flat) * (axes.T @ slope)
        )
        gain = (slope * steered).sum(axis=0) + tilt**2 / bend
        if gain.max() < 0.02:
            break
        keep = np.maximum(gain - (last_slope * steered).sum(axis=0), 0) / last_gain
        move, lift = keep * move + steered, keep * lift + tilt / bend
        last_slope, last_gain = slope, gain + 1e-9
        change = rows @ move + lift
        length = ((slope * move).sum(axis=0) + tilt * lift) / (
            (bends * change**2).sum(axis=0) + penalty * (move**2).sum(axis=0) + 1e-9
        )
        length /= np.maximum(
            np.abs(length) * np.abs(change).max(axis=0, initial=0) / 3, 1
        )  # Newton's step holds nearby
        weights -= length * move
        intercepts -= length * lift
        logits -= length * change
    return weights, intercepts


def _round(
    design: _Design, weights: Floats, intercepts: Floats
) -> tuple[NDArray[np.uint8], NDArray[np.int32], NDArray[np.int32]]:
    bits = len(weights)
    steps = np.minimum(np.abs(weights).max(axis=0) / _MIDDLE, 0.36 * np.sqrt((weights**2).mean(axis=0)))
    steps = np.minimum(np.ceil(steps), _MAX_SCORE // (3 * _MIDDLE * bits))
    levels = np.clip(np.rint(weights / np.maximum(steps, 1) + _MIDDLE), 0, 2 * _MIDDLE)
    reach = steps.astype(np.float64) * _MIDDLE * bits
    offsets = np.clip(
        intercepts - steps * (design.centre @ (levels - _MIDDLE)), 2 * reach - _MAX_SCORE, _MAX_SCORE - 2 * reach
    )
    digits = levels.T.astype(np.uint8)[:, None] >> np.arange(CLASS_PLANES, dtype=np.uint8)[:, None] & 1
    return (
        np.packbits(digits, axis=2, bitorder="little"),
        steps.astype(np.int32),
        np.rint(offsets - reach).astype(np.int32),
    )
