"""The share of genuine hidden links that each threshold flags, and of random non-links that it catches.

    python benchmarks/alarms.py [GRAPH ...] [--seeds 3]

A fifth of the links are hidden at random; of the timed logs, which are directed, the latest fifth.
"""

import argparse
from dataclasses import astuple

import numpy as np
from common import graph_path, print_header, print_row

from firmware_export.model.data import ALARM_RATES
from n2b_edge.evaluate.results import LinkResult
from n2b_edge.evaluate.run import evaluate

LOGS = ["collegemsg", "bitcoin-otc"]
GRAPHS = ["ppi", "dblp", "facebook", "blogcatalog", "pubmed", "citeseer", *LOGS]


def cell(runs: list[LinkResult], rate: float) -> str:
    found = [astuple(alarm)[1:] for run in runs for alarm in run.alarms if alarm.target == 100 * rate]
    return "{:.1f} / {:.0f} / {:.0f}".format(*np.mean(found, axis=0)) if found else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=GRAPHS)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    rates = (f"{rate:.1%}" for rate in ALARM_RATES)
    print_header("flagged / caught / a hub's caught, %", *rates, "popularity at 5%")
    for name in options.graphs:
        reading = {"directed": True, "time": "3"} if name in LOGS else {}
        runs = [evaluate(graph_path(name), seed=seed, **reading).links for seed in range(options.seeds)]
        popularity = [row for rows in runs for row in rows if row.scorer == "popularity"]
        print_row(name, *(cell([rows[0] for rows in runs], rate) for rate in ALARM_RATES), cell(popularity, 0.05))


if __name__ == "__main__":
    main()
