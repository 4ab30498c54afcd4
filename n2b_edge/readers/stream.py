"""A file, a pipe or standard input, read once from start to end."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import select
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from firmware_export.errors import N2BError
from n2b_edge.readers.limits import MAX_LINE_BYTES

BLOCK_BYTES = 1 << 20
SAMPLE_LINES = 1000
PAUSE_SECONDS = 0.2
_FIRST_ROW = re.compile(rb"^[ \t]*+(?![#%]+\s)\S", re.MULTILINE)
UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class Block:
    """Whole lines of valid UTF-8, each ending in a line feed."""

    line: int  # the number of the first, from 1
    data: bytes


class Input:
    """`head` shows what kind of file this is. After that, take either its bytes (`raw`) or its text.

    With `live`, lines are handed on as soon as their writer pauses, so that a program can ask and wait for the answer.
    """

    def __init__(self, path: str | os.PathLike[str], live: bool = False) -> None:
        self.name = "standard input" if os.fspath(path) == "-" else os.fspath(path)
        self.suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix
        self._live = live
        self._chunks = self._read(os.fspath(path), live)
        self.head = next(self._chunks, b"")
        self._blocks = self._cut()
        self._kept: deque[Block] = deque()

    def raw(self) -> bytes:
        return b"".join([self.head, *self._chunks])

    @cached_property
    def _first(self) -> Block:
        """As many blocks as it takes to get past the comments."""
        data = b""
        for block in self._blocks:
            data += block.data
            row = _FIRST_ROW.search(data)
            if len(data) > MAX_LINE_BYTES or (row and (self._live or data.count(b"\n", row.start()) >= 10)):
                break
        return Block(1, data)

    @cached_property
    def sample(self) -> list[str]:
        """The first lines, not counting comments at the top."""
        data = self._first.data
        comments = data.count(b"\n", 0, row.start()) if (row := _FIRST_ROW.search(data)) else 0
        return [line.decode() for line in data.split(b"\n", comments + SAMPLE_LINES)[:-1]]

    def blocks(self, keep: bool = False) -> Iterator[Block]:
        """The text from its start. Only after `keep`, which holds it all in memory, can it be taken again."""
        yield self._first
        if keep:
            self._kept.extend(self._blocks)
            yield from self._kept
            return
        while self._kept:
            yield self._kept.popleft()
        yield from self._blocks

    def text(self) -> bytes:
        return b"".join(block.data for block in self.blocks(keep=True))

    def _read(self, path: str, live: bool) -> Iterator[bytes]:
        with ExitStack() as stack:
            file: Any = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            start = file.peek(10)
            for magic, unpack in UNPACKERS.items():
                if re.match(magic, start):
                    file, live = stack.enter_context(unpack(file)), False
            try:
                while chunk := _read_until_pause(file) if live else file.read(BLOCK_BYTES):
                    yield chunk
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise N2BError(f"{self.name} is damaged or cut short ({error}); copy it again") from None

    def _cut(self) -> Iterator[Block]:
        line, rest = 1, b""
        for chunk in chain([self.head], self._chunks):
            data = rest + chunk
            end = _last_row_end(data) if len(chunk) >= BLOCK_BYTES else len(data)  # the end, or a pause
            rest = data[end:]
            if end:
                yield (block := self._block(line, data[:end]))
                line += block.data.count(b"\n")
            if len(rest) > MAX_LINE_BYTES:
                raise N2BError(f"{self.name}, line {line}: over {MAX_LINE_BYTES >> 20} MiB long; put one row on a line")
        if rest:
            yield self._block(line, rest)

    def _block(self, line: int, data: bytes) -> Block:
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        data = data.removeprefix(codecs.BOM_UTF8) + b"\n" * (not data.endswith(b"\n"))
        try:
            data.decode()
        except UnicodeDecodeError as error:
            position, fault = error.start, "is not UTF-8"
        else:
            position, fault = data.find(b"\0"), "has a NUL character"
        if position >= 0:
            line += data.count(b"\n", 0, position)
            raise N2BError(f"{self.name}, line {line}: the text {fault}; save the file as plain UTF-8 text")
        # Files joined by `cat` have a byte-order mark at the start of each part.
        return Block(line, data if data.isascii() else data.replace(b"\n" + codecs.BOM_UTF8, b"\n"))


def _read_until_pause(file: Any) -> bytes:
    data = bytearray()
    while len(data) < BLOCK_BYTES and (part := file.read1(BLOCK_BYTES)):
        data += part
        if part.endswith(b"\n") and not select.select([file], [], [], PAUSE_SECONDS)[0]:
            break
    return bytes(data)


def _last_row_end(data: bytes) -> int:
    """Just past the last line end that is neither half of a CR LF nor, as far as can be told, between quotes."""
    last = end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
    quotes = data.count(b'"', 0, end) if b'"' in data else 0
    while quotes % 2 and end and last - end < BLOCK_BYTES // 8:
        earlier = data.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - data.count(b'"', earlier, end), earlier
    return end if end and not quotes % 2 else last
