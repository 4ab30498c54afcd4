"""NODE2BINARY (Talukder, Gyurek and Al Hasan, 2025): codes for a community tree, by discrete gradients.

Every tree node has a code, all zeros at first. Training asks that a node have each 1 of its ancestors, that other
pairs not look like that, and that siblings agree. See leiden_tree.py, tree_pairs.py and bit_flips.py.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numba
import numpy as np
from numpy.typing import NDArray

from n2b_edge.embed.bit_flips import LOSSES, Rule, flip_families
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.embed.leiden_tree import Tree, leiden_tree
from n2b_edge.embed.settings import Node2BinarySettings
from n2b_edge.embed.tree_pairs import tree_pairs
from n2b_edge.embed.weights import tempered
from n2b_edge.graph.graph import Graph

_STEEPNESS = 4  # the paper's equation 9 has 2; its authors' program, and so its figures, have 4
_TREE_SHARE = 0.4  # of the progress bar
_TURN_NODES = 2048  # fewer are not worth handing to a thread
_MOST_TURNS = 64  # enough to keep every thread busy


def embed(graph: Graph, options: EmbedOptions, progress: Progress, resume: Embedding | None = None) -> Embedding:
    """Edges reach the codes only through the tree, so there is nothing to resume: new edges make a new tree."""
    graph, settings = tempered(graph, options.seed), Node2BinarySettings(**options.settings)
    tree = leiden_tree(graph, settings.depth, options.seed, lambda done: progress(_TREE_SHARE * done))
    losses = []
    for codes, loss in iterate(tree, options.bits, options.seed, settings):  # noqa: B007
        losses.append(loss)
        progress(_TREE_SHARE + (1 - _TREE_SHARE) * len(losses) / settings.iterations)
    return Embedding(codes[tree.leaves], losses=dict(zip(LOSSES, np.transpose(losses).tolist(), strict=True)))


def iterate(
    tree: Tree, bits: int, seed: int, settings: Node2BinarySettings
) -> Iterator[tuple[NDArray[np.uint8], NDArray[np.float64]]]:
    """The paper's Algorithm 2. After each iteration: all tree nodes' codes, and the LOSSES that it started from.

    The codes are overwritten two iterations later.
    """
    pairs = tree_pairs(tree, settings.negatives, settings.siblings, settings.max_pairs)
    slope = _STEEPNESS * float(settings.rate)
    gamma = settings.gamma * pairs.sibling_share
    rule = Rule(slope * settings.alpha, slope * settings.beta, slope * gamma, _STEEPNESS * float(settings.bias))
    count = len(tree.parents)
    # Turns depend on the tree alone, so the losses add up in one order on any number of threads.
    shares = np.linspace(0, count, min(count // _TURN_NODES, _MOST_TURNS) + 2)
    turns = list(pairwise(np.unique(np.searchsorted(pairs.family_starts, shares)).tolist()))
    codes, new = np.zeros((2, count, bits // 32), np.uint32)
    with ThreadPoolExecutor(numba.get_num_threads()) as threads:
        for step in range(settings.iterations):
            jobs = [threads.submit(flip_families, *turn, codes, pairs, rule, seed, step, new) for turn in turns]
            losses = np.sum([job.result() for job in jobs], axis=0)
            codes, new = new, codes
            yield codes.view(np.uint8), losses
