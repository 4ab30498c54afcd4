"""With labels: choosing the refinement's walk length by how well its codes classify held-out nodes."""

from dataclasses import replace
from typing import Any

import numpy as np

from n2b_edge.embed import refined
from n2b_edge.embed.embedding import EmbedOptions, Progress
from n2b_edge.graph.graph import Graph, Labels
from n2b_edge.training.progress import part

WALK_LENGTHS = (1.7, 4.0, 10.0, 25.0)
# Classes want smoother codes than links do, and less of them spent on who knows a hub.
_FOR_CLASSES = {"repulsion": 60.0, "smoothing": 2, "hub_discount": 0.2}
_MIN_LABELLED = 50
_MAX_LABELLED = 10_000
_TRIAL_BITS = 128
_REPEATS = 4
_NOISE = 0.5  # points of macro-F1; shorter walks find links better, so a longer one must gain more than this


def settings_for_classes(graph: Graph, labels: Labels, options: EmbedOptions, progress: Progress) -> dict[str, Any]:
    """Tries longer and longer walks while macro-F1 rises. Labels choose settings only: no code is fitted to them."""
    if len(labels.nodes) < _MIN_LABELLED:
        return dict(options.settings)
    settings = _FOR_CLASSES | dict(options.settings)
    if settings.get("walk_length"):
        return settings
    from n2b_edge.evaluate.class_metrics import bit_features, class_f1  # its optimiser is slow to import

    sample = np.random.default_rng(options.seed).permutation(len(labels.nodes))[:_MAX_LABELLED]
    best, chosen = -1.0, settings
    for turn, length in enumerate(WALK_LENGTHS):
        trial = settings | {"walk_length": length}
        codes = refined.embed(
            graph,
            replace(options, bits=min(options.bits, _TRIAL_BITS), settings=trial),
            part(progress, turn / len(WALK_LENGTHS), (turn + 1) / len(WALK_LENGTHS)),
        ).codes
        features = bit_features(codes[labels.nodes[sample]])
        score = class_f1(features, labels.membership[sample], repeats=_REPEATS, seed=options.seed).macro
        if score < best + _NOISE:
            break
        best, chosen = score, trial
    return chosen
