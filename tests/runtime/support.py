"""Calling the runtime as a program in C would."""

import ctypes
from ctypes import addressof, byref

from firmware_export.errors import N2BError
from firmware_export.runtime import n2b

GUARD = b"\xa5" * 64


def each_kernel(model):
    for kernel in ("portable", "neon", "avx2", "avx512"):
        try:
            model.kernel = kernel
        except N2BError:
            continue
        yield kernel


def rows(model, sources, k, **options):
    indices, logits = model.top_k(sources, k, **options)
    return [
        [(node, round(logit * 2**model.shift)) for node, logit in zip(*row, strict=True) if node >= 0]
        for row in zip(indices.tolist(), logits.tolist(), strict=True)
    ]


class Guarded:
    """Memory full of rubbish, with bytes on either side that must not change."""

    def __init__(self, size, offset=0):
        self._buffer = ctypes.create_string_buffer(GUARD[:1] * offset + GUARD + b"\xee" * size + GUARD)
        self.address, self.size = addressof(self._buffer) + offset + len(GUARD), size

    def is_intact(self):
        return all(
            ctypes.string_at(at, len(GUARD)) == GUARD for at in (self.address - len(GUARD), self.address + self.size)
        )


def sliced(model, node, k=10, memory=4096, nodes=1000, blocked=(), among=None, begin="n2b_search_begin"):
    search, hits, room = n2b._Search(), (ctypes.c_int32 * (2 * k))(), Guarded(memory)
    assert getattr(model.c, begin)(byref(search), model.handle, int(node), hits, k) == n2b.OK
    lists = n2b._words(blocked), n2b._words(among or ())
    node_filter = n2b._Filter(addressof(lists[0]), None if among is None else addressof(lists[1]), *map(len, lists))
    search.filter = addressof(node_filter) if blocked or among is not None else None
    search.memory, search.memory_size = room.address, memory
    while (status := model.c.n2b_search_step(byref(search), nodes)) == n2b.MORE:
        model.raw_score(node, node)
    assert status == n2b.OK
    assert room.is_intact()
    return [tuple(hits[2 * rank : 2 * rank + 2]) for rank in range(search.found)]
