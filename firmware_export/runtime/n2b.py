"""Link scoring with an .n2b model. Needs Python 3.9 or later and the libn2b library beside this file.

    model = n2b.Model("model.n2b")       # or Model("model.n2b", ram="1MiB") to leave it on the card
    model.score("ann", "bob")            # probability
    model.recommend("ann", k=10)         # [(name, probability), ...]

    model = n2b.Model("model.n2b", journal="learned.n2j")
    model.learn("ann", "zoe")            # counts at once, and survives a power cut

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
import sys
import threading
import warnings
from array import array
from collections.abc import Iterable, Iterator
from ctypes import byref, c_char_p, c_int, c_int32, c_size_t, c_uint32, c_void_p
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

if sys.platform != "win32":
    import fcntl

ALARM_RATES = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1)
VERDICTS = ("known", "plausible", "unusual")
SIDES = ("left", "right")
MAX_NAME_BYTES = 1024
PROBABILITY_ONE = 65536
NO_NODE = 0xFFFFFFFF
HAS_NAMES, HAS_NAME_HASHES, HAS_LINKS, IS_BIPARTITE, SIDES_SHARE_NAMES = 1, 2, 4, 8, 16
HAS_LINK_HEAD, IS_DIRECTED, HAS_REMOVED = 32, 64, 128
HAS_NUMBER_NAMES, IS_ONE_SIDE = 256, 512
OK, MORE, NOT_A_MODEL, NEWER_FORMAT, DAMAGED, MISALIGNED, SMALL_BUFFER, IO_FAILED = range(8)
UNKNOWN_NAME, BAD_INDEX, ABSENT, WRONG_BASE, BAD_ARGUMENT, OLDER_FORMAT, REMOVED, FULL = range(8, 16)
NO_CLASSES = "this model has no classes; train it with --labels"
NO_REASONS = "this model scores by its codes alone, so it has no paths to show; train it again, and keep its links"
_SEARCH_MEMORY = 524288  # N2B_HOST_SEARCH_MEMORY, which the bulk calls take for granted
_INDEX = re.compile(rb"@\d{1,9}")
_UNFIT = re.compile("[\0\r\n\ud800-\udfff]")  # in a name; the last stand for bytes that are not UTF-8
_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGALRM") if hasattr(signal, name)]


class N2BError(ValueError):
    """A mistake in what the caller supplied. The message names the cause and the remedy."""


class UnknownNodeError(N2BError, KeyError):
    """A name that the model does not know."""

    __str__ = N2BError.__str__  # KeyError would put the message in quotes


class NodeIndexError(N2BError, IndexError):
    """A node index out of range."""


class OlderFormatError(N2BError):
    """A model that only the host can open."""


class SkippedNamesWarning(UserWarning):
    """Some of a new node's neighbours were unknown, and left out."""


def parse_size(size: str | int) -> int:
    """Bytes. `256KiB` and `1MiB` count in 1024s; `200k` and `1.5MB` in 1000s."""
    match = re.fullmatch(r"(\d{1,15}(?:\.\d*)?|\.\d+) *(?:([kmg])(i?))?b?", str(size).strip().lower())
    if not match:
        raise N2BError(f"cannot read {size!r} as a size; write it like 256KiB, 1.5MB, 200k or 4096")
    return int(Decimal(match[1]) * (1024 if match[3] else 1000) ** " kmg".index(match[2] or " "))


def _struct(**public: Any) -> Any:
    """A struct of n2b.h: its public fields, then room for the private ones."""
    return type("Struct", (ctypes.Structure,), {"_fields_": [*public.items(), ("private", ctypes.c_uint64 * 96)]})


def _integers(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), c_uint32)


_Model = _struct(**_integers("nodes bits classes shift size checksum parts codes_only"))
_Search = _struct(filter=c_void_p, memory=c_void_p, **_integers("memory_size found"))
_Filter = _struct(blocked=c_void_p, candidates=c_void_p, blocked_count=c_uint32, candidate_count=c_uint32)
_Opaque = _struct()
_NameBuffer = ctypes.c_char * (MAX_NAME_BYTES + 1)
_Transfer = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint32, c_void_p, c_uint32)  # n2b_read_fn and n2b_write_fn

_JournalState = _struct(
    log=c_char_p,
    **_integers("log_size capacity"),
    write=_Transfer,
    context=c_void_p,
    memory=c_void_p,
    **_integers("memory_size most_nodes used entries skipped"),
)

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
    "search_begin_similar": [_POINTER, _POINTER, c_uint32, _POINTER, c_uint32],
    "explain": [_POINTER, c_uint32, c_uint32, _POINTER],
    "explain_newcomer": [_POINTER, _POINTER, c_uint32, _POINTER],
    "journal_open": [_POINTER, _POINTER],
    "journal_merge": [_POINTER, _POINTER, c_size_t],
    "add_link": [_POINTER, c_uint32, c_uint32],
    "remove_link": [_POINTER, c_uint32, c_uint32],
    "add_node": [_POINTER, c_char_p, c_size_t, c_int, _POINTER],
    "search_step": [_POINTER, c_uint32],
    "patch_begin": [_POINTER, _POINTER, _Transfer, _POINTER, c_uint32, _POINTER, c_uint32],
    "patch_feed": [_POINTER, c_char_p, c_size_t],
    "top_k_many_in": [_POINTER, _POINTER, c_size_t, c_uint32, _POINTER, _POINTER, _POINTER],
    "logits": [_POINTER, _POINTER, _POINTER, c_size_t, _POINTER],
    "explain_many": [_POINTER, _POINTER, _POINTER, c_size_t, _POINTER],
    "classify_many": [_POINTER, _POINTER, c_size_t, _POINTER],
    "find_many": [_POINTER, _POINTER, _POINTER, c_size_t, c_int, _POINTER],
    "input_count": [_POINTER],
    "inputs": [_POINTER, _POINTER, _POINTER, c_size_t, _POINTER],
    "newcomer_inputs": [_POINTER, _POINTER, _POINTER, c_size_t, _POINTER],
    "shortlists": [_POINTER, _POINTER, c_size_t, c_uint32, _POINTER, _POINTER],
    "unpack_links": [_POINTER, _POINTER, _POINTER],
    "pack_links": [_POINTER, _POINTER, c_uint32, _POINTER, c_int, _POINTER, _POINTER],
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


def _across(side: str) -> str:
    return SIDES[1 - _side(side)]


def _address(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _listed(names: Iterable[object]) -> list[object]:
    if isinstance(names, (str, bytes)):
        raise N2BError(f"give a list of names, not the one string {names!r}")
    return list(names)


def _spellings(name: object) -> Iterator[str]:
    """What a name may be stored as, likeliest first. Tables turn whole numbers into floats, so 3.0 also means 3."""
    if not isinstance(name, (str, numbers.Integral)) and isinstance(name, numbers.Real) and float(name).is_integer():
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


class _Scratch(threading.local):
    """Memory that speeds up searches. Each thread has its own."""

    def __init__(self, size: int) -> None:
        self._memory = (c_uint32 * (size // 4))()
        self.address, self.size = ctypes.addressof(self._memory), ctypes.sizeof(self._memory)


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


class Journal:
    """What a model has learned, and the file that logs it. `entries` counts its links, removals and new nodes."""

    def __init__(self, model: Model, path: str | os.PathLike[str]) -> None:
        self.path, self._model = Path(path).absolute(), model
        self._turns: dict[int, Any] = {}  # by process, since a fork can copy a lock that is held
        self._process, self._callback = os.getpid(), _Transfer(self._append)
        self._log, self._unsaved_from = bytearray(), NO_NODE
        self._stamp: object = None  # of the file, when it last held just what `_log` does
        self._room = 256  # links; it doubles when they are used up
        self._state = _JournalState()

    @property
    def entries(self) -> int:
        return int(self._state.entries)

    @property
    def size(self) -> int:
        return int(self._state.used)

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Nothing may ask the model while it learns."""
        with self._turns.setdefault(os.getpid(), threading.RLock()):
            if self._process != os.getpid():  # the fork may have caught another thread half-way through
                self._process, self._stamp = os.getpid(), None
                self.refresh()
            yield

    def refresh(self) -> None:
        with self.turn():
            try:
                with self.path.open("rb") as file:
                    self._catch_up(file)
            except FileNotFoundError:
                self._log, self._stamp = bytearray(), None
                self._replay()

    @staticmethod
    def _stamp_of(file: BinaryIO) -> object:
        about = os.fstat(file.fileno())
        return about.st_ino, about.st_size, about.st_mtime_ns

    def _catch_up(self, file: BinaryIO) -> None:
        if not self.path.is_file():
            raise N2BError(f"the journal {self.path} is not a file")
        if (stamp := self._stamp_of(file)) != self._stamp:
            self._log, self._stamp = bytearray(file.read()), None
            self._replay()
            self._stamp = stamp

    def _replay(self) -> None:
        model, log, status = self._model, bytes(self._log), FULL
        self._room = max(self._room, len(log) // 4)  # few entries are shorter
        while status == FULL:
            nodes = self._room // 4
            size = 64 * self._room + nodes * (model.bits // 8 + 64) + len(log)  # over N2B_JOURNAL_MEMORY
            if size >= 1 << 31:
                raise N2BError(f"{self.path} is full; take it into a new model with `n2b-edge train --from`")
            self._memory: mmap.mmap = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
            self._state = _JournalState(
                log, len(log), NO_NODE, self._callback, None, _address(self._memory), size, nodes
            )
            status = model._run(model.c.n2b_journal_open, byref(self._state), model.handle)
            model._follow_journal()
            self._room *= 2 if status == FULL else 1
        self.require(status, str(self.path))

    def require(self, status: int, label: str) -> None:
        if status == NOT_A_MODEL:
            raise N2BError(f"{label} is not an n2b journal; make one with `learn`")
        if status == WRONG_BASE:
            raise N2BError(f"{label} is another model's journal; use it with that model, or start a new one")
        if status == BAD_ARGUMENT:
            raise N2BError(f"{label} has a node on the other side from this journal's; nothing was merged")
        if status == DAMAGED:
            raise N2BError(f"{label} is damaged or cut short; copy it again")
        self._model.require(status)

    def _append(self, _context: int, offset: int, data: int, size: int) -> int:
        self._log[offset : offset + size] = ctypes.string_at(data, size)
        self._unsaved_from = min(self._unsaved_from, offset)
        return 0

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """What is recorded within is on the disk at the end, or else forgotten."""
        creating = lambda path, flags: os.open(path, flags | os.O_CREAT, 0o666)  # noqa: E731
        with self.turn(), open(self.path, "r+b", opener=creating) as file:
            if sys.platform != "win32":
                fcntl.flock(file, fcntl.LOCK_EX)  # other programs may be learning too
            self._catch_up(file)
            with _signals_deferred():
                try:
                    yield
                finally:
                    self._save(file)

    def _save(self, file: BinaryIO) -> None:
        start, self._unsaved_from, self._stamp = self._unsaved_from, NO_NODE, None
        try:
            while start < len(self._log):
                os.lseek(file.fileno(), start, os.SEEK_SET)
                start += os.write(file.fileno(), self._log[start:])
            os.fsync(file.fileno())
        except OSError as error:
            self.refresh()
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self._stamp = self._stamp_of(file)

    def record(self, function: Any, *arguments: Any) -> int:
        """Call one of n2b.h's functions that learn, with more memory if it needs that."""
        while (status := self._model._run(function, byref(self._state), *arguments)) == FULL:
            self._room *= 2
            self._replay()
        self._model._follow_journal()
        return status


class Model:
    """A validated model, from a path or from bytes. Threads and forked processes may share one.

    With `ram`, the model stays in its file and is read through that much memory, with the same answers.
    With `journal`, a file's name, it takes in what that file holds and can `learn` more.
    In a bipartite model whose sides share names, a source is looked up on `side` and a target on the other.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | bytes,
        ram: str | int | None = None,
        *,
        journal: str | os.PathLike[str] | None = None,
    ) -> None:
        self.c = library()
        self._struct, self._by_codes, self._as_stored = _Model(), _Model(), _Model()
        self.handle = ctypes.addressof(self._struct)
        self.handles = self.handle, ctypes.addressof(self._by_codes)  # indexed by `codes_only`
        self.journal: Journal | None = None
        self._label = "the model" if isinstance(source, bytes) else os.fspath(source)
        self._reader: _FileReader | None = None
        self.scratch = _Scratch(_SEARCH_MEMORY if ram is None else 0)
        self._file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
        try:
            self._refuse_unless_open(self._open_in_memory() if ram is None else self._open_through(parse_size(ram)))
            self.bits: int = self._struct.bits
            self.shift: int = self._struct.shift
            self.size: int = self._struct.size
            self.checksum: int = self._struct.checksum
            self.stored_nodes: int = self._struct.nodes
            ctypes.pointer(self._as_stored)[0] = self._struct
            self._follow_journal()
            if journal is not None:
                self.journal = Journal(self, journal)
                self.journal.refresh()
        except BaseException:
            self.close()
            raise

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
        return int(self.c.n2b_open(self.handle, _address(self.memory), size))

    def _open_through(self, ram: int) -> int:
        # Searches get half of what the reader can spare.
        for _ in range(2):  # the first try learns the width, if the buffer is too small for it
            least = self.c.n2b_min_buffer(self._struct.bits)
            self.scratch = _Scratch(min(max(ram - least, 0) // 2, _SEARCH_MEMORY))
            size = min(max(ram - self.scratch.size, self.c.n2b_min_buffer(0)), 1 << 26)
            self._reader = _FileReader(self._file, self.handle, size)
            if (status := self._run(self._reader.open)) != SMALL_BUFFER:
                return status
        raise N2BError(f"{ram} bytes of RAM is too little: this model needs {least}")

    def _refuse_unless_open(self, status: int) -> None:
        if status == NOT_A_MODEL:
            raise N2BError(f"{self._label} is not an n2b model; make one with `n2b-edge train`")
        if status == NEWER_FORMAT:
            raise N2BError(f"{self._label} has a newer format than this version reads; upgrade n2b-edge")
        if status == OLDER_FORMAT:
            raise OlderFormatError(f"{self._label} has an older format; convert it on the host with `n2b-edge export`")
        if status != OK:
            raise N2BError(f"{self._label} is damaged or cut short; copy or train it again")

    def _follow_journal(self) -> None:
        self.nodes: int = self._struct.nodes
        self.parts: int = self._struct.parts
        ctypes.pointer(self._by_codes)[0] = self._struct
        self._by_codes.codes_only = 1

    def close(self) -> None:
        """Close the file that a model with a RAM budget reads from."""
        self._file.close()

    # ---- Calling the runtime

    def turn(self) -> contextlib.AbstractContextManager[None]:
        """Within it, no other thread makes the model learn."""
        return contextlib.nullcontext() if self.journal is None else self.journal.turn()

    def _run(self, function: Any, *arguments: Any) -> int:
        if self._reader is None and self.journal is None:
            return int(function(*arguments))
        with self.turn():
            return int(function(*arguments)) if self._reader is None else self._reader.run(function, *arguments)

    def call(self, function: Any, *arguments: Any, absent: str = "", allow: int = OK) -> int:
        """Call a function of n2b.h, and raise unless its status is N2B_OK or `allow`."""
        status = self._run(function, *arguments)
        if status not in (OK, allow):
            self.fail(status, absent)
        return status

    def require(self, status: int, absent: str = "") -> None:
        if status != OK:
            self.fail(status, absent)

    def fail(self, status: int, absent: str = "") -> NoReturn:
        if status == BAD_INDEX:
            raise NodeIndexError(f"node index out of range: this model's run from 0 to {self.nodes - 1}")
        if status == REMOVED:
            raise UnknownNodeError("an update removed the node of that index")
        if status == IO_FAILED:
            raise N2BError(f"cannot read {self._label}: it was changed while in use; open it again")
        raise N2BError(absent if status == ABSENT and absent else self.c.n2b_status_text(status).decode())

    @property
    def kernel(self) -> str:
        """The vector path in use: avx512, avx2, neon or portable. It can be set to another that the CPU runs."""
        return str(self.c.n2b_kernel_name(self.handle).decode())

    @kernel.setter
    def kernel(self, name: str) -> None:
        for handle in (*self.handles, byref(self._as_stored)):
            self.call(self.c.n2b_use_kernel, handle, name.encode(), absent=f"this machine has no {name} kernel")

    # ---- Names

    def find(self, name: object, side: str = "left") -> int | None:
        """The index of a name (a number stands for its digits), or None."""
        for text in _spellings(name):
            node = self._find_exactly(text.encode(errors="surrogateescape"), side)
            if node is not None:
                return node
        return None

    def _find_exactly(self, text: bytes, side: str) -> int | None:
        node = c_uint32()
        status = self._run(self.c.n2b_find, self.handle, text, len(text), _side(side), byref(node))
        if status not in (UNKNOWN_NAME, ABSENT):
            self.require(status)
            return node.value
        if self.parts & HAS_NAMES or not _INDEX.fullmatch(text):
            return None
        index = int(text[1:])
        is_there = index < self.nodes and not self.call(
            self.c.n2b_side_of, self.handle, index, byref(node), allow=REMOVED
        )
        return index if is_there else None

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

    def _known(self, names: list[object], side: str) -> list[int]:
        return sorted(node for node in {self.find(name, side) for name in names} if node is not None)

    def can_link(self, source: int, target: int) -> bool:
        """False for two indices on one side of a bipartite graph."""
        return not self.parts & IS_BIPARTITE or self.side_of(source) != self.side_of(target)

    def _checked(self, index: int) -> int:
        if not 0 <= operator.index(index) < self.nodes:
            self.fail(BAD_INDEX)
        return int(index)

    def _text(self, function: Any, index: int) -> str:
        out = _NameBuffer()
        self.call(function, self.handle, index, out, len(out))
        return out.value.decode(errors="replace")

    def name(self, index: int) -> str:
        index = self._checked(index)
        has_text = self.parts & HAS_NAMES or index >= self.stored_nodes
        return self._text(self.c.n2b_name, index) if has_text else f"@{index}"

    def side_of(self, index: int) -> str:
        side = c_int()
        self.call(self.c.n2b_side_of, self.handle, self._checked(index), byref(side))
        return SIDES[side.value]

    # ---- Scoring

    def logit(self, score: int) -> float:
        return score / (1 << self.shift)

    def probability(self, score: int) -> float:
        return float(self.c.n2b_probability(self.handle, score) / PROBABILITY_ONE)

    def raw_score(self, source: int, target: int, *, codes_only: bool = False) -> int:
        """The integer score of two indices: the same on every device."""
        score = c_int32()
        self.call(
            self.c.n2b_score, self.handles[codes_only], self._checked(source), self._checked(target), byref(score)
        )
        return score.value

    def score(self, source: object, target: object, *, codes_only: bool = False) -> float:
        """The probability of a link, on an even mix of hidden links and random non-links."""
        return self.probability(self.raw_score(self.index(source), self.index(target, "right"), codes_only=codes_only))

    def _newcomer(self, neighbours: Iterable[object], side: str) -> Any:
        names, code, newcomer = _listed(neighbours), (c_uint32 * (self.bits // 32))(), _Opaque()
        nodes = _words(self._known(names, _across(side)))
        if names and not nodes:
            self.index(names[0], _across(side))  # raises, with the reason
        if skipped := sum(self.find(name, _across(side)) is None for name in names):
            warnings.warn(f"skipped {skipped} unknown of {len(names)} neighbours", SkippedNamesWarning, stacklevel=4)
        if self.parts & IS_BIPARTITE and nodes:
            sides = {self.side_of(node) for node in nodes}
            if len(sides) > 1:
                raise N2BError("a new node's neighbours must all lie on one side of a bipartite graph")
            side = _across(sides.pop())
        self.call(self.c.n2b_derive, self.handle, nodes, len(nodes), _side(side), code, byref(newcomer))
        newcomer.keep = nodes, code  # it points into them
        newcomer.side = side
        return newcomer

    def score_new(
        self, neighbours: Iterable[object], target: object, *, side: str = "left", codes_only: bool = False
    ) -> float:
        """The probability of a link from a node that training never saw, given its known neighbours."""
        newcomer, node, score = self._newcomer(neighbours, side), self.index(target, _across(side)), c_int32()
        self.call(self.c.n2b_score_newcomer, self.handles[codes_only], byref(newcomer), node, byref(score))
        return self.probability(score.value)

    def raw_verdicts(self, sources: bytes, targets: bytes, false_alarms: float, *, codes_only: bool = False) -> bytes:
        """For two packed arrays of 32-bit indices: each pair's place in VERDICTS."""
        if false_alarms not in ALARM_RATES:
            rates = ", ".join(f"{rate:g}" for rate in ALARM_RATES)
            raise N2BError(f"the false-alarm rate must be one of {rates}, not {false_alarms}")
        verdicts = ctypes.create_string_buffer(min(len(sources), len(targets)) // 4)
        absent = f"training had too few links to set a threshold for {false_alarms} false alarms; try a higher rate"
        absent += ", up to 0.1, or train on more links"
        if self.parts & IS_ONE_SIDE:
            absent = "a model of one side cannot check links; use the whole model"
        arguments = sources, targets, len(verdicts), ALARM_RATES.index(false_alarms), verdicts
        self.call(self.c.n2b_check_many, self.handles[codes_only], *arguments, absent=absent)
        return verdicts.raw

    def check(self, source: object, target: object, false_alarms: float = 0.01, *, codes_only: bool = False) -> str:
        """Should this link be there? "known", "plausible", "unusual", or "unknown" if either node is."""
        first, second = self.find(source), self.find(target, "right")
        if first is None or second is None:
            return "unknown"
        pair = bytes(c_uint32(first)), bytes(c_uint32(second))
        return VERDICTS[self.raw_verdicts(*pair, false_alarms, codes_only=codes_only)[0]]

    def _reasons(self, explain: Any, source: Any, target: int) -> tuple[int, list[int]]:
        reasons = (c_uint32 * 5)()
        self.call(explain, self.handle, source, target, reasons, absent=NO_REASONS)
        shared, count, *via = reasons
        return shared, via[:count]

    def why(self, source: object, target: object) -> tuple[int, list[str]]:
        """How many neighbours two nodes share, and up to three of the source's own links that count most."""
        shared, via = self._reasons(self.c.n2b_explain, self.index(source), self.index(target, "right"))
        return shared, [self.name(node) for node in via]

    # ---- Searching

    def clamp(self, k: int, *, is_new: bool = False) -> int:
        """A valid `k`, cut to the number of other nodes."""
        if operator.index(k) < 1:
            raise N2BError(f"k must be at least 1, not {k}")
        return min(int(k), self.nodes if is_new else self.nodes - 1)

    def _filter(
        self, exclude: Iterable[object] | None, among: Iterable[object] | None, side: str, found_on: str
    ) -> Any:
        """Names are looked up on `side`. The search returns only nodes that are `found_on` that side."""
        if exclude is None and among is None:
            return None
        names = _listed(() if among is None else among)
        blocked = _words(self._known(_listed(() if exclude is None else exclude), side))
        candidates = _words(self._known(names, side))
        is_hopeless = self.parts & IS_BIPARTITE and all(self.side_of(node) != found_on for node in candidates)
        if is_hopeless and self._known(names, _across(found_on)):
            raise N2BError(f"the nodes to choose among are all on the wrong side; name some of the {found_on}")
        only = None if among is None else ctypes.addressof(candidates)
        node_filter = _Filter(ctypes.addressof(blocked), only, len(blocked), len(candidates))
        node_filter.keep = blocked, candidates  # it points into them
        return node_filter

    def _search(self, begin: Any, handle: int, source: Any, k: int, node_filter: Any) -> list[tuple[int, int]]:
        search, hits = _Search(), (c_int32 * (2 * k))()
        with self.turn():
            self.call(begin, byref(search), handle, source, hits, k)
            search.memory, search.memory_size = self.scratch.address, self.scratch.size
            search.filter = None if node_filter is None else ctypes.addressof(node_filter)
            self.call(self.c.n2b_search_step, byref(search), NO_NODE)
        return list(zip(hits[0 : 2 * search.found : 2], hits[1 : 2 * search.found : 2]))

    def search(
        self,
        node: object = None,
        k: int = 10,
        *,
        neighbours: Iterable[object] | None = None,
        exclude: Iterable[object] | None = None,
        among: Iterable[object] | None = None,
        side: str = "left",
        codes_only: bool = False,
        why: bool = False,
    ) -> list[tuple[Any, ...]]:
        """`recommend`, with indices for names and integer scores for probabilities."""
        if (node is None) == (neighbours is None):
            raise N2BError("give either a node or, for a new node, its neighbours")
        if why and not self.parts & HAS_LINK_HEAD:
            raise N2BError(NO_REASONS)
        k = self.clamp(k, is_new=node is None)
        source: Any
        if neighbours is None:
            source = self.index(node, side)
            begin, explain, own_side = self.c.n2b_search_begin, self.c.n2b_explain, self.side_of(source)
        else:
            newcomer = self._newcomer(neighbours, side)
            source = byref(newcomer)
            begin, explain, own_side = self.c.n2b_search_begin_newcomer, self.c.n2b_explain_newcomer, newcomer.side
        node_filter = self._filter(exclude, among, _across(side), _across(own_side))
        hits = self._search(begin, self.handles[codes_only], source, k, node_filter)
        return [(*hit, *self._reasons(explain, source, hit[0])) if why else hit for hit in hits]

    def recommend(self, node: object = None, k: int = 10, **options: Any) -> list[tuple[Any, ...]]:
        """The k likeliest new links of a node as (name, probability), best first, or fewer if fewer nodes qualify.

        neighbours: in place of `node`, the neighbours of a new node; with none, the most popular nodes.
        exclude: names never to return. among: the only names to consider. Unknown names in either have no effect.
        side: the side of a bipartite graph that the node is on.
        codes_only: count no paths, which is faster and finds fewer links.
        why: give (name, probability, shared, via), the last two as `why` does.
        """
        rows = []
        for index, score, *reasons in self.search(node, k, **options):
            row = self.name(index), self.probability(score)
            rows.append((*row, reasons[0], [self.name(via) for via in reasons[1]]) if reasons else row)
        return rows

    def similar(
        self,
        node: object,
        k: int = 10,
        *,
        exclude: Iterable[object] | None = None,
        among: Iterable[object] | None = None,
        side: str = "left",
    ) -> list[tuple[str, float]]:
        """The k most alike nodes of the same side, linked or not, as (name, the share of equal bits)."""
        source = self.index(node, side)
        node_filter = self._filter(exclude, among, side, self.side_of(source))
        hits = self._search(self.c.n2b_search_begin_similar, self.handle, source, self.clamp(k), node_filter)
        return [(self.name(index), equal_bits / self.bits) for index, equal_bits in hits]

    # ---- Classes

    @functools.cached_property
    def classes(self) -> list[str]:
        return [self._text(self.c.n2b_class_name, index) for index in range(self._struct.classes)]

    def raw_classes(self, index: int) -> list[int]:
        """The integer score of each of `classes`."""
        scores = (c_int32 * self._struct.classes)()
        self.call(self.c.n2b_classify, self.handle, self._checked(index), scores, absent=NO_CLASSES)
        return list(scores)

    def best_classes(self, index: int, k: int) -> list[tuple[str, int]]:
        """`classify`, by index and with integer scores."""
        self.clamp(k)
        return sorted(zip(self.classes, self.raw_classes(index)), key=lambda pair: -pair[1])[:k]

    def classify(self, node: object, k: int = 1, *, side: str = "left") -> list[tuple[str, float]]:
        """The k likeliest classes of a node, as (class, probability)."""
        return [(label, self.probability(score)) for label, score in self.best_classes(self.index(node, side), k)]

    # ---- Learning and updating

    def _open_journal(self) -> Journal:
        if self.journal is None:
            raise N2BError("to learn, open the model with a journal: journal='learned.n2j'")
        return self.journal

    def refresh(self) -> None:
        """Take in what other programs have added to the journal."""
        if self.journal is not None:
            self.journal.refresh()

    def _new_name(self, name: object) -> bytes:
        spelling = next(_spellings(name))
        text = spelling.encode(errors="surrogateescape")
        if not self.parts & (HAS_NAMES | HAS_NAME_HASHES) or (not self.parts & HAS_NAMES and _INDEX.fullmatch(text)):
            self.index(name)  # raises: it may be a stored node's name, or a mistyped index
        if name is None or name != name or not 0 < len(text) <= MAX_NAME_BYTES or _UNFIT.search(spelling):
            raise N2BError(f"cannot add {name!r:.60}: a name has 1 to {MAX_NAME_BYTES} bytes of UTF-8, on one line")
        return text

    def _add_node(self, name: bytes, side: str) -> int:
        journal, node = self._open_journal(), c_uint32()
        self.require(journal.record(self.c.n2b_add_node, name, len(name), _side(side), byref(node)))
        return node.value

    def add_node(self, name: object, side: str = "left") -> int:
        """The index of a name, which is added if it is new. It is offered to others once it has a link."""
        with self._open_journal().writing():
            node = self.find(name, side)
            return self._add_node(self._new_name(name), side) if node is None else node

    def _ends(self, source: object, target: object) -> tuple[int, int]:
        """Of a link to learn. A new node is added, across from the other end."""
        first, second = self.find(source), self.find(target, "right")
        names = [self._new_name(name) if node is None else node for name, node in ((source, first), (target, second))]
        is_loop = names[0] == names[1] and not (first is None and self.parts & SIDES_SHARE_NAMES)
        if is_loop:
            raise N2BError(f"cannot link {str(source)!r} to itself")
        if not (first is None or second is None or self.can_link(first, second)):
            raise N2BError(f"cannot link {str(source)!r} to {str(target)!r}: they are on one side of a bipartite graph")
        if first is None:
            first = self._add_node(self._new_name(source), "left" if second is None else _across(self.side_of(second)))
        if second is None:
            second = self._add_node(self._new_name(target), _across(self.side_of(first)))
        return first, second

    def learn_pairs(self, pairs: Iterable[tuple[object, object]], *, remove: bool = False) -> None:
        """`learn` for many links, with one wait for the disk. After an error, those before it stay learned."""
        journal, pairs = self._open_journal(), list(pairs)
        with journal.writing():
            for source, target in pairs:
                if remove:
                    first, second = self.index(source), self.index(target, "right")
                    if first != second and self.can_link(first, second):  # or there is no link to remove
                        self.require(journal.record(self.c.n2b_remove_link, first, second))
                else:
                    self.require(journal.record(self.c.n2b_add_link, *self._ends(source, target)))

    def learn(self, source: object, target: object, *, remove: bool = False) -> None:
        """Add a link, and either node if it is new, or else remove a link. It is on the disk when this returns."""
        self.learn_pairs([(source, target)], remove=remove)

    def merge(self, log: bytes) -> None:
        """Learn all that another journal of this model holds, given its bytes."""
        journal = self._open_journal()
        with journal.writing():
            journal.require(journal.record(self.c.n2b_journal_merge, bytes(log), len(log)), "the journal to merge")

    def patched(self, patch: bytes) -> bytes:
        """The model file that results from a patch made by `n2b-edge diff`."""
        result, state, page = bytearray(), _Opaque(), ctypes.create_string_buffer(1 << 16)

        @_Transfer
        def write(_context: int, _offset: int, data: int, size: int) -> int:
            result.extend(ctypes.string_at(data, size))
            return 0

        capacity = min(self.size + 5 * len(patch), 0xFFFFFFFF)  # no operation adds more than that
        self.call(self.c.n2b_patch_begin, byref(state), byref(self._as_stored), write, None, capacity, page, len(page))
        status = self._run(self.c.n2b_patch_feed, byref(state), patch, len(patch))
        if status in (MORE, DAMAGED, SMALL_BUFFER):
            raise N2BError("the patch is damaged or cut short; copy it again")
        if status == NOT_A_MODEL:
            raise N2BError("this is not an n2b patch; make one with `n2b-edge diff`")
        if status == WRONG_BASE:
            raise N2BError(f"the patch was made for another model than {self._label}")
        if status == OLDER_FORMAT:
            raise N2BError("the patch has an older format; export the new model, and copy it whole")
        self.require(status)
        return Model(bytes(result)).memory[:]  # opened as a device would, in case a write was interrupted
