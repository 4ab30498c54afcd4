"""Link scoring with an .n2b model. Needs Python 3.9 or later and the libn2b library beside this file.

    model = n2b.Model("model.n2b")       # or Model("model.n2b", ram="1MiB") to leave it on the card
    model.score("ann", "bob")            # probability
    model.recommend("ann", k=10)         # [(name, probability), ...]

A model exported without its names' text calls the node of index 7 "@7".

SPDX-License-Identifier: MIT
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import io
import mmap
import numbers
import operator
import os
import re
import signal
import threading
from array import array
from collections.abc import Iterable, Iterator
from ctypes import byref, c_char_p, c_int, c_int32, c_size_t, c_uint32, c_void_p
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

ALARM_RATES = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1)
VERDICTS = ("known", "plausible", "unusual")
SIDES = ("left", "right")
MAX_NAME_BYTES = 1024
PROBABILITY_ONE = 65536
NO_NODE = 0xFFFFFFFF
HAS_NAMES, HAS_NAME_HASHES, HAS_LINKS, IS_BIPARTITE, SIDES_SHARE_NAMES = 1, 2, 4, 8, 16
OK, MORE, NOT_A_MODEL, NEWER_FORMAT, DAMAGED, MISALIGNED = range(6)
SMALL_BUFFER, IO_FAILED, UNKNOWN_NAME, BAD_INDEX, ABSENT, WRONG_BASE = range(6, 12)
_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGALRM") if hasattr(signal, name)]


class N2BError(ValueError):
    """A mistake in what the caller supplied. The message names the cause and the remedy."""


class UnknownNodeError(N2BError, KeyError):
    """A name that the model does not know."""

    __str__ = N2BError.__str__  # KeyError would put the message in quotes


class NodeIndexError(N2BError, IndexError):
    """A node index out of range."""


def parse_size(size: str | int) -> int:
    """Bytes. `256KiB` and `1MiB` count in 1024s; `200k` and `1.5MB` in 1000s."""
    match = re.fullmatch(r"(\d{1,15}(?:\.\d*)?|\.\d+) *(?:([kmg])(i?))?b?", str(size).strip().lower())
    if not match:
        raise N2BError(f"cannot read {size!r} as a size; write it like 256KiB, 1.5MB, 200k or 4096")
    return int(Decimal(match[1]) * (1024 if match[3] else 1000) ** " kmg".index(match[2] or " "))


def _struct(**public: Any) -> Any:
    """A struct of n2b.h: its public fields, then room for the private ones."""
    return type("Struct", (ctypes.Structure,), {"_fields_": [*public.items(), ("private", ctypes.c_uint64 * 24)]})


_Model = _struct(**dict.fromkeys(("nodes", "bits", "classes", "shift", "size", "checksum", "parts"), c_uint32))
_Search = _struct(filter=c_void_p, found=c_uint32)
_Filter = _struct(blocked=c_void_p, candidates=c_void_p, blocked_count=c_uint32, candidate_count=c_uint32)
_Opaque = _struct()
_Transfer = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint32, c_void_p, c_uint32)  # n2b_read_fn and n2b_write_fn

_POINTER = c_void_p
_SIGNATURES: dict[str, list[Any]] = {
    "status_text": [c_int],
    "open": [_POINTER, _POINTER, c_size_t],
    "open_reader": [_POINTER, _Transfer, _POINTER, _POINTER, c_size_t],
    "min_buffer": [c_uint32],
    "kernel_name": [_POINTER],
    "use_kernel": [_POINTER, c_char_p],
    "find": [_POINTER, c_char_p, c_size_t, c_int, _POINTER],
    "name": [_POINTER, c_uint32, _POINTER, c_size_t],
    "side_of": [_POINTER, c_uint32, _POINTER],
    "score": [_POINTER, c_uint32, c_uint32, _POINTER],
    "score_pairs": [_POINTER, _POINTER, _POINTER, c_size_t, _POINTER],
    "probability": [_POINTER, c_int32],
    "check_many": [_POINTER, _POINTER, _POINTER, c_size_t, c_int, _POINTER],
    "classify": [_POINTER, c_uint32, _POINTER],
    "class_name": [_POINTER, c_uint32, _POINTER, c_size_t],
    "derive": [_POINTER, _POINTER, c_uint32, c_int, _POINTER, _POINTER],
    "score_newcomer": [_POINTER, _POINTER, c_uint32, _POINTER],
    "search_begin": [_POINTER, _POINTER, c_uint32, _POINTER, c_uint32],
    "search_begin_newcomer": [_POINTER, _POINTER, _POINTER, _POINTER, c_uint32],
    "search_step": [_POINTER, c_uint32],
    "patch_begin": [_POINTER, _POINTER, _Transfer, _POINTER, c_uint32, _POINTER, c_uint32],
    "patch_feed": [_POINTER, c_char_p, c_size_t],
    "top_k_many": [_POINTER, _POINTER, c_size_t, c_uint32, _POINTER, _POINTER],
    "find_many": [_POINTER, _POINTER, _POINTER, c_size_t, c_int, _POINTER],
    "hash_names": [_POINTER, _POINTER, c_size_t, c_uint32, _POINTER],
    "checksum": [_POINTER, c_uint32],
}
_RESULTS = {"status_text": c_char_p, "kernel_name": c_char_p, "min_buffer": c_size_t, "checksum": c_uint32}


@functools.cache
def library() -> ctypes.CDLL:
    folder = Path(__file__).resolve().parent
    path = next((path for path in folder.glob("libn2b*") if path.suffix in (".so", ".dll", ".pyd", ".dylib")), None)
    if path is None:
        raise N2BError(f"no libn2b library in {folder}; run `make` there, or reinstall n2b-edge")
    loaded = ctypes.CDLL(str(path))
    for name, arguments in _SIGNATURES.items():
        function = getattr(loaded, f"n2b_{name}")
        function.argtypes, function.restype = arguments, _RESULTS.get(name, c_int)
    return loaded


def _words(values: Iterable[int]) -> ctypes.Array[c_uint32]:
    packed = array("I", values)
    return (c_uint32 * len(packed)).from_buffer_copy(packed)


def _side(side: str) -> int:
    if side not in SIDES:
        raise N2BError(f"side must be left or right, not {side!r}")
    return SIDES.index(side)


def _listed(names: Iterable[object]) -> list[object]:
    if isinstance(names, (str, bytes)):
        raise N2BError(f"give a list of names, not the one string {names!r}")
    return list(names)


def _spellings(name: object) -> Iterator[str]:
    """What a name may be stored as, likeliest first. Tables turn whole numbers into floats, so 3.0 also means 3."""
    if isinstance(name, numbers.Real) and not isinstance(name, numbers.Integral) and float(name).is_integer():
        yield str(int(float(name)))
    text = name.decode(errors="surrogateescape") if isinstance(name, bytes) else str(name)
    yield text
    if whole := re.fullmatch(r"(-?[0-9]+)\.0+", text):
        yield whole[1]


@contextlib.contextmanager
def _signals_deferred() -> Iterator[None]:
    """ctypes swallows an exception in a callback, so a Ctrl-C there would let a read pass for a good one."""
    handlers: dict[int, Any] = {}
    arrived = []
    try:
        if threading.current_thread() is threading.main_thread():  # no other thread runs handlers
            for number in _INTERRUPTS:
                if callable(handler := signal.getsignal(number)):
                    handlers[number] = handler
                    signal.signal(number, lambda *event: arrived.append(event))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number, frame in arrived:
            handlers[number](number, frame)


class _FileReader:
    """Serves the runtime's reads from a file, for one call at a time, and notices if the file is written to."""

    def __init__(self, file: BinaryIO, handle: int, size: int) -> None:
        self._file, self._handle, self._buffer = file, handle, (c_uint32 * (size // 4))()
        self._locks: dict[int, threading.Lock] = {}  # by process, since a fork can copy a lock that is held
        self._is_in_call = False
        self._is_on_disk = not isinstance(file, io.BytesIO)
        self._callback = _Transfer(self._serve)
        self._first_stamp, self._has_changed = self._stamp(), False

    def open(self) -> int:
        arguments = self._handle, self._callback, None, self._buffer, ctypes.sizeof(self._buffer)
        return int(library().n2b_open_reader(*arguments))

    def _read(self, offset: int, size: int) -> bytes:
        if self._is_on_disk and hasattr(os, "pread"):  # forked processes share the file's position
            return os.pread(self._file.fileno(), size, offset)
        file = getattr(self._file, "raw", self._file)  # a buffer would hide a change of the file
        file.seek(offset)
        return file.read(size)

    def _serve(self, _context: int, offset: int, out: int, size: int) -> int:
        try:
            data = self._read(offset, size)
        except (OSError, ValueError, MemoryError):
            return 1
        ctypes.memmove(out, data, len(data))
        return len(data) != size

    def _stamp(self) -> object:
        """File times can be coarse or put back, so it includes the start of the header, which has the checksum."""
        if not self._is_on_disk:
            return None
        about = os.fstat(self._file.fileno())
        return about.st_size, about.st_mtime_ns, self._read(0, 32)

    def run(self, function: Any, *arguments: Any) -> int:
        if self._file.closed:
            raise N2BError("the model is closed")
        with self._locks.setdefault(os.getpid(), threading.Lock()), _signals_deferred():
            if self._is_in_call:  # a fork caught another thread here, perhaps with the buffer half filled
                self._has_changed |= self.open() != OK
            self._is_in_call = True
            try:
                status = IO_FAILED if self._has_changed else int(function(*arguments))
            finally:
                self._is_in_call = False
            self._has_changed |= self._stamp() != self._first_stamp
            return IO_FAILED if self._has_changed else status


class Model:
    """A validated model, from a path or from bytes. Threads may share one.

    With `ram`, the model stays in its file and is read through a buffer of that size, with the same answers.
    In a bipartite model whose sides share names, a source is looked up on `side` and a target on the other.
    """

    def __init__(self, source: str | os.PathLike[str] | bytes, ram: str | int | None = None) -> None:
        self.c = library()
        self._struct = _Model()
        self.handle = ctypes.addressof(self._struct)
        self._label = "the model" if isinstance(source, bytes) else os.fspath(source)
        self._reader: _FileReader | None = None
        self._file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
        try:
            status = self._open_in_memory() if ram is None else self._open_through(parse_size(ram))
            self._refuse_unless_open(status)
        except BaseException:
            self.close()
            raise
        self.nodes: int = self._struct.nodes
        self.bits: int = self._struct.bits
        self.shift: int = self._struct.shift
        self.size: int = self._struct.size
        self.checksum: int = self._struct.checksum
        self.parts: int = self._struct.parts

    def _open_in_memory(self) -> int:
        # A private copy: unlike a mapping of the file it survives being overwritten, and it is aligned for vectors.
        with self._file as file:
            if file.read(4) != b"\x89N2B":
                return NOT_A_MODEL
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            self.memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
            with contextlib.suppress(AttributeError, OSError):  # where the system has huge pages, reads miss less
                self.memory.madvise(mmap.MADV_HUGEPAGE)
            file.readinto(self.memory)
        return int(self.c.n2b_open(self.handle, byref(ctypes.c_char.from_buffer(self.memory)), size))

    def _open_through(self, ram: int) -> int:
        self._reader = _FileReader(self._file, self.handle, min(max(ram, self.c.n2b_min_buffer(0)), 1 << 26))
        status = self._run(self._reader.open)
        if status == SMALL_BUFFER:
            raise N2BError(
                f"{ram} bytes of RAM is too little: this model needs {self.c.n2b_min_buffer(self._struct.bits)}"
            )
        return status

    def _refuse_unless_open(self, status: int) -> None:
        if status == NOT_A_MODEL:
            raise N2BError(f"{self._label} is not an n2b model; make one with `n2b-edge train`")
        if status == NEWER_FORMAT:
            raise N2BError(f"{self._label} has a newer format than this version reads; upgrade n2b-edge")
        if status != OK:
            raise N2BError(f"{self._label} is damaged or cut short; copy or train it again")

    def close(self) -> None:
        """Close the file that a model with a RAM budget reads from."""
        self._file.close()

    def _run(self, function: Any, *arguments: Any) -> int:
        return int(function(*arguments)) if self._reader is None else self._reader.run(function, *arguments)

    def call(self, function: Any, *arguments: Any, absent: str = "", allow: int = OK) -> int:
        """Call a function of n2b.h, and raise unless its status is N2B_OK or `allow`."""
        status = self._run(function, *arguments)
        if status not in (OK, allow):
            self.fail(status, absent)
        return status

    def fail(self, status: int, absent: str = "") -> None:
        if status == BAD_INDEX:
            raise NodeIndexError(f"node index out of range: this model's run from 0 to {self.nodes - 1}")
        if status == IO_FAILED:
            raise N2BError(f"cannot read {self._label}: it was changed while in use; open it again")
        raise N2BError(absent if status == ABSENT and absent else self.c.n2b_status_text(status).decode())

    @property
    def kernel(self) -> str:
        """The vector path in use: avx512, avx2, neon or portable. It can be set to another that the CPU runs."""
        return str(self.c.n2b_kernel_name(self.handle).decode())

    @kernel.setter
    def kernel(self, name: str) -> None:
        self.call(self.c.n2b_use_kernel, self.handle, name.encode(), absent=f"this machine has no {name} kernel")

    def find(self, name: object, side: str = "left") -> int | None:
        """The index of a name (a number stands for its digits), or None."""
        for text in _spellings(name):
            node = self._find_exactly(text.encode(errors="surrogateescape"), side)
            if node is not None:
                return node
        return None

    def _find_exactly(self, text: bytes, side: str) -> int | None:
        node = c_uint32()
        if self.parts & (HAS_NAMES | HAS_NAME_HASHES):
            self.call(self.c.n2b_find, self.handle, text, len(text), _side(side), byref(node), allow=UNKNOWN_NAME)
            if node.value != NO_NODE:
                return node.value
        is_index = not self.parts & HAS_NAMES and re.fullmatch(rb"@\d{1,9}", text)
        return int(text[1:]) if is_index and int(text[1:]) < self.nodes else None

    def index(self, name: object, side: str = "left") -> int:
        node = self.find(name, side)
        if node is not None:
            return node
        if not self.parts & (HAS_NAMES | HAS_NAME_HASHES):
            reason = f"this model has no names, so give an index from @0 to @{self.nodes - 1}"
        elif self.parts & SIDES_SHARE_NAMES:
            reason = f"it is not on the {side} side of the graph that the model was trained on"
        else:
            reason = "it is not in the graph that the model was trained on"
        raise UnknownNodeError(f"unknown node {str(name)!r}: {reason}")

    def _target(self, name: object, side: str) -> int:
        return self.index(name, SIDES[1 - _side(side)])

    def _targets(self, names: Iterable[object], side: str, *, strict: bool) -> list[int]:
        found = {(self.index if strict else self.find)(name, SIDES[1 - _side(side)]) for name in _listed(names)}
        return sorted(node for node in found if node is not None)

    def _candidates(self, among: Iterable[object], side: str, own_side: str) -> list[int]:
        names = _listed(among)
        nodes = self._targets(names, side, strict=False)
        is_hopeless = self.parts & IS_BIPARTITE and all(self.side_of(node) == own_side for node in nodes)
        if is_hopeless and any(self.find(name, own_side) is not None for name in names):
            raise N2BError(
                f"the nodes to choose among are all on the asking node's own side ({own_side}); name some of the other"
            )
        return nodes

    def can_link(self, source: int, target: int) -> bool:
        """False for two indices on one side of a bipartite graph."""
        return not self.parts & IS_BIPARTITE or self.side_of(source) != self.side_of(target)

    def _checked(self, index: int) -> int:
        if not 0 <= operator.index(index) < self.nodes:
            self.fail(BAD_INDEX)
        return int(index)

    def _text(self, function: Any, index: int) -> str:
        out = ctypes.create_string_buffer(MAX_NAME_BYTES + 1)
        self.call(function, self.handle, index, out, len(out))
        return out.value.decode(errors="replace")

    def name(self, index: int) -> str:
        index = self._checked(index)
        return self._text(self.c.n2b_name, index) if self.parts & HAS_NAMES else f"@{index}"

    def side_of(self, index: int) -> str:
        side = c_int()
        self.call(self.c.n2b_side_of, self.handle, self._checked(index), byref(side))
        return SIDES[side.value]

    def logit(self, score: int) -> float:
        return score / (1 << self.shift)

    def probability(self, score: int) -> float:
        return float(self.c.n2b_probability(self.handle, score) / PROBABILITY_ONE)

    def raw_score(self, source: int, target: int) -> int:
        """The integer score of two indices: the same on every device."""
        score = c_int32()
        self.call(self.c.n2b_score, self.handle, self._checked(source), self._checked(target), byref(score))
        return score.value

    def score(self, source: object, target: object) -> float:
        """The probability of a link, on an even mix of hidden links and random non-links."""
        return self.probability(self.raw_score(self.index(source), self._target(target, "left")))

    def _newcomer(self, neighbours: Iterable[object], side: str) -> Any:
        nodes, code, newcomer = (
            _words(self._targets(neighbours, side, strict=True)),
            _words([0] * (self.bits // 32)),
            _Opaque(),
        )
        if self.parts & IS_BIPARTITE and nodes:
            sides = {self.side_of(node) for node in nodes}
            if len(sides) > 1:
                raise N2BError("a new node's neighbours must all lie on one side of a bipartite graph")
            side = SIDES[1 - _side(sides.pop())]
        self.call(self.c.n2b_derive, self.handle, nodes, len(nodes), _side(side), code, byref(newcomer))
        newcomer.keep = nodes, code  # it points into them
        newcomer.side = side
        return newcomer

    def score_new(self, neighbours: Iterable[object], target: object, *, side: str = "left") -> float:
        """The probability of a link from a node that training never saw, given its known neighbours."""
        newcomer, score = self._newcomer(neighbours, side), c_int32()
        self.call(self.c.n2b_score_newcomer, self.handle, byref(newcomer), self._target(target, side), byref(score))
        return self.probability(score.value)

    def search(
        self,
        node: object = None,
        k: int = 10,
        *,
        neighbours: Iterable[object] | None = None,
        exclude: Iterable[object] | None = None,
        among: Iterable[object] | None = None,
        side: str = "left",
    ) -> list[tuple[int, int]]:
        """`recommend`, as (index, integer score)."""
        if (node is None) == (neighbours is None):
            raise N2BError("give either a node or, for a new node, its neighbours")
        k = self.clamp(k, is_new=node is None)
        search, hits = _Search(), (c_int32 * (2 * k))()
        if neighbours is None:
            index = self.index(node, side)
            own_side = self.side_of(index)
            self.call(self.c.n2b_search_begin, byref(search), self.handle, index, hits, k)
        else:
            newcomer = self._newcomer(neighbours, side)
            own_side = newcomer.side
            self.call(self.c.n2b_search_begin_newcomer, byref(search), self.handle, byref(newcomer), hits, k)
        if exclude is not None or among is not None:
            blocked = _words(self._targets(() if exclude is None else exclude, side, strict=False))
            candidates = _words(() if among is None else self._candidates(among, side, own_side))
            only = None if among is None else ctypes.addressof(candidates)
            node_filter = _Filter(ctypes.addressof(blocked), only, len(blocked), len(candidates))
            search.filter = ctypes.addressof(node_filter)
        self.call(self.c.n2b_search_step, byref(search), NO_NODE)
        return list(zip(hits[0 : 2 * search.found : 2], hits[1 : 2 * search.found : 2]))

    def clamp(self, k: int, *, is_new: bool = False) -> int:
        """A valid `k`, cut to the number of other nodes."""
        if operator.index(k) < 1:
            raise N2BError(f"k must be at least 1, not {k}")
        return min(int(k), self.nodes if is_new else self.nodes - 1)

    def recommend(self, node: object = None, k: int = 10, **options: Any) -> list[tuple[str, float]]:
        """The k likeliest new links of a node, best first, or fewer if fewer nodes qualify.

        neighbours: in place of `node`, the known neighbours of a new node; with none, the most popular nodes.
        exclude: names never to return. among: the only names to consider. Unknown names in either have no effect.
        side: the side of a bipartite graph that the node is on.
        """
        return [(self.name(index), self.probability(score)) for index, score in self.search(node, k, **options)]

    def raw_verdicts(self, sources: bytes, targets: bytes, false_alarms: float) -> bytes:
        """For two packed arrays of 32-bit indices: each pair's place in VERDICTS."""
        if false_alarms not in ALARM_RATES:
            rates = ", ".join(f"{rate:g}" for rate in ALARM_RATES)
            raise N2BError(f"the false-alarm rate must be one of {rates}, not {false_alarms}")
        verdicts = ctypes.create_string_buffer(min(len(sources), len(targets)) // 4)
        absent = (
            f"training held out too few edges to set a threshold for {false_alarms} false alarms; try a higher rate"
        )
        arguments = sources, targets, len(verdicts), ALARM_RATES.index(false_alarms), verdicts
        self.call(self.c.n2b_check_many, self.handle, *arguments, absent=absent)
        return verdicts.raw

    def check(self, source: object, target: object, false_alarms: float = 0.01) -> str:
        """Should this link be there? "known", "plausible", "unusual", or "unknown" if either node is."""
        first, second = self.find(source), self.find(target, "right")
        if first is None or second is None:
            return "unknown"
        return VERDICTS[self.raw_verdicts(bytes(c_uint32(first)), bytes(c_uint32(second)), false_alarms)[0]]

    @functools.cached_property
    def classes(self) -> list[str]:
        return [self._text(self.c.n2b_class_name, index) for index in range(self._struct.classes)]

    def raw_classes(self, index: int) -> list[int]:
        """The integer score of each of `classes`."""
        scores, absent = (c_int32 * self._struct.classes)(), "this model has no classes; train it with --labels"
        self.call(self.c.n2b_classify, self.handle, self._checked(index), scores, absent=absent)
        return list(scores)

    def best_classes(self, index: int, k: int) -> list[tuple[str, int]]:
        """`classify`, by index and with integer scores."""
        self.clamp(k)
        return sorted(zip(self.classes, self.raw_classes(index)), key=lambda pair: -pair[1])[:k]

    def classify(self, node: object, k: int = 1, *, side: str = "left") -> list[tuple[str, float]]:
        """The k likeliest classes of a node, as (class, probability)."""
        return [(label, self.probability(score)) for label, score in self.best_classes(self.index(node, side), k)]

    def patched(self, patch: bytes) -> bytes:
        """The model file that results from a patch made by `n2b-edge diff`."""
        result, state, page = bytearray(), _Opaque(), ctypes.create_string_buffer(1 << 16)

        @_Transfer
        def write(_context: int, _offset: int, data: int, size: int) -> int:
            result.extend(ctypes.string_at(data, size))
            return 0

        capacity = min(self.size + 5 * len(patch), 0xFFFFFFFF)  # no operation adds more than that
        self.call(self.c.n2b_patch_begin, byref(state), self.handle, write, None, capacity, page, len(page))
        status = self._run(self.c.n2b_patch_feed, byref(state), patch, len(patch))
        if status in (MORE, DAMAGED, SMALL_BUFFER):
            raise N2BError("the patch is damaged or cut short; copy it again")
        if status == NOT_A_MODEL:
            raise N2BError("this is not an n2b patch; make one with `n2b-edge diff`")
        if status == WRONG_BASE:
            raise N2BError(f"the patch was made for another model than {self._label}")
        if status != OK:
            self.fail(status)
        return Model(bytes(result)).memory[:]  # opened as a device would, in case a write was interrupted
