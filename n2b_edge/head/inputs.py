"""Where the runtime puts each input of a link head (docs/format.md), and the lines over them that need no fit."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head, input_count
from n2b_edge.graph.split import Pairs
from n2b_edge.head.features import cosines
from n2b_edge.head.network import Network
from n2b_edge.head.probe import Nodes

_AGREEMENT, _TWO_STEPS, _THREE_STEPS, _REVERSE = 0, 2, 3, 5
_DOUBLING = 64  # steps of a logarithm
_REVERSE_KNOWN = 256

# What the prior adds to the codes' logit, for each doubling. Large graphs fit several times as much, but on a graph
# of a hundred links, or on a tree, more than this does harm.
_PRIOR_PATHS = {_TWO_STEPS: 0.15, _THREE_STEPS: 0.05}
_PRIOR_REVERSE = 2.5


def at_width(inputs: NDArray[np.int16], nodes: Nodes, pairs: Pairs) -> NDArray[np.int16]:
    """The inputs with the agreement of these codes: nothing else depends on the width."""
    narrow = inputs.copy()
    bits = 8 * nodes.codes.shape[1]
    narrow[:, _AGREEMENT] = np.rint((1 + cosines(nodes.codes, *pairs.T)) * (bits / 2)) * _per_bit(bits)
    return narrow


def codes_line(head: Head, nodes: Nodes) -> Network:
    """The codes' head, as a line over the link head's inputs."""
    directed, (source, target) = nodes.biases.shape[1] == 2, _ends(nodes)
    weights = np.zeros(input_count(directed, nodes.traits.shape[1]))
    weights[_AGREEMENT] = head.weight / _per_bit(head.bits)
    weights[[source + 1 + directed, target + 1]] = head.bias_weight
    return Network.line(weights / 2**head.shift, head.intercept / 2**head.shift)


def prior_line(head: Head, nodes: Nodes) -> Network:
    """Where a fit starts, and what a graph with no links to hold out gets. Its offset is still to be set."""
    weights = codes_line(head, nodes).weights[0]
    weights[list(_PRIOR_PATHS)] = np.array(list(_PRIOR_PATHS.values())) / _DOUBLING
    if nodes.biases.shape[1] == 2:
        weights[_REVERSE] = _PRIOR_REVERSE / _REVERSE_KNOWN
    return Network.line(weights)


def for_width(network: Network, bits: int, narrower: int) -> Network:
    """The network that does with a narrower code's share of agreeing bits what this one does with its own."""
    weights = network.weights.copy()
    weights[:, _AGREEMENT] *= bits * _per_bit(bits) / (narrower * _per_bit(narrower))
    return replace(network, weights=weights)


def _per_bit(bits: int) -> float:
    return 1024 / (1 << bits.bit_length())


def _ends(nodes: Nodes) -> tuple[int, int]:
    """Where each end's inputs begin: its log degree, its bias as a target, as a source if directed, and its traits."""
    total = input_count(nodes.biases.shape[1] == 2, nodes.traits.shape[1])
    each = 1 + nodes.biases.shape[1] + nodes.traits.shape[1]
    return total - 2 * each, total - each
