"""Directed graphs, and the future of timed logs."""

from common import graph_path

from n2b_edge.evaluate.run import evaluate
from quality_tables.measuring import Rows, Run, means

TIME_COLUMNS = {"collegemsg": "3", "bitcoin-otc": "3", "soc-epinions1": None}


def beside_rival(run: Run) -> Rows:
    yield "graph", "n2b-edge", "the codes alone", "return every link, then popularity", "false alarms at 5%"
    for name in run.among(tuple(TIME_COLUMNS)):
        time, rows = TIME_COLUMNS[name], []
        for seed in run.seeds:
            options = {"columns": "1,2", "bipartite": False, "directed": True, "time": time}
            found = evaluate(graph_path(name), hidden=0.2 if time else 0.1, seed=seed, **options).links
            shown = [row for row in found if not row.baseline or row.scorer.startswith("return")]
            alarm = next(alarm for alarm in found[0].alarms if alarm.target == 5)
            rows.append([*((row.auc, row.auc_hard, row.recall) for row in shown), alarm.false_alarms])
        yield name, *means(rows)
