"""An earlier model's heads, made true of a newer graph. Only new links can measure them: the codes know the others."""

from dataclasses import replace

import numpy as np

from firmware_export.model.data import Head
from n2b_edge.embed.embedding import EmbedOptions, Progress
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split, linked, spare_edges, split_by, time_split
from n2b_edge.head.fit import Fitted, can_measure, refit_heads, shifted
from n2b_edge.head.logistic import fit_logistic
from n2b_edge.head.probe import Nodes, probe_model
from n2b_edge.training.fresh import MAX_HELD_OUT
from n2b_edge.training.retouch import Earlier, retouch

_MIN_HELD_OUT = 200  # fewer would set worse thresholds than the earlier ones
_MOST_SHARE = 0.15  # of all links; with more hidden, the figures would be those of a much sparser graph
_RELEARNING_SHARE = 0.07  # with nearly as many as a fresh training has, new link heads gain a point of recall10
_CALIBRATION_PAIRS = 4000  # of each kind: they fix an intercept to within 0.05 logits


def refitted(graph: Graph, earlier: Earlier, options: EmbedOptions, progress: Progress) -> Fitted:
    """With too few new links the heads have no quality, and random non-links will score as they did before."""
    split = _hold_out_new_links(graph, earlier.graph_over(graph), options.seed)
    if len(split.positives) >= _MIN_HELD_OUT and can_measure(split):
        nodes = retouch(split.known, earlier, options, progress)[1]
        heads = [_recalibrated(head, nodes, split) for head in earlier.heads]
        if len(split.positives) >= min(_RELEARNING_SHARE * graph.link_count, MAX_HELD_OUT):
            heads = [replace(head, link=None) for head in heads]
        return refit_heads(heads, nodes, split, options.seed)
    nothing = split_by(earlier.graph, np.zeros(earlier.graph.link_count, bool), options.seed)
    return refit_heads([_unmeasured(head) for head in earlier.heads], earlier.nodes, nothing, options.seed)


def _hold_out_new_links(graph: Graph, before: Graph, seed: int) -> Split:
    """As a fresh training holds links out: the latest of a timed graph, or else any that lie on cycles."""
    links, count = graph.links(), min(int(_MOST_SHARE * graph.link_count), MAX_HELD_OUT)
    is_new = ~linked(before, links)
    if graph.history is not None:
        times = graph.history.times[graph.first_rows()]
        later = int(np.sum(times > times[~is_new].max(initial=times.min())))
        return time_split(graph, min(count, later), seed) if later else split_by(graph, np.zeros_like(is_new), seed)
    rng = np.random.default_rng([seed, 7])
    spare = spare_edges(links, np.argsort(is_new + rng.random(len(links))), graph.node_count)
    hide = np.zeros_like(is_new)
    hide[rng.permutation(spare[is_new[spare]])[:count]] = True
    return split_by(graph, hide, seed)


def _recalibrated(head: Head, nodes: Nodes, split: Split) -> Head:
    """Moves both intercepts, so that the probabilities hold on an even mix of the held-out links and non-links."""
    model = probe_model(nodes, head, split.known)

    def offset(codes_only: bool) -> float:
        groups = (pairs[:_CALIBRATION_PAIRS] for pairs in (split.positives, split.uniform))
        logits = (model.logits(*pairs.T, codes_only=codes_only) for pairs in groups)
        links, others = (np.column_stack([values, np.ones(len(values))]) for values in logits)
        return fit_logistic(links, others, prior=np.array([1.0, 0.0]), firmness=np.array([1e9, 1.0]))[1]

    return shifted(head, offset(codes_only=True), offset(codes_only=False))


def _unmeasured(head: Head) -> Head:
    return replace(head, quality=None, link=head.link and replace(head.link, quality=None))
