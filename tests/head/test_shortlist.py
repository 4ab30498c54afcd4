import numpy as np
import pytest

from n2b_edge.graph.graph import Graph
from n2b_edge.graph.split import Split
from n2b_edge.head.shortlist import Candidates

QUERIES = np.arange(200, 1200, dtype=np.int32)


def length_when_links_are(place, nominated):
    """Every query's codes rank nodes 0 to 127 in order, and its hidden link is to the one at `place`."""
    hidden = Graph.from_edges([*map(str, range(1200))], np.column_stack([QUERIES, np.full(1000, place)]))
    none = np.empty((0, 2), np.int32)
    others = np.tile([place if nominated else -1, -1], (1000, 1))
    candidates = Candidates.joined(QUERIES, np.tile(np.arange(128), (1000, 1)), others)
    assert len(candidates.pairs) == 128_000
    logits = candidates.spread((candidates.pairs[:, 1] == place).astype(np.float32), -np.inf)
    return candidates.shortest_sound(logits, Split(hidden, hidden, none, none, none, QUERIES))


@pytest.mark.parametrize(("place", "length"), [(0, 16), (31, 32), (32, 48), (127, 128)])
def test_the_shortlist_is_the_shortest_that_holds_the_links(place, length):
    assert length_when_links_are(place, nominated=False) == length


def test_links_that_two_steps_find_need_no_long_shortlist():
    assert length_when_links_are(127, nominated=True) == 16
