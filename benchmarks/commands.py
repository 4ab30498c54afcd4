"""Wall seconds of each command, start-up included, on a small and a large model.

    python benchmarks/commands.py [GRAPH ...]

Targets: 0.3 s for --help and one score, and 3 s for a million pairs of com-dblp.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import best_seconds, graph_path, model_path, print_header, print_row

import n2b_edge

PAIRS = 1_000_000


def commands(graph: str, folder: Path) -> dict[str, list[object]]:
    path = model_path(graph)
    names, model = np.array(n2b_edge.load(path).names), ["-m", path]
    pairs = np.random.default_rng(0).choice(names, (PAIRS, 2)).tolist()
    (folder / "pairs.csv").write_text("".join(f"{source},{target}\n" for source, target in pairs))
    return {
        "--help": ["--help"],
        "score A B": ["score", *model, *pairs[0]],
        "recommend A": ["recommend", *model, names[0]],
        "score --pairs, a million": ["score", *model, "--pairs", "pairs.csv"],
        "the same, --codes-only": ["score", *model, "--pairs", "pairs.csv", "--codes-only"],
        "check --pairs, a million": ["check", *model, "--pairs", "pairs.csv", "--false-alarms", 0.05],
        "recommend --all": ["recommend", *model, "--all"],
        "recommend --all --why": ["recommend", *model, "--all", "--why"],
        "similar A": ["similar", *model, names[0]],
        "inspect": ["inspect", graph_path(graph)],
        "export --target rpi": ["export", *model, "--target", "rpi"],
        "export --target c": ["export", *model, "--target", "c"],
        "export --target onnx": ["export", *model, "--target", "onnx"],
        "report": ["report", *model],
        "report --target rpi": ["report", *model, "--target", "rpi"],
        "evaluate": ["evaluate", graph_path(graph)],
    }


def seconds(words: list[object], folder: Path) -> float:
    command = [sys.executable, "-m", "n2b_edge", *map(str, words)]
    run = partial(subprocess.run, command, cwd=folder, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    (first,) = best_seconds(run, rounds=1)
    return first if first > 8 or words[0] == "export" else min(first, *best_seconds(run, rounds=2))


def main() -> None:
    graphs = sys.argv[1:] or ["ppi", "com-dblp"]
    columns = []
    for graph in graphs:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(
                {name: seconds(words, Path(scratch)) for name, words in commands(graph, Path(scratch)).items()}
            )
    print_header("command", *graphs)
    for name in columns[0]:
        print_row(f"`{name}`", *(f"{column[name]:.2f}" for column in columns))


if __name__ == "__main__":
    main()
