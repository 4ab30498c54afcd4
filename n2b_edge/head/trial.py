"""One width on the held-out links: the inputs of every pair that a head is fitted and judged on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head, LinkHead, Quality, Thresholds
from n2b_edge.graph.split import Pairs, Split
from n2b_edge.head.alarms import Bridges, quantiles
from n2b_edge.head.inputs import at_width, codes_line
from n2b_edge.head.network import Network
from n2b_edge.head.newcomers import newcomer_inputs
from n2b_edge.head.probe import Nodes, best_by_codes, pair_inputs, probe_model, shortlists
from n2b_edge.head.sample import misfits
from n2b_edge.head.shortlist import NOMINEES, Candidates, longest_shortlist
from n2b_edge.metrics.links import auc

Inputs = NDArray[np.int16]


@dataclass(frozen=True)
class Trial:
    head: Head
    split: Split
    bridge_share: float
    candidates: Candidates
    newcomers: Inputs  # their links, uniform and hard
    listed: Inputs  # of the candidates' pairs
    links: Inputs
    uniform: Inputs
    hard: Inputs
    misfits: Inputs
    bridges: Inputs
    strangers: Inputs

    def candidate_logits(self, network: Network) -> NDArray[np.float32]:
        return self.candidates.spread(network.logits(self.listed), -np.inf)

    def judged(
        self, network: Network, shortlist: int, shown: Split, flattery: NDArray[np.float32] | float = 0
    ) -> tuple[Quality, Thresholds]:
        """`shown` is the split with only its first queries. `flattery` is taken off the held-out links' logits."""
        links, uniform, hard = (network.logits(group) for group in (self.links, self.uniform, self.hard))
        links -= flattery
        recall = self.candidates.recall(self.candidate_logits(network), shortlist, shown)
        scores, across = (
            np.floor(logits * 2**self.head.shift).astype(np.int32) for logits in (links, network.logits(self.bridges))
        )
        return Quality(auc(links, uniform), auc(links, hard), recall), quantiles(scores, across, self.bridge_share)


def trials(
    heads: Sequence[Head], nodes: Nodes, split: Split, shown: Split, bridges: Bridges, strangers: Pairs
) -> Iterator[Trial]:
    """The first head gets all the split's queries, and the others those that are `shown`.

    Paths do not depend on the width, so all the widths' pairs are walked together.
    """
    lists, newcomers = [], []
    splits = [split, *[shown] * (len(heads) - 1)]
    for head, queries in zip(heads, (own.queries for own in splits), strict=True):
        inputs = codes_line(head, nodes).weights.shape[1]
        blank = LinkHead(np.zeros((1, inputs), np.int16), np.zeros(1, np.int32), 0, shortlist=10, nominees=NOMINEES)
        model = probe_model(nodes, replace(head, link=blank), split.known)
        by_codes = best_by_codes(model, queries, longest_shortlist(split.known))
        others = shortlists(model, queries) if split.known.sides is None else by_codes[:, :0]
        lists.append(Candidates.joined(queries, by_codes, others))
        newcomers.append(newcomer_inputs(model, split))
    shared = [split.positives, split.uniform, split.hard, misfits(split), bridges.pairs, strangers]
    groups = [*shared, *(candidates.pairs for candidates in lists)]
    walked = np.split(pair_inputs(model, np.concatenate(groups)), np.cumsum([len(group) for group in groups])[:-1])
    for width, (head, candidates, new) in enumerate(zip(heads, lists, newcomers, strict=True)):
        narrow = nodes.cut(head.bits)
        described = (
            at_width(walked[group], narrow, groups[group]) for group in (len(shared) + width, *range(len(shared)))
        )
        yield Trial(head, splits[width], bridges.share, candidates, new, *described)
