"""What the command says of a model that it has trained."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from firmware_export.model.data import ALARM_RATES
from firmware_export.model.file import ModelFile
from n2b_edge.graph.split import Pairs, linked
from n2b_edge.metrics.rivals import CODES_ALONE, bytes_without_links, name_bytes
from n2b_edge.model import Model
from n2b_edge.readers.faults import printable
from n2b_edge.training.assemble import Trained
from n2b_edge.training.changes import known_graph

_RATE = 0.01  # of false alarms, as `check` has by default
_LISTED = 50  # unusual links: about a screen
_LEGEND = (
    "auc: how often, in percent, a held-out link outscores a random pair; auc_hard: a pair of popular nodes",
    "recall10: the percentage of held-out links found in a top 10",
)


def summary(file: ModelFile, is_update: bool = False) -> list[str]:
    """Held-out quality beside the rivals, then bytes."""
    notes, head = file.notes, file.head
    size = f"{file.size:,} bytes: {file.size / file.nodes:.1f} bytes per node"
    if head.quality is None or head.default_quality is None:
        lack = "too few of the links are new" if is_update else "the graph is too small, or has too few cycles,"
        return [f"quality is not measured: {lack} to hold some out", size]
    rows = {f"{notes['method']}, {file.bits} bits": [*astuple(head.default_quality), file.size]}
    if head.link is not None:
        rows[CODES_ALONE] = [*astuple(head.quality), bytes_without_links(file)]
    rows |= {name: [*figures, own + name_bytes(file)] for name, (*figures, own) in notes.get("rivals", {}).items()}
    heading = f"on {notes['held_out']:,} held-out links"
    width = max(len(heading), *(2 + len(name) for name in rows))
    lines = [f"{heading:<{width}}{'auc':>7}{'auc_hard':>10}{'recall10':>10}{'bytes':>12}"]
    for name, (*figures, total) in rows.items():
        auc, hard, recall = ("-" if value is None else f"{value:.1f}" for value in figures)
        lines.append(f"{'  ' + name:<{width}}{auc:>7}{hard:>10}{recall:>10}{total:>12,}")
    return [*lines, *_LEGEND, size]


def update_summary(old: Model, trained: Trained) -> list[str]:
    """What came and went."""
    before, after = (known_graph(model.file.data()) for model in (old, trained.model))
    kept = int((trained.order[: old.nodes] >= 0).sum())
    gone = sum(map(bool, before.names)) - kept
    lost = np.count_nonzero(~linked(after, before.links()))
    links = after.links()
    links = links[(links < old.nodes).all(axis=1)]  # a removed node's index is never used again
    return [
        f"nodes: {kept:,} kept, {after.node_count - old.nodes:,} added, {gone:,} removed; "
        f"links: {after.link_count - before.link_count + lost:,} added, {lost:,} removed",
        *["the codes and heads were learned afresh, so a patch will be large"]
        * ("changed" not in trained.model.file.notes),
        *_unusual(old, before.names, links[~linked(before, links)]),
    ]


def _unusual(old: Model, names: Sequence[str], links: Pairs) -> list[str]:
    """The update makes these known, so `check` will never flag them again."""
    thresholds = zip(ALARM_RATES, old.file.head.default_thresholds, strict=True)
    rate, threshold = next(((rate, at) for rate, at in thresholds if rate >= _RATE and at is not None), (0, None))
    if threshold is None:
        return []
    scores = old.scores(links[:, 0], links[:, 1])
    flagged = np.argsort(scores, kind="stable")[: np.count_nonzero(scores < threshold)]
    if not len(flagged):
        return []
    lines = [
        f"the earlier model called {len(flagged):,} of {len(links):,} new links between its nodes unusual, where "
        f"chance explains {rate:.0%}. They are known from now on; the least likely first:",
        *(f"  {printable(names[source])}  {printable(names[target])}" for source, target in links[flagged[:_LISTED]]),
    ]
    if len(flagged) > _LISTED:
        lines.append(f"  ... for all of them: n2b-edge check -m OLD.n2b --pairs GRAPH --false-alarms {rate:g}")
    return lines
