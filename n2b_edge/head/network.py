"""The link head in floats, and its fit: a line plus a few ReLU units over what is known of a pair.

One score has three jobs, so the loss has three terms:

    ranking      a held-out link should outscore the other candidates of its source (softmax)
    calibration  the score is the log-odds of a link against a uniform non-link (logistic)
    hard pairs   it should also tell links from non-links of like degree (logistic, with a slope and offset of its own)
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]  # the last axis holds one pair's inputs

UNITS = 16  # 8 lose a tenth of a point of recall, and 32 gain none
_UNIFORM_WEIGHT = 1.5  # of that term, against the ranking's 1; twice this costs half a point of recall on dense graphs
_CONTESTS, _PAIRS = 32, 128  # in a step: sources, and pairs of each kind
_RATE, _ADJUSTING_RATE = 0.03, 0.01
_LEAST_SPREAD = 16  # of an input, so that one which hardly varies is not blown up
_RIDGE = 0.03  # in whitening: a direction with less of an input's variance than this is mostly rounding


@dataclass(frozen=True)
class Network:
    """logit = line + outputs . relu(units), where the line and each unit are weights . inputs + offset."""

    weights: NDArray[np.float32]  # (1 + units) x inputs; the first row is the line
    offsets: NDArray[np.float32]
    outputs: NDArray[np.float32]

    @classmethod
    def line(cls, weights: NDArray[np.floating], offset: float = 0.0) -> "Network":
        return cls(np.array([weights], np.float32), np.array([offset], np.float32), np.empty(0, np.float32))

    def logits(self, inputs: NDArray[np.number]) -> NDArray[np.float32]:
        sums = self.weights @ inputs.reshape(-1, inputs.shape[-1]).T.astype(np.float32, copy=False)
        sums += self.offsets[:, None]
        return (sums[0] + self.outputs @ np.maximum(sums[1:], 0, out=sums[1:])).reshape(inputs.shape[:-1])


@dataclass(frozen=True)
class Lessons:
    """A contest is one source's candidates, of which at least one is a held-out link."""

    contests: Rows  # sources x candidates x inputs
    wanted: NDArray[np.float32]  # what finding each candidate is worth; 0 unless it is a link
    rivals: NDArray[np.float32]  # how many non-links each candidate stands for
    links: Rows
    uniform: Rows
    hard: Rows
    hard_weight: float  # of that term of the loss


def fit_network(lessons: Lessons, prior: Network, pull: float, steps: int, rng: np.random.Generator) -> Network:
    """Adam, from `prior`, which may be a bare line. Leaving it costs `pull` / 2 for each squared whitened weight."""
    groups = (lessons.contests, lessons.links, lessons.uniform, lessons.hard)
    inputs = prior.weights.shape[1]
    sample = np.concatenate([group.reshape(-1, inputs)[:: 1 + group.size // inputs // 2000] for group in groups])
    mean, whiten = sample.mean(axis=0), _whitening(sample)
    contests, *pairs = (np.insert((group - mean) @ whiten, inputs, 1, axis=-1) for group in groups)
    wanted = lessons.wanted / lessons.wanted.sum(axis=1).mean()

    now, home, firmness, slope = (_Parameters(inputs) for _ in range(4))
    rows = len(prior.weights)
    home.weights[:rows, :-1] = np.linalg.solve(whiten, prior.weights.T).T
    home.weights[:rows, -1] = prior.offsets + prior.weights @ mean
    home.outputs[: rows - 1] = prior.outputs
    home.hard_line[0] = 1
    firmness.weights[:, :-1] = firmness.outputs[:] = pull
    now.all[:] = home.all
    now.weights[rows:] = rng.normal(0, 0.7 / np.sqrt(inputs), now.weights[rows:].shape)
    now.outputs[rows - 1 :] = np.resize([0.3, -0.3], UNITS)[rows - 1 :]
    top_rate = _RATE if rows == 1 else _ADJUSTING_RATE

    drift, power = np.zeros((2, len(now.all)), np.float32)
    chosen = rng.integers(len(contests), size=(steps, _CONTESTS))
    drawn = [rng.integers(len(group), size=(steps, _PAIRS)) for group in pairs]
    for step, sources in enumerate(chosen):
        sampled = [group.take(picks[step], axis=0) for group, picks in zip(pairs, drawn, strict=True)]
        batch = np.concatenate([*sampled, contests.take(sources, axis=0).reshape(-1, inputs + 1)])
        _gradient(now, batch, wanted[sources], lessons.rivals[sources], lessons.hard_weight, slope)
        slope.all += firmness.all * (now.all - home.all)
        drift += 0.1 * (slope.all - drift)
        power += 0.01 * (slope.all**2 - power)
        rate = top_rate * min(1, 2 * (1 - step / steps)) * (1 - 0.99 ** (step + 1)) ** 0.5 / (1 - 0.9 ** (step + 1))
        now.all -= rate * drift / (np.sqrt(power) + 1e-6)

    weights = now.weights[:, :-1] @ whiten.T
    return Network(weights, now.weights[:, -1] - weights @ mean, now.outputs)


def _whitening(sample: Rows) -> Rows:
    """Path sums and degrees rise together, and what tells candidates apart is their small differences."""
    spread = np.maximum(sample.std(axis=0, dtype=np.float64), _LEAST_SPREAD)
    variances, axes = np.linalg.eigh(np.cov(sample / spread, rowvar=False))
    return ((axes / np.sqrt(variances + _RIDGE)) @ axes.T / spread[:, None]).astype(np.float32)


class _Parameters:
    """Views of one vector, so that a step of Adam is a few array operations. A row of weights ends in its offset."""

    def __init__(self, inputs: int) -> None:
        self.all = np.zeros((1 + UNITS) * (inputs + 1) + UNITS + 2, np.float32)
        weights, self.outputs, self.hard_line = np.split(self.all, [-UNITS - 2, -2])
        self.weights = weights.reshape(1 + UNITS, inputs + 1)


def _gradient(at: _Parameters, batch: Rows, wanted: Rows, rivals: Rows, hard_weight: float, slope: _Parameters) -> None:
    """Fills `slope`. The batch holds links, uniform non-links, hard non-links and then the contests."""
    sums = at.weights @ batch.T
    active = (sums > 0).astype(np.float32)
    active[0] = 1
    sums *= active
    outputs = np.append(np.float32(1), at.outputs)
    logits = outputs @ sums
    errors = np.empty_like(logits)

    pairs, pair_errors = (values[: 3 * _PAIRS].reshape(3, _PAIRS) for values in (logits, errors))
    truths = np.array([[1], [0]], np.float32)
    hard_errors = hard_weight / _PAIRS * (_sigmoid(at.hard_line[0] * pairs[::2] + at.hard_line[1]) - truths)
    pair_errors[:2], pair_errors[2] = _UNIFORM_WEIGHT / _PAIRS * (_sigmoid(pairs[:2]) - truths), 0
    pair_errors[::2] += at.hard_line[0] * hard_errors
    slope.hard_line[:] = (hard_errors * pairs[::2]).sum(), hard_errors.sum()

    # Each link meets its source's non-links alone: one link never counts against another.
    ranked = logits[3 * _PAIRS :].reshape(wanted.shape)
    odds = np.exp(np.maximum(ranked - ranked.max(axis=1, keepdims=True), -30))
    against = odds * rivals
    field = against.sum(axis=1, keepdims=True) + 1e-20
    lost = wanted * field / (field + odds)
    errors[3 * _PAIRS :] = (lost.sum(axis=1, keepdims=True) / field * against - lost).ravel() / _CONTESTS

    slope.outputs[:] = sums[1:] @ errors
    active *= errors
    slope.weights[:] = active @ batch * outputs[:, None]


def _sigmoid(logits: Rows) -> Rows:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32, copy=False)
