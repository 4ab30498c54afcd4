"""Both heads of every width, fitted and measured on simulated visitors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head, input_count
from n2b_edge.head.logistic import fit_logistic
from n2b_edge.head.network import Lessons, Network, fit_network
from n2b_edge.head.rounding import as_network, integer_head, integer_link_head
from n2b_edge.kiosk.catalogue import BIAS_DOUBLING
from n2b_edge.kiosk.visitors import Rehearsal, Till
from n2b_edge.kiosk.visits import Visits, visits_of

# Places among the inputs of a directed model without traits (docs/format.md).
_INPUTS = input_count(is_directed=True, traits=0)
_AGREEMENT, _TWO_STEPS, _FORWARD, _BIAS = 0, 2, 6, 12
_DOUBLING = 64  # steps of an input that is a logarithm

_SHORTLIST, _NOMINEES = 32, 24  # twice as many gain next to nothing
_NOMINEE_LINKS = 4096  # four times as many gain nothing
_STEPS = 2000  # of the fit
_FEWEST_VISITORS = 100  # to fit or measure anything
# Where a fit starts, and what a shop with too few customers keeps. In logits: for a cosine of 1, and for a doubling.
_PRIOR_COSINE, _PRIOR_POPULARITY, _PRIOR_FORWARD = 3.0, 0.5, 0.15
# To try beside _PRIOR_COSINE. Below the first, an item too rare to count could reach a shortlist by its random code.
_POPULARITY_WEIGHTS = (0.12, 0.18, 0.25, 0.35, 0.5, 0.7, 1, 1.4)


def fitted_heads(rehearsals: Sequence[Rehearsal], widths: Sequence[int], rng: np.random.Generator) -> tuple[Head, ...]:
    priors = [_head(bits, _PRIOR_COSINE, _PRIOR_POPULARITY, -_PRIOR_COSINE / 2) for bits in widths]
    if sum(len(rehearsal.visitors) for rehearsal in rehearsals) < _FEWEST_VISITORS:
        return tuple(priors)
    nominees = [_nominees(rehearsal, priors[0]) for rehearsal in rehearsals]
    heads = []
    for prior in priors:
        head = _balanced(prior.bits, visits_of(rehearsals, prior, _SHORTLIST, nominees, rng, every=3))
        heads.append(_fitted(head, visits_of(rehearsals, head, _SHORTLIST, nominees, rng), rng))
    return tuple(heads)


def _nominees(rehearsal: Rehearsal, head: Head) -> list[list[int]]:
    """What each visitor's shortlist gets by two steps, at any width: the best of a head that looks at nothing else."""
    till = Till(rehearsal.catalogue, _linked(head, Network.line(np.eye(_INPUTS)[_TWO_STEPS] / _DOUBLING)))
    return [till.serve(visitor).best(_NOMINEES, above=0) for visitor in rehearsal.visitors]


def _head(bits: int, per_cosine: float, per_doubling: float, offset: float) -> Head:
    """`offset` is the logit of the most popular item at a cosine of 0. The link head only adds the picks' own links."""
    head = integer_head(bits, per_cosine, per_doubling / BIAS_DOUBLING)
    head = replace(head, intercept=round(offset * 2**head.shift - head.weight * bits / 2 - head.bias_weight * 255))
    line = _line(head)
    line.weights[0, _FORWARD] = _PRIOR_FORWARD / _DOUBLING
    return _linked(head, line)


def _line(head: Head) -> Network:
    """The codes' head, over the link head's inputs."""
    weights = np.zeros(_INPUTS)
    weights[[_AGREEMENT, _BIAS]] = head.weight * 2 ** (head.bits.bit_length() - 1) / 512, head.bias_weight
    return Network.line(weights / 2**head.shift, head.intercept / 2**head.shift)


def _linked(head: Head, network: Network, typical: NDArray[np.int16] | None = None) -> Head:
    typical = np.zeros((0, _INPUTS), np.int16) if typical is None else typical
    link = integer_link_head(network, typical, _SHORTLIST, _NOMINEES)
    return replace(head, link=replace(link, nominee_links=_NOMINEE_LINKS))


def _balanced(bits: int, visits: Visits) -> Head:
    """Popularity gets the weight that ranks best; a scale and an offset then make the score a log-odds."""
    lines = {weight: _line(_head(bits, _PRIOR_COSINE, weight, 0)) for weight in _POPULARITY_WEIGHTS}
    weight = max(lines, key=lambda tried: visits.recall(lines[tried]))
    links, others = (
        np.column_stack([lines[weight].logits(pairs), np.ones(len(pairs))]) for pairs in (visits.links, visits.uniform)
    )
    scale, offset = fit_logistic(links, others, np.array([1.0, 0]), np.ones(2))
    scale = max(scale, 0.1)  # agreement never lowers the odds
    return _head(bits, scale * _PRIOR_COSINE, scale * weight, offset)


def _fitted(head: Head, visits: Visits, rng: np.random.Generator) -> Head:
    assert head.link is not None
    rivals = visits.is_listed & ~visits.is_wanted
    rows = np.flatnonzero(visits.is_wanted.any(axis=1) & rivals.any(axis=1))
    if len(rows) >= _FEWEST_VISITORS:
        wanted = visits.is_wanted / visits.sought[:, None]
        parts = visits.candidates[rows], wanted[rows], rivals[rows], visits.links, visits.uniform, visits.hard
        contests, worth, others, links, uniform, hard = (part.astype(np.float32) for part in parts)
        lessons = Lessons(contests, worth, others, links, uniform, hard, hard_weight=0)
        network = fit_network(lessons, as_network(head.link), 0.001 + 2.5 / len(rows), _STEPS, rng)
        head = _linked(head, network, np.concatenate([visits.candidates[:, 0], visits.links, visits.uniform]))
    assert head.link is not None
    link = replace(head.link, quality=visits.quality(as_network(head.link)))
    return replace(head, quality=visits.quality(_line(head)), link=link)
