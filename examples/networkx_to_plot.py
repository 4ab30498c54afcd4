"""From a networkx graph to a plot: `python examples/networkx_to_plot.py [OUT.png]`.

It needs `pip install matplotlib`. Each `# %%` starts a cell.
"""

# %% A graph: the characters of Les Miserables who share a chapter (D. E. Knuth, The Stanford GraphBase, 1993).
import sys

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from sklearn.manifold import TSNE

import n2b_edge
from n2b_edge.evaluate.run import evaluate

graph = nx.les_miserables_graph()

# %% How well can its links be predicted? This hides a fifth of them and trains on the rest.
result = evaluate(graph)
for row in result.links:
    print(f"{row.scorer:20} auc {row.auc:.1f} +/- {row.auc_margin:.1f} in {row.bytes:,} bytes")
print(*result.findings, sep="\n")

# %% Train on every link, and ask whom Cosette is likeliest to meet.
model = n2b_edge.train(graph)
suggested = [name for name, _ in model.recommend("Cosette", k=3)]
print("Cosette may meet", ", ".join(suggested))

# %% Place each character by its code, and draw the suggestions over the known links.
points = TSNE(perplexity=20, random_state=0).fit_transform(np.unpackbits(model.codes, axis=1))
places = dict(zip(model.names, points, strict=True))
figure, axes = plt.subplots(figsize=(9, 7), layout="constrained")
nx.draw(graph, places, axes, node_size=30, edge_color="0.85")
nx.draw_networkx_edges(graph, places, [("Cosette", name) for name in suggested], ax=axes, edge_color="tab:red")
for name in ["Cosette", *suggested]:
    axes.annotate(name, places[name], xytext=(5, 5), textcoords="offset points", parse_math=False)
axes.set_title("Les Miserables by 128-bit code; suggested links in red")
figure.savefig(sys.argv[1] if sys.argv[-1].endswith(".png") else "les-miserables.png")
