"""An evaluation as one self-contained HTML page, in the style of the footprint report."""

from pathlib import Path

import jinja2

from firmware_export.footprint import rendering
from n2b_edge.evaluate import charts
from n2b_edge.evaluate.results import ClassResult, Evaluation, LinkResult
from n2b_edge.evaluate.tables import tables

_environment = rendering.environment.overlay(
    loader=jinja2.FileSystemLoader([Path(__file__).parent / "templates", rendering.TEMPLATES])
)


def page(result: Evaluation, title: str) -> str:
    rows: list[LinkResult | ClassResult] = [*result.links, *result.classes]
    scorers = dict.fromkeys(row.scorer for row in rows)
    return _environment.get_template("evaluation.html.j2").render(
        vars(result),
        title=title,
        layout=charts,
        colours={scorer: at % charts.COLOURS for at, scorer in enumerate(scorers)},
        baselines={row.scorer for row in rows if row.baseline},
        tables=tables(result),
        class_charts=_class_charts(result) if result.classes else [],
        map_charts={method: charts.map_chart(nodes) for method, nodes in result.maps.items()},
        knn_chart=_knn_chart(result),
        loss_charts=[
            charts.line_chart(f"{method}: {name}", "step", {method: (range(1, len(curve) + 1), curve)})
            for method, curves in result.losses.items()
            for name, curve in curves.items()
            if curve
        ],
    )


def _class_charts(result: Evaluation) -> list[charts.LineChart]:
    rows = {row.scorer: [same for same in result.classes if same.scorer == row.scorer] for row in result.classes}
    return [
        charts.line_chart(
            title,
            "labels known, %",
            {
                name: ([100 * row.ratio for row in line], [vars(row)[key] for row in line])
                for name, line in rows.items()
            },
        )
        for key, title in (("micro_f1", "Micro F1"), ("macro_f1", "Macro F1"))
    ]


def _knn_chart(result: Evaluation) -> charts.LineChart | None:
    curves = {method: nodes.knn_accuracy for method, nodes in result.maps.items() if nodes.knn_accuracy}
    series = {method: (range(1, len(curve) + 1), curve) for method, curve in curves.items()}
    return charts.line_chart("Accuracy of the map's k nearest, %", "k", series) if series else None
