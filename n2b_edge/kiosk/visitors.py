"""Simulated visitors: customers whom a catalogue has not seen, each with a history cut into picks and the rest."""

from collections.abc import Iterator
from ctypes import create_string_buffer
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_export.model.data import Head
from firmware_export.model.encode import encode
from n2b_edge.kiosk.catalogue import Catalogue, Histories, catalogue_of
from n2b_edge.model import Model

Items = NDArray[np.uint32]

_PICKS = (1, 1, 1, 2, 3, 5, 10, 20, 50)  # one pick is the commonest case, and the one with least to spare
_FOLDS = 5  # so a rehearsal's catalogue has at least four fifths of the customers
_CUSTOMERS = 1500  # held out in all
_VISITS = 4500  # twice as many gain a tenth of a point of recall
_MOST_VISITS_EACH = 12  # of one customer: more only repeat what their history says


@dataclass(frozen=True)
class Visitor:
    picks: Items  # ascending
    rest: Items


@dataclass(frozen=True)
class Rehearsal:
    catalogue: Catalogue
    visitors: list[Visitor]


def rehearsals(histories: Histories, bits: int, rng: np.random.Generator) -> Iterator[Rehearsal]:
    """A large shop needs one. A small one holds out each part of its customers in turn."""
    customers, items = histories.shape
    lengths = np.diff(histories.indptr)
    able = rng.permutation(np.flatnonzero((lengths > 1) & (lengths < items)))
    held_out = able[:_CUSTOMERS]
    if not len(held_out):
        return
    visits = min(_VISITS // len(held_out), _MOST_VISITS_EACH)
    for part in np.array_split(held_out, -(-_FOLDS * len(held_out) // len(able))):
        if len(part):
            owned = [histories.indices[histories.indptr[one] : histories.indptr[one + 1]] for one in part]
            others = histories[np.setdiff1d(np.arange(customers), part)]
            yield Rehearsal(catalogue_of(others, bits, rng), [_visitor(history, rng) for history in owned * visits])


def _visitor(history: NDArray[np.integer], rng: np.random.Generator) -> Visitor:
    sizes = [size for size in _PICKS if size < len(history)]
    shuffled, count = rng.permutation(history).astype(np.uint32), sizes[rng.integers(len(sizes))]
    return Visitor(np.sort(shuffled[:count]), shuffled[count:])


class Till(Model):
    """A catalogue in the device's runtime, serving one visitor at a time by index."""

    def __init__(self, catalogue: Catalogue, head: Head) -> None:
        super().__init__(encode(catalogue.data((head,))))
        self._visitor = create_string_buffer(64)  # room for an n2b_newcomer
        self._code = create_string_buffer(self.bits // 8)

    def serve(self, visitor: Visitor) -> "Till":
        self._picks = picks = visitor.picks  # the newcomer points into them
        self.require(self.c.n2b_derive(self.handle, picks.ctypes.data, len(picks), 0, self._code, self._visitor))
        return self

    def best(self, k: int, *, codes_only: bool = False, above: float = -np.inf) -> list[int]:
        hits = self._search(self.c.n2b_search_begin_newcomer, self.handles[codes_only], self._visitor, k, None)
        return [item for item, score in hits if score > above]

    def described(self, items: Items) -> NDArray[np.int16]:
        """The link head's inputs for each."""
        rows = np.empty((len(items), self.c.n2b_input_count(self.handle)), np.int16)
        self.require(
            self.c.n2b_newcomer_inputs(self.handle, self._visitor, items.ctypes.data, len(items), rows.ctypes.data)
        )
        return rows
