"""The score and the search in a few lines of numpy, to hold the runtime to."""

import numpy as np


def scores(data, sources, targets):
    head = data.heads[-1]
    agreement = head.bits - np.bitwise_count(data.codes[sources] ^ data.codes[targets]).sum(axis=-1, dtype=np.int64)
    biases = data.biases[sources].astype(np.int64) + data.biases[targets]
    return head.weight * agreement + head.bias_weight * biases + head.intercept


def top_k(data, source, k, exclude=(), among=None):
    """[(index, score), ...]"""
    nodes = np.arange(len(data.codes))
    allowed = np.ones(len(nodes), bool) if among is None else np.isin(nodes, among)
    allowed[[source, *exclude]] = False
    if data.links is not None:
        allowed[data.links.indices[data.links.indptr[source] : data.links.indptr[source + 1]]] = False
    if data.sides is not None:
        allowed &= data.sides != data.sides[source]
    row = scores(data, source, nodes[allowed])
    best = np.argsort(-row, kind="stable")[:k]
    return list(zip(nodes[allowed][best].tolist(), row[best].tolist(), strict=True))
