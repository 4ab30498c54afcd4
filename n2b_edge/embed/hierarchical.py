"""DeepWalk and first-order LINE: alone, from coarse to fine (HARP), and from an Isomap start (the hybrid; Hu, 2021).

Each is float rows from skipgram.py, turned into bits by quantising.py.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from n2b_edge.embed import skipgram
from n2b_edge.embed.coarsening import Contraction, Hierarchy, Indices, coarsen, collapse, communities
from n2b_edge.embed.embedding import Embedding, EmbedOptions, Progress
from n2b_edge.embed.isomap import Matrix, isomap
from n2b_edge.embed.quantising import quantise
from n2b_edge.embed.settings import SkipGramSettings
from n2b_edge.embed.skipgram import Tables, new_table
from n2b_edge.embed.walk_pairs import Corpus
from n2b_edge.embed.weights import tempered
from n2b_edge.graph.graph import Graph

_START_LENGTH = 1.0  # of an Isomap row: enough to last, and short of saturating the sigmoid
_RESUMED_SHARE = 0.5  # of the walks, when the held-out edges come back


@dataclass(frozen=True)
class Recipe:
    """A `Method`, made of the three choices in which the six differ."""

    first_order: bool  # LINE's edges and one table, or DeepWalk's walks and two
    contraction: Contraction | None = None
    placement: Callable[[Graph, int], Matrix] | None = None  # the coarsest graph's start, if not random

    def __call__(
        self, graph: Graph, options: EmbedOptions, progress: Progress, resume: Embedding | None = None
    ) -> Embedding:
        graph, settings = tempered(graph, options.seed), SkipGramSettings(**options.settings)
        rng = np.random.default_rng([options.seed, resume is not None])
        if resume is None:
            tables, losses = self.learn(graph, settings, rng, progress)
        else:
            tables = self._copied(resume.state, np.arange(graph.node_count))
            corpus = self._corpus(graph, settings)
            corpus = replace(corpus, walks=max(int(corpus.walks * _RESUMED_SHARE), 1))
            losses = [*resume.losses["skip-gram"], *skipgram.train(graph, tables, corpus, rng, progress)]
        codes = quantise(tables.centres, graph, options.bits, rng)
        return Embedding(codes, floats=tables.centres, losses={"skip-gram": losses}, state=tables)

    def learn(
        self, graph: Graph, settings: SkipGramSettings, rng: np.random.Generator, progress: Progress
    ) -> tuple[Tables, list[float]]:
        """The float rows, and the losses of all levels from coarse to fine."""
        levels = Hierarchy([graph], [])
        if self.contraction:
            levels = coarsen(graph, settings.threshold, rng, self.contraction)
        corpora = [self._corpus(level, settings) for level in levels.graphs]
        work = max(sum(corpus.walks for corpus in corpora), 1)
        tables = self._start(levels.graphs[-1], settings.dimensions, rng)
        losses: list[float] = []
        for level in reversed(range(len(corpora))):
            done, share = sum(corpus.walks for corpus in corpora[level + 1 :]) / work, corpora[level].walks / work
            losses += skipgram.train(levels.graphs[level], tables, corpora[level], rng, _part(progress, done, share))
            if level:
                tables = self._copied(tables, levels.supernodes[level - 1])
        return tables, losses

    def _corpus(self, graph: Graph, settings: SkipGramSettings) -> Corpus:
        if self.first_order:  # an edge is a walk of two nodes
            return Corpus(settings.edge_samples * graph.edge_count, 2, 1, True, settings.negatives, settings.rate)
        walks = settings.walks * int(np.count_nonzero(graph.degrees))
        return Corpus(walks, settings.walk_length, settings.window, False, settings.negatives, settings.rate)

    def _start(self, graph: Graph, dimensions: int, rng: np.random.Generator) -> Tables:
        rows = rng.random((graph.node_count, dimensions), np.float32)
        rows -= 0.5
        rows *= 2 / dimensions
        if self.placement and graph.edge_count:
            placed = self.placement(graph, dimensions)
            rows[graph.degrees > 0] += placed * _START_LENGTH / np.sqrt((placed**2).sum(axis=1).mean())
        contexts = rows if self.placement else np.zeros(rows.shape, np.float32)
        return self._copied(Tables(rows, contexts), np.arange(len(rows)))

    def _copied(self, tables: Tables, rows: Indices) -> Tables:
        """New tables of these rows, made with no third copy in memory."""
        copies = [
            table.take(rows, axis=0, out=new_table(len(rows), table.shape[1]), mode="clip")
            for table in tables[: 1 if self.first_order else 2]
        ]
        return Tables(copies[0], copies[-1])


def _part(progress: Progress, start: float, share: float) -> Progress:
    return lambda done: progress(start + share * done)


deepwalk = Recipe(first_order=False)
line = Recipe(first_order=True)
harp_deepwalk = replace(deepwalk, contraction=collapse)
harp_line = replace(line, contraction=collapse)
hybrid_deepwalk = replace(harp_deepwalk, placement=isomap)
hybrid_line = replace(line, contraction=communities, placement=isomap)  # communities help LINE and hurt DeepWalk
