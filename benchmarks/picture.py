"""The README's picture: recall against whole-file bytes, beside the rivals, with a tenth of the links hidden.

python benchmarks/picture.py [GRAPH ...] [-o docs/quality.svg]
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
from quality_tables.links import WIDTHS
from quality_tables.measuring import cut, figures, hidden, trained

from n2b_edge.evaluate.links import adjacency_bytes
from n2b_edge.metrics.rivals import name_bytes, rivals, table_bytes, table_name
from n2b_edge.training.assemble import ByGraphIndex

SEED = 1
KINDS = {"ppi": "proteins", "youtube": "social network", "dblp": "co-authors", "pubmed": "citations"}
OURS, THEIRS = "#0b62c4", "#555555"
MARKERS = dict(
    zip(("popularity", "mutual friends", "mutual friends, weighted", "three-step paths"), "xv^D", strict=True)
)


def draw(axes: plt.Axes, name: str) -> None:
    whole, split = trained(name, 0.1, SEED), hidden(name, 0.1, SEED)
    nodes, names = whole.model.nodes, name_bytes(whole.model.file)
    for label, links, style in (("n2b-edge, 32 to 128 bits", True, "o-"), ("the codes alone", False, ".:")):
        sizes = [cut(whole, bits, links).model.size / nodes for bits in WIDTHS]
        recalls = [figures(ByGraphIndex(cut(whole, bits), codes_only=not links), split)[-1] for bits in WIDTHS]
        axes.plot(sizes, recalls, style, color=OURS, label=label)
    points = {
        rival.name: (rival.size(nodes, adjacency_bytes(whole.model)), figures(rival.scorer, split)[-1])
        for rival in rivals(split.known)
    }
    points[table_name(10)] = table_bytes(split, 10), max(recall for _, recall in points.values())
    for label, (size, recall) in points.items():
        axes.plot((size + names) / nodes, recall, MARKERS.get(label, "s"), color=THEIRS, fillstyle="none", label=label)
    axes.set(title=f"{name} ({KINDS[name]})" if name in KINDS else name, xlabel="bytes a node, whole file")
    axes.update_datalim([(0, 0)])
    axes.set(xlim=0, ylim=0)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=["ppi", "youtube", "dblp"])
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parent.parent / "docs/quality.svg")
    options = parser.parse_args()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "n2b", "font.size": 9})
    figure, panels = plt.subplots(1, len(options.graphs), figsize=(8.4, 3.1), layout="constrained", squeeze=False)
    for axes, name in zip(panels[0], options.graphs, strict=True):
        draw(axes, name)
    panels[0, 0].set_ylabel("hidden links found in a top 10, %")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(options.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
