"""Both papers' experiments, beside their figures: what docs/papers.md sums up.

python benchmarks/papers.py                                  # all parts
python benchmarks/papers.py classes links --graphs ppi --seeds 2
"""

import argparse

from reproduction import first_paper, link_gap, second_paper

# part: (what prints it, its graphs)
PARTS = {
    "classes": (first_paper.classes, first_paper.GRAPHS),
    "links": (first_paper.links, first_paper.GRAPHS),
    "link-gap": (link_gap.link_gap, first_paper.GRAPHS),
    "ablation": (first_paper.ablation, first_paper.GRAPHS),
    "sensitivity": (first_paper.sensitivity, ("ppi",)),
    "convergence": (first_paper.convergence, ("ppi",)),
    "ratios": (first_paper.ratios, ("ppi", "dblp", "blogcatalog")),
    "hybrid": (second_paper.hybrid, second_paper.GRAPHS),
    "maps": (second_paper.maps, ("dblp-citations",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--graphs", nargs="+", help="only these of each part's graphs")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        run, graphs = PARTS[part]
        print(f"\n## {part}")
        run([graph for graph in graphs if graph in (options.graphs or graphs)], range(options.seeds))


if __name__ == "__main__":
    main()
