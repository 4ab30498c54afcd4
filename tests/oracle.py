"""The scores and the search in plain numpy, to hold the runtime to."""

import numpy as np
from scipy import sparse

from firmware_export.model.data import HEAD_FRACTION, LINKS_IN, LINKS_OUT
from firmware_export.model.work import hub_limit


def agreement(data, sources, targets):
    differing = np.bitwise_count(data.codes[sources] ^ data.codes[targets]).sum(axis=-1, dtype=np.int64)
    return data.heads[-1].bits - differing


def scores(data, sources, targets):
    """By the codes alone."""
    head, source_biases = data.heads[-1], data.biases if data.source_biases is None else data.source_biases
    biases = source_biases[sources].astype(np.int64) + data.biases[targets]
    return head.weight * agreement(data, sources, targets) + head.bias_weight * biases + head.intercept


def neighbours(data, node, directions=LINKS_OUT | LINKS_IN):
    row = slice(*data.links.indptr[node : node + 2])
    return data.links.indices[row][slice(None) if data.links.arcs is None else data.links.arcs[row] & directions > 0]


def allowed(data, source, exclude=(), among=None):
    nodes = np.arange(len(data.codes))
    mask = np.ones(len(nodes), bool) if among is None else np.isin(nodes, among)
    mask[[source, *exclude]] = False
    if data.links is not None:
        mask[neighbours(data, source, LINKS_OUT)] = False
    if data.sides is not None:
        mask &= data.sides != data.sides[source]
    return nodes[mask if data.removed is None else mask & ~data.removed]


def best(nodes, keys, count):
    order = np.lexsort([nodes, -keys])[:count]
    return list(zip(nodes[order].tolist(), keys[order].tolist(), strict=True))


def top_k(data, source, k, exclude=(), among=None):
    """[(index, score), ...] by the codes alone."""
    nodes = allowed(data, source, exclude, among)
    return best(nodes, scores(data, source, nodes), k)


def log_input(sums, floor_bits=0):
    mantissas, exponents = np.frexp(np.asarray(sums) + 2**floor_bits)
    return 64 * (exponents - 1 - floor_bits) + np.floor(128 * mantissas).astype(int) - 64


class LinkOracle:
    def __init__(self, data):
        self.data, self.head, links = data, data.heads[-1], data.links
        self.degrees, most = np.diff(links.indptr), hub_limit(links)
        step = 2 ** np.maximum(np.frexp(self.degrees)[1] - 4, 0)
        self.least = self.degrees // step * step
        middle, self.is_hub = np.maximum(self.least + (step - 1) / 2, 1), self.degrees >= most
        self.root, self.inverse = (
            np.rint(w).astype(np.int64) * ~self.is_hub for w in (512 / middle**0.5, 4096 / middle)
        )
        used = np.where(self.degrees > most, most - 16 + (self.degrees - 1) % 16 + 1, self.degrees)
        is_used = np.arange(len(links.indices)) < np.repeat(links.indptr[:-1] + used, self.degrees)
        arcs = np.full(len(links.indices), 3) if links.arcs is None else links.arcs

        def matrix(mask):
            return sparse.csr_array((mask.astype(np.int64), links.indices, links.indptr), (len(step),) * 2)

        self.all, self.all_in, self.ends = matrix(arcs > 0), matrix(arcs & LINKS_IN > 0), matrix(is_used)
        self.ends_out, self.ends_in = (matrix(is_used & (arcs & way > 0)) for way in (LINKS_OUT, LINKS_IN))
        self.most = most

    def inputs(self, source, targets):
        data, is_directed = self.data, self.data.source_biases is not None
        own, own_out = (matrix[[source]].toarray()[0] for matrix in (self.ends, self.ends_out))

        def three_steps(first, middle, last, weights):
            return last[targets] @ (weights * ((first * weights) @ middle))

        def end(nodes):
            columns = [
                log_input(self.degrees[nodes]),
                data.biases[nodes],
                *[data.source_biases[nodes] for _ in range(is_directed)],
            ]
            return np.column_stack(columns + ([] if data.traits is None else [data.traits[nodes]])).astype(np.int64)

        columns = [
            agreement(data, source, targets) * 512 >> self.head.bits.bit_length() - 1,
            log_input(self.ends[targets] @ own),
            log_input(self.ends[targets] @ (own * self.inverse), 4),
            log_input(three_steps(own, self.all, self.ends, self.root), 11),
            log_input(three_steps(own, self.all, self.ends, self.inverse), 8),
        ]
        first, second = end(np.full(len(targets), source)), end(targets)
        if is_directed:
            columns += [
                256 * np.isin(targets, neighbours(data, source, LINKS_IN)),
                log_input(self.ends_in[targets] @ (own_out * self.inverse), 4),
                log_input(three_steps(own_out, self.all_in, self.ends_in, self.root), 11),
            ]
        else:
            turned = np.array([tuple(a) > tuple(b) for a, b in zip(first, second, strict=True)], bool)[:, None]
            turned = turned if data.sides is None else data.sides[source]
            first, second = np.where(turned, second, first), np.where(turned, first, second)
        return np.column_stack([*columns, first, second])

    def scores(self, source, targets):
        link = self.head.link
        rows = self.inputs(source, np.asarray(targets)) @ link.weights.T.astype(np.int64) + link.intercepts
        units = np.maximum(rows[:, 1:], 0)
        total = rows[:, 0] + units[:, : link.adding].sum(axis=1) - units[:, link.adding :].sum(axis=1)
        if self.data.sides is not None:
            total[self.data.sides[targets] == self.data.sides[source]] = -(2**31)
        return np.clip(total, -64 << HEAD_FRACTION, 64 << HEAD_FRACTION) >> HEAD_FRACTION - self.head.shift

    def two_steps(self, source):
        own, limit = neighbours(self.data, source), self.most
        while len(own) + self.least[own][self.degrees[own] < limit].sum() > self.head.link.nominee_links and limit:
            limit = limit // 2 if limit > 8 else 0
        own = own[self.degrees[own] < limit * (len(own) < self.most)]
        return self.inverse[own] @ self.all[own]

    def top_k(self, source, k, exclude=(), among=None):
        link, extra, nodes = self.head.link, max(k - 10, 0), allowed(self.data, source, exclude, among)
        returns = np.intersect1d(nodes, neighbours(self.data, source))
        nodes = np.setdiff1d(nodes, returns)
        length = max(max(link.shortlist, 10) + 2 * extra, 0 if among is None else 128)
        listed = best(nodes, scores(self.data, source, nodes), length)
        listed += best(returns, scores(self.data, source, returns), 64 + extra)
        if link.nominees:
            sums = self.two_steps(source)[nodes]
            listed += best(nodes[sums > 0], sums[sums > 0], link.nominees + extra)
        nodes = np.unique([node for node, _ in listed]).astype(int)
        return best(nodes, self.scores(source, nodes), k) if len(nodes) else []
