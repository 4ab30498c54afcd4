"""What the command says of a model that it has trained."""

from dataclasses import astuple

from firmware_export.model.file import ModelFile
from n2b_edge.training.assemble import Trained

_BASELINES = {"degree": "degree baseline", "adjacency": "resource allocation"}


def summary(file: ModelFile) -> list[str]:
    """Held-out quality beside the baselines, then bytes."""
    notes, quality = file.notes, file.head.quality
    size = (
        f"{file.size:,} bytes: {file.size / file.nodes:.1f} bytes per node, of which {file.bits // 8 + 1} are its code"
        " and bias"
    )
    if quality is None:
        return [
            "quality is not measured: the graph has too few edges on cycles to hold out, or too few non-edges",
            size,
        ]
    references = notes.get("references", {})
    rows = {f"{notes['method']}, {file.bits} bits": astuple(quality)}
    rows |= {title: references[key] for key, title in _BASELINES.items() if key in references}
    heading = f"on {notes['held_out']:,} held-out links"
    return [
        f"{heading:<30}{'auc':>6}{'auc_hard':>10}{'recall10':>10}",
        *(f"  {title:<28}{auc:6.1f}{hard:10.1f}{recall:10.1f}" for title, (auc, hard, recall) in rows.items()),
        size,
    ]


def update_summary(trained: Trained, old_nodes: int) -> str:
    gone = int((trained.order < 0).sum())
    line = f"{old_nodes - gone:,} nodes kept, {len(trained.order) - old_nodes:,} added"
    return line + f", {gone:,} no longer in the graph (they keep their indices, without links)" * bool(gone)
