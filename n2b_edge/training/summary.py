"""What the command says of a model that it has trained."""

from dataclasses import astuple

from firmware_export.model.file import ModelFile
from n2b_edge.metrics.rivals import name_bytes
from n2b_edge.training.assemble import Trained


def summary(file: ModelFile) -> list[str]:
    """Held-out quality beside the rivals, then bytes."""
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
    rows = {f"{notes['method']}, {file.bits} bits": [*astuple(quality), file.size]}
    rows |= {name: [*figures, own + name_bytes(file)] for name, (*figures, own) in notes.get("rivals", {}).items()}
    heading = f"on {notes['held_out']:,} held-out links"
    width = max(len(heading), *(2 + len(name) for name in rows))
    lines = [f"{heading:<{width}}{'auc':>7}{'auc_hard':>10}{'recall10':>10}{'bytes':>12}"]
    for name, (*figures, total) in rows.items():
        auc, hard, recall = ("-" if value is None else f"{value:.1f}" for value in figures)
        lines.append(f"{'  ' + name:<{width}}{auc:>7}{hard:>10}{recall:>10}{total:>12,}")
    return [*lines, size]


def update_summary(trained: Trained, old_nodes: int) -> str:
    gone = int((trained.order < 0).sum())
    line = f"{old_nodes - gone:,} nodes kept, {len(trained.order) - old_nodes:,} added"
    return line + f", {gone:,} no longer in the graph (they keep their indices, without links)" * bool(gone)
