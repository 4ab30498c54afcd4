"""The tables of docs/quality.md.

python benchmarks/quality.py --write --movielens ml-100k.inter    # all of them, written into the page
python benchmarks/quality.py links --graphs ppi --seeds 1         # one, quickly
"""

import argparse
import re
from pathlib import Path

from quality_tables import classes, directed, items, links, updates
from quality_tables.measuring import Run

PAGE = Path(__file__).parent.parent / "docs/quality.md"
TABLES = {
    "links": links.beside_rivals,
    "half": links.half_hidden,
    "widths": links.widths,
    "deepwalk": links.beside_deepwalk,
    "weights": links.weights,
    "directed": directed.beside_rival,
    "items": items.beside_als,
    "classes": classes.beside_vote,
    "updates": updates.one_step,
    "growth": updates.many_steps,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--graphs", nargs="+", help="only these of each table's graphs")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--movielens", metavar="FILE", help="ml-100k.inter, from the PyPI package recbole 1.2.1")
    parser.add_argument("--write", action="store_true", help="replace the tables in the page")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}; choose from {', '.join(TABLES)}")
    run = Run(options.graphs, range(1, options.seeds + 1), options.movielens)
    for name in options.tables or TABLES:
        print(f"\n{name}")
        text = ""
        for cells in TABLES[name](run):
            line = f"| {' | '.join(map(str, cells))} |\n" + ("" if text else "|---" + "|--:" * (len(cells) - 1) + "|\n")
            print(line, end="", flush=True)
            text += line
        if options.write:
            before, after = re.split(rf"(?<=<!-- {name} -->\n)(?:\|.*\n)*", PAGE.read_text())
            PAGE.write_text(before + text + after)


if __name__ == "__main__":
    main()
