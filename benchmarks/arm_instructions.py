"""Instructions per node of a top-10 under qemu: by the codes, beside a plain popcount loop, and with the links.

    python benchmarks/arm_instructions.py model.n2b [--cores cortex-m0 cortex-m4] [--bits 128]

Exits with 1 if a full scan at 128 bits misses its target.
"""

import argparse
import sys
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.footprint.counting import CannotCountError, count_stretches
from firmware_export.footprint.cross_build import cross_build
from firmware_export.footprint.workload import count_each, plan, summarise
from firmware_export.model import budget
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.cores import find_core

TARGET_BITS = 128
TARGETS = {"cortex-a53": 6, "cortex-a7": 12, "arm1176": None, "cortex-m4": 45, "cortex-m0": 60, "rv32imc": None}
PLAIN_LOOP = Path(__file__).with_name("plain_popcount.c")
ROW = "{:<12}{:>11}{:>11}{:>12}{:>12}{:>10}{:>8}  {}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--cores", nargs="+", default=list(TARGETS))
    parser.add_argument("--bits", type=int, default=TARGET_BITS)
    parser.add_argument("--searches", type=int, help="how many to average  [default: by the model's size]")
    options = parser.parse_args()

    file = ModelFile.open(options.model)
    if options.bits not in (widths := [head.bits for head in file.heads]):
        raise N2BError(f"{options.model} has no {options.bits}-bit code; give --bits from {widths}")
    full, indexed = (budget.apply(file, budget.Cut(options.bits, "none", block_index=keep)) for keep in (False, True))
    asked = plan(full, options.searches)
    scan = "top10_codes" if full.head.link else "top10"
    searches = len(asked[scan])
    print(f"{file.nodes:,} nodes, {options.bits} bits, mean of {searches} searches; emulated instructions per node")
    print(ROW.format("core", "full scan", "skipping", "plain loop", "with links", "per pair", "target", "").rstrip())
    missed = False
    for name in options.cores:
        try:
            with cross_build(find_core(name)) as build:
                unindexed = summarise(count_each(build, full, {scan: asked[scan]}, None))
                work = summarise(count_each(build, indexed, asked, None))
                (plain,) = count_stretches(build, PLAIN_LOOP, full, {"SEARCHES": searches})
        except CannotCountError as error:
            print(f"{name:<12}{error}")
            continue
        counts = unindexed[scan].instructions, work[scan].instructions, plain.instructions / searches
        per_node = [count / file.nodes for count in counts]
        with_links = f"{work['top10'].instructions / file.nodes:.2f}" if file.head.link else "-"
        target = TARGETS.get(name) if options.bits == TARGET_BITS else None
        verdict = "" if target is None else "met" if per_node[0] <= target else "MISSED"
        missed |= verdict == "MISSED"
        cells = (
            *(f"{count:.2f}" for count in per_node),
            with_links,
            f"{work['pair'].instructions:.0f}",
            target or "-",
            verdict,
        )
        print(ROW.format(name, *cells).rstrip(), flush=True)
    return int(missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except N2BError as error:
        sys.exit(f"error: {error}")
