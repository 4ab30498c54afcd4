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
# The L2 penalty is this times the bits, so that the prior spread of a logit (4) is the same at every width.
_PENALTY_PER_BIT = 1 / 16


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
            weights, intercepts = _fit(design, targets, _PENALTY_PER_BIT * bits)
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
    centre = (2 * (counts @ rows) / max(counts.sum(), 1) - 1).astype(np.float32)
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
    """The fields of a ClassHead, from weights and intercepts in score units."""
    bits = len(weights)
    # Clipping the few largest weights can buy finer steps for all the others.
    tried = np.outer(np.linspace(0.5, 1, 6), np.abs(weights).max(axis=0) / _MIDDLE)
    tried = np.minimum(np.ceil(tried), _MAX_SCORE // (3 * _MIDDLE * bits))
    misses = [((steps * _nearest(weights / np.maximum(steps, 1)) - weights) ** 2).sum(axis=0) for steps in tried]
    steps = np.take_along_axis(tried, np.argmin(misses, axis=0)[None], axis=0)[0]
    levels = _cancel_errors(design, weights / np.maximum(steps, 1))
    reach = steps * _MIDDLE * bits  # how far a code can move the score either way
    room = _MAX_SCORE - 2 * reach
    offsets = np.clip(intercepts - steps * (design.centre @ levels), -room, room)
    digits = (levels + _MIDDLE).T.astype(np.uint8)[:, None] >> np.arange(CLASS_PLANES, dtype=np.uint8)[:, None] & 1
    planes = np.packbits(digits, axis=2, bitorder="little")
    return planes, steps.astype(np.int32), np.rint(offsets - reach).astype(np.int32)


def _nearest(values: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.clip(np.floor(values) + 0.5, -_MIDDLE, _MIDDLE)


def _cancel_errors(design: _Design, exact: NDArray[np.floating]) -> NDArray[np.floating]:
    """Round each weight the way that best offsets the others' errors: bits are correlated, so those would add up."""
    levels = _nearest(exact)
    loadings = design.axes * np.sqrt(np.maximum(design.variances - design.rest, 0))
    own = design.rest + 0.01 * design.variances.sum() / len(exact) + 1e-6  # each bit's variance off the axes
    totals = (loadings**2).sum(axis=1) + own
    errors = loadings.T @ (levels - exact)
    for bit in [*range(len(exact))] * 2:
        pull = loadings[bit] @ errors + own * (levels[bit] - exact[bit])
        change = _nearest(levels[bit] - pull / totals[bit]) - levels[bit]
        if change.any():
            levels[bit] += change
            errors += np.outer(loadings[bit], change)
    return levels
