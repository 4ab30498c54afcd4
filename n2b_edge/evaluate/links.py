"""Trained models and baselines, measured on the same hidden links."""

import math
from dataclasses import replace

import numpy as np

from firmware_export.model import budget
from firmware_export.model.data import ALARM_RATES
from n2b_edge.evaluate.results import Alarm, LinkResult
from n2b_edge.graph.split import Split
from n2b_edge.metrics import links as metrics
from n2b_edge.metrics.baselines import Degree, ResourceAllocation
from n2b_edge.model import Model
from n2b_edge.training.assemble import ByGraphIndex, Trained


def bare_bytes(model: Model) -> int:
    """The size of the model as `export --names none --no-links` writes it."""
    return budget.size_of(model.file, budget.Cut(model.bits, "none", links=False))


def adjacency_bytes(model: Model) -> int:
    """The model's graph as compressed lists, which is the least that a scorer on the graph itself must store."""
    return model.file.section_sizes()["links"]


def measure_model(method: str, trained: Trained, split: Split, k: int, threads: int) -> LinkResult:
    model = trained.model
    scorer = ByGraphIndex(trained, threads)
    links, others = (metrics.score_pairs(scorer, pairs) for pairs in (split.positives, split.uniform))
    limits = {
        rate: model.logit(at)
        for rate, at in zip(ALARM_RATES, model.file.head.thresholds, strict=True)
        if at is not None
    }
    return replace(
        _measure(method, bare_bytes(model), scorer, split, k),
        baseline=False,
        calibration_error=metrics.calibration_error(links, others),
        file_bytes=model.size,
        alarms=[
            Alarm(100 * rate, 100 * float(np.mean(links < limit)), 100 * float(np.mean(others < limit)))
            for rate, limit in limits.items()
        ],
    )


def measure_baselines(split: Split, k: int, graph_bytes: int) -> list[LinkResult]:
    known = split.known
    degree_bytes = known.node_count * math.ceil(int(known.degrees.max()).bit_length() / 8)
    return [
        _measure("degree", degree_bytes, Degree(known), split, k),
        _measure("resource allocation", graph_bytes, ResourceAllocation(known), split, k),
    ]


def _measure(name: str, size: int, scorer: metrics.Scorer, split: Split, k: int) -> LinkResult:
    links, uniform, matched = (
        metrics.score_pairs(scorer, pairs) for pairs in (split.positives, split.uniform, split.hard)
    )
    auc = metrics.auc(links, uniform)
    return LinkResult(
        scorer=name,
        baseline=True,
        bytes=size,
        auc=auc,
        auc_margin=auc_margin(auc, len(links)),
        auc_matched=metrics.auc(links, matched),
        average_precision=metrics.average_precision(links, uniform),
        recall=metrics.recall(scorer.top_k(split.queries, min(k, split.known.node_count - 1))[0], split, k),
    )


def auc_margin(auc: float, count: int) -> float:
    """Half of a 95% interval for `count` links and as many non-links, by Hanley and McNeil's formula."""
    area = (auc / 100 * count + 1) / (count + 2)  # a few pairs, all in order, do not prove perfection
    shared = area / (2 - area) + 2 * area**2 / (1 + area) - 2 * area**2
    return 196 * math.sqrt(area * (1 - area) + (count - 1) * shared) / count
