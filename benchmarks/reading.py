"""Time and peak memory of reading a random edge list, beside igraph's reader. Each runs in a process of its own.

python benchmarks/reading.py --edges 3000000 30000000
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

READERS = {
    "n2b-edge": ("from n2b_edge.readers.read import read_graph", "read_graph(path)"),
    "igraph": ("from igraph import Graph", "Graph.Read_Ncol(path, directed=False).simplify()"),
}
CHILD = """
import resource, sys, time
{}
path, wall, cpu = sys.argv[1], time.perf_counter(), time.process_time()
{}
print(time.perf_counter() - wall, time.process_time() - cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""
ROWS_AT_ONCE = 100_000


def write(path, edges, prefix):
    """Three edges to a node, in no order, which is the worst case for looking names up."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for start in range(0, edges, ROWS_AT_ONCE):
            rows = rng.integers(0, edges // 3, (min(ROWS_AT_ONCE, edges - start), 2)).tolist()
            file.writelines(f"{prefix}{first} {prefix}{second}\n" for first, second in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edges", type=int, nargs="+", default=[3_000_000])
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    options = parser.parse_args()
    print("| edges | names | reader | seconds | CPU seconds | peak MiB |\n|--:|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        for edges in options.edges:
            for names, prefix in ("numbers", ""), ("text", "user_"):
                write(path, edges, prefix)
                for reader in options.readers:
                    output = subprocess.check_output([sys.executable, "-c", CHILD.format(*READERS[reader]), path])
                    wall, cpu, peak = map(float, output.split())
                    print(f"| {edges:,} | {names} | {reader} | {wall:.2f} | {cpu:.2f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
