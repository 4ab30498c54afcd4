"""The facts that `inspect` shows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from n2b_edge.readers.faults import counted, losses, printable, shown
from n2b_edge.readers.labels import LoadedLabels
from n2b_edge.readers.links.sides import components
from n2b_edge.readers.loaded import LoadedGraph


def describe(loaded: LoadedGraph, labels: LoadedLabels | None = None) -> dict[str, Any]:
    graph = loaded.graph
    sizes = np.bincount(components(graph))
    facts: dict[str, Any] = {
        "source": loaded.source,
        "format": loaded.format,
        "columns": loaded.columns,
        "nodes": graph.node_count,
        "edges": graph.edge_count,
        "arcs": graph.link_count if graph.directed else loaded.arcs,
        "directed": graph.directed,
        "first_names": list(graph.names[:3]),
        "isolated_nodes": int(np.count_nonzero(graph.degrees == 0)),
        "largest_degree": int(graph.degrees.max(initial=0)),
        "components": len(sizes),
        "largest_component": int(sizes.max(initial=0)),
        "bipartite": graph.sides is not None,
        "sides": loaded.side_sizes(),
        "bipartite_because": loaded.bipartite,
        "weights": _range(graph.weights),
        "times": _range(graph.history.times if graph.history else None),
        "listed_edges": loaded.listed,
        "self_loops": loaded.dropped["loop"],
        "repeats": loaded.dropped["repeat"],
        "zero_weights": loaded.dropped["zero-weight link"],
        "below_min_weight": loaded.dropped["row| below --min-weight"],
        "skipped_rows": {kind.replace("|", ""): count for kind, count in loaded.skipped.items() if count},
        "ignored_columns": list(loaded.ignored),
        "notes": [*loaded.notes, *filter(None, [loaded.direction_hint()])],
    }
    if labels:
        membership = labels.labels.membership
        facts["labels"] = {
            "column": labels.column,
            "nodes": len(membership),
            "classes": membership.shape[1],
            "class_sizes": dict(zip(labels.labels.classes, membership.sum(axis=0).tolist(), strict=True)),
            "nodes_with_several": int(np.count_nonzero(membership.sum(axis=1) > 1)),
            "names_not_in_graph": labels.strangers,
            "remarks": labels.remarks(),
        }
    return facts


def as_text(loaded: LoadedGraph, facts: dict[str, Any]) -> str:
    return "\n".join(f"{heading:<12}{text}" for heading, text in _lines(loaded, facts))


def _range(values: NDArray[np.floating] | None) -> list[float] | None:
    return None if values is None or not len(values) else [float(str(values.min())), float(str(values.max()))]


def _some(texts: Sequence[str], most: int = 8) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def _lines(loaded: LoadedGraph, facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "format", facts["format"]
    if facts["columns"]:
        yield "columns", " and ".join(map(printable, facts["columns"]))
    names = f", such as {', '.join(map(shown, facts['first_names']))}" if facts["nodes"] else ""
    yield "nodes", f"{facts['nodes']:,}{names}"
    yield "edges", "{edges:,} of {listed_edges:,} listed; at most {largest_degree:,} a node".format_map(facts)
    if facts["directed"]:
        yield "arcs", f"{facts['arcs']:,}; {counted(facts['arcs'] - facts['edges'], 'edge')} both ways"
    alone = f"; {counted(facts['isolated_nodes'], 'node')} with no edge" if facts["isolated_nodes"] else ""
    yield "components", f"{facts['components']:,}; the largest has {counted(facts['largest_component'], 'node')}{alone}"
    sides = "{sides[0]:,} and {sides[1]:,} nodes: {bipartite_because}"
    yield "bipartite", sides.format_map(facts) if facts["bipartite"] else "no"
    for measure in "weights", "times":
        if facts[measure]:
            yield measure, "{:.15g} to {:.15g}".format(*facts[measure])
    yield "dropped", losses(loaded.dropped) or "nothing"
    if any(loaded.skipped.values()):
        yield "skipped", losses(loaded.skipped)
    unused = [f"column{'s' * (len(loaded.ignored) > 1)} {_some([*map(printable, loaded.ignored)])}"]
    yield "ignored", "; ".join(["direction"] * (not facts["directed"]) + unused * bool(loaded.ignored)) or "nothing"
    for note in facts["notes"]:
        yield "note", note
    if "labels" in facts:
        yield from _label_lines(facts["labels"])


def _label_lines(labels: dict[str, Any]) -> Iterator[tuple[str, str]]:
    parts = [counted(labels["nodes"], "node")]
    if labels["column"]:
        parts[0] += f", from column {printable(labels['column'])}"
    if labels["nodes_with_several"]:
        parts.append(f"{labels['nodes_with_several']:,} with several classes")
    yield "labels", "; ".join(parts + labels["remarks"])
    largest = sorted(labels["class_sizes"].items(), key=lambda item: -item[1])
    yield "classes", f"{labels['classes']:,}: {_some([f'{shown(name)} ({size:,})' for name, size in largest], 5)}"
