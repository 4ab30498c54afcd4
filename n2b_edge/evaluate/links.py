"""Trained models and their rivals, measured on the same hidden links."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from firmware_export.model import budget, layout
from firmware_export.model.data import ALARM_RATES
from n2b_edge.evaluate.results import Alarm, LinkResult
from n2b_edge.graph.split import Pairs, Split
from n2b_edge.metrics import links as metrics
from n2b_edge.metrics.baselines import Table
from n2b_edge.metrics.rivals import POPULARITY, bytes_without_links, name_bytes, rivals, table_bytes, table_name
from n2b_edge.model import Model
from n2b_edge.training.assemble import ByGraphIndex

_TABLE_PAIRS = 1000  # of each kind; to look one up takes a search


def bare_bytes(model: Model) -> int:
    """The size of the model as `export --names none --no-links` writes it."""
    return budget.size_of(model.file, budget.Cut(model.bits, "none", links=False))


def adjacency_bytes(model: Model) -> int:
    """The model's graph as packed lists, which is the least that a scorer on the graph itself must store."""
    return sum(model.file.section_sizes()[name] for name in layout.LINK_SECTIONS)


def measure_model(method: str, scorer: ByGraphIndex, split: Split, probes: Pairs, k: int) -> LinkResult:
    """`probes` are a hub's contacts with random nodes."""
    model, head = scorer.trained.model, scorer.trained.model.file.head
    thresholds = head.thresholds if scorer.codes_only else head.default_thresholds
    limits = {rate: model.logit(at) for rate, at in zip(ALARM_RATES, thresholds, strict=True) if at is not None}
    links, others = (metrics.score_pairs(scorer, pairs) for pairs in (split.positives, split.uniform))
    size = bytes_without_links(model.file) if scorer.codes_only else model.size
    return replace(
        _measure(method, size, scorer, split, k),
        baseline=False,
        codes_only=scorer.codes_only,
        calibration_error=metrics.calibration_error(links, others),
        alarms=_alarms(scorer, limits, split, probes),
    )


def measure_rivals(split: Split, probes: Pairs, k: int, model: Model) -> list[LinkResult]:
    """Their lists and names are packed as those of `model` are."""
    names, contenders, results = name_bytes(model.file), rivals(split.known), []
    for rival in contenders:
        size = names + rival.size(model.nodes, adjacency_bytes(model))
        result = _measure(rival.name, size, rival.scorer, split, k)
        if rival.name == POPULARITY:  # its thresholds come from the hidden links themselves, which favours it
            links = metrics.score_pairs(rival.scorer, split.positives)
            rates = [rate for rate, at in zip(ALARM_RATES, model.file.head.thresholds, strict=True) if at is not None]
            limits = {rate: float(np.quantile(links, rate, method="lower")) for rate in rates}
            result = replace(result, alarms=_alarms(rival.scorer, limits, split, probes))
        results.append(result)
    best = max(zip(results, contenders, strict=True), key=lambda both: both[0].recall)[1]
    few = replace(split, **{kind: vars(split)[kind][:_TABLE_PAIRS] for kind in ("positives", "uniform", "hard")})
    return [*results, _measure(table_name(k), names + table_bytes(split, k), Table(best.scorer, k), few, k)]


def _measure(name: str, size: int, scorer: metrics.Scorer, split: Split, k: int) -> LinkResult:
    links, uniform, hard = (
        metrics.score_pairs(scorer, pairs) for pairs in (split.positives, split.uniform, split.hard)
    )
    auc = metrics.auc(links, uniform)
    return LinkResult(
        scorer=name,
        baseline=True,
        bytes=size,
        recall=metrics.recall(scorer.top_k(split.queries, min(k, split.known.node_count - 1))[0], split, k),
        auc=auc,
        auc_margin=auc_margin(auc, len(links)),
        auc_hard=metrics.auc(links, hard),
        average_precision=metrics.average_precision(links, uniform),
    )


def _alarms(scorer: metrics.Scorer, limits: Mapping[float, float], split: Split, probes: Pairs) -> list[Alarm]:
    groups = [metrics.score_pairs(scorer, pairs) for pairs in (split.positives, split.uniform, probes)]
    return [
        Alarm(100 * rate, *(100 * float(np.mean(scores < limit)) for scores in groups))
        for rate, limit in limits.items()
    ]


def auc_margin(auc: float, count: int) -> float:
    """Half of a 95% interval for `count` links and as many non-links, by Hanley and McNeil's formula."""
    area = (auc / 100 * count + 1) / (count + 2)  # a few pairs, all in order, do not prove perfection
    shared = area / (2 - area) + 2 * area**2 / (1 + area) - 2 * area**2
    return 196 * math.sqrt(area * (1 - area) + (count - 1) * shared) / count
