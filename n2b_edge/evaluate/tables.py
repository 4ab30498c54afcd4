"""An evaluation as text cells: three tables for people, or one long one for programs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from n2b_edge.evaluate.findings import link_measures
from n2b_edge.evaluate.results import Evaluation

CSV_COLUMNS = ("task", "scorer", "bytes", "measure", "at", "value")


@dataclass(frozen=True)
class Table:
    """The first column names the scorer; the others hold numbers."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


def tables(result: Evaluation) -> dict[str, Table]:
    """Under "links", "alarms" and "classes", those that have rows."""
    found = {"links": _links(result), "alarms": _alarms(result), "classes": _classes(result)}
    return {key: table for key, table in found.items() if table.rows}


def _links(result: Evaluation) -> Table:
    measures = link_measures(result.setup.k)
    rows = [
        [
            row.scorer,
            f"{row.bytes:,}",
            *(_cell(vars(row)[key], 1) for key in ("auc", "auc_margin", "auc_hard", "average_precision", "recall")),
            _cell(row.calibration_error, 3),
        ]
        for row in result.links
    ]
    columns = ["scorer", "bytes", "auc", "+/-", "auc_hard", "avg_prec", measures["recall"], "calib_err"]
    return Table(f"Hidden links, at {result.setup.bits} bits", columns, rows)


def _cell(value: float | None, digits: int) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _alarms(result: Evaluation) -> Table:
    rows = [
        [
            row.scorer,
            f"{alarm.target:g}%",
            f"{alarm.false_alarms:.2f}%",
            f"{alarm.caught:.1f}%",
            f"{alarm.hub_caught:.1f}%",
        ]
        for row in result.links
        for alarm in row.alarms
    ]
    return Table("Alarm thresholds", ["scorer", "set for", "false alarms", "non-links caught", "hub caught"], rows)


def _classes(result: Evaluation) -> Table:
    rows: dict[str, list[str]] = {}
    for row in result.classes:
        rows.setdefault(row.scorer, [row.scorer, f"{row.bytes:,}"]).append(f"{row.micro_f1:.1f}/{row.macro_f1:.1f}")
    ratios = [f"{100 * ratio:g}%" for ratio in sorted({row.ratio for row in result.classes})]
    return Table(
        "Classes: micro/macro F1, by the share of labels known", ["scorer", "bytes", *ratios], [*rows.values()]
    )


def csv_rows(result: Evaluation) -> Iterator[list[str]]:
    """One figure a row. `at` is the k of recall, a threshold's target in percent, or a training ratio."""

    def cells(task: str, scorer: str, size: int, measure: str, at: float | None, value: float) -> list[str]:
        return [task, scorer, str(size), measure, "" if at is None else f"{at:g}", f"{value:.3f}"]

    for link in result.links:
        for key in ("auc", "auc_margin", "auc_hard", "average_precision", "recall", "calibration_error"):
            if (value := vars(link)[key]) is not None:
                yield cells("links", link.scorer, link.bytes, key, result.setup.k if key == "recall" else None, value)
    for link in result.links:
        for alarm in link.alarms:
            for key in ("false_alarms", "caught", "hub_caught"):
                yield cells("alarms", link.scorer, link.bytes, key, alarm.target, vars(alarm)[key])
    for row in result.classes:
        for key in ("micro_f1", "macro_f1"):
            yield cells("classes", row.scorer, row.bytes, key, row.ratio, vars(row)[key])
