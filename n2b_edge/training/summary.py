"""What the command says of a model that it has trained."""

from dataclasses import astuple

from firmware_export.model.file import ModelFile


def summary(file: ModelFile) -> list[str]:
    """Held-out quality beside the baselines, then bytes."""
    notes, quality, lines = file.notes, file.head.quality, []
    if quality is None:
        lines.append("quality is not measured: too few edges can be held out (those on cycles), or too few non-edges")
    else:
        references = notes.get("references", {})
        rows = {f"{notes['method']}, {file.bits} bits": astuple(quality)}
        rows |= {title: references[key] for key, title in _BASELINES.items() if key in references}
        lines.append(f"{f'''on {notes['held_out']:,} held-out links''':<28}{'auc':>6}{'auc_hard':>10}{'recall10':>10}")
        lines += [f"  {title:<26}{row[0]:6.1f}{row[1]:10.1f}{row[2]:10.1f}" for title, row in rows.items()]
    vectors = file.bits // 8 + 1
    lines.append(
        f"{file.nodes:,} nodes, {notes['edges']:,} edges: {file.size:,} bytes, {file.size / file.nodes:.1f} bytes per"
        f" node ({vectors} of code and bias)"
    )
    return lines


_BASELINES = {"degree": "degree baseline", "adjacency": "resource allocation"}
