"""The results in plain words: who wins, what has drifted, and how the figures were made."""

import math
from collections.abc import Iterator, Sequence

from n2b_edge.evaluate.classes import DRAWS, MAX_TESTED
from n2b_edge.evaluate.results import ClassResult, LinkResult, Setup

_FEW_LINKS = 200
_POOR_CALIBRATION = 0.1
_SPARSE_DEGREE = 10


def link_measures(k: int) -> dict[str, str]:
    """The fields of a LinkResult in which more is better, and what each is called in output."""
    return {
        "auc": "auc",
        "auc_hard": "auc_hard",
        "average_precision": "average_precision",
        "recall": f"recall{k}",
    }


def findings(setup: Setup, links: Sequence[LinkResult], classes: Sequence[ClassResult]) -> list[str]:
    lines: list[str] = []
    for model in (row for row in links if not (row.baseline or row.codes_only)):
        if model.auc - model.auc_margin <= 50:
            lines.append(
                f"{model.scorer} does no better than chance on these links: its auc is {model.auc:.1f} "
                f"+/- {model.auc_margin:.1f}, and guessing gets 50."
            )
        lines += _link_winners(model, [row for row in links if row.baseline], setup)
        lines += _drift(model, setup)
        lines += _class_winners(model.scorer, classes)
    return lines


def _link_winners(model: LinkResult, rivals: Sequence[LinkResult], setup: Setup) -> list[str]:
    lines = []
    for rival in rivals:
        wins = [
            f"{title} ({theirs:.1f} against {ours:.1f})"
            for key, title in link_measures(setup.k).items()
            if round(theirs := vars(rival)[key], 1) > round(ours := vars(model)[key], 1)
        ]
        if wins:
            over = ", which is over the budget," * (setup.budget is not None and rival.bytes > setup.budget)
            lines.append(
                f"The rival '{rival.scorer}'{over} beats {model.scorer} on {_listed(wins)}, "
                f"in {rival.bytes:,} bytes against {model.bytes:,}."
            )
    return lines or [f"No rival beats {model.scorer} on any measure of links."]


def _drift(model: LinkResult, setup: Setup) -> Iterator[str]:
    # A threshold is itself set on a sample, so only a clear excess is worth a word.
    def excessive(target: float, reached: float) -> bool:
        return reached > 1.5 * target + 3 * math.sqrt(100 * target / setup.scored_edges)

    if not model.alarms:
        yield f"{model.scorer} has no alarm thresholds: the graph is too small for training to set any."
    if missed := next((alarm for alarm in model.alarms if excessive(alarm.target, alarm.false_alarms)), None):
        cuts_paths = setup.split == "random" and 2 * setup.edges < _SPARSE_DEGREE * setup.nodes
        links = "later" if setup.split == "time" else "hidden"
        yield (
            f"{model.scorer} raises more false alarms than it was set for: its {missed.target:g}% threshold flags "
            f"{missed.false_alarms:.1f}% of the {links} links."
        ) + " On a sparse graph, hiding cuts paths; compare --keep-connected." * cuts_paths
    if (error := model.calibration_error or 0) > _POOR_CALIBRATION and setup.scored_edges >= _FEW_LINKS:
        yield f"The probabilities of {model.scorer} are off by {error:.2f} on average here; trust only their order."


def _class_winners(method: str, classes: Sequence[ClassResult]) -> list[str]:
    ours, lines = {row.ratio: vars(row) for row in classes if row.scorer == method}, []
    for rival in dict.fromkeys(row.scorer for row in classes if row.baseline):
        rows, wins = [row for row in classes if row.scorer == rival], []
        for key in ("micro_f1", "macro_f1"):
            won = [f"{100 * row.ratio:g}%" for row in rows if round(vars(row)[key], 1) > round(ours[row.ratio][key], 1)]
            if won:
                wins.append(f"{key} with {_listed(won)} of the labels")
        if wins:
            lines.append(f"The rival '{rival}' beats {method} on {', and on '.join(wins)}.")
    return lines or [f"No rival beats {method} on classes."] * bool(classes)


def notes(setup: Setup) -> Iterator[str]:
    hidden = f"{setup.edges - setup.known_edges:,} of {setup.edges:,} {'directed links' if setup.directed else 'edges'}"
    yield {
        "random": f"Hid {hidden} at random before training.",
        "connected": f"Hid {hidden} before training, keeping every path; on a sparse graph that raises the figures.",
        "time": f"Hid the latest {hidden} before training.",
    }[setup.split]
    if setup.unseen_edges:
        which = "first seen after the cut" if setup.split == "time" else "that has no other edge left"
        yield (
            f"{setup.unseen_edges:,} of them touch a node {which}. No scorer knows such a node, so the figures "
            f"are for the other {setup.hidden_edges:,}."
        )
    sample = "a sample of " * (setup.scored_edges < setup.hidden_edges)
    yield (
        f"Scored {sample}{setup.scored_edges:,} hidden links against as many non-links of each kind. "
        f"Recall is the mean of {setup.queries:,} nodes{' of the first column' * setup.bipartite}."
    )
    if setup.scored_edges < _FEW_LINKS:
        yield f"{setup.scored_edges} links make rough figures: compare a few values of --seed."
    if setup.weighted:
        yield "Weights shape training. The rivals and the measures count every link alike."
    yield "Every link scorer's bytes include the node names, and any links packed as in a model."
    if setup.classes:
        sampled = f", each tested on at most {MAX_TESTED:,}" * (setup.labelled_nodes > MAX_TESTED)
        yield (
            f"Classes ({setup.classes:,}, on {setup.labelled_nodes:,} nodes) use a second model that has every edge. "
            f"Above the smallest share of labels, a figure is the mean of {DRAWS} draws{sampled}."
        )


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
