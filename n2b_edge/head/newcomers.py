"""Made-up new nodes for a link head to learn from. Else it could only guess at one with fewer links than any it saw."""

import numpy as np
from numpy.typing import NDArray

from n2b_edge.graph.split import Split
from n2b_edge.model import Model

_MOST = 300
_MOST_NEIGHBOURS = 3


def newcomer_inputs(model: Model, split: Split) -> NDArray[np.int16]:
    """3 x newcomers x inputs: for a held-out link of each, a uniform non-link and a hard one.

    A newcomer is a held-out link's source, seen through a few of its known neighbours.
    """
    graph, rng = split.known, np.random.default_rng(0)
    count = min(len(split.positives), len(split.uniform), len(split.hard), _MOST)
    inputs = np.empty((3, count, model.c.n2b_input_count(model.handle)), np.int16)
    for place in range(count):
        link, others = split.positives[place], [split.uniform[place, 1], split.hard[place, 1]]
        source, target = link if graph.sides is None or graph.sides[link[1]] == graph.sides[others[0]] else link[::-1]
        known = graph.indices[graph.indptr[source] : graph.indptr[source + 1]]
        neighbours = np.unique(known[rng.integers(len(known), size=1 + place % _MOST_NEIGHBOURS)])
        inputs[:, place] = model.newcomer_inputs(neighbours, [target, *others])
    return inputs
