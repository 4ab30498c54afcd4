"""recall@10 of nodes withheld from training, given their known links on the device, beside the recall that the same
nodes have when trained with those links. Half the edges are hidden, and 5% of the nodes withheld.

    python benchmarks/new_nodes.py [GRAPH ...] [--seeds 3]

Target: they keep 80%.
"""

import argparse
from dataclasses import replace

import numpy as np
from common import graph_path, print_header, print_row

import n2b_edge
from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import random_split
from n2b_edge.metrics.links import recall

WITHHELD = 0.05


def recalls(graph: Graph, seed: int) -> list[float]:
    """When trained, when new, and by popularity alone."""
    split = random_split(graph, graph.edge_count // 2, seed)
    known, names = split.known, np.array(graph.names)
    is_new = np.random.default_rng(seed).random(graph.node_count) < WITHHELD
    edges = known.edges()
    rest = Graph.from_edges(names[~is_new].tolist(), (np.cumsum(~is_new) - 1)[edges[~is_new[edges].any(axis=1)]])
    with_them, without = n2b_edge.train(known, seed=seed), n2b_edge.train(rest, seed=seed)

    # One new node cannot be recommended to another, so such links count for neither model.
    edges = split.hidden.edges()
    hidden = Graph.from_edges(graph.names, edges[~is_new[edges].all(axis=1)])
    split = replace(split, hidden=hidden, queries=np.flatnonzero(is_new & (hidden.degrees > 0)))
    index = {name: node for node, name in enumerate(graph.names)}
    rows = []
    for node in split.queries:
        linked = known.indices[known.indptr[node] : known.indptr[node + 1]]
        neighbours = names[linked[~is_new[linked]]]
        lists = (
            with_them.recommend(names[node], exclude=names[is_new]),
            without.recommend(neighbours=neighbours),
            without.recommend(neighbours=[], exclude=neighbours),
        )
        rows.append([[index[name] for name, _ in hits] for hits in lists])
    return [recall(recommended, split, 10) for recommended in np.array(rows).transpose(1, 0, 2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", default=["ppi", "dblp", "facebook"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print_header("graph", "if trained", "as new nodes", "kept", "with no neighbours")
    for name in options.graphs:
        graph = n2b_edge.read_graph(graph_path(name))
        trained, new, popular = np.mean([recalls(graph, seed) for seed in range(options.seeds)], axis=0)
        print_row(name, f"{trained:.1f}", f"{new:.1f}", f"{new / trained:.0%}", f"{popular:.1f}")


if __name__ == "__main__":
    main()
