"""From a bipartite model to a model of one of its sides."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from firmware_export.errors import N2BError
from firmware_export.model.data import nested_widths
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.runtime.n2b import SIDES
from n2b_edge.kiosk.catalogue import ITEM_CUSTOMERS, PAIR_CUSTOMERS, Histories, catalogue_of, customer_counts
from n2b_edge.kiosk.heads import fitted_heads
from n2b_edge.kiosk.visitors import rehearsals


def one_side(file: ModelFile, side: str, names: Sequence[str] | None) -> tuple[ModelFile, list[str]]:
    """The model, which is the same on every run, and notes for the user. `names` are those of the file's nodes."""
    item_names, histories = _items(file, side, names)
    rng = np.random.default_rng(0)
    with threadpool_limits(1):  # BLAS's rounding depends on the number of threads
        catalogue = catalogue_of(histories, file.bits, rng)
        if not catalogue.companions.link_count:
            raise N2BError(
                f"the {side} side alone could recommend nothing: a link needs two of its nodes with {ITEM_CUSTOMERS} "
                f"neighbours each, of which they share at least {PAIR_CUSTOMERS}, and no fewer than by chance. "
                "Train on more data"
            )
        heads = fitted_heads(list(rehearsals(histories, file.bits, rng)), nested_widths(file.bits), rng)
    stored = {"side": side, "edges": catalogue.companions.edge_count}
    alone = ModelFile(encode(replace(catalogue.data(heads), names=item_names, notes=stored, is_one_side=True)))

    notes = [f"only the {side} side is written ({item_names[0]!r} and so on): ask it with `recommend --neighbours A,B`"]
    if unlinked := np.count_nonzero(catalogue.companions.degrees == 0):
        notes.append(
            f"{unlinked:,} of its {alone.nodes:,} nodes keep no links, since too few of the other side share them: "
            "those are seldom recommended, and tell nothing as picks"
        )
    if file.class_names:
        notes.append("the classes are left out")
    return alone, notes


def _items(file: ModelFile, side: str, names: Sequence[str] | None) -> tuple[list[str], Histories]:
    """The most popular come first, since a shortlist breaks its ties by index. Equals go by name."""
    if side not in SIDES:
        raise N2BError(f"side must be left or right, not {side!r}")
    if file.sides is None:
        raise N2BError("--side needs a model of two sides, and this has one; train with --bipartite")
    if file.links is None:
        raise N2BError("--side works from the known links, and this model has none; use the model that train wrote")
    if names is None:
        raise N2BError("--side needs the nodes' names, and this model has lost them; use the model that train wrote")
    is_item = file.sides == SIDES.index(side)
    items = np.array(sorted(np.flatnonzero(is_item & file.live).tolist(), key=names.__getitem__), np.intp)
    ones = np.ones(len(file.links.indices), np.float32)
    links = sparse.csr_array((ones, file.links.indices, file.links.indptr), (file.nodes, file.nodes))
    histories = links[np.flatnonzero(~is_item & file.live)][:, items]
    order = np.argsort(-customer_counts(histories), kind="stable")
    return [names[item] for item in items[order]], histories[:, order].sorted_indices()
