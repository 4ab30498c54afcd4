"""A file, a pipe or standard input, read once from start to end."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import select
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.limits import MAX_LINE_BYTES, check_unpacking

BLOCK_BYTES = 1 << 20
FIRST_PAUSE_SECONDS = 0.2  # long enough for a header and the rows below it to arrive together
PAUSE_SECONDS = 0.01
UNPACKERS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, b"\xfd7zXZ": lzma.open}


class Block(NamedTuple):
    """Whole lines of valid UTF-8, each ending in a line feed."""

    lines: range  # their numbers, from 1
    data: bytes


class Input:
    """`head` shows what kind of file this is. After that, take its bytes or its text, once.

    With `live`, lines are handed on as soon as their writer pauses, so that a program can ask and wait for the answer.
    """

    def __init__(self, path: str | os.PathLike[str], live: bool = False, content: bytes | None = None) -> None:
        self.name = "standard input" if os.fspath(path) == "-" else os.fspath(path)
        self.suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix
        self._chunks = self._read(os.fspath(path), live) if content is None else iter([content])
        self.head = next(self._chunks, b"").removeprefix(codecs.BOM_UTF8)

    def raw(self) -> bytes:
        return b"".join([self.head, *self._chunks])

    def text(self) -> bytes:
        return self._block(1, self.raw()).data

    def archive(self) -> io.BytesIO:
        file = io.BytesIO(data := self.raw())
        check_unpacking(self.name, len(data), sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
        file.seek(0)
        return file

    def blocks(self) -> Iterator[Block]:
        line, rest = 1, b""
        for chunk in chain([self.head], self._chunks):
            data = rest + chunk
            whole = len(chunk) + len(codecs.BOM_UTF8) < BLOCK_BYTES  # the end, or a pause
            end = len(data) if whole else _last_row_end(data)
            rest = data[end:]
            if end:
                yield (block := self._block(line, data[:end]))
                line = block.lines.stop
            if len(rest) > MAX_LINE_BYTES:
                raise N2BError(f"{self.name}, line {line}: over {MAX_LINE_BYTES >> 20} MiB long; put one row on a line")
        if rest:
            yield self._block(line, rest)

    def _read(self, path: str, live: bool) -> Iterator[bytes]:
        file: Any
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            unpack = next((unpack for magic, unpack in UNPACKERS.items() if re.match(magic, file.peek(10))), None)
            if unpack is None:
                yield from _between_pauses(file) if live else iter(lambda: file.read(BLOCK_BYTES), b"")
                return
            unpacked = unpack(packed := io.BytesIO(file.read()))
        try:
            while chunk := unpacked.read(BLOCK_BYTES):
                check_unpacking(self.name, packed.tell(), unpacked.tell())
                yield chunk
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise N2BError(f"{self.name} is damaged or cut short ({error}); copy it again") from None

    def _block(self, line: int, data: bytes) -> Block:
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        data += b"\n" * (not data.endswith(b"\n"))
        position, fault = data.find(b"\0"), "has a NUL character"
        if not data.isascii():
            data = data.replace(codecs.BOM_UTF8, b"")  # files joined by `cat` have one at the start of each part
            try:
                data.decode()
            except UnicodeDecodeError as error:
                position, fault = error.start, "is not UTF-8"
        if position >= 0:
            line += data.count(b"\n", 0, position)
            raise N2BError(f"{self.name}, line {line}: the text {fault}; save the file as plain UTF-8 text")
        return Block(range(line, line + np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))), data)


def _between_pauses(file: Any) -> Iterator[bytes]:
    data, pause = bytearray(), FIRST_PAUSE_SECONDS
    while part := file.read1(BLOCK_BYTES):
        data += part
        # Windows cannot wait on a pipe, so there each write is answered.
        paused = part.endswith(b"\n") and (os.name == "nt" or not select.select([file], [], [], pause)[0])
        if paused or len(data) >= BLOCK_BYTES:
            yield bytes(data)
            data, pause = bytearray(), PAUSE_SECONDS
    yield bytes(data)


def _last_row_end(data: bytes) -> int:
    """Just past the last line end that is neither half of a CR LF nor, as far as can be told, between quotes."""
    last = end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
    quotes = data.count(b'"', 0, end) if b'"' in data else 0
    while quotes % 2 and end and last - end < BLOCK_BYTES // 8:
        earlier = data.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - data.count(b'"', earlier, end), earlier
    return end if end and not quotes % 2 else last
