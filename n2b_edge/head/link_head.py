"""Learning one width's link head from its trial."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import LinkHead
from n2b_edge.graph.graph import Graph
from n2b_edge.head.calibrate import EVEN_QUANTILE
from n2b_edge.head.inputs import codes_line, for_width, prior_line
from n2b_edge.head.network import Lessons, Network, Rows, fit_network
from n2b_edge.head.probe import Nodes
from n2b_edge.head.rounding import integer_link_head
from n2b_edge.head.shortlist import NOMINEES
from n2b_edge.head.trial import Inputs, Trial

_FEWEST_CONTESTS = 10
_FEWEST_STEPS, _MOST_STEPS = 150, 1000  # of a fit, which takes one for every other contest
_ADJUSTING_PULL = 0.1  # with less, narrower widths learn their few queries by heart, and look the better for it
_TOO_MANY_TO_FLATTER = 8000  # held-out links; from here on thresholds hold without a correction
_FLATTERY_SHARE = 0.7  # the whole fit has twice the links, so each sways it less
_PAIRS_PER_NEWCOMER = 24  # at least, so that newcomers sway the fit only where nothing else does
_KEPT = 48  # candidates of a contest
_FOCUS = 0.5  # a candidate is kept in proportion to its odds to this power, since the prior is only a guess


@dataclass(frozen=True)
class Learned:
    link: LinkHead
    network: Network  # before rounding
    bits: int
    flattery: NDArray[np.float32] | float  # logits that each held-out link owes to having been fitted on


def learn(trial: Trial, nodes: Nodes, wider: Learned | None, seed: int) -> Learned:
    """A narrower width only adjusts what a wider one has learned."""
    rng = np.random.default_rng([seed, 4])
    prior = prior_line(trial.head, nodes)
    level = stranger_level(codes_line(trial.head, nodes), trial.strangers) - stranger_level(prior, trial.strangers)
    network = prior = replace(prior, offsets=prior.offsets + np.float32(level))
    flattery = 0 if wider is None else wider.flattery
    lessons = _lessons(trial, prior, rng)
    if lessons is not None and wider is not None and len(wider.network.outputs):
        start = for_width(wider.network, wider.bits, trial.head.bits)
        network = fit_network(lessons, start, _ADJUSTING_PULL + _pull(len(lessons.contests)), _FEWEST_STEPS, rng)
    elif lessons is not None:
        steps = int(np.clip(len(lessons.contests) // 2, _FEWEST_STEPS, _MOST_STEPS))
        network = fit_network(lessons, prior, _pull(len(lessons.contests)), steps, rng)
        flattery = _flattery(trial, lessons, prior, rng)
    typical = np.concatenate([group[:2000] for group in (trial.listed, trial.links, trial.strangers)])
    shortlist = trial.candidates.shortest_sound(trial.candidate_logits(network), trial.split)
    link = integer_link_head(network, typical, shortlist, NOMINEES if trial.split.known.sides is None else 0)
    return Learned(link, network, trial.head.bits, flattery)


def _lessons(trial: Trial, prior: Network, rng: np.random.Generator) -> Lessons | None:
    contests, wanted, rivals = _contests(trial, prior, rng)
    if len(contests) < _FEWEST_CONTESTS or not len(trial.uniform) or not len(trial.hard):
        return None
    groups = zip((trial.links, trial.uniform, np.vstack([trial.hard, trial.misfits])), trial.newcomers, strict=True)
    links, uniform, hard = (_with_newcomers(*both) for both in groups)
    return Lessons(contests, wanted, rivals, links, uniform, hard, _hard_weight(trial.split.known))


def _flattery(trial: Trial, lessons: Lessons, prior: Network, rng: np.random.Generator) -> NDArray[np.float32] | float:
    """A fit lifts the very links that alarm thresholds are read from. Two fits, each on half of them, tell how far."""
    if len(trial.links) >= _TOO_MANY_TO_FLATTER:
        return 0
    logits = []
    for half in (0, 1):
        halved = replace(lessons, links=_with_newcomers(trial.links[half::2], trial.newcomers[0, half::2]))
        logits.append(fit_network(halved, prior, _pull(len(lessons.contests)), _FEWEST_STEPS, rng).logits(trial.links))
    lifts = logits[0] - logits[1]
    lifts[1::2] *= -1
    return lifts * np.float32(_FLATTERY_SHARE)


def stranger_level(network: Network, strangers: Inputs) -> float:
    """The logit that few non-links pass."""
    return float(np.quantile(network.logits(strangers), EVEN_QUANTILE)) if len(strangers) else 0.0


def _with_newcomers(pairs: Inputs, newcomers: Inputs) -> Rows:
    repeats = -(-_PAIRS_PER_NEWCOMER * len(newcomers) // len(pairs))
    return np.concatenate([*[pairs] * repeats, newcomers], dtype=np.float32)


def _pull(contests: int) -> float:
    """Towards the prior. It fades as evidence grows; under some fifty contests a fit is worse than none."""
    return 0.001 + 2.5 / contests + (50 / contests) ** 2


def _hard_weight(graph: Graph) -> float:
    """With less, auc_hard can fall below that of the codes alone; with more, auc does."""
    if graph.sides is not None:
        return 0.5  # users and items are there to be recommended
    return 1.9 if graph.directed else 1.25  # misfits take a third of it


def _contests(
    trial: Trial, guide: Network, rng: np.random.Generator
) -> tuple[Rows, NDArray[np.float32], NDArray[np.float32]]:
    """The first three fields of `Lessons`: each query's candidates, thinned to those that teach most.

    This is priority sampling: a kept candidate stands for those like it that were dropped, so sums stay unbiased.
    """
    split, candidates = trial.split, trial.candidates
    hidden = candidates.are_hidden(split)
    rows = np.flatnonzero(hidden.any(axis=1))
    hidden, logits = hidden[rows], trial.candidate_logits(guide)[rows]
    worth = np.where(hidden, 1, np.exp(_FOCUS * (logits - logits.max(axis=1, keepdims=True))))
    priority = worth / (1 - rng.random(worth.shape, np.float32))
    order = np.argsort(-priority, axis=1, kind="stable")
    kept, bar = order[:, :_KEPT], np.take_along_axis(priority, order[:, _KEPT, None], axis=1)
    places = candidates.spread(np.arange(len(trial.listed)), 0)[rows]
    hidden, worth, places = (np.take_along_axis(values, kept, axis=1) for values in (hidden, worth, places))
    stands_for = np.divide(np.maximum(worth, bar), worth, out=np.zeros_like(worth), where=worth > 0)
    # As recall at 10 weighs them: a source counts once, however many links it has to find.
    sought = np.minimum(split.hidden.out_degrees[split.queries[rows], None], 10).astype(np.float32)
    return trial.listed[places].astype(np.float32), stands_for * hidden / sought, stands_for * ~hidden
