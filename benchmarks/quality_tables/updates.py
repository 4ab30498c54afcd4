"""`train --from` beside training afresh, as a graph grows."""

import numpy as np

from firmware_export.model.data import ALARM_RATES
from firmware_export.model.patch import diff
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.renumber import with_nodes
from n2b_edge.graph.split import Split
from n2b_edge.metrics.links import score_pairs
from n2b_edge.training.assemble import ByGraphIndex, Trained
from n2b_edge.training.train import fit
from quality_tables.measuring import GRAPHS, Rows, Run, figures, hidden, means, miscalibration, trained

STEPS = 14  # so that the last is as far as can be from one that learns afresh


def earlier(graph: Graph, share: float, seed: int) -> Graph:
    """A share of the links, and only their nodes. With one seed, a larger share holds every smaller one."""
    part = graph.with_links(np.random.default_rng(seed).permutation(graph.link_count) < share * graph.link_count)
    return with_nodes(part, part.degrees > 0)


def one_step(run: Run) -> Rows:
    yield "graph", "trained afresh", "updated", "patch, % of the model"
    for name in run.among(GRAPHS):
        rows = []
        for seed in run.seeds:
            split = hidden(name, 0.1, seed)
            old = fit(earlier(split.known, 1 / 1.05, seed), seed=seed).model
            updated = fit(split.known, previous=old, seed=seed)
            patch = 100 * len(diff(old.file, updated.model.file)) / old.size
            rows.append([*(figures(ByGraphIndex(each), split) for each in (trained(name, 0.1, seed), updated)), patch])
        yield name, *means(rows)


def many_steps(run: Run) -> Rows:
    """One seed. Each cell has the model trained afresh, then the one that was updated at every step."""
    yield "afresh / updated", "recall10", "calibration error", "the same, codes alone", "false alarms at 5%"
    for name in run.among(("ppi", "dblp", "facebook")):
        seed = run.seeds[0]
        split, model = hidden(name, 0.1, seed), None
        for step in range(STEPS, -1, -1):
            model = fit(earlier(split.known, 1.1**-step, seed), previous=model and model.model, seed=seed)
        both = zip(*(_soundness(each, split) for each in (trained(name, 0.1, seed), model)), strict=True)
        yield name, *(" / ".join(cells) for cells in both)


def _soundness(model: Trained, split: Split) -> list[str]:
    scorer = ByGraphIndex(model)
    limit = model.model.logit(model.model.file.head.default_thresholds[ALARM_RATES.index(0.05)])
    errors = (miscalibration(each, split) for each in (scorer, ByGraphIndex(model, codes_only=True)))
    alarms = 100 * np.mean(score_pairs(scorer, split.positives) < limit)
    return [f"{figures(scorer, split)[-1]:.1f}", *(f"{error:.3f}" for error in errors), f"{alarms:.1f}"]
