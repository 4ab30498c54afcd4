"""What the benchmarks share: the graphs, models trained on them once, and a timer."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import n2b_edge

GRAPHS = Path(__file__).resolve().parents[2] / "shared/graphs"
MODELS = Path(os.environ.get("N2B_BENCH_MODELS", Path(tempfile.gettempdir(), "n2b-bench-models")))


def graph_path(graph: str) -> Path:
    return Path(graph) if Path(graph).is_file() else GRAPHS / f"{graph}.edges.gz"


def model_path(graph: str, bits: int = 128) -> Path:
    """Trains on first use. Delete the folder after changing the trainer."""
    path = MODELS / f"{graph_path(graph).name.split('.')[0]}-{bits}.n2b"
    if not path.exists():
        MODELS.mkdir(exist_ok=True)
        n2b_edge.train(graph_path(graph), bits=bits).save(path)
    return path


def best_seconds(*jobs: Callable[[], object], rounds: int = 7, pause: float = 0) -> list[float]:
    """Each job's best time. They take turns, so that a busy spell hits all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for number, job in enumerate(jobs):
            time.sleep(pause)
            start = time.perf_counter()
            job()
            best[number] = min(best[number], time.perf_counter() - start)
    return best


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
