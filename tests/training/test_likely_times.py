import numpy as np
import pytest

from n2b_edge.head.traits import node_traits, recent_activity
from n2b_edge.training.likely_times import with_likely_times
from tests.training.graphs import graph_of


@pytest.mark.parametrize("directed", [False, True])
def test_the_made_up_log_keeps_the_links_and_who_was_active_of_late(directed):
    times = np.arange(4000.0)
    pairs = (times[:, None] / 20 + np.random.default_rng(0).integers(100, size=(4000, 2))).astype(int)
    real = graph_of(pairs, times=times, directed=directed)
    made_up = with_likely_times(graph_of(pairs, directed=directed), node_traits(real))
    assert (made_up.links() == real.links()).all()
    wanted, found = (recent_activity(node_traits(graph), directed).astype(int) for graph in (real, made_up))
    assert np.abs(found - wanted).mean() < 0.1 * wanted.std()
