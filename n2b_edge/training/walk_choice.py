"""With labels: choosing the refinement's walk length by how well its codes classify held-out nodes."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from n2b_edge.embed import refined
from n2b_edge.embed.embedding import EmbedOptions, Progress
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.training.progress import part

WALK_LENGTHS = (1.7, 4.0, 10.0, 25.0)  # each 2.5 times the last, since classes change slowly with it
_FOR_CLASSES = {"repulsion": 40.0, "smoothing": 2}  # classes want smoother codes than links do
_HUB_DISCOUNT = 0.4  # the one other trial: hubs join nodes of different classes
_MIN_LABELLED = 50  # with fewer, the trials would choose by chance
_MAX_LABELLED = 10_000  # bounds the time of a trial
_TRIAL_BITS = 128  # as does this
_REPEATS = 4  # draws of the labels, which halve the noise of one
_NOISE = 0.5  # points of macro-F1; shorter walks find links better, so a longer one must gain more than this


def settings_for_classes(graph: Graph, labels: Labels, options: EmbedOptions, progress: Progress) -> dict[str, Any]:
    """Tries longer and longer walks while macro-F1 rises, then walks that avoid hubs.

    Labels choose settings only: no code is fitted to them.
    """
    if len(labels.nodes) < _MIN_LABELLED:
        return dict(options.settings)
    settings = _FOR_CLASSES | dict(options.settings)
    if settings.get("walk_length"):
        return settings
    from n2b_edge.metrics.classes import bit_features, class_f1  # its optimiser is slow to import

    sample = np.random.default_rng(options.seed).permutation(len(labels.nodes))[:_MAX_LABELLED]
    shares = iter(pairwise(np.linspace(0, 1, len(WALK_LENGTHS) + 2)))

    def macro_f1(trial: dict[str, Any]) -> float:
        narrow = replace(options, bits=min(options.bits, _TRIAL_BITS), settings=trial)
        codes = refined.embed(graph, narrow, part(progress, *next(shares))).codes[labels.nodes[sample]]
        return class_f1(bit_features(codes), labels.membership[sample], repeats=_REPEATS, seed=options.seed).macro

    best = -1.0
    for length in WALK_LENGTHS:
        if (score := macro_f1(trial := settings | {"walk_length": length})) < best + _NOISE:
            break
        best, settings = score, trial
    if "hub_discount" not in settings and macro_f1(trial := settings | {"hub_discount": _HUB_DISCOUNT}) > best + _NOISE:
        return trial
    return settings
