"""Time and peak memory of the whole `n2b-edge train` command.

python benchmarks/training.py [GRAPH ...]        # beside gensim's DeepWalk; target: 10x as fast
python benchmarks/training.py --scale 1e5 1e6    # made-up graphs; target: 1e6 nodes in 90 s and 2 GB, and for
                                                 # ten times the nodes at most 13x the time and 11x the memory
python benchmarks/training.py --compile          # a first run; target: under 20 s more than a later one
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from common import graph_path, print_header, print_row
from pyarrow import csv


def run(*words: object, **variables: str) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, words)]
    child = subprocess.Popen(command, env=os.environ | variables, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def train(graph: Path, folder: Path, **variables: str) -> tuple[float, float, float]:
    return run("-m", "n2b_edge", "train", graph, "-o", folder / "model.n2b", **variables)


def write_graph(path: Path, nodes: int) -> None:
    """Three edges a node: communities of 50, with a fifth of the edges going anywhere, mostly to hubs."""
    rng = np.random.default_rng(0)
    sources = np.repeat(np.arange(nodes, dtype=np.int32), 3)
    targets = np.minimum(sources // 50 * 50 + rng.integers(50, size=len(sources), dtype=np.int32), nodes - 1)
    far = np.flatnonzero(rng.random(len(sources)) < 0.2)
    targets[far] = nodes * rng.random(len(far)) ** 3
    names, order = rng.permutation(nodes).astype(np.int32), rng.permutation(len(sources))
    csv.write_csv(pa.table({"source": names[sources[order]], "target": names[targets[order]]}), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=["youtube", "dblp-citations", "com-dblp"])
    parser.add_argument("--scale", nargs="+", type=float, metavar="NODES")
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:  # in a process of its own: a child's peak memory counts its parent's
        return write_graph(options.write, int(options.scale[0]))
    columns = ("seconds", "CPU seconds", "peak MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.compile:
            print_header("run", *columns)
            for title in ("first", "second"):
                print_row(title, *np.round(train(graph_path("citeseer"), folder, NUMBA_CACHE_DIR=name), 1))
            return
        train(graph_path("ppi"), folder)  # so that compiled code is cached
        if options.scale:
            print_header("nodes", *columns)
            for nodes in options.scale:
                run(__file__, "--scale", nodes, "--write", folder / "edges.csv")
                print_row(f"{int(nodes):,}", *np.round(train(folder / "edges.csv", folder), 1))
            return
        print_header("graph", *columns, *(f"DeepWalk {column}" for column in columns), "times as fast")
        for graph in options.graphs:
            ours = min(train(graph_path(graph), folder) for _ in range(3))
            peer = run(Path(__file__).with_name("deepwalk_peer.py"), graph_path(graph))
            print_row(graph, *np.round([*ours, *peer, peer[0] / ours[0]], 1))


if __name__ == "__main__":
    main()
